/* Has a slot's keeper run commands. The keeper starts when it is first needed, and again if it has
 * died. */
#include "base/fs.h"
#include "runner/opens.h"
#include "runner/shortage.h"
#include "runner/state.h"
#include "runner/trace.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *overlaid(const whittle_slot *slot)
{
    return slot->input && slot->input->overlaid ? slot->input->overlaid : "";
}

static bool holds_original(const whittle_slot *slot)
{
    if (!slot->input || slot->files->count < slot->input->files.count)
        return false;
    for (size_t i = 0; i < slot->input->files.count; i++) {
        whittle_text ours = slot->files->items[i].text, original = slot->input->files.items[i].text;
        if (ours.bytes != original.bytes || ours.size != original.size)
            return false;
    }
    return slot->input->files.count > 0;
}

const char *whittle_slot_folder_for(const whittle_slot *slot, const whittle_input *input)
{
    return input && input->overlaid ? input->overlaid : slot->work;
}

const char *whittle_slot_folder(const whittle_slot *slot)
{
    return whittle_slot_folder_for(slot, slot->input);
}

static void list_written(whittle_arena *arena, whittle_written folder, whittle_written_list *out)
{
    whittle_strings names = { 0 };
    whittle_error ignored;

    whittle_folder_list(arena, folder.stored, &names, &ignored);
    WHITTLE_EACH (name, &names) {
        whittle_written file = { .path = whittle_format(arena, "%s/%s", folder.path, *name),
                                 .stored = whittle_path_join(arena, folder.stored, *name) };
        struct stat about;
        /* An overlay marks a deleted file with a device. */
        if (lstat(file.stored, &about) != 0 || S_ISCHR(about.st_mode))
            continue;
        WHITTLE_PUSH(arena, out, file);
        if (S_ISDIR(about.st_mode))
            list_written(arena, file, out);
    }
}

whittle_written_list whittle_slot_written(const whittle_slot *slot, whittle_arena *arena)
{
    const char *layers = whittle_path_join(arena, slot->root, WHITTLE_SLOT_LAYERS);
    whittle_written_list all = { 0 };

    list_written(
        arena, (whittle_written){ .path = whittle_slot_folder(slot), .stored = slot->work }, &all);
    list_written(arena, (whittle_written){ .path = "", .stored = layers }, &all);
    return all;
}

const char *whittle_slot_outbox(const whittle_slot *slot)
{
    return slot->temporary;
}

const char *whittle_slot_locate(const whittle_slot *slot, whittle_arena *arena, const char *path)
{
    char stored[PATH_MAX];
    path = whittle_path_absolute(arena, whittle_slot_folder(slot), path);
    return whittle_slot_stored(slot->root, overlaid(slot), path, stored) &&
                   access(stored, F_OK) == 0
               ? whittle_format(arena, "%s", stored)
               : path;
}

double whittle_slot_seconds(const whittle_slot *slot)
{
    return slot->seconds;
}

