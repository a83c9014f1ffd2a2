/* Joins the preprocessed units of a program into one source file. */
#ifndef WHITTLE_MODES_RELEASE_ISOLATE_MERGE_H
#define WHITTLE_MODES_RELEASE_ISOLATE_MERGE_H

#include "base/dictionary.h"
#include "source/fileset.h"

/* Start with whittle_merger_new(). */
typedef struct whittle_merger {
    whittle_arena *arena;
    whittle_language language;
    whittle_buffer features, includes;
    whittle_dictionary lines, headers;   /* in those two, and the system's headers that were read */
    whittle_dictionary macros, declared; /* the names that those headers define, and declare */
    whittle_texts units;                 /* without the system's headers */
} whittle_merger;

whittle_merger whittle_merger_new(whittle_arena *arena, whittle_language language);

/* preprocessed.c. `text` is what `cc -E -dD -dI` wrote in `folder`. No header below `home` counts
 * as the system's. */
void whittle_merger_add(whittle_merger *merger, whittle_text text, const char *folder,
                        const char *home);

typedef struct whittle_merged {
    whittle_text text;
    whittle_dictionary foreign; /* the functions that come from other units than the first ones */
} whittle_merged;

/* The first `guilty` units keep their names. With `opaque`, the others' external functions become
 * weak, so that the optimiser knows as little of them as it did. */
whittle_merged whittle_merger_finish(whittle_merger *merger, size_t guilty, bool opaque);

#endif
