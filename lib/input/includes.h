/* Follows #include lines to the user's own headers. */
#ifndef WHITTLE_INPUT_INCLUDES_H
#define WHITTLE_INPUT_INCLUDES_H

#include "base/text.h"

/* Appends to `paths` each header that its files include, directly or not, and that lies beside
 * the including file or in one of `folders`. Conditions are not evaluated, so a header may come
 * along that is not needed. All paths are absolute. */
whittle_status whittle_includes_follow(whittle_arena *arena, const whittle_strings *folders,
                                       whittle_strings *paths, whittle_error *error);

/* Where the compiler would find `name`, looking first in `beside` unless that is NULL. */
const char *whittle_include_find(whittle_arena *arena, const whittle_strings *folders,
                                 const char *beside, const char *name);

#endif
