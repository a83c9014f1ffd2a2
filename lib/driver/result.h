/* What a run has made so far. It holds copies only, so it outlives the run. */
#ifndef WHITTLE_DRIVER_RESULT_H
#define WHITTLE_DRIVER_RESULT_H

#include "diagnose/finding.h"
#include "engine/engine.h"

typedef struct whittle_known_fact {
    whittle_fact fact;
    const char *text;
} whittle_known_fact;

typedef struct whittle_result {
    whittle_arena *arena; /* set by the caller */

    const char *stage;    /* as WHITTLE_FACT_STAGE */
    const char *probe;    /* borrowed, and NULL outside the progress callback */
    const char *folder;   /* the output folder, spelt like the request; NULL until it exists */
    whittle_fileset best; /* empty until the test has accepted something */
    bool finished;        /* reached the fixpoint, or only had to diagnose */

    size_t tokens_before, tokens, bytes_before;
    size_t tests; /* those of the runs that were resumed included */
    double rate_before, rate;
    whittle_engine_progress search;
    WHITTLE_LIST(whittle_known_fact) facts;
    bool weak;

    /* As the output folder has them. The texts are NULL until there is a report. */
    whittle_fileset attachments;
    const char *report, *json;

    whittle_arena *best_arena, *facts_arena, *report_arena;
} whittle_result;

void whittle_result_set_best(whittle_result *result, const whittle_fileset *best);
void whittle_result_set_report(whittle_result *result, const whittle_fileset *attachments,
                               const char *report, const char *json);
void whittle_result_set_search(whittle_result *result, const whittle_engine_progress *progress);

/* Replaces the facts by the output folder and what the finding says so far. */
void whittle_result_set_facts(whittle_result *result, const whittle_finding *finding);
void whittle_result_add_facts(whittle_result *result, whittle_fact fact,
                              const whittle_strings *texts);

#endif
