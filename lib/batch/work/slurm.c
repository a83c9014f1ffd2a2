/* Each step is a job array whose tasks are shards. How a task ended is never asked: when the queue
 * is empty, the folder shows what is still missing, and those shards are submitted again.
 *
 * The jobs are named after the folder. So a run that follows a killed one waits for its jobs
 * instead of doubling them, and Ctrl-C reaches them all. */
#include "batch/batch.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/shell.h"
#include "batch/work/plan.h"
#include "cmdline/mapping.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern const char whittle_embedded_slurm_task_sh[];

enum {
    MOST_TASKS = 1000,
    MOST_FRUITLESS_ROUNDS = 3,
    COMMAND_SECONDS = 300,
    OUTAGE_SECONDS = 900, /* for which squeue may fail, as while the controller restarts */
    LONGEST_POLL_SECONDS = 10
};

typedef struct cluster {
    whittle_batch *batch;
    whittle_runner *runner; /* not the batch's, since scancel has to run after that is cancelled */
    const char *selection;  /* the options of squeue and scancel that pick our jobs */
    const char *name;
    whittle_strings places; /* for each cluster that sbatch may choose, the option; or just "" */
    size_t most_tasks;
    const char *last_job;
} cluster;

/* The work that is missing, by shard. */
typedef struct backlog {
    const char *step;
    size_t shards, missing;
    bool *needed;
} backlog;

static whittle_status ask(const cluster *self, whittle_arena *arena, const char *line,
                          whittle_text *answer)
{
    whittle_batch *batch = self->batch;
    const char *scratch = getenv("TMPDIR");
    whittle_command command = { .shell = whittle_format(
                                    arena, "cd %s && %s",
                                    whittle_shell_quote(arena, batch->model.folder), line),
                                .time_limit = COMMAND_SECONDS };

    /* The tasks inherit it, and the runner's own is gone by the time they start. */
    WHITTLE_PUSH(arena, &command.environment,
                 scratch ? whittle_format(arena, "TMPDIR=%s", scratch) : "TMPDIR");

    /* Defaults that the user has set for these commands would hide our jobs. */
    for (char **variable = environ; *variable; variable++)
        if (whittle_starts_with(*variable, "SQUEUE_") || whittle_starts_with(*variable, "SCANCEL_"))
            WHITTLE_PUSH(arena, &command.environment,
                         whittle_format(arena, "%.*s", (int)strcspn(*variable, "="), *variable));
    whittle_outcome outcome;
    WHITTLE_TRY(
        whittle_run_once(arena, self->runner, NULL, NULL, &command, &outcome, batch->error));
    *answer = outcome.out;
    if (whittle_outcome_succeeded(&outcome))
        return WHITTLE_OK;
    return whittle_fail(batch->error, WHITTLE_ERR_SYSTEM, "%.*s %s", (int)strcspn(line, " "), line,
                        whittle_outcome_describe(arena, &outcome));
}

/* Asks every cluster, and puts the answers together. */
static whittle_status ask_each(const cluster *self, whittle_arena *arena, const char *program,
                               const char *arguments, whittle_text *answer)
{
    whittle_buffer all = { .arena = arena };
    WHITTLE_EACH (place, &self->places) {
        WHITTLE_TRY(
            ask(self, arena, whittle_format(arena, "%s%s %s", program, *place, arguments), answer));
        whittle_buffer_text(&all, *answer);
    }
    *answer = whittle_buffer_view(&all);
    return WHITTLE_OK;
}

/* squeue and scancel do not know which cluster sbatch was sent to. */
static whittle_strings find_places(whittle_arena *arena, const char *options)
{
    whittle_strings words = whittle_shell_split(arena, options), places = { 0 };
    const char *list = getenv("SBATCH_CLUSTERS"), *before = "";
    WHITTLE_EACH (each, &words) {
        const char *word = *each;
        if (strcmp(before, "-M") == 0 || strcmp(before, "--clusters") == 0 ||
            strcmp(before, "--cluster") == 0)
            list = word;
        else if (whittle_starts_with(word, "--clusters=") ||
                 whittle_starts_with(word, "--cluster="))
            list = strchr(word, '=') + 1;
        else if (whittle_starts_with(word, "-M"))
            list = word + 2;
        before = word;
    }
    char *rest = whittle_format(arena, "%s", list ? list : "");
    for (const char *name; (name = strsep(&rest, ","));)
        WHITTLE_PUSH(
            arena, &places,
            *name ? whittle_format(arena, " --clusters=%s", whittle_shell_quote(arena, name)) : "");
    return places;
}

