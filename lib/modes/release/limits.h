/* How much time a working program needs, and so when one hangs. The limits come from processor time
 * alone, so that a busy machine cannot fake a hang. */
#ifndef WHITTLE_MODES_RELEASE_LIMITS_H
#define WHITTLE_MODES_RELEASE_LIMITS_H

#include "modes/release/state.h"

/* Seconds, for a side of which nothing is known: at first, and at most. */
enum {
    WHITTLE_FIRST_CPU_LIMIT = 10,
    WHITTLE_LAST_CPU_LIMIT = 100
};

/* Runs a side of the original. */
whittle_status whittle_release_run_within(whittle_release *self, whittle_side side,
                                          double cpu_limit, whittle_observation *out,
                                          whittle_error *error);

/* Runs it again, and raises `cpu_limit` to what it needs. */
whittle_status whittle_release_calibrate(whittle_release *self, whittle_side side,
                                         whittle_observation *out, whittle_error *error);

/* The processor time after which the original program hangs. */
double whittle_release_hang_limit(const whittle_release *self);

whittle_hang_policy whittle_release_hang_policy(const whittle_release *self);

#endif
