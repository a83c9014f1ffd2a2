#ifndef WHITTLE_ENGINE_VALIDITY_ENDLESS_H
#define WHITTLE_ENGINE_VALIDITY_ENDLESS_H

#include "syntax/snapshot.h"

/* How many loops can plainly never end once they have begun. A candidate that gains one would
 * cost a whole time limit to test. */
size_t whittle_count_endless_loops(whittle_arena *arena, const whittle_snapshot *snapshot);

#endif
