/* A keeper runs one command at a time. Since it adopts orphans, every process below it belongs to
 * that command. */
#include "runner/process/keeper.h"

#include "runner/process/descendants.h"
#include "runner/process/job.h"

#include <fcntl.h>
#include <unistd.h>

typedef struct keeper {
    uv_poll_t socket, lifeline;
    uv_signal_t child_ended;
    whittle_arena *job_arena;
    whittle_reader request; /* empty until one comes */
    whittle_orders orders;
    whittle_tenant tenant;
    bool cancelled, dismissed;
} keeper;

void whittle_socket_listen(uv_loop_t *loop, uv_poll_t *poll, int socket, uv_poll_cb on_readable,
                           void *data)
{
    uv_poll_init(loop, poll, socket);
    poll->data = data;
    uv_poll_start(poll, UV_READABLE, on_readable);
    fcntl(socket, F_SETFL, 0);
    fcntl(socket, F_SETFD, FD_CLOEXEC);
}

static void on_message(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    keeper *self = poll->data;
    whittle_reader message;
    if (!whittle_message_receive(self->job_arena, WHITTLE_HELPER_SOCKET, &message))
        self->dismissed = true;
    if (message.rest.size > 0)
        self->request = message;
    /* A request clears an interruption that came too late for the command before. */
    self->orders.stop = message.rest.size == 0 || self->cancelled || self->dismissed;
}

static void on_order(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    keeper *self = poll->data;
    char order = 0;
    self->dismissed |= read(WHITTLE_KEEPER_LIFELINE, &order, 1) <= 0;
    self->cancelled |= order == WHITTLE_ORDER_CANCEL;
    self->orders.stop |= self->cancelled || self->dismissed;
    if (order == WHITTLE_ORDER_PAUSE || order == WHITTLE_ORDER_RESUME)
        self->orders.paused = order == WHITTLE_ORDER_PAUSE;
}

static void wake(uv_signal_t *handle, int number)
{
    (void)handle, (void)number;
}

static void answer(keeper *self, uv_loop_t *loop)
{
    whittle_job_request request;
    whittle_job_reply reply = { .outcome.ending = WHITTLE_INTERRUPTED };
    if (!whittle_job_request_decode(self->job_arena, self->request, &request))
        reply.failure = "whittle-runner cannot read the request: is it from another version?";
    else if (!self->orders.stop)
        reply = whittle_job_run(self->job_arena, loop, &request, &self->orders, &self->tenant);
    /* A job that ended because the runner died was not interrupted by its owner. */
    if (!self->dismissed)
        whittle_message_send(WHITTLE_HELPER_SOCKET,
                             whittle_job_reply_encode(self->job_arena, &reply));
}

whittle_status whittle_keeper_serve(whittle_arena *arena, uv_loop_t *loop, whittle_error *error)
{
    WHITTLE_TRY(whittle_descendants_adopt(error));
    keeper *self = WHITTLE_NEW(arena, keeper);
    self->tenant.parent = arena;
    whittle_socket_listen(loop, &self->lifeline, WHITTLE_KEEPER_LIFELINE, on_order, self);
    whittle_socket_listen(loop, &self->socket, WHITTLE_HELPER_SOCKET, on_message, self);
    uv_signal_init(loop, &self->child_ended);
    uv_signal_start(&self->child_ended, wake, SIGCHLD);

    while (!self->dismissed) {
        self->job_arena = whittle_arena_new(arena);
        self->request = (whittle_reader){ 0 };
        while (!self->dismissed &&
               (self->request.rest.size == 0 || (self->orders.paused && !self->orders.stop)))
            uv_run(loop, UV_RUN_ONCE);
        if (!self->dismissed)
            answer(self, loop);
        whittle_arena_free(self->job_arena);
    }
    return WHITTLE_OK;
}
