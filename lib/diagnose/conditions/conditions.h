/* What does the failure need? Varies one thing in the result at a time, and tests each variant
 * that is valid. */
#ifndef WHITTLE_DIAGNOSE_CONDITIONS_CONDITIONS_H
#define WHITTLE_DIAGNOSE_CONDITIONS_CONDITIONS_H

#include "diagnose/settings.h"
#include "engine/engine.h"

enum {
    WHITTLE_MOST_CONDITION_TESTS = 100
};

/* Fills the finding's `needed` and `also_fails`, in `arena`, from the variants of `result` and from
 * the optimisation levels that the oracle has concluded with. `job` is the one that gave `result`,
 * and its tester asks `oracle`. Stops early if a budget is spent. */
whittle_status whittle_conditions_find(whittle_arena *arena, const whittle_engine_job *job,
                                       whittle_oracle *oracle, const whittle_fileset *result,
                                       whittle_finding *finding, whittle_error *error);

#endif
