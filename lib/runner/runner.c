/* Starts and ends the runner process, and hands out its slots.
 *
 * The runner process makes the scratch tree, so that there is no moment at which killing the host
 * would leave one behind. If the process dies, a new one takes the tree over. */
#include "base/fs.h"
#include "base/helper.h"
#include "runner/state.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <unistd.h>

static void send_order(whittle_runner *runner, char order)
{
    int before = errno;
    whittle_byte_send(runner->control, order, -1);
    errno = before;
}

typedef struct greeting {
    whittle_arena *arena;
    whittle_runner *runner;
    int socket;
    const char *scratch; /* asked for, perhaps as a pattern for mkdtemp; then granted */
    uint64_t memory;
    bool wants_sandbox;
    whittle_sandbox_kind sandbox;
    whittle_error *error;
} greeting;

static whittle_status greet(void *context)
{
    greeting *hello = context;
    whittle_buffer message = { .arena = hello->arena };
    whittle_message_put_text(&message, whittle_text_of(hello->scratch));
    whittle_message_put_number(&message, !hello->runner->scratch);
    whittle_message_put_number(&message, hello->runner->keep_scratch);
    whittle_message_put_number(&message, hello->wants_sandbox);

    whittle_reader reply;
    if (!whittle_message_send(hello->socket, whittle_buffer_view(&message)) ||
        !whittle_message_receive(hello->arena, hello->socket, &reply))
        return whittle_fail(hello->error, WHITTLE_ERR_SYSTEM, "%s ended as soon as it started",
                            hello->runner->program);
    whittle_text failure = whittle_message_text(&reply);
    hello->scratch = whittle_message_text(&reply).bytes;
    hello->memory = whittle_message_number(&reply);
    hello->sandbox = (whittle_sandbox_kind)whittle_message_number(&reply);
    if (failure.size || reply.broken)
        return whittle_fail(hello->error, WHITTLE_ERR_SYSTEM, "%s",
                            failure.size ? failure.bytes : "the runner's reply makes no sense");
    return WHITTLE_OK;
}

static whittle_status start_process(greeting *hello)
{
    WHITTLE_TRY(whittle_helper_start(hello->runner->program, &hello->socket, hello->error));
    whittle_status status = whittle_arena_guard(hello->arena, greet, hello, hello->error);
    if (status != WHITTLE_OK)
        close(hello->socket);
    return status;
}

static whittle_status restart_process(whittle_runner *runner, whittle_error *error)
{
    greeting hello = {
        .arena = whittle_arena_root(), .runner = runner, .scratch = runner->scratch, .error = error
    };
    if (!hello.arena)
        return whittle_fail(error, WHITTLE_ERR_MEMORY, "out of memory");
    whittle_status status = start_process(&hello);
    whittle_arena_free(hello.arena);
    if (status != WHITTLE_OK)
        return status;
    dup3(hello.socket, runner->control, O_CLOEXEC);
    close(hello.socket);
    if (runner->paused)
        send_order(runner, WHITTLE_ORDER_PAUSE);
    if (runner->cancelled)
        send_order(runner, WHITTLE_ORDER_CANCEL);
    return WHITTLE_OK;
}

static whittle_status order_keeper(whittle_runner *runner, int socket, whittle_error *error)
{
    if (whittle_byte_send(runner->control, WHITTLE_ORDER_KEEPER, socket))
        return WHITTLE_OK;
    if (errno == EPIPE || errno == ECONNRESET) {
        WHITTLE_TRY(restart_process(runner, error));
        if (whittle_byte_send(runner->control, WHITTLE_ORDER_KEEPER, socket))
            return WHITTLE_OK;
    }
    return whittle_fail_errno(error, "cannot reach %s", runner->program);
}

whittle_status whittle_runner_connect(whittle_runner *runner, int *socket, whittle_error *error)
{
    int theirs;
    if (!whittle_socket_pair(socket, &theirs))
        return whittle_fail_errno(error, "cannot start a job");
    pthread_mutex_lock(&runner->starting);
    whittle_status status = order_keeper(runner, theirs, error);
    if (status != WHITTLE_OK)
        close(*socket);
    close(theirs);
    pthread_mutex_unlock(&runner->starting);
    return status;
}

