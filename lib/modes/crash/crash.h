/* The mode behind `whittle crash`: a command crashes or hangs, and must go on doing so in the
 * same way while its input shrinks. */
#ifndef WHITTLE_MODES_CRASH_CRASH_H
#define WHITTLE_MODES_CRASH_CRASH_H

#include "diagnose/mode.h"
#include "input/gather.h"

/* Before gathering: spells out clang's crash reproducer and response files in `*command`, and
 * puts the command into the request. A command that names no input, such as a script or make,
 * becomes `sh -c LINE`. */
whittle_status whittle_crash_prepare(whittle_arena *arena, whittle_strings *command,
                                     whittle_gather_request *request, whittle_error *error);

/* Uses `command`, `match`, `timeout`, `allow_invalid` and `diagnose_only` of the settings. */
extern const whittle_mode whittle_crash_mode;

/* Its one bit of whittle_evidence.features. What the user's pattern matches may be no crash. */
enum {
    WHITTLE_TOOL_CRASHES = 1
};

#endif
