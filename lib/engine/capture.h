/* Keeps the passes supplied with the values that the program really has. */
#ifndef WHITTLE_ENGINE_CAPTURE_H
#define WHITTLE_ENGINE_CAPTURE_H

#include "passes/values/values.h"

typedef struct whittle_value_capture {
    whittle_arena *arena;
    const char *folder; /* where instrumented programs leave their traces */

    whittle_arena *current_arena, *awaited_arena;
    whittle_values current, awaited;
    const char *awaited_path;
    size_t cost, runs; /* of the program last instrumented, and how many there were */
} whittle_value_capture;

/* Makes a folder inside `parent`, which goes when `arena` is freed. */
whittle_status whittle_capture_open(whittle_arena *arena, const char *parent,
                                    whittle_value_capture *out, whittle_error *error);

/* Takes in the traces of the last instrumented run if they have come. Returns an instrumented
 * program to be put to the test, in `arena`, if the values are out of date; or NULL. */
const whittle_fileset *whittle_capture_update(whittle_value_capture *capture, whittle_arena *arena,
                                              const whittle_snapshot *snapshot);

#endif
