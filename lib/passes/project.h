/* How the files of a program refer to each other. */
#ifndef WHITTLE_PASSES_PROJECT_H
#define WHITTLE_PASSES_PROJECT_H

#include "passes/pass.h"

#define WHITTLE_NO_FILE ((size_t)-1)

typedef struct whittle_mentions {
    whittle_items includes; /* directives */
    whittle_items words;    /* of text files, that name the file or its object file */
} whittle_mentions;

/* WHITTLE_NO_FILE has the #include lines that name no file of the program. */
const whittle_mentions *whittle_mentions_of(whittle_draft *d, size_t file);

bool whittle_may_drop_file(const whittle_draft *d, size_t file);

/* Drops the file and its mentions. A file that may not be dropped is emptied. */
void whittle_drop_file(whittle_draft *d, size_t file);

#endif
