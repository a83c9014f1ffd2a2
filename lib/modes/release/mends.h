/* Finds the place of a fault that no checker reports, by changing the source in every place where
 * it could be, and then bisecting for the change that matters. */
#ifndef WHITTLE_MODES_RELEASE_MENDS_H
#define WHITTLE_MODES_RELEASE_MENDS_H

#include "modes/release/inquiry.h"

/* Each sets `*location` to FILE:LINE, or to NULL if no such change matters. */

/* The assert without which the working side fails. */
whittle_status whittle_locate_assertion(whittle_inquiry *inquiry, const char **location,
                                        whittle_error *error);

/* The pointer type that cures the failure if it may alias anything. */
whittle_status whittle_locate_pointer(whittle_inquiry *inquiry, const char **location,
                                      whittle_error *error);

/* The variable that a signal handler writes, and that cures the failure if it is volatile. */
whittle_status whittle_locate_shared(whittle_inquiry *inquiry, const char **location,
                                     whittle_error *error);

/* Where the source matches, if that is in one place alone; or NULL. Runs nothing. */
const char *whittle_locate_only(whittle_arena *arena, const whittle_fileset *files,
                                const char *pattern);

#endif
