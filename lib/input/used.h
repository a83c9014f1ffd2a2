/* A project folder brings along its secrets, manuals and whatever else lies there. Only what the
 * commands were seen to use belongs in an output folder that may be sent to strangers. */
#ifndef WHITTLE_INPUT_USED_H
#define WHITTLE_INPUT_USED_H

#include "source/input.h"

/* The input without the files that no run on the original has opened so far. One that a run only
 * looked for, as make does, is an `unopened` extra. Under an overlay, the result also has what the
 * runs found there by themselves, and covers the old products that they built anew. */
whittle_status whittle_input_used(whittle_arena *arena, const whittle_input *input,
                                  whittle_input *out, whittle_error *error);

/* Whether `used` shows that every file of the input has been opened. */
bool whittle_input_all_used(const whittle_input *input, const whittle_input *used);

/* Whether a run has opened one of the input's `files`, or with `or_seen` has used one in any way.
 */
bool whittle_input_was_read(whittle_arena *arena, const whittle_input *input, bool or_seen);

#endif
