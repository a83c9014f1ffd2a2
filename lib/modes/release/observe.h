/* The first runs of the original: which side works, how the other fails, what is noise, and how
 * much time a working program needs. */
#ifndef WHITTLE_MODES_RELEASE_OBSERVE_H
#define WHITTLE_MODES_RELEASE_OBSERVE_H

#include "modes/release/failure.h"

/* `pair` has its runner, input, lines and environment, and gets the rest. `session` is the pair's,
 * and keeps the runs.  */
whittle_status whittle_pair_observe(whittle_pair *pair, whittle_session *session,
                                    const whittle_oracle_settings *settings, whittle_error *error);

/* Makes the failing side the working one, once it is known whose output is right. */
whittle_status whittle_pair_swap(whittle_pair *pair, whittle_session *session,
                                 whittle_error *error);

/* "the release build prints NaN" */
const char *whittle_pair_signature(whittle_arena *arena, const whittle_pair *pair);

#endif
