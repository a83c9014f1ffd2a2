/* One command, from its start until the last of its processes is gone. */
#ifndef WHITTLE_RUNNER_PROCESS_JOB_H
#define WHITTLE_RUNNER_PROCESS_JOB_H

#include "runner/process/spawn.h"

#include <uv.h>

/* Set by other callbacks of the loop while the job runs. */
typedef struct whittle_orders {
    bool paused, stop;
} whittle_orders;

/* The process of the keeper's jobs. Only a resident is still there after one. */
typedef struct whittle_tenant {
    whittle_arena *parent, *arena; /* the second is NULL while there is none */
    whittle_child child;
    whittle_text request; /* that it came with, less the limits */
    double cpu_seconds;   /* that it, and not its children, has used */
    double living_cpu;    /* with its children */
} whittle_tenant;

/* Runs the loop until the job is over. The caller sees to it that SIGCHLD wakes the loop. */
whittle_job_reply whittle_job_run(whittle_arena *arena, uv_loop_t *loop,
                                  const whittle_job_request *request, const whittle_orders *orders,
                                  whittle_tenant *tenant);

#endif
