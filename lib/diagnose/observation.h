/* What one run showed, in terms that every mode shares. */
#ifndef WHITTLE_DIAGNOSE_OBSERVATION_H
#define WHITTLE_DIAGNOSE_OBSERVATION_H

#include "diagnose/symptoms/defects.h"
#include "tester/chance.h"
#include "toolchain/signature/signature.h"

typedef enum whittle_failure_kind {
    WHITTLE_FAILURE_NONE,
    /* The program is not built. */
    WHITTLE_FAILURE_BUILD_CRASH,
    WHITTLE_FAILURE_BUILD_HANG,
    WHITTLE_FAILURE_BUILD_ERROR,
    /* The program or tool under test does not end well. */
    WHITTLE_FAILURE_HANG,  /* uses processor time without end */
    WHITTLE_FAILURE_STALL, /* waits without end */
    WHITTLE_FAILURE_CRASH, /* a tool, with a signature */
    WHITTLE_FAILURE_SIGNAL,
    WHITTLE_FAILURE_STATUS,
    WHITTLE_FAILURE_MESSAGE, /* it prints what the user's pattern matches */
    WHITTLE_FAILURE_FAULT,   /* only a checker sees it */
    /* Its results are not those of the working side. */
    WHITTLE_FAILURE_NAN,
    WHITTLE_FAILURE_INFINITY,
    WHITTLE_FAILURE_OUTPUT,
    WHITTLE_FAILURE_STDERR /* and nothing else differs */
} whittle_failure_kind;

/* Two are the same if kind, code and the signature's text are. */
typedef struct whittle_failure {
    whittle_failure_kind kind;
    int code;                    /* signal or exit status */
    whittle_signature signature; /* its text may be NULL */
} whittle_failure;

/* A run, set against the original's failure. Bits, so that a guard can accept several. */
typedef enum whittle_comparison {
    WHITTLE_WORKS = 1,
    WHITTLE_SAME_FAILURE = 2,
    WHITTLE_OTHER_OUTPUT = 4, /* ends well with other results, and that is not the failure */
    WHITTLE_OTHER_FAILURE = 8,
    WHITTLE_INCONCLUSIVE = 16
} whittle_comparison;

enum {
    WHITTLE_ANY_RUN =
        WHITTLE_WORKS | WHITTLE_SAME_FAILURE | WHITTLE_OTHER_OUTPUT | WHITTLE_OTHER_FAILURE
};

typedef struct whittle_observation {
    /* From the mode. */
    whittle_failure failure;
    whittle_defects defects; /* that a checker reported */
    const char *obstacle;    /* why the run tells nothing, such as "it does not build"; or NULL */
    whittle_outcome outcome; /* of the command */
    unsigned runs_alike;     /* if the command ran the test several times, with one result */
    const void *details;     /* the mode's own */

    whittle_comparison comparison; /* 0 until it has run */
} whittle_observation;

whittle_comparison whittle_observation_compare(const whittle_observation *seen,
                                               const whittle_failure *original);

void whittle_tally_add(whittle_tally *tally, const whittle_observation *seen);

static inline bool whittle_failure_in_build(whittle_failure_kind kind)
{
    return kind >= WHITTLE_FAILURE_BUILD_CRASH && kind <= WHITTLE_FAILURE_BUILD_ERROR;
}

static inline bool whittle_failure_in_results(whittle_failure_kind kind)
{
    return kind >= WHITTLE_FAILURE_NAN;
}

static inline bool whittle_failure_is_hang(whittle_failure_kind kind)
{
    return kind == WHITTLE_FAILURE_BUILD_HANG || kind == WHITTLE_FAILURE_HANG ||
           kind == WHITTLE_FAILURE_STALL;
}

/* As in result.json: "build-crash". */
const char *whittle_failure_name(whittle_failure_kind kind);

/* A phrase that follows "it": "dies of SIGSEGV". */
const char *whittle_failure_describe(whittle_arena *arena, const whittle_failure *failure);

#endif
