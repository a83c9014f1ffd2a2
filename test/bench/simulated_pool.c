/* The thread pool on a simulated clock, for measuring more workers than the machine has cores.
 *
 * Linked in place of lib/base/pool.c, it makes `simulated`, which is whittle in every other way.
 * A task is really run, alone, at the moment that a worker is free for it. The CPU time that it
 * takes, with that of every process that works for it, says when its result may be seen. CPU time
 * between tasks is the owner's, and moves the clock in full. The clock's last reading goes to
 * standard error. */
#include "base/task_list.h"

#include <linux/perf_event.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static const double LONGEST_WAIT = 0.1;

typedef struct run {
    whittle_task *task;
    double end;
} run;

struct whittle_pool {
    whittle_arena *collected;
    unsigned workers, busy;
    size_t outstanding;
    run *runs; /* one for each busy worker; the next to end is last */
    whittle_task *queued, *done;
};

static struct {
    int counter;      /* of the CPU time of this process and all its descendants */
    double counted;   /* its last reading */
    double now;       /* for the owner, or for the task that is being run */
    double waited;    /* by the outermost owner */
    unsigned nesting; /* of tasks */
} simulation;

static double now(void)
{
    uint64_t nanoseconds;
    if (read(simulation.counter, &nanoseconds, sizeof nanoseconds) != sizeof nanoseconds)
        abort();
    simulation.now += (double)nanoseconds / 1e9 - simulation.counted;
    simulation.counted = (double)nanoseconds / 1e9;
    return simulation.now;
}

__attribute__((constructor)) static void start_clock(void)
{
    struct perf_event_attr event = { .type = PERF_TYPE_SOFTWARE,
                                     .size = sizeof event,
                                     .config = PERF_COUNT_SW_TASK_CLOCK,
                                     .inherit = 1,
                                     .exclude_kernel = 1 };
    simulation.counter = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (simulation.counter < 0) {
        perror("the simulated clock needs perf_event_open");
        exit(EXIT_FAILURE);
    }
}

__attribute__((destructor)) static void report(void)
{
    double end = now();
    fprintf(stderr, "simulated: %.3f s, of which %.3f s serial\n", end, end - simulation.waited);
}

static whittle_status call(void *context)
{
    whittle_task *task = context;
    return task->run(task);
}

static void start(whittle_pool *pool, whittle_task *task, double at)
{
    double owner = now();
    simulation.now = at;
    simulation.nesting++;
    task->status = whittle_arena_guard(task->arena, call, task, &task->error);
    if (task->status != WHITTLE_OK) {
        whittle_arena_free(task->arena);
        task->arena = NULL;
    }
    simulation.nesting--;
    double end = now();
    simulation.now = owner;

    unsigned place = pool->busy++;
    for (; place > 0 && pool->runs[place - 1].end <= end; place--)
        pool->runs[place] = pool->runs[place - 1];
    pool->runs[place] = (run){ .task = task, .end = end };
}

static double next_end(const whittle_pool *pool)
{
    return pool->busy ? pool->runs[pool->busy - 1].end : INFINITY;
}

/* Lets all happen that was due by now. */
static void catch_up(whittle_pool *pool)
{
    for (double until = now(); next_end(pool) <= until;) {
        run ended = pool->runs[--pool->busy];
        whittle_tasks_append(&pool->done, ended.task);
        if (pool->queued && pool->workers)
            start(pool, whittle_tasks_take(&pool->queued, NULL), ended.end);
    }
}

/* False if no task ends by the deadline. */
static bool wait_until(whittle_pool *pool, double deadline)
{
    bool ends = next_end(pool) <= deadline;
    double wait = fmin(next_end(pool), deadline) - now();
    if (wait > 0) {
        simulation.now += wait;
        simulation.waited += simulation.nesting ? 0 : wait;
    }
    catch_up(pool);
    return ends;
}

static void end_pool(void *object)
{
    whittle_pool *pool = object;
    whittle_pool_cancel(pool, NULL);
    while (pool->done)
        whittle_arena_free(whittle_tasks_take(&pool->done, NULL)->arena);
}

whittle_status whittle_pool_new(whittle_arena *arena, unsigned threads, whittle_pool **out,
                                whittle_error *error)
{
    (void)error;
    *out = WHITTLE_NEW(arena, whittle_pool);
    **out = (whittle_pool){ .collected = whittle_arena_new(arena),
                            .workers = threads,
                            .runs = WHITTLE_ARRAY(arena, run, threads + 1) };
    whittle_arena_defer(whittle_arena_new(arena), end_pool, *out);
    return WHITTLE_OK;
}

void whittle_pool_add(whittle_pool *pool, whittle_task *task)
{
    task->pool = pool;
    task->arena = whittle_arena_root();
    if (!task->arena)
        whittle_arena_exhausted(pool->collected);
    pool->outstanding++;
    catch_up(pool);
    if (pool->busy < pool->workers)
        start(pool, task, now());
    else
        whittle_tasks_append(&pool->queued, task);
}

void whittle_pool_cancel(whittle_pool *pool, const void *ticket)
{
    catch_up(pool);
    whittle_tasks_cancel(&pool->queued, ticket, &pool->done);
    unsigned kept = 0;
    for (const run *each = pool->runs; each < pool->runs + pool->busy; each++) {
        each->task->cancelled = !ticket || each->task->ticket == ticket;
        if (each->task->cancelled)
            whittle_tasks_append(&pool->done, each->task);
        else
            pool->runs[kept++] = *each;
    }
    pool->busy = kept;
    while (pool->queued && pool->busy < pool->workers)
        start(pool, whittle_tasks_take(&pool->queued, NULL), now());
}

whittle_task *whittle_pool_collect(whittle_pool *pool, const void *ticket)
{
    catch_up(pool);
    double deadline = now() + LONGEST_WAIT;
    whittle_task *task;
    while (!(task = whittle_tasks_take(&pool->done, ticket))) {
        whittle_task *queued = pool->workers ? NULL : whittle_tasks_take(&pool->queued, ticket);
        if (queued)
            start(pool, queued, now());
        if (!wait_until(pool, queued ? INFINITY : deadline))
            return NULL;
    }
    pool->outstanding--;
    if (task->arena)
        whittle_arena_adopt(pool->collected, task->arena);
    return task;
}

size_t whittle_pool_outstanding(const whittle_pool *pool)
{
    return pool->outstanding;
}

bool whittle_pool_has_finished(whittle_pool *pool)
{
    catch_up(pool);
    return pool->done;
}

bool whittle_task_sleep(whittle_task *task, double seconds)
{
    simulation.now += seconds;
    return !task->cancelled;
}

/* A task has run to its end before anything can cancel it. */
void whittle_task_on_cancel(whittle_task *task, void (*interrupt)(void *), void *object)
{
    (void)task, (void)interrupt, (void)object;
}
