#ifndef WHITTLE_ENGINE_RISK_H
#define WHITTLE_ENGINE_RISK_H

#include "syntax/snapshot.h"

/* For each token, how likely the failure is to need it before anything has been tested.
 * `suspect` is a function that the failure names, or NULL. */
const float *whittle_assess_risk(whittle_arena *arena, const whittle_snapshot *snapshot,
                                 const char *suspect);

#endif
