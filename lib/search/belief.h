/* Where the tokens that the failure needs are believed to lie.
 *
 * Needed tokens are taken to be scattered at random, so a candidate that removes a share m of
 * their expected number spares them all with chance exp(-m). Each failed candidate is a lesson:
 * something it removed is needed. Lessons follow their tokens from program to program, and grow
 * sharper as the tokens around the needed ones go. */
#ifndef WHITTLE_SEARCH_BELIEF_H
#define WHITTLE_SEARCH_BELIEF_H

#include "source/program.h"

typedef struct whittle_lesson {
    whittle_edits removed; /* only the ranges count */
    float reliability;     /* the candidate's chance, had it removed nothing that is needed */
    size_t cost;           /* of the program on which it failed */
    bool timed_out;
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

#endif
