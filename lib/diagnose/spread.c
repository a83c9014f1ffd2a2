/* The caller may hold a slot, and so may every other thread. So it never waits for another: it
 * works itself, with a helper for each slot that is idle at the start. */
#include "diagnose/spread.h"

#include "base/pool.h"
#include "diagnose/mode.h"

typedef struct runs {
    whittle_spread_run *run;
    void *context;
    size_t count;
    atomic_size_t next;
} runs;

typedef struct worker {
    whittle_task task;
    whittle_subject subject;
    runs *runs;
} worker;

static whittle_status work(whittle_subject *subject, runs *all, whittle_error *error)
{
    whittle_status status = WHITTLE_OK;

    for (size_t index; (index = atomic_fetch_add(&all->next, 1)) < all->count;) {
        bool enough = false;
        status = all->run(subject, index, all->context, &enough, error);
        if (enough || status != WHITTLE_OK)
            atomic_store(&all->next, all->count);
    }
    return status;
}

static whittle_status help(whittle_task *task)
{
    worker *self = (worker *)task;

    self->subject.arena = task->arena;
    return work(&self->subject, self->runs, &task->error);
}

whittle_status whittle_subject_spread(whittle_subject *subject, size_t count,
                                      whittle_spread_run *run, void *context, whittle_error *error)
{
    whittle_runner *runner = subject->diagnosis->runner;
    size_t most = WHITTLE_MIN(count, subject->diagnosis->settings.jobs), helpers = 0;
    whittle_arena *arena = whittle_arena_new(subject->arena);
    worker *workers = WHITTLE_ARRAY(arena, worker, most);
    runs *all = WHITTLE_NEW(arena, runs);
    whittle_subject own = *subject;
    whittle_pool *pool;

    *all = (runs){ .run = run, .context = context, .count = count };
    own.slot = own.slot ? own.slot : whittle_slot_hold(arena, runner);
    for (whittle_slot *idle;
         helpers + 1 < most && (idle = whittle_slot_hold_idle(arena, runner));) {
        workers[helpers] = (worker){ .task.run = help, .subject = own, .runs = all };
        workers[helpers++].subject.slot = idle;
    }
    whittle_status status = whittle_pool_new(arena, (unsigned)helpers, &pool, error);
    if (status != WHITTLE_OK) {
        whittle_arena_free(arena);
        return status;
    }
    for (size_t i = 0; i < helpers; i++)
        whittle_pool_add(pool, &workers[i].task);

    status = work(&own, all, error);
    for (size_t i = 0; i < helpers && status != WHITTLE_OK; i++)
        whittle_slot_interrupt(workers[i].subject.slot);
    while (whittle_pool_outstanding(pool) > 0) {
        whittle_task *done = whittle_pool_collect(pool, NULL);
        if (done && done->status == WHITTLE_OK) {
            whittle_arena_adopt(subject->arena, done->arena);
        } else if (done && status == WHITTLE_OK) {
            status = done->status;
            *error = done->error;
        }
    }
    subject->time_spent = own.time_spent;
    whittle_arena_free(arena);
    return status;
}
