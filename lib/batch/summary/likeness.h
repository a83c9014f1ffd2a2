/* When two reduced programs are the same, and how far apart they are when they are not. */
#ifndef WHITTLE_BATCH_SUMMARY_LIKENESS_H
#define WHITTLE_BATCH_SUMMARY_LIKENESS_H

#include "source/fileset.h"

typedef struct whittle_likeness {
    uint64_t text;       /* equal if the tokens are; file names, layout and comments do not count */
    uint64_t sketch[16]; /* a bit for each run of three tokens */
} whittle_likeness;

/* With `rename`, nor does it count what the program calls the things that it defines. */
whittle_likeness whittle_likeness_of(whittle_arena *arena, const whittle_fileset *files,
                                     bool rename);

/* From 0 for the same runs of tokens to 1 for none in common. */
double whittle_likeness_distance(const whittle_likeness *a, const whittle_likeness *b);

#endif
