/* Fills a slot, and has its keeper run commands there. The keeper starts when it is first needed,
 * and again if it has died. */
#include "base/fs.h"
#include "runner/pool.h"
#include "runner/shortage.h"
#include "runner/trace.h"

#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *whittle_slot_folder(const whittle_slot *slot)
{
    return slot->folder;
}

double whittle_slot_seconds(const whittle_slot *slot)
{
    return slot->seconds;
}

static whittle_status make_folders(whittle_slot *slot, whittle_arena *arena, whittle_error *error)
{
    WHITTLE_TRY(whittle_folder_make(slot->folder, error));
    WHITTLE_TRY(
        whittle_folder_make(whittle_path_join(arena, slot->root, WHITTLE_SLOT_TEMPORARY), error));
    slot->made = true;
    return WHITTLE_OK;
}

typedef struct filling {
    whittle_slot *slot;
    const whittle_fileset *files, *extras;
    whittle_error *error;
} filling;

static whittle_status write_files(whittle_slot *slot, const whittle_fileset *files,
                                  whittle_error *error)
{
    WHITTLE_EACH (file, files) {
        const char *path = whittle_path_join(slot->filling, slot->folder, file->name);
        WHITTLE_TRY(whittle_file_write(path, file->text, file->mode | 0600, error));
        slot->filled_bytes += file->text.size;
        if (file->mode & 0111)
            WHITTLE_PUSH(slot->filling, &slot->programs, path);
    }
    return WHITTLE_OK;
}

/* Making a folder anew costs more than all else that a small job needs, so the two are kept. */
static whittle_status clear(whittle_slot *slot, whittle_arena *arena, whittle_error *error)
{
    struct stat root;
    whittle_strings names = { 0 };
    if (lstat(slot->root, &root) == 0 && S_ISDIR(root.st_mode) && (root.st_mode & 0700) == 0700)
        WHITTLE_TRY(whittle_folder_list(arena, slot->root, &names, error));
    else
        WHITTLE_TRY(whittle_folder_empty(slot->root, error));

    size_t kept = 0;
    WHITTLE_EACH (name, &names) {
        const char *path = whittle_path_join(arena, slot->root, *name);
        bool keep = !strcmp(*name, WHITTLE_SLOT_WORK) || !strcmp(*name, WHITTLE_SLOT_TEMPORARY);
        WHITTLE_TRY(keep ? whittle_folder_empty(path, error) : whittle_tree_remove(path, error));
        kept += keep;
    }
    return kept == 2 ? WHITTLE_OK : make_folders(slot, arena, error);
}

static whittle_status fill(void *context)
{
    const filling *job = context;
    whittle_slot *slot = job->slot;
    WHITTLE_TRY(clear(slot, slot->filling, job->error));
    /* Extras go first, so that a candidate wins over an extra of the same name. */
    if (job->extras)
        WHITTLE_TRY(write_files(slot, job->extras, job->error));
    return write_files(slot, job->files, job->error);
}

whittle_status whittle_slot_fill(whittle_slot *slot, const whittle_fileset *files,
                                 const whittle_fileset *extras, whittle_error *error)
{
    whittle_arena_free(slot->filling);
    slot->programs = (whittle_strings){ 0 };
    slot->filled_bytes = 0;
    slot->filling = whittle_arena_root();
    if (!slot->filling)
        return whittle_fail(error, WHITTLE_ERR_MEMORY, "out of memory");
    return whittle_arena_guard(slot->filling, fill, &(filling){ slot, files, extras, error },
                               error);
}

static void replace_socket(whittle_slot *slot, int socket)
{
    pthread_mutex_lock(&slot->runner->lock);
    if (slot->socket >= 0)
        close(slot->socket);
    slot->socket = socket;
    slot->running = false;
    pthread_mutex_unlock(&slot->runner->lock);
}

static whittle_status find_keeper(whittle_slot *slot, whittle_error *error)
{
    /* An idle keeper says nothing, so anything to read is the end of it. One is still running
     * if the last holder ran out of memory while it waited. */
    struct pollfd idle = { .fd = slot->socket, .events = POLLIN };
    if (slot->socket >= 0 && !slot->running && poll(&idle, 1, 0) == 0)
        return WHITTLE_OK;
    int socket;
    replace_socket(slot, -1);
    WHITTLE_TRY(whittle_runner_connect(slot->runner, &socket, error));
    replace_socket(slot, socket);
    return WHITTLE_OK;
}

