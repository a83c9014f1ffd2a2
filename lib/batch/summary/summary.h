/* What a batch shows: results.jsonl, index.html, and its result. */
#ifndef WHITTLE_BATCH_SUMMARY_SUMMARY_H
#define WHITTLE_BATCH_SUMMARY_SUMMARY_H

#include "batch/summary/bugs.h"

/* Reads the results of the earlier batch that the request names, if it names one. */
whittle_status whittle_batch_read_baseline(whittle_batch *batch);

/* Writes both files anew from what the folder holds now, other processes' work included. */
whittle_status whittle_batch_summarise(whittle_batch *batch);

/* page.c */
whittle_text whittle_batch_page(const whittle_batch *batch, whittle_arena *arena,
                                const whittle_bugs *bugs);

/* The signature, or words that say that there is none. */
static inline const char *whittle_bug_title(const whittle_bug *bug)
{
    return *bug->example->signature ? bug->example->signature : "accepted by the test";
}

#endif