bool whittle_slot_strayed(const whittle_slot *slot)
{
    return slot->strayed;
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

static void change_keepers(whittle_slot *slot)
{
    if (slot->running)
        replace_socket(slot, -1);
    pthread_mutex_lock(&slot->runner->lock);
    int socket = slot->socket;
    slot->socket = slot->other;
    slot->other = socket;
    slot->residing = !slot->residing;
    pthread_mutex_unlock(&slot->runner->lock);
}

static whittle_status find_keeper(whittle_slot *slot, bool resident, whittle_error *error)
{
    if (resident != slot->residing)
        change_keepers(slot);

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

static bool is_logged(const whittle_slot *slot, const whittle_command *command)
{
    return holds_original(slot) && slot->input->log && !command->repeats;
}

/* To hear of every file that is opened adds half to a small build. A built-in mode reuses builds
 * only once both sides have run, and from then on it is only a compiler that may open a new file.
 * The cache knows of those. */
static bool logs_by_cache(const whittle_slot *slot, const whittle_command *command)
{
    return command->caching == WHITTLE_CACHE_REUSE && !slot->input->own_test;
}

static whittle_job_request make_request(whittle_slot *slot, const whittle_command *command)
{
    bool watched = command->watch || command->override || command->built_cpu_limit > 0 ||
                   command->locate_faults || command->caching;
    bool logged = is_logged(slot, command) && !logs_by_cache(slot, command);
    whittle_job_request request = {
        .slot = slot->root,
        .programs = slot->programs,
        .preload = watched ? slot->runner->preload : "",
        .cache_program = slot->runner->cache_program,
        .confinement = { .kind = slot->runner->sandbox,
                         .writable = slot->runner->writable,
                         .root = overlaid(slot),
                         .log = logged ? slot->input->log : "",
                         .own_test = slot->input && slot->input->own_test,
                         .original = holds_original(slot) },
        .command = *command,
    };
    if (!command->folder)
        request.command.folder = whittle_slot_folder(slot);
    pthread_mutex_lock(&slot->runner->lock);
    request.room = whittle_allowance_grant(&slot->runner->allowance, command);
    pthread_mutex_unlock(&slot->runner->lock);
    return request;
}

static whittle_status exchange(whittle_slot *slot, whittle_arena *arena,
                               const whittle_job_request *request, whittle_job_reply *reply,
                               whittle_error *error)
{
    WHITTLE_TRY(find_keeper(slot, request->command.resident, error));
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

static whittle_status perform(whittle_slot *slot, whittle_arena *arena,
                              const whittle_job_request *request, whittle_job_reply *reply,
                              whittle_error *error)
{
    if (request->confinement.kind == WHITTLE_SANDBOX_NONE && *request->confinement.log) {
        whittle_arena *watching = whittle_arena_new(arena);
        whittle_opens opens = whittle_opens_watch(watching, slot->input, slot->work);
        whittle_status status = exchange(slot, arena, request, reply, error);
        if (status == WHITTLE_OK)
            status = whittle_opens_log(&opens, error);
        whittle_arena_free(watching);
        return status;
    }
    WHITTLE_TRY(exchange(slot, arena, request, reply, error));
    for (whittle_job_request again = *request; reply->repeat;) {
        WHITTLE_TRY(whittle_slot_fill(slot, slot->input, slot->files, error));
        again.programs = slot->programs;
        WHITTLE_TRY(exchange(slot, arena, &again, reply, error));
    }
    return WHITTLE_OK;
}

enum {
    LARGEST_TAP = 1 << 17 /* bytes */
};

static whittle_status read_taps(const whittle_slot *slot, whittle_arena *arena,
                                whittle_execs *execs, whittle_error *error)
{
    WHITTLE_EACH (exec, execs) {
        const char *path =
            whittle_format(arena, "%s/" WHITTLE_SLOT_TAP "%016" PRIx64, slot->root, exec->place);
        struct stat about;
        if (exec->built && lstat(path, &about) == 0 && S_ISREG(about.st_mode) &&
            about.st_size <= LARGEST_TAP)
            WHITTLE_TRY(whittle_file_read(arena, path, &exec->piped, error));
    }
    return WHITTLE_OK;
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
        WHITTLE_TRY(whittle_slot_make(slot, arena, error));

    whittle_job_request request = make_request(slot, command);
    const char *shell[] = { "/bin/sh", "-c", command->shell };
    if (command->shell)
        request.command.arguments =
            (whittle_strings){ .items = shell, .count = WHITTLE_COUNT(shell) };

    whittle_job_reply reply = { 0 };
    whittle_status status = perform(slot, arena, &request, &reply, error);
    if (status != WHITTLE_OK)
        return is_interrupted(slot) ? WHITTLE_OK : status;
    *out = reply.outcome;
    out->confined = request.confinement.kind != WHITTLE_SANDBOX_NONE;
    slot->seconds += out->seconds;
    slot->strayed |= reply.strayed;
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
        whittle_trace_read(arena, trace, whittle_slot_folder(slot), out);
    if (command->tap_input)
        WHITTLE_TRY(read_taps(slot, arena, &out->execs, error));
    if (is_logged(slot, command) && logs_by_cache(slot, command))
        WHITTLE_TRY(whittle_opens_log_reads(arena, slot->input, whittle_slot_folder(slot),
                                            &out->execs, error));
    return whittle_shortage_check(slot->runner->scratch, slot->filled_bytes, out, error);
}

whittle_status whittle_run_once(whittle_arena *arena, whittle_runner *runner,
                                const whittle_input *input, const whittle_fileset *files,
                                const whittle_command *command, whittle_outcome *out,
                                whittle_error *error)
{
    whittle_arena *holding = whittle_arena_new(arena);
    whittle_slot *slot = whittle_slot_hold(holding, runner);
    whittle_status status = whittle_slot_fill(slot, input, files, error);
    if (status == WHITTLE_OK)
        status = whittle_slot_run(slot, arena, command, out, error);
    whittle_arena_free(holding);
    if (status == WHITTLE_OK && out->ending == WHITTLE_INTERRUPTED)
        return whittle_fail(error, WHITTLE_ERR_CANCELLED, "cancelled");
    return status;
}
