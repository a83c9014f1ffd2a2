/* The values of -std, for compilers that are older than the standard. */
#ifndef WHITTLE_TOOLCHAIN_STANDARD_H
#define WHITTLE_TOOLCHAIN_STANDARD_H

#include "base/text.h"

/* The name that a standard had before it was published, such as "gnu2x" for "gnu23"; or else the
 * given one. Compilers keep those, and older ones know no other. */
const char *whittle_standard_working_name(whittle_arena *arena, const char *standard);

/* That name, or else the nearest earlier standard. NULL for one that every compiler knows. */
const char *whittle_standard_before(whittle_arena *arena, const char *standard);

#endif
