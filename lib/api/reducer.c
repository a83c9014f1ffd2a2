/* The life of the public handle. A reducer is one arena tree: the request lives in the root, the
 * results in a child that the next run replaces, and all that holds a thread, a process or a
 * descriptor in a child that ends with the call. */
#include "api/reducer.h"

#include "base/cgroup.h"
#include "base/clock.h"
#include "base/fs.h"
#include "modes/kernel/kernel.h"
#include "syntax/parser.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <unistd.h>

const char *whittle_version(void)
{
    return WHITTLE_VERSION;
}

const char *whittle_builtin_pass_name(size_t index)
{
    return whittle_engine_pass_name(index);
}

const char *whittle_builtin_pass_summary(size_t index)
{
    return whittle_engine_pass_summary(index);
}

typedef struct birth {
    whittle_arena *arena;
    whittle_reducer **out;
} birth;

static whittle_status new_body(void *context)
{
    const birth *job = context;
    *job->out = WHITTLE_NEW(job->arena, whittle_reducer);
    (*job->out)->arena = job->arena;
    return WHITTLE_OK;
}

whittle_status whittle_reducer_new(whittle_reducer **out)
{
    birth job = { .arena = whittle_arena_root(), .out = out };
    whittle_error ignored;

    *out = NULL;
    if (job.arena && whittle_arena_guard(job.arena, new_body, &job, &ignored) == WHITTLE_OK)
        return WHITTLE_OK;
    whittle_arena_free(job.arena);
    return WHITTLE_ERR_MEMORY;
}

void whittle_reducer_free(whittle_reducer *reducer)
{
    if (reducer)
        whittle_arena_free(reducer->arena);
}

const char *whittle_reducer_error(const whittle_reducer *reducer)
{
    return reducer ? reducer->error.message : "out of memory";
}

/* Takes no lock, since it may run in a signal handler. */
static void visit_runner(whittle_reducer *reducer, bool cancel, bool paused)
{
    int saved = errno;
    reducer->visitors++;
    whittle_runner *runner = reducer->runner;
    if (runner && cancel)
        whittle_runner_cancel(runner);
    else if (runner)
        whittle_runner_pause(runner, paused);
    reducer->visitors--;
    errno = saved;
}

void whittle_reducer_cancel(whittle_reducer *reducer)
{
    reducer->cancelled = true;
    visit_runner(reducer, true, false);
}

void whittle_reducer_pause(whittle_reducer *reducer, int paused)
{
    visit_runner(reducer, false, paused != 0);
}

/* The number that was asked for, or else that of the CPUs that this process may use. */
static unsigned job_count(const whittle_reducer *reducer, whittle_arena *arena)
{
    cpu_set_t cpus;
    if (reducer->request.jobs > 0)
        return (unsigned)reducer->request.jobs;
    long count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus)
                                                               : sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)fmax(1, fmin((double)count, whittle_cgroup_read(arena, "").cpus));
}

whittle_driver_request whittle_reducer_request(const whittle_reducer *reducer, whittle_arena *arena)
{
    whittle_driver_request run = reducer->request.run;
    run.test.also_interesting = (int)reducer->request.also_interesting;
    run.oracle.helper_folder = run.engine.helper_folder;
    run.jobs = job_count(reducer, arena);
    run.max_tests = (size_t)reducer->request.max_tests;
    run.cancelled = &reducer->cancelled;
    return run;
}

whittle_status whittle_reducer_start_runner(whittle_reducer *reducer, whittle_arena *arena,
                                            whittle_runner **out)
{
    whittle_runner_options options = { .slots = job_count(reducer, arena),
                                       .helper_folder = reducer->request.run.engine.helper_folder,
                                       .keep_scratch = reducer->request.keep_scratch,
                                       .no_sandbox = reducer->request.no_sandbox,
                                       .writable = reducer->request.writable };
    WHITTLE_TRY(whittle_runner_start(arena, &options, out, &reducer->error));
    reducer->runner = *out;
    if (reducer->cancelled)
        whittle_runner_cancel(*out);
    if (options.keep_scratch)
        whittle_reducer_tell_note(
            reducer, whittle_format(arena, "the scratch folders stay in %s",
                                    whittle_path_folder(arena, whittle_runner_folder(*out))));
    return WHITTLE_OK;
}

typedef struct performance {
    whittle_reducer *reducer;
    whittle_reducer_body *body;
    void *context;
    whittle_arena *arena;
} performance;

static whittle_status perform_body(void *context)
{
    performance *job = context;
    job->arena = whittle_arena_new(job->reducer->arena);
    return job->body(job->reducer, job->arena, job->context);
}

