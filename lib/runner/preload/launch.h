/* One exec of a watched command. */
#ifndef WHITTLE_RUNNER_PRELOAD_LAUNCH_H
#define WHITTLE_RUNNER_PRELOAD_LAUNCH_H

#include "runner/preload/plan.h"

typedef struct whittle_exec_call {
    const char *path;
    char *const *arguments, *const *environment;

    /* Makes the real call, with the three above as they are by then. */
    int (*start)(const struct whittle_exec_call *launch);
    void *context;
} whittle_exec_call;

/* Changes the call as the plan asks, notes it, and returns what `start` returns. */
int whittle_launch_watched(const whittle_watch_plan *plan, whittle_exec_call launch);

#endif
