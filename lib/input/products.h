/* What earlier builds have left in the user's folders. None of it is input: in a copy it
 * would be taken for up to date or would lead back to the originals. */
#ifndef WHITTLE_INPUT_PRODUCTS_H
#define WHITTLE_INPUT_PRODUCTS_H

#include "cmdline/words.h"

/* The output folder, unless the user names another. */
#define WHITTLE_OUTPUT_NAME "whittle-out"

/* The file by which whittle knows one of its own output folders. */
#define WHITTLE_OUTPUT_STATE ".whittle/output.json"

/* For whittle_selection.skip; the context is an arena. */
bool whittle_products_skip(void *arena, const char *path, bool is_folder);

/* For jobs that get a copy: WHITTLE_ERR_VACUOUS if the commands build in a folder that was
 * configured earlier. */
whittle_status whittle_products_check_commands(whittle_arena *arena, const whittle_words *words,
                                               whittle_error *error);

#endif