static bool is_interrupted(whittle_slot *slot)
{
    pthread_mutex_lock(&slot->runner->lock);
    bool interrupted = slot->interrupted;
    pthread_mutex_unlock(&slot->runner->lock);
    return interrupted || slot->runner->cancelled;
}

/* An interruption is sent only between the request and the reply, never into the request. */
static void set_running(whittle_slot *slot, bool running)
{
    pthread_mutex_lock(&slot->runner->lock);
    slot->running = running;
    if (running && slot->interrupted)
        whittle_message_send(slot->socket, (whittle_text){ 0 });
    pthread_mutex_unlock(&slot->runner->lock);
}

void whittle_slot_interrupt(whittle_slot *slot)
{
    pthread_mutex_lock(&slot->runner->lock);
    if (slot->running && !slot->interrupted)
        whittle_message_send(slot->socket, (whittle_text){ 0 });
    slot->interrupted = true;
    pthread_mutex_unlock(&slot->runner->lock);
}

static whittle_job_request make_request(whittle_slot *slot, const whittle_command *command)
{
    bool watched = command->watch || command->override || command->built_cpu_limit > 0 ||
                   command->locate_faults;
    whittle_job_request request = { slot->root, slot->programs,
                                    watched ? slot->runner->preload : "", .command = *command };
    pthread_mutex_lock(&slot->runner->lock);
    request.room = whittle_allowance_grant(&slot->runner->allowance, command);
    pthread_mutex_unlock(&slot->runner->lock);
    return request;
}

static whittle_status exchange(whittle_slot *slot, whittle_arena *arena,
                               const whittle_job_request *request, whittle_job_reply *reply,
                               whittle_error *error)
{
    WHITTLE_TRY(find_keeper(slot, error));
    /* If sending fails, the reason that the keeper could not start may still be there to read. */
    whittle_message_send(slot->socket, whittle_job_request_encode(arena, request));
    whittle_reader message;
    set_running(slot, true);
    bool answered = whittle_message_receive(arena, slot->socket, &message) &&
                    whittle_job_reply_decode(message, reply);
    set_running(slot, false);
    if (answered && !reply->failure[0])
        return WHITTLE_OK;
    replace_socket(slot, -1);
    return whittle_fail(error, WHITTLE_ERR_SYSTEM, "%s",
                        answered ? reply->failure
                                 : "the helper whittle-runner was killed while it ran a command");
}

whittle_status whittle_slot_run(whittle_slot *slot, whittle_arena *arena,
                                const whittle_command *command, whittle_outcome *out,
                                whittle_error *error)
{
    *out = (whittle_outcome){ .ending = WHITTLE_INTERRUPTED, .out = { "", 0 }, .err = { "", 0 } };
    if (!command->shell && command->arguments.count == 0)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "the command is empty");
    if (is_interrupted(slot))
        return WHITTLE_OK;
    if (!slot->made)
        WHITTLE_TRY(make_folders(slot, arena, error));

    whittle_job_request request = make_request(slot, command);
    const char *shell[] = { "/bin/sh", "-c", command->shell };
    if (command->shell)
        request.command.arguments = (whittle_strings){ shell, WHITTLE_COUNT(shell) };

    whittle_job_reply reply = { 0 };
    whittle_status status = exchange(slot, arena, &request, &reply, error);
    if (status != WHITTLE_OK)
        return is_interrupted(slot) ? WHITTLE_OK : status;
    *out = reply.outcome;
    slot->seconds += out->seconds;
    slot->bloated |= reply.used.of[WHITTLE_RESOURCE_DISK] >= request.room.of[WHITTLE_RESOURCE_DISK];
    pthread_mutex_lock(&slot->runner->lock);
    bool starved = whittle_allowance_disk_too_small(&slot->runner->allowance, &reply);
    whittle_allowance_learn(&slot->runner->allowance, command, &reply);
    pthread_mutex_unlock(&slot->runner->lock);
    if (starved)
        return whittle_shortage_of_disk(slot->runner->scratch, error);

    /* A command may remove its own trace, and then nothing was seen. */
    whittle_text trace;
    if (request.preload[0] &&
        whittle_file_read(arena, whittle_path_join(arena, slot->root, WHITTLE_SLOT_TRACE), &trace,
                          error) == WHITTLE_OK)
        whittle_trace_read(arena, trace, slot->folder, out);
    return whittle_shortage_check(slot->runner->scratch, slot->filled_bytes, out, error);
}
