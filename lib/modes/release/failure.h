/* How a run went wrong, measured against the session's run of the working side. */
#ifndef WHITTLE_MODES_RELEASE_FAILURE_H
#define WHITTLE_MODES_RELEASE_FAILURE_H

#include "modes/release/pair.h"

/* Bits, so that a guard can accept several. */
typedef enum whittle_behaviour {
    WHITTLE_AGREES = 1,  /* with the working side */
    WHITTLE_FAILS = 2,   /* in the pair's way */
    WHITTLE_DIFFERS = 4, /* succeeds, with other output, and that is not the pair's failure */
    WHITTLE_BREAKS = 8,  /* runs, and fails in another way */
    WHITTLE_UNBUILT = 16
} whittle_behaviour;

/* Compiles the patterns that the functions below need. */
void whittle_failure_prepare(whittle_arena *arena, whittle_pair *pair);

whittle_failure whittle_failure_of(const whittle_session *session, const whittle_run *run);
whittle_behaviour whittle_behaviour_of(const whittle_session *session, const whittle_run *run);
bool whittle_failure_in_build(const whittle_failure *failure);

/* For whittle_finding.failure, and a phrase that follows "the release build". */
const char *whittle_pair_failure_name(const whittle_failure *failure);
const char *whittle_pair_failure_describe(whittle_arena *arena, const whittle_failure *failure);

#endif
