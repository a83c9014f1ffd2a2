/* Keeps a C result valid for the installed compilers that accept the input.
 *
 * libclang speaks for them on nearly every candidate, so they see only the result: the oldest gcc
 * and clang in the test's dialect, and the newest as C23. One that refuses it sends the search
 * back to a program that it accepts, and sees every new best from then on. */
#ifndef WHITTLE_ENGINE_VALIDITY_PORTABILITY_H
#define WHITTLE_ENGINE_VALIDITY_PORTABILITY_H

#include "engine/validity/validity.h"

/* Start with `{ .inspector = inspector }`. */
typedef struct whittle_portability {
    whittle_inspector *inspector;
    WHITTLE_LIST(whittle_fileset) milestones; /* earlier bests, each a good deal smaller */
    whittle_arena *latest_arena;
    whittle_fileset latest;
} whittle_portability;

/* For each new best. */
void whittle_portability_note(whittle_portability *self, const whittle_fileset *best);

/* When a search has ended. `*back` is where the next has to start, or NULL if the result stands. */
whittle_status whittle_portability_review(whittle_portability *self, const whittle_fileset **back,
                                          whittle_error *error);

#endif