static void end_runner(void *object)
{
    whittle_runner *runner = object;
    for (unsigned i = 0; i < runner->slot_count; i++) {
        if (runner->slots[i].socket >= 0)
            close(runner->slots[i].socket);
        if (runner->slots[i].other >= 0)
            close(runner->slots[i].other);
        whittle_arena_free(runner->slots[i].filling);
    }

    /* The process closes its end when it has cleared up, or has been killed. */
    char byte;
    shutdown(runner->control, SHUT_WR);
    while (TEMP_FAILURE_RETRY(read(runner->control, &byte, 1)) > 0)
        continue;
    close(runner->control);
    whittle_error ignored;
    if (!runner->keep_scratch)
        whittle_tree_remove(runner->scratch, &ignored);

    pthread_cond_destroy(&runner->freed);
    pthread_mutex_destroy(&runner->lock);
    pthread_mutex_destroy(&runner->starting);
}

static uint64_t free_disk(const char *path)
{
    struct statvfs disk;
    if (statvfs(path, &disk) != 0 || disk.f_blocks == 0)
        return UINT64_MAX / 8;
    return (uint64_t)(geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
}

static whittle_status confine(whittle_arena *arena, const whittle_runner_options *options,
                              whittle_runner *runner, whittle_error *error)
{
    if (runner->sandbox == WHITTLE_SANDBOX_NONE && !options->no_sandbox)
        return whittle_fail(error, WHITTLE_ERR_SYSTEM,
                            "cannot keep the tests from changing your files: that takes user "
                            "namespaces or Landlock, and seccomp's notifications, and this system "
                            "refuses them. --no-sandbox runs the tests unconfined");
    WHITTLE_PUSH(arena, &runner->writable, runner->folder);
    WHITTLE_EACH (given, &options->writable) {
        const char *path = whittle_path_real(arena, *given);
        if (!path) {
            whittle_fail_errno(error, "cannot make %s writable", *given);
            return WHITTLE_ERR_ARGUMENT;
        }
        WHITTLE_PUSH(arena, &runner->writable, path);
    }
    return whittle_folder_make(whittle_path_join(arena, runner->scratch, WHITTLE_GRANTS), error);
}

whittle_status whittle_runner_start(whittle_arena *arena, const whittle_runner_options *options,
                                    whittle_runner **out, whittle_error *error)
{
    *out = NULL;
    whittle_runner *runner = WHITTLE_NEW(arena, whittle_runner);
    *runner = (whittle_runner){ .keep_scratch = options->keep_scratch,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .freed = PTHREAD_COND_INITIALIZER,
                                .starting = PTHREAD_MUTEX_INITIALIZER };
    const char *helpers = options->helper_folder, *parent = getenv("TMPDIR");
    WHITTLE_TRY(whittle_helper_find(arena, helpers, "whittle-runner", &runner->program, error));
    WHITTLE_TRY(whittle_helper_find(arena, helpers, "whittle-watch.so", &runner->preload, error));
    WHITTLE_TRY(
        whittle_helper_find(arena, helpers, "whittle-cache", &runner->cache_program, error));

    greeting hello = {
        .arena = arena, .runner = runner, .wants_sandbox = !options->no_sandbox, .error = error
    };
    hello.scratch = whittle_path_join(arena, parent && *parent ? parent : "/tmp", "whittle-XXXXXX");
    WHITTLE_TRY(start_process(&hello));
    runner->control = hello.socket;
    runner->scratch = hello.scratch;
    whittle_arena_defer(arena, end_runner, runner);

    unsigned count = WHITTLE_MAX(options->slots, 1);
    runner->allowance = whittle_allowance_new(hello.memory, free_disk(runner->scratch), count);
    runner->slots = WHITTLE_ARRAY(arena, whittle_slot, count);
    for (; runner->slot_count < count; runner->slot_count++) {
        /* Paths of one length give programs the same stack layout in every slot. */
        const char *root = whittle_format(arena, "%s/%04u", runner->scratch, runner->slot_count);
        runner->slots[runner->slot_count] =
            (whittle_slot){ .runner = runner,
                            .root = root,
                            .work = whittle_path_join(arena, root, WHITTLE_SLOT_WORK),
                            .temporary = whittle_path_join(arena, root, WHITTLE_SLOT_TEMPORARY),
                            .socket = -1,
                            .other = -1 };
    }
    runner->folder = whittle_path_join(arena, runner->scratch, WHITTLE_SHARED);
    WHITTLE_TRY(whittle_folder_make(runner->folder, error));
    runner->sandbox = hello.sandbox;
    WHITTLE_TRY(confine(arena, options, runner, error));
    *out = runner;
    return WHITTLE_OK;
}

const char *whittle_runner_folder(const whittle_runner *runner)
{
    return runner->folder;
}

whittle_status whittle_runner_file(whittle_arena *arena, const whittle_runner *runner,
                                   const char *name, const char **path, whittle_error *error)
{
    const char *folder = NULL;
    WHITTLE_TRY(whittle_folder_make_temporary(arena, runner->folder, &folder, error));
    *path = whittle_path_join(arena, folder, name);
    return WHITTLE_OK;
}

bool whittle_path_is_scratch(whittle_arena *arena, const char *path)
{
    const char *name = whittle_path_base(path);
    return fnmatch("whittle-??????", name, 0) == 0 &&
           whittle_path_is_folder(whittle_path_join(arena, path, WHITTLE_SHARED)) &&
           whittle_path_is_folder(whittle_path_join(arena, path, WHITTLE_GRANTS));
}

void whittle_input_trace(whittle_arena *arena, whittle_runner *runner, whittle_input *input)
{
    input->log = whittle_format(arena, "%s/log-%u", runner->scratch, runner->logs++);
}

void whittle_runner_cancel(whittle_runner *runner)
{
    if (!atomic_exchange(&runner->cancelled, true))
        send_order(runner, WHITTLE_ORDER_CANCEL);
}

bool whittle_runner_cancelled(const whittle_runner *runner)
{
    return runner->cancelled;
}

void whittle_runner_pause(whittle_runner *runner, bool paused)
{
    runner->paused = paused;
    send_order(runner, paused ? WHITTLE_ORDER_PAUSE : WHITTLE_ORDER_RESUME);
}

/* The lowest, so that no more keepers start than are ever busy at once. */
static whittle_slot *free_slot(whittle_runner *runner)
{
    for (unsigned i = 0; i < runner->slot_count; i++)
        if (!runner->slots[i].taken)
            return &runner->slots[i];
    return NULL;
}

static void occupy(whittle_slot *slot)
{
    slot->taken = true;
    slot->interrupted = slot->strayed = false;
    slot->input = NULL;
    slot->seconds = 0;
}

whittle_slot *whittle_slot_take(whittle_runner *runner)
{
    whittle_slot *slot;
    pthread_mutex_lock(&runner->lock);
    uint64_t turn = runner->next_turn++;
    while (turn != runner->turn || !(slot = free_slot(runner)))
        pthread_cond_wait(&runner->freed, &runner->lock);
    runner->turn++;
    occupy(slot);
    pthread_cond_broadcast(&runner->freed);
    pthread_mutex_unlock(&runner->lock);
    return slot;
}

void whittle_slot_give(whittle_slot *slot)
{
    whittle_runner *runner = slot->runner;
    if (slot->bloated) {
        whittle_tree_remove(slot->root, &(whittle_error){ 0 });
        slot->bloated = slot->made = false;
    }
    pthread_mutex_lock(&runner->lock);
    slot->taken = false;
    pthread_cond_broadcast(&runner->freed);
    pthread_mutex_unlock(&runner->lock);
}

static void give_slot(void *slot)
{
    whittle_slot_give(slot);
}

whittle_slot *whittle_slot_hold(whittle_arena *arena, whittle_runner *runner)
{
    whittle_slot *slot = whittle_slot_take(runner);
    whittle_arena_defer(arena, give_slot, slot);
    return slot;
}

whittle_slot *whittle_slot_hold_idle(whittle_arena *arena, whittle_runner *runner)
{
    pthread_mutex_lock(&runner->lock);
    whittle_slot *slot = runner->turn == runner->next_turn ? free_slot(runner) : NULL;
    if (slot)
        occupy(slot);
    pthread_mutex_unlock(&runner->lock);
    if (slot)
        whittle_arena_defer(arena, give_slot, slot);
    return slot;
}
