/* State that several threads fill in as they need it: a lock, and memory that goes with the lock.
 */
#ifndef WHITTLE_BASE_SHARED_H
#define WHITTLE_BASE_SHARED_H

#include "base/arena.h"

#include <pthread.h>

typedef struct whittle_shared {
    pthread_mutex_t lock;
    whittle_arena *arena; /* a tree of its own, for whoever holds the lock */
} whittle_shared;

/* It ends with `arena`, and stays in place until then. */
void whittle_shared_open(whittle_arena *arena, whittle_shared *shared);

/* Calls `body` with the lock held. It may allocate from `shared->arena`, and from no other. */
whittle_status whittle_shared_run(whittle_shared *shared, whittle_status (*body)(void *),
                                  void *context, whittle_error *error);

#endif
