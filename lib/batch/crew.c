/* One thread for each of the -j slots. All begin by sorting. As they run out of files they take up
 * reductions, so a file that hangs holds up one slot and nothing else. When fewer reductions are
 * left than slots, each is told to test more candidates at once.
 *
 * The calling thread only plans, and learns of the sorting through the ledger. */
#include "batch/batch.h"

#include "base/clock.h"
#include "batch/plan.h"
#include "batch/sort.h"
#include "batch/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>

typedef struct crew crew;

typedef struct worker {
    crew *crew; /* NULL while there is no thread */
    pthread_t thread;
    whittle_arena *arena;        /* a tree of its own */
    whittle_reduction reduction; /* has no files while the worker sorts */
    atomic_bool done;
    const char *news;
    whittle_status status;
    whittle_error error;
} worker;

struct crew {
    whittle_batch *batch;
    whittle_arena *arena;
    bool only_check;
    worker *workers;
    unsigned size, busy, reducing;
    sem_t wake;
    atomic_uint share;

    whittle_records files;
    atomic_size_t next_file;

    whittle_arena *plan_arena; /* NULL until there is a plan */
    whittle_reductions queue;  /* not yet begun */
    size_t planned_at;         /* the ledger's `changes` */
    json_t *begun;             /* the set of IDs */
    bool summary_is_stale;
    double next_summary;
};

static whittle_status work(void *context)
{
    worker *self = context;
    crew *all = self->crew;
    if (self->reduction.files[0])
        return whittle_reduction_run(all->batch, self->arena, &self->reduction, &self->news,
                                     &self->error);
    for (size_t next; (next = all->next_file++) < all->files.count;) {
        if (whittle_runner_cancelled(all->batch->model.runner))
            return whittle_fail(&self->error, WHITTLE_ERR_CANCELLED, "cancelled");
        whittle_arena *scratch = whittle_arena_new(self->arena);
        WHITTLE_TRY(whittle_sort_file(all->batch, scratch, all->files.items[next], all->only_check,
                                      &self->error));
        whittle_arena_free(scratch);
    }
    return WHITTLE_OK;
}

static void *thread_main(void *context)
{
    worker *self = context;
    self->status = whittle_arena_guard(self->arena, work, self, &self->error);

    /* It may still hold a slot, which the others are waiting for. */
    if (self->status != WHITTLE_OK) {
        whittle_arena_free(self->arena);
        self->arena = NULL;
    }
    self->done = true;
    sem_post(&self->crew->wake);
    return NULL;
}

/* The host's signals are left to the host's threads. */
static whittle_status start(crew *all, const whittle_reduction *reduction)
{
    worker *self = all->workers;
    while (self->crew)
        self++;
    *self = (worker){ .arena = whittle_arena_root(), .reduction = *reduction };
    if (!self->arena)
        whittle_arena_exhausted(all->arena);
    self->crew = all;

    sigset_t asynchronous, before;
    sigfillset(&asynchronous);
    sigdelset(&asynchronous, SIGSEGV);
    sigdelset(&asynchronous, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &asynchronous, &before);
    int cause = pthread_create(&self->thread, NULL, thread_main, self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (cause != 0) {
        whittle_arena_free(self->arena);
        self->crew = NULL;
        errno = cause;
        return whittle_fail_errno(all->batch->error, "cannot start a thread");
    }
    all->busy++;
    all->reducing += reduction->files[0] != NULL;
    return WHITTLE_OK;
}

static void join(crew *all, worker *self)
{
    pthread_join(self->thread, NULL);
    whittle_arena_free(self->arena);
    self->crew = NULL;
    all->busy--;
    if (!self->reduction.files[0])
        return;
    all->reducing--;
    whittle_store_lock(&all->batch->store, WHITTLE_LOCK_REDUCTIONS + self->reduction.id, F_UNLCK);
}

static void dismiss(void *object)
{
    crew *all = object;
    if (all->busy)
        whittle_runner_cancel(all->batch->model.runner);
    for (unsigned i = 0; i < all->size; i++)
        if (all->workers[i].crew)
            join(all, &all->workers[i]);
    sem_destroy(&all->wake);
    all->batch->model.share = NULL;
    whittle_batch_set(all->batch, WHITTLE_FIGURE_RUNNING, 0);
}

static void count_done(const crew *all)
{
    whittle_batch_set(all->batch, WHITTLE_FIGURE_REDUCTIONS_DONE,
                      whittle_batch_get(all->batch, WHITTLE_FIGURE_REDUCTIONS) - all->queue.count -
                          all->reducing);
    whittle_batch_set(all->batch, WHITTLE_FIGURE_RUNNING, all->reducing);
}

static whittle_status collect(crew *all)
{
    for (worker *self = all->workers; self < all->workers + all->size; self++) {
        if (!self->crew || !self->done)
            continue;
        if (self->status != WHITTLE_OK)
            return whittle_fail(all->batch->error, self->status, "%s", self->error.message);
        if (self->news)
            whittle_batch_note(all->batch, "%s", self->news);
        all->summary_is_stale = true;
        join(all, self);
    }
    return WHITTLE_OK;
}

static bool is_done(const crew *all, whittle_id id)
{
    /* Slurm's tasks leave it to the run that submits them to give a hopeless one another try. */
    return whittle_reduction_is_done(all->batch, all->arena, id,
                                     all->batch->step == WHITTLE_BATCH_REDUCE);
}

/* A shard that sorts reduces the files that it sorted. One that only reduces takes its turn. */
static bool is_ours(const whittle_batch *batch, const whittle_reduction *reduction, size_t place)
{
    if (batch->step == WHITTLE_BATCH_REDUCE)
        return whittle_batch_owns(batch, place);
    return whittle_batch_owns(batch, whittle_id_of(whittle_text_of(reduction->files[0]->file)));
}

static void make_plan(crew *all)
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
        if (!json_object_get(all->begun, whittle_id_name(arena, each->id)) &&
            !is_done(all, each->id))
            WHITTLE_PUSH(arena, &all->queue, *each);
    }
    whittle_batch_set(batch, WHITTLE_FIGURE_REDUCTIONS,
                      WHITTLE_MAX(ours, all->queue.count + all->reducing));
    batch->reducer->results.stage = "reducing";
}

