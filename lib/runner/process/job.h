/* One command, from its start until the last of its processes is gone. */
#ifndef WHITTLE_RUNNER_PROCESS_JOB_H
#define WHITTLE_RUNNER_PROCESS_JOB_H

#include "runner/protocol.h"

#include <uv.h>

/* Set by other callbacks of the loop while the job runs. */
typedef struct whittle_orders {
    bool paused, stop;
} whittle_orders;

/* Runs the loop until the job is over. The caller sees to it that SIGCHLD wakes the loop. */
whittle_job_reply whittle_job_run(whittle_arena *arena, uv_loop_t *loop,
                                  const whittle_job_request *request, const whittle_orders *orders);

#endif
