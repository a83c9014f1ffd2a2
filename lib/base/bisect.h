/* Two searches by halves, for questions that are costly to ask. Neither asks about the state that
 * the caller starts from. */
#ifndef WHITTLE_BASE_BISECT_H
#define WHITTLE_BASE_BISECT_H

#include "base/arena.h"

typedef enum whittle_reply {
    WHITTLE_REPLY_NO,
    WHITTLE_REPLY_YES,
    WHITTLE_REPLY_STOP /* cannot tell, or out of budget: the search ends with what it has */
} whittle_reply;

/* The answer is no at `low` and yes at `high`. */
typedef struct whittle_bounds {
    size_t low, high;
} whittle_bounds;

typedef whittle_status whittle_bisect_question(void *context, size_t point, whittle_reply *reply,
                                               whittle_error *error);

/* Moves the bounds together until they are neighbours, asking only about points between them. They
 * stay apart after WHITTLE_REPLY_STOP. Answers need not be monotonic. */
whittle_status whittle_bisect(whittle_bounds *bounds, whittle_bisect_question *ask, void *context,
                              whittle_error *error);

/* Whether the items that `kept` marks are enough. */
typedef whittle_status whittle_minimise_question(void *context, const bool *kept,
                                                 whittle_reply *reply, whittle_error *error);

/* Drops all `count` items at once, or else each half in turn. Fills `kept`, which afterwards marks
 * the last set that was enough, or all items; also after a failure. */
whittle_status whittle_minimise(bool *kept, size_t count, whittle_minimise_question *ask,
                                void *context, whittle_error *error);

#endif