static void divide_slots(crew *all)
{
    unsigned sorting = all->busy - all->reducing;
    unsigned sharing = (unsigned)WHITTLE_MAX(all->reducing + all->queue.count, 1);
    all->share = (all->size - sorting + sharing - 1) / sharing;
}

/* A reduction that another process has stays in the queue, in case that process dies. */
static whittle_status start_reductions(crew *all)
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
            whittle_json_set(all->arena, all->begun, whittle_id_name(all->plan_arena, each->id),
                             json_true());
            WHITTLE_TRY(start(all, each));
        }
    }
    queue->count = kept;
    divide_slots(all);
    count_done(all);
    return WHITTLE_OK;
}

/* So that there is something to look at early, at a small part of the cost. */
static whittle_status keep_summary(crew *all)
{
    double now = whittle_now();
    if (!all->summary_is_stale || now < all->next_summary ||
        all->batch->request->batch.shards > 0 || all->batch->step != WHITTLE_BATCH_WHOLE)
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_batch_summarise(all->batch));
    all->summary_is_stale = false;
    all->next_summary = now + 1 + 30 * (whittle_now() - now);
    return WHITTLE_OK;
}

static void wait_a_moment(crew *all)
{
    double until = whittle_now() + 0.1;
    struct timespec deadline = { (time_t)until, (long)((until - (double)(time_t)until) * 1e9) };
    sem_clockwait(&all->wake, CLOCK_MONOTONIC, &deadline);
}

static whittle_status supervise(crew *all)
{
    whittle_batch *batch = all->batch;
    bool reduces = !all->only_check && batch->step != WHITTLE_BATCH_SORT;
    while (all->busy < WHITTLE_MIN(all->size, all->files.count))
        WHITTLE_TRY(start(all, &(whittle_reduction){ 0 }));

    for (unsigned sorters = all->busy;; wait_a_moment(all)) {
        WHITTLE_TRY(collect(all));
        WHITTLE_TRY(whittle_batch_tick(batch));

        /* A sorter leaves only when every file has been handed out. */
        if (reduces && (sorters == 0 || all->busy - all->reducing < sorters)) {
            if (!all->plan_arena || all->planned_at != batch->ledger.changes)
                make_plan(all);
            WHITTLE_TRY(start_reductions(all));
        }
        if (all->busy == 0 && all->queue.count == 0)
            return WHITTLE_OK;
        if (all->plan_arena)
            WHITTLE_TRY(keep_summary(all));
    }
}

whittle_status whittle_batch_work(whittle_batch *batch, bool only_check)
{
    whittle_arena *arena = whittle_arena_new(batch->arena);
    crew *all = WHITTLE_NEW(arena, crew);
    *all = (crew){ .batch = batch,
                   .arena = arena,
                   .only_check = only_check,
                   .workers = WHITTLE_ARRAY(arena, worker, batch->model.jobs),
                   .size = batch->model.jobs,
                   .begun = whittle_json_own(arena, json_object()) };
    WHITTLE_EACH (record, &batch->ledger.records)
        if (batch->step != WHITTLE_BATCH_REDUCE &&
            whittle_batch_owns(batch, whittle_id_of(whittle_text_of((*record)->file))))
            WHITTLE_PUSH(arena, &all->files, *record);
    sem_init(&all->wake, 0, 0);
    whittle_arena_defer(arena, dismiss, all);
    batch->model.share = &all->share;

    whittle_status status = supervise(all);
    whittle_arena_free(arena);
    return status;
}
