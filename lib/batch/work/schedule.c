/* One thread for each of the -j slots. All begin by sorting. As they run out of files they take up
 * reductions, so a file that hangs holds up one slot and nothing else. When fewer reductions are
 * left than slots, each is told to test more candidates at once.
 *
 * The calling thread only plans, and learns of the sorting through the ledger. */
#include "batch/batch.h"

#include "base/clock.h"
#include "base/pool.h"
#include "batch/summary/summary.h"
#include "batch/work/plan.h"
#include "batch/work/sort.h"

#include <fcntl.h>

typedef struct scheduler scheduler;

typedef struct worker {
    whittle_task task;
    scheduler *all;              /* NULL while it is idle */
    whittle_reduction reduction; /* if that is its work */
    const char *news;
} worker;

struct scheduler {
    whittle_batch *batch;
    whittle_arena *arena;
    bool only_check;
    whittle_pool *pool;
    worker *workers;
    unsigned size, busy, reducing;
    atomic_uint share;

    whittle_records files;
    atomic_size_t next_file;

    whittle_arena *plan_arena; /* NULL until there is a plan */
    whittle_reductions queue;  /* not yet begun */
    size_t planned_at;         /* the ledger's `changes` */
    whittle_dictionary begun;  /* the set of IDs */
    bool summary_is_stale;
    double next_summary;
};

static whittle_status sort_files(whittle_task *task)
{
    scheduler *all = ((worker *)task)->all;
    for (size_t next; (next = all->next_file++) < all->files.count;) {
        if (whittle_runner_cancelled(all->batch->model.runner))
            return whittle_fail(&task->error, WHITTLE_ERR_CANCELLED, "cancelled");
        whittle_arena *scratch = whittle_arena_new(task->arena);
        WHITTLE_TRY(whittle_sort_file(all->batch, scratch, all->files.items[next], all->only_check,
                                      &task->error));
        whittle_arena_free(scratch);
    }
    return WHITTLE_OK;
}

static whittle_status reduce(whittle_task *task)
{
    worker *self = (worker *)task;
    return whittle_reduction_run(self->all->batch, task->arena, &self->reduction, &self->news,
                                 &task->error);
}

/* Without a reduction, the worker sorts. */
static void start(scheduler *all, const whittle_reduction *reduction)
{
    worker *self = all->workers;
    while (self->all)
        self++;
    *self = (worker){ .task.run = reduction ? reduce : sort_files, .all = all };
    if (reduction)
        self->reduction = *reduction;
    whittle_pool_add(all->pool, &self->task);
    all->busy++;
    all->reducing += reduction != NULL;
}

/* Waits a moment for a worker to finish. */
static whittle_status collect(scheduler *all)
{
    worker *self = (worker *)whittle_pool_collect(all->pool, NULL);
    if (!self)
        return WHITTLE_OK;
    if (self->task.status != WHITTLE_OK)
        return whittle_fail(all->batch->error, self->task.status, "%s", self->task.error.message);
    if (self->news)
        whittle_batch_note(all->batch, "%s", self->news);
    whittle_arena_free(self->task.arena);
    self->all = NULL;
    all->busy--;
    all->summary_is_stale = true;
    if (self->task.run == reduce) {
        all->reducing--;
        whittle_store_lock(&all->batch->store, WHITTLE_LOCK_REDUCTIONS + self->reduction.id,
                           F_UNLCK);
    }
    return WHITTLE_OK;
}

/* Before the pool waits for its threads. */
static void stop_workers(void *object)
{
    scheduler *all = object;
    if (all->busy)
        whittle_runner_cancel(all->batch->model.runner);
}

static void count_done(const scheduler *all)
{
    all->batch->progress->reductions_done =
        all->batch->progress->reductions - all->queue.count - all->reducing;
    all->batch->progress->running = all->reducing;
}

static bool is_done(const scheduler *all, whittle_id id)
{
    /* Slurm's tasks leave it to the run that submits them to give a hopeless one another try. */
    return whittle_reduction_is_done(all->batch, all->arena, id,
                                     all->batch->step == WHITTLE_BATCH_REDUCE);
}

/* Whether the piece of work with this number falls to this run. */
static bool owns(const whittle_batch *batch, uint64_t number)
{
    uint64_t shards = (uint64_t)batch->request->options.shards;
    return shards == 0 || number % shards + 1 == (uint64_t)batch->request->options.shard;
}

/* A shard that sorts reduces the files that it sorted. One that only reduces takes its turn. */
static bool is_ours(const whittle_batch *batch, const whittle_reduction *reduction, size_t place)
{
    return owns(batch, batch->step == WHITTLE_BATCH_REDUCE
                           ? place
                           : whittle_record_share(reduction->files[0]));
}

