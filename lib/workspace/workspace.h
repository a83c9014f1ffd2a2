/* The user's own files, while they are reduced in place. */
#ifndef WHITTLE_WORKSPACE_WORKSPACE_H
#define WHITTLE_WORKSPACE_WORKSPACE_H

#include "input/places.h"

typedef struct whittle_workspace whittle_workspace;

/* Claims the places until `arena` is freed, and finishes any update that a killed run left.
 * Comes before loading them. `places` is borrowed. */
whittle_status whittle_workspace_open(whittle_arena *arena, const whittle_places *places,
                                      whittle_workspace **out, whittle_error *error);

/* Takes `files` as what the places hold. With `back_up`, backs up each place that does not hold
 * whittle's own output, and adds a sentence about it to `notes`. */
whittle_status whittle_workspace_begin(whittle_workspace *workspace, const whittle_fileset *files,
                                       bool back_up, whittle_strings *notes, whittle_error *error);

/* Makes the places hold `best`. If the user has edited a file that this would change, or, with
 * `check_all`, any file, `best` is written beside them and the status is WHITTLE_ERR_BUSY. */
whittle_status whittle_workspace_save(whittle_workspace *workspace, const whittle_fileset *best,
                                      bool check_all, whittle_error *error);

#endif
