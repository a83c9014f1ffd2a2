/* The user's own test, dressed as a built-in oracle so that each file gets an output folder. It
 * runs beside the file, and is given the file's name as its argument. */
#ifndef WHITTLE_BATCH_SCRIPT_H
#define WHITTLE_BATCH_SCRIPT_H

#include "batch/batch.h"

/* What the two functions below take as the `command` of their settings. */
whittle_strings whittle_batch_script_words(whittle_arena *arena, const whittle_batch *batch,
                                           const char *file);

/* As whittle_mode_look(). */
whittle_status whittle_batch_script_look(whittle_arena *arena, whittle_runner *runner,
                                         const whittle_oracle_settings *settings,
                                         whittle_input *input, whittle_first_look *look,
                                         whittle_error *error);

whittle_oracle_opener whittle_batch_script_open;

#endif