static whittle_text key_of(const whittle_reduction *reduction)
{
    return (whittle_text){ (const char *)&reduction->id, sizeof reduction->id };
}

static void make_plan(scheduler *all)
{
    whittle_batch *batch = all->batch;
    whittle_arena_free(all->plan_arena);
    whittle_arena *arena = all->plan_arena = whittle_arena_new(all->arena);
    whittle_reductions plan = whittle_batch_plan(batch, arena);
    size_t ours = 0;

    all->planned_at = batch->ledger.changes;
    all->queue = (whittle_reductions){ 0 };
    for (size_t place = 0; place < plan.count; place++) {
        const whittle_reduction *each = &plan.items[place];
        if (!is_ours(batch, each, place))
            continue;
        ours++;
        if (!whittle_dictionary_get(&all->begun, key_of(each)) && !is_done(all, each->id))
            WHITTLE_PUSH(arena, &all->queue, *each);
    }
    batch->progress->reductions = WHITTLE_MAX(ours, all->queue.count + all->reducing);
    batch->progress->stage = "reducing";
}

static void divide_slots(scheduler *all)
{
    unsigned sorting = all->busy - all->reducing;
    unsigned sharing = (unsigned)WHITTLE_MAX(all->reducing + all->queue.count, 1);
    all->share = (all->size - sorting + sharing - 1) / sharing;
}

/* A reduction that another process has stays in the queue, in case that process dies. */
static void start_reductions(scheduler *all)
{
    const whittle_store *store = &all->batch->store;
    whittle_reductions *queue = &all->queue;
    size_t kept = 0;
    divide_slots(all);
    WHITTLE_EACH (each, queue) {
        uint64_t byte = WHITTLE_LOCK_REDUCTIONS + each->id;
        if (all->busy == all->size || !whittle_store_lock(store, byte, F_WRLCK)) {
            queue->items[kept++] = *each;
        } else if (is_done(all, each->id)) {
            whittle_store_lock(store, byte, F_UNLCK);
        } else {
            whittle_dictionary_add(&all->begun, key_of(each));
            start(all, each);
        }
    }
    queue->count = kept;
    divide_slots(all);
    count_done(all);
}

/* So that there is something to look at early, at a small part of the cost. */
static whittle_status keep_summary(scheduler *all)
{
    double now = whittle_now();
    if (!all->summary_is_stale || now < all->next_summary ||
        all->batch->request->options.shards > 0 || all->batch->step != WHITTLE_BATCH_WHOLE)
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_batch_summarise(all->batch));
    all->summary_is_stale = false;
    all->next_summary = now + 1 + 30 * (whittle_now() - now);
    return WHITTLE_OK;
}

static whittle_status supervise(scheduler *all)
{
    whittle_batch *batch = all->batch;
    bool reduces = !all->only_check && batch->step != WHITTLE_BATCH_SORT;
    while (all->busy < WHITTLE_MIN(all->size, all->files.count))
        start(all, NULL);

    for (unsigned sorters = all->busy;;) {
        WHITTLE_TRY(whittle_batch_tick(batch));

        /* A sorter leaves only when every file has been handed out. */
        if (reduces && (sorters == 0 || all->busy - all->reducing < sorters)) {
            if (!all->plan_arena || all->planned_at != batch->ledger.changes)
                make_plan(all);
            start_reductions(all);
        }
        if (all->busy == 0 && all->queue.count == 0)
            return WHITTLE_OK;
        if (all->plan_arena)
            WHITTLE_TRY(keep_summary(all));
        WHITTLE_TRY(collect(all));
    }
}

whittle_status whittle_batch_work(whittle_batch *batch, bool only_check)
{
    whittle_arena *arena = whittle_arena_new(batch->arena);
    scheduler *all = WHITTLE_NEW(arena, scheduler);
    *all = (scheduler){ .batch = batch,
                        .arena = arena,
                        .only_check = only_check,
                        .workers = WHITTLE_ARRAY(arena, worker, batch->model.jobs),
                        .size = batch->model.jobs,
                        .begun.arena = arena };
    WHITTLE_EACH (record, &batch->ledger.records)
        if (batch->step != WHITTLE_BATCH_REDUCE && owns(batch, whittle_record_share(*record)))
            WHITTLE_PUSH(arena, &all->files, *record);
    WHITTLE_TRY(whittle_pool_new(arena, all->size, &all->pool, batch->error));
    whittle_arena_defer(whittle_arena_new(arena), stop_workers, all);
    batch->model.share = &all->share;

    whittle_status status = supervise(all);
    whittle_arena_free(arena);
    batch->model.share = NULL;
    batch->progress->running = 0;
    return status;
}