static whittle_status read_limits(cluster *self)
{
    whittle_arena *arena = self->batch->arena;
    const whittle_pattern *limit =
        whittle_pattern_of(arena, "(?:^MaxArraySize *= *|max_array_tasks=)(\\d+)");
    whittle_text config;
    WHITTLE_TRY(ask_each(self, arena, "scontrol", "show config", &config));
    self->most_tasks = MOST_TASKS;
    for (whittle_match match; whittle_pattern_next(arena, limit, &config, &match);)
        self->most_tasks = WHITTLE_MIN(self->most_tasks, strtoul(match.groups[1].bytes, NULL, 10));
    if (self->most_tasks == 0)
        return whittle_fail(self->batch->error, WHITTLE_ERR_ARGUMENT,
                            "this cluster allows no job arrays: its MaxArraySize is 0");
    return WHITTLE_OK;
}

/* The root of the count: more files make both more tasks and longer ones. */
static backlog sorting_backlog(const cluster *self, whittle_arena *arena)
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

static backlog reducing_backlog(const cluster *self, whittle_arena *arena)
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

static whittle_status submit(cluster *self, whittle_arena *arena, const backlog *work)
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
    WHITTLE_TRY(ask(self, arena, line, &answer));
    self->last_job =
        whittle_format(batch->arena, "%.*s", (int)strspn(answer.bytes, "0123456789"), answer.bytes);
    whittle_batch_note(batch, "submitted job %s to %s, with tasks %s", self->last_job, work->step,
                       tasks);
    return WHITTLE_OK;
}

static whittle_status cancel_jobs(const cluster *self, whittle_arena *arena)
{
    whittle_text ignored;
    return ask_each(self, arena, "scancel", self->selection, &ignored);
}

static whittle_status look_at_queue(const cluster *self, whittle_arena *arena, bool *empty)
{
    size_t tasks = 0, running = 0, stuck = 0;
    whittle_text rest;
    WHITTLE_TRY(ask_each(
        self, arena, "squeue",
        whittle_format(arena, "%s --all --noheader --format='%%t %%r'", self->selection), &rest));
    for (whittle_text line; whittle_text_next_line(&rest, &line);) {
        /* That heading comes even with --noheader. */
        tasks += line.size > 0 && !whittle_starts_with(line.bytes, "CLUSTER:");
        running += whittle_starts_with(line.bytes, "R ");
        stuck += whittle_text_contains(line, "launch failed");
    }
    self->batch->progress->running = running;
    *empty = tasks == 0;

    /* Slurm holds a task that a node could not start, until someone releases it. */
    return stuck && stuck == tasks ? cancel_jobs(self, arena) : WHITTLE_OK;
}

static whittle_status rest_for(const cluster *self, double seconds)
{
    for (double until = whittle_now() + seconds; whittle_now() < until; usleep(100000))
        if (*self->batch->request->model.cancelled)
            return WHITTLE_ERR_CANCELLED;
    return WHITTLE_OK;
}

static whittle_status await_queue(const cluster *self, bool reducing)
{
    whittle_batch *batch = self->batch;
    double started = whittle_now(), answered = started;
    for (;;) {
        whittle_arena *scratch = whittle_arena_new(batch->arena);
        bool empty = false;
        whittle_status status = look_at_queue(self, scratch, &empty);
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

static whittle_status give_up(const cluster *self, whittle_arena *arena, const backlog *work)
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

static whittle_status complete(cluster *self, backlog (*find)(const cluster *, whittle_arena *))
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

static whittle_status run_steps(cluster *self)
{
    whittle_batch *batch = self->batch;
    bool empty = false;
    WHITTLE_TRY(look_at_queue(self, batch->arena, &empty));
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
    cluster self = { .batch = batch, .places = find_places(arena, batch->request->options.slurm) };
    self.name =
        whittle_format(arena, "whittle-%s",
                       whittle_id_name(arena, whittle_id_of(whittle_text_of(batch->store.path))));
    self.selection = whittle_format(arena, "--user=%u --name=%s", getuid(), self.name);
    whittle_runner_options options = { .slots = 1,
                                       .helper_folder = batch->model.oracle.helper_folder,
                                       .no_sandbox = true };
    WHITTLE_TRY(whittle_runner_start(arena, &options, &self.runner, batch->error));
    WHITTLE_TRY(read_limits(&self));

    whittle_status status = run_steps(&self);
    batch->progress->running = 0;
    if (status == WHITTLE_OK)
        return status;
    const char *cause = whittle_format(arena, "%s", batch->error->message);
    if (cancel_jobs(&self, arena) != WHITTLE_OK)
        whittle_batch_note(batch, "the jobs named %s may still be running: %s", self.name,
                           batch->error->message);
    return whittle_fail(batch->error, status, "%s", cause);
}
