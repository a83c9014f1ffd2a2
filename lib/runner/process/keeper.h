/* The process that serves one slot, on WHITTLE_HELPER_SOCKET. */
#ifndef WHITTLE_RUNNER_PROCESS_KEEPER_H
#define WHITTLE_RUNNER_PROCESS_KEEPER_H

#include "base/helper.h"

#include <uv.h>

enum {
    WHITTLE_KEEPER_LIFELINE = WHITTLE_HELPER_SOCKET + 1
};

/* Returns when the socket or the lifeline closes, with no descendant left. */
whittle_status whittle_keeper_serve(whittle_arena *arena, uv_loop_t *loop, whittle_error *error);

/* Calls back when `socket` is readable, and leaves it blocking, so that a message is read whole. */
void whittle_socket_listen(uv_loop_t *loop, uv_poll_t *poll, int socket, uv_poll_cb on_readable,
                           void *data);

#endif
