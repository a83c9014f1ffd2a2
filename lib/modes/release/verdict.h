/* Weighs what the probes saw, and decides what the reduction has to keep. */
#ifndef WHITTLE_MODES_RELEASE_VERDICT_H
#define WHITTLE_MODES_RELEASE_VERDICT_H

#include "modes/release/inquiry.h"

typedef struct whittle_verdict {
    whittle_cause cause;
    const whittle_defect_kind *defect; /* the fault that is blamed, or NULL */
    const char *remedy;                /* the flags that speak to the cause, or NULL */
    bool by_second_failure;            /* rests on the second compiler failing too */
} whittle_verdict;

/* Adds the evidence and the location to the finding. May try a few more variants. */
whittle_status whittle_verdict_weigh(whittle_inquiry *inquiry, whittle_verdict *out,
                                     whittle_error *error);

/* Runs the probes on the session's files, and fills in the finding and `guards`. If it turns out
 * that the other side is the broken one, swaps them. */
whittle_status whittle_diagnose(whittle_pair *pair, whittle_session *session,
                                whittle_guards *guards, whittle_finding *finding,
                                whittle_error *error);

/* What kept the original from a verdict may be gone from the result. If that is a clear compiler
 * bug, says so in the finding. */
whittle_status whittle_diagnose_result(whittle_arena *arena, const whittle_pair *pair,
                                       const whittle_defect_reader *reader,
                                       const whittle_fileset *result, whittle_finding *finding,
                                       whittle_error *error);

#endif
