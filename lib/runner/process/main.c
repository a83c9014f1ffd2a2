/* whittle-runner. With no argument it is the runner: it owns the scratch tree, starts a keeper for
 * each slot that is used, and clears up after a keeper that is killed. When the control socket
 * closes, for whatever reason, it kills everything below it and removes the tree.
 *
 * With the argument "keeper" it is a keeper. */
#include "base/cgroup.h"
#include "base/fs.h"
#include "runner/process/descendants.h"
#include "runner/process/keeper.h"
#include "runner/protocol.h"
#include "runner/sandbox/sandbox.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct keeper {
    uv_process_t process;
    int socket, lifeline; /* -1 once it has ended */
    struct keeper *next;
} keeper;

typedef struct runner {
    whittle_arena *arena;
    uv_loop_t *loop;
    uv_poll_t control;
    char *name;
    bool is_keeper;
    char *scratch; /* NULL unless it is to be removed */
    keeper *keepers;
    bool paused, cancelled;
    whittle_error error;
} runner;

static void pass_order(const keeper *each, char order)
{
    send(each->lifeline, &order, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void release(keeper *each)
{
    uv_close((uv_handle_t *)&each->process, NULL);
    close(each->socket);
    close(each->lifeline);
    each->socket = each->lifeline = -1;
}

/* The library learns of the death when our copy of the socket closes. By then the job's processes
 * are gone, and the slot is safe to use again. */
static void on_keeper_exit(uv_process_t *process, int64_t status, int signal)
{
    (void)status, (void)signal;
    runner *self = process->data;
    whittle_arena *scratch = whittle_arena_new(self->arena);
    whittle_processes others = { 0 };
    for (keeper *each = self->keepers; each; each = each->next)
        if (each->socket >= 0 && &each->process != process)
            WHITTLE_PUSH(scratch, &others, each->process.pid);
    whittle_descendants_end(scratch, &others);
    whittle_arena_free(scratch);
    release((keeper *)process);
}

static void refuse(runner *self, int socket, int cause)
{
    whittle_job_reply reply = {
        .failure = whittle_format(self->arena, "cannot fork to start a job: %s", strerror(cause))
    };
    whittle_message_send(socket, whittle_job_reply_encode(self->arena, &reply));
}

static void start_keeper(runner *self, int socket)
{
    int lifeline[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lifeline) != 0) {
        refuse(self, socket, errno);
        close(socket);
        return;
    }
    keeper *fresh = WHITTLE_NEW(self->arena, keeper);
    *fresh = (keeper){ .socket = socket, .lifeline = lifeline[0], .next = self->keepers };
    if (self->paused)
        pass_order(fresh, WHITTLE_ORDER_PAUSE);
    if (self->cancelled)
        pass_order(fresh, WHITTLE_ORDER_CANCEL);

    uv_stdio_container_t descriptors[] = {
        [WHITTLE_HELPER_SOCKET] = { UV_INHERIT_FD, .data.fd = socket },
        [WHITTLE_KEEPER_LIFELINE] = { UV_INHERIT_FD, .data.fd = lifeline[1] },
    };
    /* The file may have been replaced by an upgrade since we started. */
    uv_process_options_t options = { .file = "/proc/self/exe",
                                     .args = (char *[]){ self->name, "keeper", NULL },
                                     .exit_cb = on_keeper_exit,
                                     .stdio = descriptors,
                                     .stdio_count = WHITTLE_COUNT(descriptors) };
    int result = uv_spawn(self->loop, &fresh->process, &options);
    close(lifeline[1]);
    fresh->process.data = self;
    self->keepers = fresh;
    if (result < 0) {
        refuse(self, socket, -result);
        release(fresh);
    }
}

static void on_order(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    runner *self = poll->data;
    char order;
    int socket;
    if (!whittle_byte_receive(WHITTLE_HELPER_SOCKET, &order, &socket)) {
        uv_stop(self->loop);
    } else if (order != WHITTLE_ORDER_KEEPER) {
        self->cancelled |= order == WHITTLE_ORDER_CANCEL;
        self->paused = order == WHITTLE_ORDER_PAUSE;
        for (keeper *each = self->keepers; each; each = each->next)
            pass_order(each, order);
    } else if (socket >= 0) {
        start_keeper(self, socket);
    }
}

static whittle_status make_scratch(runner *self, whittle_reader *greeting, char *real)
{
    char *path = whittle_format(self->arena, "%s", whittle_message_text(greeting).bytes);
    bool fresh = whittle_message_number(greeting), keep = whittle_message_number(greeting);
    WHITTLE_TRY(whittle_descendants_adopt(&self->error));
    if (greeting->broken || (fresh && !mkdtemp(path)) || !realpath(path, real))
        return whittle_fail_errno(&self->error, "cannot make a scratch folder in %s",
                                  whittle_path_folder(self->arena, path));
    self->scratch = keep ? NULL : whittle_format(self->arena, "%s", real);
    return WHITTLE_OK;
}

static whittle_status serve(void *context)
{
    runner *self = context;
    if (self->is_keeper)
        return whittle_keeper_serve(self->arena, self->loop, &self->error);

    whittle_reader greeting;
    if (!whittle_message_receive(self->arena, WHITTLE_HELPER_SOCKET, &greeting))
        return WHITTLE_ERR_ARGUMENT;
    char scratch[PATH_MAX] = "";
    whittle_status status = make_scratch(self, &greeting, scratch);
    uint64_t memory = uv_get_total_memory(), allowed = uv_get_constrained_memory();

    /* Before 1.45, libuv knows only the first version of control groups. */
    double most = whittle_cgroup_read(self->arena, "").bytes;
    memory = most < (double)memory ? (uint64_t)most : memory;

    whittle_buffer reply = { .arena = self->arena };
    whittle_message_put_text(&reply, whittle_text_of(self->error.message));
    whittle_message_put_text(&reply, whittle_text_of(scratch));
    whittle_message_put_number(&reply, allowed ? WHITTLE_MIN(memory, allowed) : memory);
    whittle_message_put_number(&reply, status == WHITTLE_OK && whittle_message_number(&greeting)
                                           ? whittle_sandbox_choose(self->arena, scratch)
                                           : WHITTLE_SANDBOX_NONE);
    whittle_message_send(WHITTLE_HELPER_SOCKET, whittle_buffer_view(&reply));
    if (status == WHITTLE_OK) {
        whittle_socket_listen(self->loop, &self->control, WHITTLE_HELPER_SOCKET, on_order, self);
        uv_run(self->loop, UV_RUN_DEFAULT);
    }
    return status;
}

static whittle_status clear_up(void *context)
{
    runner *self = context;
    whittle_descendants_end(self->arena, &(whittle_processes){ 0 });
    return self->scratch ? whittle_tree_remove(self->scratch, &self->error) : WHITTLE_OK;
}

int main(int count, char **arguments)
{
    /* Whoever signals every process of a run, as a batch system does, reaches whittle too, and
     * we go when it does. Going first would leave the jobs and the tree behind. */
    static const int ignored[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE };
    for (size_t i = 0; i < WHITTLE_COUNT(ignored); i++)
        signal(ignored[i], SIG_IGN);
    prctl(PR_SET_NAME, "whittle-runner");

    runner self = { .arena = whittle_arena_root(),
                    .loop = uv_default_loop(),
                    .name = arguments[0],
                    .is_keeper = count > 1 && strcmp(arguments[1], "keeper") == 0 };
    if (!self.arena || !self.loop)
        return EXIT_FAILURE;
    whittle_status status = whittle_arena_guard(self.arena, serve, &self, &self.error);
    whittle_arena_guard(self.arena, clear_up, &self, &self.error);
    whittle_arena_free(self.arena);
    return status == WHITTLE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