/* Sees to the cancel flag, the locale and the lifetime of a runner. */
static whittle_status perform(whittle_reducer *reducer, whittle_reducer_body *body, void *context)
{
    performance job = { .reducer = reducer, .body = body, .context = context, .arena = NULL };

    reducer->error.message[0] = '\0';
    reducer->host_locale = uselocale(whittle_plain_locale());
    whittle_status status =
        whittle_arena_guard(reducer->arena, perform_body, &job, &reducer->error);

    reducer->runner = NULL;
    while (reducer->visitors > 0)
        sched_yield();
    whittle_arena_free(job.arena);
    uselocale(reducer->host_locale);

    /* To the code that started it, a command that was cut short can look like one that failed. */
    if (status == WHITTLE_ERR_CANCELLED ||
        (reducer->cancelled &&
         (status == WHITTLE_ERR_UNINTERESTING || status == WHITTLE_ERR_VACUOUS)))
        status = whittle_fail(&reducer->error, WHITTLE_ERR_CANCELLED, "cancelled");
    if (status == WHITTLE_OK)
        reducer->error.message[0] = '\0';
    return status;
}

static whittle_status run_body(whittle_reducer *reducer, whittle_arena *arena, void *context)
{
    (void)context;
    whittle_results *results = &reducer->results;
    results->run.arena = whittle_arena_new(reducer->arena);
    if (reducer->cancelled)
        return WHITTLE_ERR_CANCELLED;
    if (!reducer->request.has_oracle)
        return whittle_fail(&reducer->error, WHITTLE_ERR_ARGUMENT, "the reducer has no oracle");

    whittle_driver_request *run = WHITTLE_NEW(arena, whittle_driver_request);
    *run = whittle_reducer_request(reducer, arena);
    if (run->in_place && run->kind != WHITTLE_ORACLE_OWN)
        return whittle_fail(&reducer->error, WHITTLE_ERR_ARGUMENT,
                            "a built-in oracle writes an output folder, and never works in place");
    run->on_progress = whittle_reducer_tell_progress;
    run->on_best = whittle_reducer_tell_best;
    run->on_note = whittle_reducer_tell_note;
    run->context = reducer;
    if (!run->test.judge)
        WHITTLE_TRY(whittle_reducer_start_runner(reducer, arena, &run->runner));
    WHITTLE_TRY(whittle_drive(arena, run, &results->run, &reducer->error));
    results->budget_spent = !results->run.finished;
    return WHITTLE_OK;
}

whittle_status whittle_reducer_conduct(whittle_reducer *reducer, whittle_reducer_body *body,
                                       void *context)
{
    whittle_arena_free(reducer->results.run.arena);
    reducer->results = (whittle_results){ .run.stage = "checking", .started = whittle_now() };

    whittle_status status = perform(reducer, body, context);
    reducer->results.ended = whittle_now();
    reducer->cancelled = false;
    return status;
}

whittle_status whittle_reducer_run(whittle_reducer *reducer)
{
    return whittle_reducer_conduct(reducer, run_body, NULL);
}

static whittle_status parser_version_body(whittle_reducer *reducer, whittle_arena *arena, void *out)
{
    const char *version;
    WHITTLE_TRY(whittle_parser_version(arena, reducer->request.run.engine.helper_folder, &version,
                                       &reducer->error));
    *(const char **)out = whittle_format(reducer->arena, "%s", version);
    return WHITTLE_OK;
}

whittle_status whittle_reducer_parser_version(whittle_reducer *reducer, const char **version)
{
    *version = NULL;
    return perform(reducer, parser_version_body, (void *)version);
}

static whittle_status list_devices_body(whittle_reducer *reducer, whittle_arena *arena, void *out)
{
    whittle_runner *runner;
    whittle_strings devices = { 0 };
    whittle_buffer lines = { .arena = reducer->arena };

    WHITTLE_TRY(whittle_reducer_start_runner(reducer, arena, &runner));
    WHITTLE_TRY(whittle_kernel_devices(arena, runner, reducer->request.run.engine.helper_folder,
                                       &devices, &reducer->error));
    WHITTLE_EACH (device, &devices)
        whittle_buffer_format(&lines, "%s\n", *device);
    *(const char **)out = whittle_buffer_view(&lines).bytes;
    return WHITTLE_OK;
}

whittle_status whittle_reducer_list_devices(whittle_reducer *reducer, const char **lines)
{
    *lines = NULL;
    return perform(reducer, list_devices_body, (void *)lines);
}
