/* The things about a reduced program that a failure may depend on, each with the programs that
 * differ from it in that one thing. Nothing here runs anything, or knows what is valid. */
#ifndef WHITTLE_DIAGNOSE_CONDITIONS_TRAITS_H
#define WHITTLE_DIAGNOSE_CONDITIONS_TRAITS_H

#include "diagnose/finding.h"
#include "passes/pass.h"
#include "tester/oracle.h"

typedef struct whittle_variant {
    const char *label; /* what stands in the trait's place: "`-=`", "no swizzle" */
    whittle_edits edits;
    whittle_answer answer; /* WHITTLE_ANSWER_UNKNOWN until it is tested */
} whittle_variant;

typedef struct whittle_trait {
    const char *subject;                    /* "the operator `*=` in `*p *= 2`" */
    WHITTLE_LIST(whittle_variant) variants; /* the most informative first */
} whittle_trait;

typedef WHITTLE_LIST(whittle_trait) whittle_traits;

/* The most informative first. The edits are in order, do not overlap, and leave locked text alone.
 */
whittle_traits whittle_traits_find(whittle_arena *arena, const whittle_snapshot *snapshot,
                                   const whittle_situation *situation);

/* Puts the answers, and the finding's optimisation levels, into its `needed` and `also_fails`. */
void whittle_traits_phrase(whittle_arena *arena, const whittle_traits *traits,
                           whittle_finding *finding);

#endif
