/* Oclgrind runs a launch without optimisation, and gives its flaws and its reference values. */
#ifndef WHITTLE_MODES_KERNEL_SIMULATOR_H
#define WHITTLE_MODES_KERNEL_SIMULATOR_H

#include "modes/kernel/run.h"

/* The most telling come first. A set of flaws has the bit 1 << flaw for each. */
typedef enum whittle_flaw {
    WHITTLE_FLAW_OVERFLOW,
    WHITTLE_FLAW_DIVISION,
    WHITTLE_FLAW_CONVERSION,
    WHITTLE_FLAW_ACCESS,
    WHITTLE_FLAW_DIVERGENCE,
    WHITTLE_FLAW_RACE,
    WHITTLE_FLAW_UNINITIALISED,
    WHITTLE_FLAW_OTHER,
    WHITTLE_FLAW_UNSEQUENCED,
    WHITTLE_FLAW_WARNING, /* may lie in code that never runs, so it proves nothing */
    WHITTLE_FLAWS
} whittle_flaw;

typedef struct whittle_simulator {
    const char *path; /* NULL if Oclgrind is not installed */
    const whittle_pattern *patterns[WHITTLE_FLAWS], *report, *place;
    whittle_strings options; /* what the source needs in order to build */
    double patience;
    bool uninitialised;  /* off for kernels that this check cannot follow */
    bool uniform_writes; /* count work-items that store one and the same value as a race */
} whittle_simulator;

typedef struct whittle_simulation {
    whittle_kernel_run run;
    bool finished; /* the run is complete, so there are no more flaws than these */
    unsigned flaws;
    whittle_flaw first;                /* the earliest to be reported, if there is any */
    const char *places[WHITTLE_FLAWS]; /* FILE:LINE of the first of each kind, or NULL */
} whittle_simulation;

whittle_simulator whittle_simulator_find(whittle_arena *arena);
whittle_status whittle_simulate(whittle_bench *bench, const whittle_simulator *simulator,
                                const whittle_fileset *files, whittle_simulation *out);

/* The same launch with Oclgrind's optimiser and no checks. `option` may be NULL. */
whittle_status whittle_simulate_optimised(whittle_bench *bench, const whittle_simulator *simulator,
                                          const whittle_fileset *files, const char *option,
                                          whittle_kernel_run *out);

/* A noun phrase: "a data race". */
const char *whittle_flaw_name(whittle_flaw flaw);

/* What Oclgrind by itself prints for this flaw, for `grep -E`; NULL if it does not see it. */
const char *whittle_flaw_message(whittle_flaw flaw);

static inline const char *whittle_flaw_place(const whittle_simulation *simulation,
                                             whittle_flaw flaw)
{
    return simulation->places[flaw] ? simulation->places[flaw] : "an unknown line";
}

static inline unsigned whittle_flaws_proven(unsigned flaws)
{
    return flaws & ~(1U << WHITTLE_FLAW_WARNING);
}

#endif
