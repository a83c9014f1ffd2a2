/* Reading how a command ended. */
#ifndef WHITTLE_RUNNER_OUTCOME_H
#define WHITTLE_RUNNER_OUTCOME_H

#include "runner/runner.h"

/* For messages and reports: how the command ended, then the end of what it printed. */
const char *whittle_outcome_describe(whittle_arena *arena, const whittle_outcome *outcome);

/* How the sandbox may have made the command fail, and the option for that; or NULL. */
const char *whittle_outcome_hint(whittle_arena *arena, const whittle_outcome *outcome);

/* Whether compilers were called for several objects, so that a cache pays for a candidate. */
bool whittle_execs_compile_several(const whittle_execs *execs);

/* "SIGSEGV". */
const char *whittle_signal_name(whittle_arena *arena, int signal);

#endif
