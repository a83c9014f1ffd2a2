/* Each step is a job array whose tasks are shards. How a task ended is never asked: when the queue
 * is empty, the folder shows what is still missing, and those shards are submitted again. */
#include "batch/batch.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/shell.h"
#include "batch/work/cluster.h"
#include "batch/work/plan.h"
#include "cmdline/mapping.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

extern const char whittle_embedded_slurm_task_sh[];

enum {
    MOST_FRUITLESS_ROUNDS = 3,
    OUTAGE_SECONDS = 900, /* for which squeue may fail, as while the controller restarts */
    LONGEST_POLL_SECONDS = 10
};

/* The work that is missing, by shard. */
typedef struct backlog {
    const char *step;
    size_t shards, missing;
    bool *needed;
} backlog;

/* The root of the count: more files make both more tasks and longer ones. */
static backlog sorting_backlog(const whittle_cluster *self, whittle_arena *arena)
{
    const whittle_ledger *ledger = &self->batch->ledger;
    backlog work = { .step = "sort", .missing = ledger->tally[WHITTLE_FILE_PENDING] };
    work.shards = WHITTLE_MIN((size_t)sqrt((double)work.missing) + 1, self->most_tasks);
    work.needed = WHITTLE_ARRAY(arena, bool, work.shards);
    WHITTLE_EACH (record, &ledger->records)
        if ((*record)->status == WHITTLE_FILE_PENDING)
            work.needed[whittle_record_share(*record) % work.shards] = true;
    return work;
}

/* NFS goes on denying a file that it once lacked, until its folder is opened. */
static void look_afresh(const whittle_store *store, whittle_arena *arena, const char *folder)
{
    int descriptor = open(whittle_path_join(arena, store->path, folder), O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0)
        close(descriptor);
}

static backlog reducing_backlog(const whittle_cluster *self, whittle_arena *arena)
{
    const whittle_store *store = &self->batch->store;
    look_afresh(store, arena, "");
    look_afresh(store, arena, "bugs");
    look_afresh(store, arena, whittle_store_path(arena, store, ""));
    look_afresh(store, arena, whittle_store_path(arena, store, "reductions"));

    whittle_reductions plan = whittle_batch_plan(self->batch, arena);
    backlog work = { .step = "reduce", .shards = WHITTLE_MIN(plan.count, self->most_tasks) };
    work.needed = WHITTLE_ARRAY(arena, bool, work.shards);
    for (size_t place = 0; work.shards && place < plan.count; place++) {
        look_afresh(store, arena, whittle_reduction_folder(arena, plan.items[place].id));
        if (whittle_reduction_is_done(self->batch, arena, plan.items[place].id, true))
            continue;
        work.needed[place % work.shards] = true;
        work.missing++;
    }
    self->batch->progress->reductions = plan.count;
    self->batch->progress->reductions_done = plan.count - work.missing;
    return work;
}

/* For slurm_task.sh, as a piece of a shell line. */
static const char *task_arguments(const whittle_batch *batch, whittle_arena *arena,
                                  const backlog *work)
{
    const whittle_strings *task = &batch->request->options.slurm_task;
    whittle_strings head = { .items = task->items, .count = 2 },
                    tail = { .items = task->items + 2, .count = task->count - 2 };
    return whittle_format(arena, "%s %zu %u %s --only=%s --output=%s %s",
                          whittle_shell_quote(arena, batch->model.folder), work->shards,
                          batch->request->jobs_given ? batch->model.jobs : 0,
                          whittle_shell_join(arena, &head), work->step,
                          whittle_shell_quote(arena, batch->store.shown),
                          whittle_shell_join(arena, &tail));
}

/* "0-4,7". */
static const char *index_list(whittle_arena *arena, const backlog *work)
{
    whittle_buffer list = { .arena = arena };
    for (size_t i = 0; i < work->shards; i++) {
        bool first = i == 0 || !work->needed[i - 1],
             last = i + 1 == work->shards || !work->needed[i + 1];
        if (work->needed[i] && (first || last))
            whittle_buffer_format(&list, "%s%zu", !first ? "-" : list.size ? "," : "", i);
    }
    return whittle_buffer_view(&list).bytes;
}

static whittle_status submit(whittle_cluster *self, whittle_arena *arena, const backlog *work)
{
    whittle_batch *batch = self->batch;
    const char *folder = whittle_store_path(arena, &batch->store, "slurm");
    const char *script = whittle_path_join(arena, folder, "task.sh");
    WHITTLE_TRY(whittle_file_replace(script, whittle_text_of(whittle_embedded_slurm_task_sh), 0755,
                                     batch->error));

    /* The user's options may overrule those before them. Of the limits that sbatch would pass on,
     * all but the stack's are the runner's. The log's name is a pattern, in which a path may not
     * be safe, so it is relative. */
    whittle_strings options = whittle_shell_split(arena, batch->request->options.slurm);
    const char *tasks = index_list(arena, work);
    const char *line = whittle_format(
        arena,
        "sbatch --requeue --export=ALL --propagate=STACK %s --parsable --job-name=%s --array=%s "
        "--chdir=%s --output=%%A_%%a.log --open-mode=append %s %s",
        whittle_shell_join(arena, &options), self->name, tasks, whittle_shell_quote(arena, folder),
        whittle_shell_quote(arena, script), task_arguments(batch, arena, work));
    whittle_text answer;
    WHITTLE_TRY(whittle_cluster_ask(self, arena, line, &answer));
    self->last_job =
        whittle_format(batch->arena, "%.*s", (int)strspn(answer.bytes, "0123456789"), answer.bytes);
    whittle_batch_note(batch, "submitted job %s to %s, with tasks %s", self->last_job, work->step,
                       tasks);
    return WHITTLE_OK;
}

