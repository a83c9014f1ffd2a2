/* What earlier builds have left in the user's folders. None of it may come into a job, where it
 * would be taken for up to date or would lead back to the originals. */
#ifndef WHITTLE_WORKSPACE_PRODUCTS_H
#define WHITTLE_WORKSPACE_PRODUCTS_H

#include "source/input.h"
#include "workspace/words.h"

/* The file by which whittle knows one of its own output folders. */
#define WHITTLE_OUTPUT_STATE ".whittle/output.json"

/* For whittle_load.skip; the context is an arena. */
bool whittle_products_skip(void *arena, const char *path, bool is_folder);

/* Both are WHITTLE_ERR_VACUOUS, before anything is run that could touch the user's files: if the
 * commands build in a folder that was configured earlier, and if a makefile or script names an
 * input by its absolute path. */
whittle_status whittle_products_check_commands(whittle_arena *arena, const whittle_words *words,
                                               whittle_error *error);
whittle_status whittle_products_check_scripts(whittle_arena *arena, const whittle_input *input,
                                              whittle_error *error);

#endif
