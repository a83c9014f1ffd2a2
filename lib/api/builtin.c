/* A run with a built-in oracle. The investigation does the whole job; this hands it the request,
 * and copies what it finds into the results as it goes. */
#include "api/reducer.h"

#include "report/report.h"

typedef struct relay {
    whittle_reducer *reducer;
    whittle_investigation_result result;
    whittle_investigation_stage stage_copied;
    bool verdict_copied, told_of_resuming;
} relay;

static void add_fact(whittle_results *results, whittle_fact fact, const char *text)
{
    if (text)
        WHITTLE_PUSH(results->arena, &results->facts,
                     (whittle_known_fact){ fact, whittle_format(results->arena, "%s", text) });
}

static void add_facts(whittle_results *results, whittle_fact fact, const whittle_strings *texts)
{
    WHITTLE_EACH (text, texts)
        add_fact(results, fact, *text);
}

static void copy_facts(whittle_results *results, const whittle_investigation_result *so_far)
{
    const whittle_finding *finding = &so_far->finding;

    results->facts.count = 0;
    add_fact(results, WHITTLE_FACT_OUTPUT, so_far->folder);
    add_fact(results, WHITTLE_FACT_SIGNATURE, finding->signature);
    if (!finding->decided)
        return;
    add_fact(results, WHITTLE_FACT_VERDICT, whittle_cause_name(finding->cause));
    add_fact(results, WHITTLE_FACT_LOCATION, finding->location);
    add_fact(results, WHITTLE_FACT_FUNCTION, finding->function);
    add_fact(results, WHITTLE_FACT_FUNCTION_WORKAROUND, finding->function_workaround);
    add_facts(results, WHITTLE_FACT_EVIDENCE, &finding->evidence);
    add_facts(results, WHITTLE_FACT_WORKAROUND, &finding->workarounds);
    add_facts(results, WHITTLE_FACT_NEEDED, &finding->needed);
    add_facts(results, WHITTLE_FACT_ALSO_FAILS, &finding->also_fails);
}

static void copy_figures(whittle_results *results, const whittle_investigation_result *so_far)
{
    static const char *const stages[] = {
        [WHITTLE_INVESTIGATION_OPENING] = "checking",
        [WHITTLE_INVESTIGATION_DIAGNOSING] = "diagnosing",
        [WHITTLE_INVESTIGATION_REDUCING] = "reducing",
        [WHITTLE_INVESTIGATION_CONCLUDING] = "reporting",
    };

    if (!results->best_arena && so_far->best.count)
        whittle_results_set_best(results, &so_far->best);
    whittle_results_set_progress(results, &so_far->progress);
    results->stage = stages[so_far->stage];
    results->progress.tokens = so_far->tokens_after;
    results->tokens_before = so_far->tokens_before;
    results->bytes_before = so_far->bytes_before;
    results->tests = so_far->tests;
}

static void on_progress(void *context, const whittle_investigation_result *so_far)
{
    relay *self = context;
    whittle_results *results = &self->reducer->results;

    copy_figures(results, so_far);
    if (so_far->stage != self->stage_copied || so_far->finding.decided != self->verdict_copied)
        copy_facts(results, so_far);
    self->stage_copied = so_far->stage;
    self->verdict_copied = so_far->finding.decided;
    if (so_far->resumed && so_far->folder && !self->told_of_resuming) {
        self->told_of_resuming = true;
        whittle_reducer_tell_note(
            self->reducer, whittle_format(results->arena, "carrying on from %s", so_far->folder));
    }
    results->probe = so_far->probe;
    whittle_reducer_tell_progress(self->reducer);
    results->probe = NULL;
}

static whittle_status on_best(void *context, const whittle_fileset *best, whittle_error *error)
{
    relay *self = context;
    (void)error;
    whittle_results_set_best(&self->reducer->results, best);
    whittle_reducer_tell_best(self->reducer);
    return WHITTLE_OK;
}

whittle_investigation whittle_reducer_investigation(const whittle_reducer *reducer,
                                                    whittle_arena *arena)
{
    const whittle_request *request = &reducer->request;
    whittle_investigation job = {
        .kind = request->method == WHITTLE_METHOD_CRASH     ? WHITTLE_INVESTIGATE_CRASH
                : request->method == WHITTLE_METHOD_RELEASE ? WHITTLE_INVESTIGATE_RELEASE
                                                            : WHITTLE_INVESTIGATE_KERNEL,
        .oracle = request->oracle,
        .engine = request->engine,
        .paths = request->paths,
        .extras = request->extras,
        .files = request->sources,
        .output = request->output,
        .diagnose_only = request->diagnose_only,
        .jobs = whittle_reducer_jobs(reducer, arena),
        .max_seconds = request->max_seconds,
        .max_tests = (size_t)request->max_tests,
        .cancelled = &reducer->cancelled,
    };
    job.oracle.helper_folder = request->engine.helper_folder;
    return job;
}

whittle_status whittle_reducer_investigate(whittle_reducer *reducer, whittle_arena *arena)
{
    whittle_results *results = &reducer->results;
    whittle_investigation job = whittle_reducer_investigation(reducer, arena);
    relay self = { .reducer = reducer };

    if (reducer->request.in_place)
        return whittle_fail(&reducer->error, WHITTLE_ERR_ARGUMENT,
                            "a built-in oracle writes an output folder, and never works in place");
    job.on_progress = on_progress;
    job.on_best = on_best;
    job.context = &self;
    WHITTLE_TRY(whittle_reducer_start_runner(reducer, arena, &job.runner));

    whittle_status status = whittle_investigate(arena, &job, &self.result, &reducer->error);
    if (self.result.best.count)
        whittle_results_set_best(results, &self.result.best);
    copy_figures(results, &self.result);
    copy_facts(results, &self.result);
    results->budget_spent = status == WHITTLE_OK && !self.result.finished;
    return status;
}
