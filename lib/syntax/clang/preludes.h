/* What a compiler of CUDA reads before each file is far longer than most candidates, so it is
 * precompiled. Its own errors, which no candidate could fix, are then not reported either. */
#ifndef WHITTLE_SYNTAX_CLANG_PRELUDES_H
#define WHITTLE_SYNTAX_CLANG_PRELUDES_H

#include "syntax/clang/reading.h"

/* Replaces WHITTLE_PRELUDE_FLAG among the flags. False if there is none. */
bool whittle_prelude_load(whittle_arena *arena, CXIndex index, whittle_strings *flags);

/* A copy without `<<<blocks, threads>>>`, in which offsets stay as they were. */
whittle_text whittle_without_launches(whittle_arena *arena, whittle_text text);

#endif
