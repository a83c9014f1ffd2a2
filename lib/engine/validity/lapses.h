/* What libclang lets pass without a word, but C23 or a maintainer does not. */
#ifndef WHITTLE_ENGINE_VALIDITY_LAPSES_H
#define WHITTLE_ENGINE_VALIDITY_LAPSES_H

#include "syntax/snapshot.h"

/* A count is SIZE_MAX while a macro may hide more. */
typedef struct whittle_lapses {
    size_t unprototyped;     /* old-style definitions, and each `()` that cannot mean `(void)` */
    size_t self_initialised; /* int a = a; */
    whittle_strings variadic, fixed; /* sorted names of the functions that are only declared */
} whittle_lapses;

/* Looks at C and OpenCL C. The result, in `arena`, outlives the snapshot. */
whittle_lapses whittle_lapses_find(whittle_arena *arena, const whittle_snapshot *snapshot);

/* `by_name`: a function that is only declared is the library's function of that name. */
bool whittle_lapses_grew(const whittle_lapses *parent, const whittle_lapses *child, bool by_name);

#endif
