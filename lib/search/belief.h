/* Where the tokens that the failure needs are believed to lie.
 *
 * Needed tokens are taken to be scattered at random, so a candidate that removes a share m of
 * their expected number spares them all with chance exp(-m). Each failed candidate is a lesson:
 * something it removed is needed. Lessons follow their tokens from program to program, and grow
 * sharper as the tokens around the needed ones go.
 *
 * A failed rewrite that should have kept the meaning says nothing of what is needed. Its lesson
 * speaks only against the same pass at the same place, however the edits have changed since. */
#ifndef WHITTLE_SEARCH_BELIEF_H
#define WHITTLE_SEARCH_BELIEF_H

#include "source/proposal.h"

typedef struct whittle_lesson {
    whittle_edits removed; /* only the ranges count */
    float reliability;     /* the candidate's chance, had it removed nothing that is needed */
    size_t cost;           /* of the program on which it failed */
    bool timed_out;
    const whittle_pass_traits *rewriter; /* the pass that it is confined to, or NULL */
} whittle_lesson;

typedef WHITTLE_LIST(whittle_lesson) whittle_lessons;

typedef struct whittle_belief {
    double *before; /* by token: the expected number of needed tokens before it */
    whittle_lessons by_position;
    double total;
    size_t cost;
} whittle_belief;

whittle_belief whittle_belief_form(whittle_arena *arena, const whittle_program *program,
                                   const float *risk, double needs, const whittle_lessons *lessons);

/* The chance that the edits remove nothing that is needed. */
double whittle_belief_spares(const whittle_belief *belief, const whittle_edits *edits);

/* The chance that the rewriter's earlier failures do not apply to these edits. */
double whittle_belief_allows(const whittle_belief *belief, const whittle_edits *edits,
                             const whittle_pass_traits *rewriter);

#endif
