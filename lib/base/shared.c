#include "base/shared.h"

static void close_shared(void *object)
{
    whittle_shared *shared = object;
    whittle_arena_free(shared->arena);
    pthread_mutex_destroy(&shared->lock);
}

void whittle_shared_open(whittle_arena *arena, whittle_shared *shared)
{
    *shared = (whittle_shared){ .lock = PTHREAD_MUTEX_INITIALIZER, .arena = whittle_arena_root() };
    if (!shared->arena)
        whittle_arena_exhausted(arena);
    whittle_arena_defer(arena, close_shared, shared);
}

whittle_status whittle_shared_run(whittle_shared *shared, whittle_status (*body)(void *),
                                  void *context, whittle_error *error)
{
    pthread_mutex_lock(&shared->lock);
    whittle_status status = whittle_arena_guard(shared->arena, body, context, error);
    pthread_mutex_unlock(&shared->lock);
    return status;
}
