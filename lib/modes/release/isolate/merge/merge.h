/* Joins the preprocessed units of a program into one source file. */
#ifndef WHITTLE_MODES_RELEASE_ISOLATE_MERGE_H
#define WHITTLE_MODES_RELEASE_ISOLATE_MERGE_H

#include "base/dictionary.h"
#include "source/fileset.h"

/* Where a line of a unit's text comes from. */
typedef struct whittle_origin {
    size_t offset;
    const char *file; /* by its name in the input; NULL if it lies outside */
    long line;
} whittle_origin;

typedef struct whittle_merger_unit {
    whittle_text text; /* without the system's headers */
    WHITTLE_LIST(whittle_origin) origins;
} whittle_merger_unit;

/* Start with whittle_merger_new(). */
typedef struct whittle_merger {
    whittle_arena *arena;
    whittle_language language;
    whittle_buffer features, includes;
    whittle_dictionary lines, headers;   /* in those two, and the system's headers that were read */
    whittle_dictionary macros, declared; /* the names that those headers define, and declare */
    WHITTLE_LIST(whittle_merger_unit) units;
} whittle_merger;

whittle_merger whittle_merger_new(whittle_arena *arena, whittle_language language);

/* preprocessed.c. `text` is what `cc -E -dD -dI` wrote in `folder`. No header below `home` counts
 * as the system's. */
void whittle_merger_add(whittle_merger *merger, whittle_text text, const char *folder,
                        const char *home);

/* A function under the name that it has once macros are expanded, and where its source is. */
typedef struct whittle_merged_function {
    const char *name, *file;
    long first_line, last_line;
} whittle_merged_function;

typedef struct whittle_merged {
    whittle_text text;
    WHITTLE_LIST(whittle_merged_function) functions;
    whittle_dictionary foreign; /* the functions that come from other units than the first ones */
} whittle_merged;

/* The first `guilty` units keep their names. With `opaque`, the others' external functions become
 * weak, so that the optimiser knows as little of them as it did. */
whittle_merged whittle_merger_finish(whittle_merger *merger, size_t guilty, bool opaque);

/* The functions that FILE:LINE is part of. A file that is included several times makes several. */
whittle_strings whittle_merged_functions_at(whittle_arena *arena, const whittle_merged *merged,
                                            const char *location);

#endif
