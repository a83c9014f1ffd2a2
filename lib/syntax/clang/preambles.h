/* The standard headers of C++ take a hundred times as long to parse as a small program. So a unit
 * that keeps coming with the same headers is kept, and libclang precompiles them.
 *
 * libclang 14 gives no place for an error within them. Such an error then looks new in every
 * candidate, and the user's compiler decides. */
#ifndef WHITTLE_SYNTAX_CLANG_PREAMBLES_H
#define WHITTLE_SYNTAX_CLANG_PREAMBLES_H

#include "syntax/clang/reading.h"

typedef struct whittle_preamble {
    uint64_t key, last_used;
    unsigned requests;
    CXTranslationUnit unit; /* NULL until it has been asked for often enough */
} whittle_preamble;

typedef struct whittle_preambles {
    whittle_preamble items[12];
    uint64_t clock;
} whittle_preambles;

typedef WHITTLE_LIST(struct CXUnsavedFile) whittle_unsaved_files;

/* Sets the reading's unit, which stays ours, to the first of `unsaved`. False if the caller has to
 * parse that itself. */
bool whittle_preambles_parse(whittle_preambles *preambles, CXIndex index, whittle_reading *reading,
                             const whittle_strings *flags, whittle_unsaved_files unsaved);

#endif
