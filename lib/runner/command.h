/* One run of one command, and how it ended in words. */
#ifndef WHITTLE_RUNNER_COMMAND_H
#define WHITTLE_RUNNER_COMMAND_H

#include "runner/runner.h"

/* For whittle_command.environment: no ccache, no symbolising, messages in English. */
whittle_strings whittle_tool_environment(whittle_arena *arena);

/* Likewise: the user's MAKEFLAGS, and no echo of the commands, which differ between two builds. */
const char *whittle_quiet_make(whittle_arena *arena);

/* Whether a job has NAME=VALUE from us: it is in our own environment, or among those `added`. */
bool whittle_variable_is_inherited(const whittle_strings *added, const char *variable);

/* Takes a slot, fills it, runs the command and gives the slot back. `input` and `files` may be
 * NULL. An interrupted command is WHITTLE_ERR_CANCELLED. */
whittle_status whittle_run_once(whittle_arena *arena, whittle_runner *runner,
                                const whittle_input *input, const whittle_fileset *files,
                                const whittle_command *command, whittle_outcome *out,
                                whittle_error *error);

/* For messages and reports: how the command ended, then the end of what it printed. */
const char *whittle_outcome_describe(whittle_arena *arena, const whittle_outcome *outcome);

/* How the sandbox may have made the command fail, and the option for that; or NULL. */
const char *whittle_outcome_hint(whittle_arena *arena, const whittle_outcome *outcome);

/* Whether compilers were called for several objects, so that a cache pays for a candidate. */
bool whittle_execs_compile_several(const whittle_execs *execs);

/* "SIGSEGV". */
const char *whittle_signal_name(whittle_arena *arena, int signal);

#endif
