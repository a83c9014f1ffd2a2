/* Answers each system call by which a job would change a file, before the kernel does.
 *
 * On the original it learns what the commands need outside, and which files they open. For a
 * candidate it tells the jobs' own files from the user's in the folders that both use, such as
 * /tmp, and notices an attempt on a file that the original left alone.
 *
 * It guards against accidents. A program could change a path between our look and the kernel's. */
#ifndef WHITTLE_RUNNER_SANDBOX_SUPERVISOR_H
#define WHITTLE_RUNNER_SANDBOX_SUPERVISOR_H

#include "runner/sandbox/sandbox.h"

typedef struct whittle_supervisor {
    whittle_sandbox *sandbox;
    whittle_job_reply *reply; /* gets `repeat`, `strayed` and the outcome's `refused` */
    whittle_strings log;
    whittle_strings made; /* in the real temporary folders, to be removed */
} whittle_supervisor;

/* Answers the calls that wait on `listener`. False if no more will come. */
bool whittle_supervisor_serve(whittle_supervisor *supervisor, int listener);

/* Once the job's processes are gone. */
whittle_status whittle_supervisor_finish(whittle_supervisor *supervisor, whittle_error *error);

/* Asks the kernel to hand each call over on the same CPU, which saves waking another. */
void whittle_supervisor_hasten(int listener);

#endif
