/* What the other compilers make of the program. "Optimised" stands for the failing side's options
 * and "unoptimised" for the working side's. */
#ifndef WHITTLE_MODES_RELEASE_OPINIONS_H
#define WHITTLE_MODES_RELEASE_OPINIONS_H

#include "diagnose/probe.h"
#include "toolchain/compiler.h"

/* The `context` of a probe of WHITTLE_TOPIC_REFERENCE, which is one compiler with the failing
 * side's options. */
typedef struct whittle_opinion {
    const char *name; /* "clang-15" */
    whittle_family family;
    bool kin;   /* of the failing compiler's family */
    bool newer; /* kin, and of a later version */

    const whittle_probe *optimised;   /* that probe; set by whittle_opinions_of() */
    const whittle_probe *unoptimised; /* NULL if it was not asked */
} whittle_opinion;

typedef WHITTLE_LIST(whittle_opinion) whittle_opinion_list;

/* A compiler is in one list at most, and in none if it cannot build the program. Another family
 * comes before kin, and a newer version before an older. */
typedef struct whittle_opinions {
    whittle_opinion_list right;       /* gives the working result, optimised */
    whittle_opinion_list fails_alike; /* works unoptimised, and has the same failure optimised */
    whittle_opinion_list differs;     /* does not give the working result even unoptimised */
    whittle_opinion_list other;       /* works unoptimised, and fails in another way optimised */

    bool fixed_later; /* one of those that are right is newer */

    /* The failing compiler itself, unoptimised. WHITTLE_WORKS if that is the working side. */
    whittle_comparison failing_unoptimised;
} whittle_opinions;

whittle_opinions whittle_opinions_of(whittle_arena *arena, const whittle_evidence *evidence);

/* The first that is not of the failing compiler's family, or NULL. */
const whittle_opinion *whittle_opinions_unrelated(const whittle_opinion_list *list);

/* "clang-16, clang-14 and gcc-11" */
const char *whittle_opinions_names(whittle_arena *arena, const whittle_opinion_list *list);

#endif
