/* A project folder brings along its manuals, data and whatever else lies there. Only what the
 * result needs belongs in an output folder that may be sent to strangers. */
#ifndef WHITTLE_DRIVER_PRUNE_H
#define WHITTLE_DRIVER_PRUNE_H

#include "diagnose/settings.h"

/* Drops from `input->extras`, which the oracle reads, what `result` fails just as well without.
 * Asks a few dozen questions at most, each within `time_limit`, and adds them to `*tests`. */
whittle_status whittle_extras_prune(whittle_arena *arena, whittle_runner *runner,
                                    whittle_oracle *oracle, const whittle_fileset *result,
                                    double time_limit, whittle_input *input, size_t *tests,
                                    whittle_error *error);

#endif
