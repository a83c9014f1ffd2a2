/* Starts a command as a child of the keeper, in a process group of its own. */
#ifndef WHITTLE_RUNNER_PROCESS_SPAWN_H
#define WHITTLE_RUNNER_PROCESS_SPAWN_H

#include "runner/preload/plan.h"
#include "runner/sandbox/sandbox.h"

#include <sys/types.h>

typedef struct whittle_child {
    pid_t process;
    int exec_error; /* errno, if the program did not start */
    int streams[2]; /* its output and its errors; they do not block, and close with the arena */
    whittle_watch_plan plan; /* empty unless it is watched */
    whittle_sandbox sandbox;
    int listener; /* for the supervisor, or -1; closes with the arena */
    int door;     /* to a resident's standard input, or -1; the same */
} whittle_child;

/* Fails only if the machine does. */
whittle_status whittle_child_spawn(whittle_arena *arena, const whittle_job_request *request,
                                   whittle_child *out, whittle_error *error);

#endif
