/* A thread pool. One thread, the owner, adds tasks and collects them. Tasks start in the order in
 * which they were added, and are collected in the order in which they finish.
 *
 * A task is the first member of a struct that holds its inputs and results. It allocates only from
 * its own arena, may read whatever the owner leaves unchanged, and writes only to that struct. */
#ifndef WHITTLE_BASE_POOL_H
#define WHITTLE_BASE_POOL_H

#include "base/arena.h"

typedef struct whittle_pool whittle_pool;
typedef struct whittle_task whittle_task;

struct whittle_task {
    whittle_status (*run)(whittle_task *task); /* called under a guard of `arena` */
    void *ticket;                              /* picks it out for cancelling and collecting */

    /* A tree of its own while the task runs. Collecting moves it into the arena that the pool was
     * made in, where the owner may free it early. If the task fails it is freed at once and becomes
     * NULL, since it may hold what other tasks wait for. */
    whittle_arena *arena;
    whittle_status status; /* WHITTLE_ERR_CANCELLED if it was cancelled before it started */
    whittle_error error;
    bool cancelled; /* while the task runs, ask whittle_task_sleep() */

    /* The pool's own. */
    whittle_pool *pool;
    whittle_task *next;
    void (*interrupt)(void *object);
    void *interrupt_object;
};

/* Starts up to `threads` threads as there is work for them. With 0, collecting runs the tasks.
 * Freeing `arena` cancels and awaits all tasks, after its children that are newer than the pool
 * have gone and before anything else in it does. */
whittle_status whittle_pool_new(whittle_arena *arena, unsigned threads, whittle_pool **out,
                                whittle_error *error);

/* `task` is zeroed but for `run` and `ticket`, and stays in place until it is collected or the pool
 * has ended. */
void whittle_pool_add(whittle_pool *pool, whittle_task *task);

/* Here and below, a NULL ticket means any. A cancelled task is still to be collected. */
void whittle_pool_cancel(whittle_pool *pool, const void *ticket);

/* The task that finished first, or NULL after about 0.1 s. */
whittle_task *whittle_pool_collect(whittle_pool *pool, const void *ticket);

/* Tasks that were added and not yet collected. */
size_t whittle_pool_outstanding(const whittle_pool *pool);

/* Is there one to collect? Does not wait. */
bool whittle_pool_has_finished(whittle_pool *pool);

/* For a running task. False, and at once, if it has been cancelled. `seconds` may be 0. */
bool whittle_task_sleep(whittle_task *task, double seconds);

/* For a running task: cancelling it calls `interrupt(object)`, under the pool's lock, from now
 * until NULL is given or `run` ends. If it has been cancelled already, that happens at once. */
void whittle_task_on_cancel(whittle_task *task, void (*interrupt)(void *), void *object);

#endif