static whittle_status rest_for(const whittle_cluster *self, double seconds)
{
    for (double until = whittle_now() + seconds; whittle_now() < until; usleep(100000))
        if (*self->batch->request->model.cancelled)
            return WHITTLE_ERR_CANCELLED;
    return WHITTLE_OK;
}

static whittle_status await_queue(const whittle_cluster *self, bool reducing)
{
    whittle_batch *batch = self->batch;
    double started = whittle_now(), answered = started;
    for (;;) {
        whittle_arena *scratch = whittle_arena_new(batch->arena);
        bool empty = false;
        whittle_status status = whittle_cluster_poll(self, scratch, &empty);
        if (status == WHITTLE_OK)
            answered = whittle_now();
        else if (whittle_now() - answered > OUTAGE_SECONDS)
            return status;
        if (reducing)
            reducing_backlog(self, scratch);
        whittle_arena_free(scratch);
        WHITTLE_TRY(whittle_batch_tick(batch));
        if (empty)
            return WHITTLE_OK;

        /* The controller serves everyone, so it is asked less and less often. */
        WHITTLE_TRY(
            rest_for(self, fmin(0.5 + (whittle_now() - started) / 10, LONGEST_POLL_SECONDS)));
    }
}

static whittle_status give_up(const whittle_cluster *self, whittle_arena *arena,
                              const backlog *work)
{
    const whittle_batch *batch = self->batch;
    size_t task = 0;
    while (!work->needed[task])
        task++;
    const char *log = whittle_store_path(
        arena, &batch->store, whittle_format(arena, "slurm/%s_%zu.log", self->last_job, task));
    whittle_text said;
    if (whittle_file_read(arena, log, &said, batch->error) != WHITTLE_OK)
        return whittle_fail(
            batch->error, WHITTLE_ERR_SYSTEM,
            "the tasks that %s have ended %d times and left no log; is %s on a file "
            "system that the nodes share?",
            work->step, MOST_FRUITLESS_ROUNDS, batch->store.shown);
    return whittle_fail(
        batch->error, WHITTLE_ERR_SYSTEM,
        "the tasks that %s have ended %d times without finishing anything; %s says:\n%s",
        work->step, MOST_FRUITLESS_ROUNDS, log,
        said.size ? said.bytes + said.size - WHITTLE_MIN(said.size, 2000)
                  : "nothing, so the task was killed");
}

static whittle_status complete(whittle_cluster *self,
                               backlog (*find)(const whittle_cluster *, whittle_arena *))
{
    whittle_batch *batch = self->batch;
    size_t before = SIZE_MAX;
    for (int fruitless = 0;;) {
        whittle_arena *scratch = whittle_arena_new(batch->arena);
        backlog work = find(self, scratch);
        if (work.missing == 0)
            return WHITTLE_OK;
        fruitless = work.missing < before ? 0 : fruitless + 1;
        before = work.missing;
        if (fruitless == MOST_FRUITLESS_ROUNDS)
            return give_up(self, scratch, &work);
        if (*batch->request->model.cancelled)
            return WHITTLE_ERR_CANCELLED;
        WHITTLE_TRY(submit(self, scratch, &work));
        whittle_arena_free(scratch);
        WHITTLE_TRY(await_queue(self, find == reducing_backlog));
    }
}

/* As on one machine, a new run tries again what could not be reduced. */
static whittle_status forget_problems(const whittle_batch *batch)
{
    whittle_arena *arena = whittle_arena_new(batch->arena);
    whittle_reductions plan = whittle_batch_plan(batch, arena);
    WHITTLE_EACH (each, &plan)
        if (*whittle_reduction_recall(arena, &batch->store, each->id).problem)
            WHITTLE_TRY(whittle_reduction_forget(arena, &batch->store, each->id, batch->error));
    whittle_arena_free(arena);
    return WHITTLE_OK;
}

static whittle_status run_steps(whittle_cluster *self)
{
    whittle_batch *batch = self->batch;
    bool empty = false;
    WHITTLE_TRY(whittle_cluster_poll(self, batch->arena, &empty));
    if (!empty) {
        whittle_batch_note(batch, "waiting for the jobs of an earlier run, named %s", self->name);
        WHITTLE_TRY(await_queue(self, false));
    }
    WHITTLE_TRY(whittle_batch_work(batch, true));
    WHITTLE_TRY(complete(self, sorting_backlog));
    WHITTLE_TRY(forget_problems(batch));
    batch->progress->stage = "reducing";
    return complete(self, reducing_backlog);
}

whittle_status whittle_batch_slurm(whittle_batch *batch)
{
    whittle_arena *arena = batch->arena;
    whittle_cluster self;
    WHITTLE_TRY(whittle_cluster_open(batch, &self));

    whittle_status status = run_steps(&self);
    batch->progress->running = 0;
    if (status == WHITTLE_OK)
        return status;
    const char *cause = whittle_format(arena, "%s", batch->error->message);
    if (whittle_cluster_cancel(&self, arena) != WHITTLE_OK)
        whittle_batch_note(batch, "the jobs named %s may still be running: %s", self.name,
                           batch->error->message);
    return whittle_fail(batch->error, status, "%s", cause);
}
