/* The variables that a job is given. */
#ifndef WHITTLE_RUNNER_ENVIRONMENT_H
#define WHITTLE_RUNNER_ENVIRONMENT_H

#include "base/text.h"

/* For whittle_command.environment: no ccache, no symbolising, messages in English. */
whittle_strings whittle_tool_environment(whittle_arena *arena);

/* Likewise: the user's MAKEFLAGS, and no echo of the commands, which differ between two builds. */
const char *whittle_quiet_make(whittle_arena *arena);

/* Whether a job has NAME=VALUE from us: it is in our own environment, or among those `added`. */
bool whittle_variable_is_inherited(const whittle_strings *added, const char *variable);

#endif
