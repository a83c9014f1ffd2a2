/* report.md for people and result.json for programs, both from one finding. */
#ifndef WHITTLE_REPORT_REPORT_H
#define WHITTLE_REPORT_REPORT_H

#include "diagnose/finding.h"

typedef struct whittle_history_point {
    size_t tests, tokens;
} whittle_history_point;

typedef WHITTLE_LIST(whittle_history_point) whittle_history;

typedef struct whittle_report {
    const whittle_finding *finding;
    const whittle_fileset *files; /* the result */
    const whittle_fileset *extras;
    const char *root;    /* of the input; may be NULL */
    const char *scratch; /* the folder above the runner's own; may be NULL */

    bool finished;
    size_t tokens_before, tokens_after, bytes_before, bytes_after, tests;
    double seconds;
    whittle_history history;
} whittle_report;

/* Both are valid UTF-8, and show no home folder or user name. */
whittle_text whittle_report_markdown(whittle_arena *arena, const whittle_report *report);
whittle_text whittle_report_json(whittle_arena *arena, const whittle_report *report);

/* As result.json spells them. */
const char *whittle_cause_name(whittle_cause cause);
const char *whittle_probe_result_name(whittle_probe_result result);

#endif
