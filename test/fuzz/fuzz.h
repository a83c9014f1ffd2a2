/* Each libFuzzer target defines whittle_fuzz(), and asserts what callers rely on for any input. */
#ifndef WHITTLE_TEST_FUZZ_H
#define WHITTLE_TEST_FUZZ_H

#undef NDEBUG

#include "base/text.h"

#include <assert.h>

/* `input` ends in an uncounted NUL, as a file that was read does. `arena` dies after the call. */
void whittle_fuzz(whittle_arena *arena, whittle_text input);

/* For what is made once. */
whittle_arena *whittle_fuzz_lasting(void);

/* A temporary folder, made at the first call and removed at exit. */
const char *whittle_fuzz_folder(void);

/* Takes the first byte of the input, to choose among `count` things. */
unsigned whittle_fuzz_choose(whittle_text *input, unsigned count);

#endif
