/* Reading how a command ended. */
#ifndef WHITTLE_RUNNER_OUTCOME_H
#define WHITTLE_RUNNER_OUTCOME_H

#include "runner/runner.h"

/* By a signal that comes from outside, as when the kernel is short of memory. That says nothing of
 * the files. */
bool whittle_outcome_killed(const whittle_outcome *outcome);

/* A failed fork or a killed helper is tried again, after waits that add up to 3 s. */
enum {
    WHITTLE_MACHINE_RETRIES = 6
};

static inline double whittle_retry_seconds(int retry)
{
    return 0.05 * (1 << retry);
}

/* A phrase that follows "it": "was killed by SIGSEGV". */
const char *whittle_outcome_ending(whittle_arena *arena, const whittle_outcome *outcome);

/* The end of a stream, fit for a message: without NULs or its last newline. */
const char *whittle_output_tail(whittle_arena *arena, whittle_text stream);

/* For messages and reports: how the command ended, then the end of what it printed. */
const char *whittle_outcome_describe(whittle_arena *arena, const whittle_outcome *outcome);

/* How the sandbox may have made the command fail, and the option for that; or NULL. */
const char *whittle_outcome_hint(whittle_arena *arena, const whittle_outcome *outcome);

/* Whether compilers were called for several objects, so that a cache pays for a candidate. */
bool whittle_execs_compile_several(const whittle_execs *execs);

/* "SIGSEGV". */
const char *whittle_signal_name(whittle_arena *arena, int signal);

#endif
