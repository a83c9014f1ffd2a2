/* The command that shows the failure, apart from the build that the user's line also holds. */
#ifndef WHITTLE_MODES_RELEASE_PROJECT_INVOCATION_H
#define WHITTLE_MODES_RELEASE_PROJECT_INVOCATION_H

#include "modes/release/project/build.h"

/* The rest of the line, from the command that names `program` on. False if none does. `usual` is
 * the environment that the line was given besides our own. */
bool whittle_invocation_of_line(whittle_arena *arena, const char *home, const char *line,
                                const whittle_strings *usual, const whittle_exec *program,
                                whittle_invocation *out);

/* One run of a program that a test suite or a makefile started. False if it read from a pipe,
 * which `*out` then lacks. */
bool whittle_invocation_of_exec(whittle_arena *arena, const char *home,
                                const whittle_strings *usual, const whittle_exec *program,
                                whittle_invocation *out);

/* Has `input` piped into the program. False if that is too much for a command line. */
bool whittle_invocation_feed(whittle_arena *arena, whittle_text input, whittle_invocation *run);

#endif
