/* For tests that run commands: a runner with one slot taken, fresh for each test. */
#ifndef WHITTLE_TEST_RUNNER_JOBS_H
#define WHITTLE_TEST_RUNNER_JOBS_H

#include "base/fs.h"
#include "runner/runner.h"
#include "support/support.h"

typedef struct whittle_jobs {
    whittle_arena *arena; /* ends the runner */
    whittle_runner *runner;
    whittle_slot *slot;
    const char *outside; /* a folder that outlasts the runner; commands know it as $OUTSIDE */
    whittle_error error;
} whittle_jobs;

int whittle_jobs_setup(void **state);
int whittle_jobs_teardown(void **state);
#define WHITTLE_JOBS_TEST(test)                                                                    \
    cmocka_unit_test_setup_teardown(test, whittle_jobs_setup, whittle_jobs_teardown)

/* Both fail the test if the machine fails. The second also wants exit status 0. */
whittle_outcome whittle_jobs_run(whittle_jobs *jobs, whittle_command command);
const char *whittle_jobs_shell(whittle_jobs *jobs, const char *line);

/* Puts a file in the slot's folder, as a command might have. */
void whittle_jobs_write(whittle_jobs *jobs, const char *name, const char *text);

/* Waits for a command to write a file under `outside`, and returns the number in it. */
int whittle_jobs_await(whittle_jobs *jobs, const char *name);

/* The state letter from /proc, or 0 if the process is gone or only a zombie. */
char whittle_jobs_state(int process);

#endif
