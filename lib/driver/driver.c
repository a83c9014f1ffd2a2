/* The steps that are the same for every oracle. */
#include "driver/state.h"

#include "base/clock.h"
#include "driver/explain.h"
#include "engine/revisit.h"

enum {
    MOST_TRIES_EMPTIED = 3
};

static void update_figures(const whittle_driver *driver)
{
    whittle_result *out = driver->out;
    out->tests = driver->other_tests;
    if (!driver->tester)
        return;
    out->tests += whittle_tester_tests(driver->tester);
    out->rate_before = whittle_tester_rate_before(driver->tester);
    out->rate = whittle_tester_rate(driver->tester);
}

void whittle_driver_tell(whittle_driver *driver)
{
    update_figures(driver);
    if (driver->request->on_progress)
        driver->request->on_progress(driver->request->context);
}

void whittle_driver_note(const whittle_driver *driver, const char *note)
{
    if (driver->request->on_note)
        driver->request->on_note(driver->request->context, note);
}

whittle_status whittle_driver_enter(whittle_driver *driver, const char *stage)
{
    driver->out->stage = stage;
    whittle_result_set_facts(driver->out, &driver->finding);
    whittle_driver_tell(driver);
    if (driver->request->cancelled && atomic_load(driver->request->cancelled))
        return whittle_fail(driver->error, WHITTLE_ERR_CANCELLED, "cancelled");
    return WHITTLE_OK;
}

void whittle_driver_measure(whittle_driver *driver)
{
    whittle_result *out = driver->out;
    out->tokens_before = out->tokens = whittle_fileset_tokens(driver->arena, &driver->input.files);
    out->bytes_before = whittle_fileset_bytes(&driver->input.files);
}

whittle_status whittle_driver_try_original(whittle_driver *driver)
{
    const whittle_driver_request *request = driver->request;
    double left = request->max_seconds - (whittle_now() - driver->started);
    whittle_tester_options options = {
        .oracle = driver->oracle,
        .runner = request->runner,
        .jobs = request->jobs,
        .share = request->share,
        .timeout = request->oracle.timeout,
        .max_seconds = request->max_seconds > 0 ? WHITTLE_MAX(left, 1e-3) : 0,
        .max_tests = request->max_tests,
        .cancelled = request->cancelled,
    };
    WHITTLE_TRY(whittle_tester_new(driver->arena, &options, &driver->tester, driver->error));
    return whittle_tester_begin(driver->tester, driver->arena, &driver->input.files, &driver->first,
                                driver->error);
}

whittle_status whittle_driver_try_emptied(whittle_driver *driver)
{
    whittle_fileset *emptied = WHITTLE_NEW(driver->arena, whittle_fileset);
    WHITTLE_EACH (file, &driver->input.files)
        WHITTLE_PUSH(
            driver->arena, emptied,
            (whittle_file){ .name = file->name, .text = whittle_text_of(""), .mode = file->mode });

    /* A machine that stalls for a moment must not let a useless test empty the user's files. */
    for (int tries = 0; tries < MOST_TRIES_EMPTIED; tries++) {
        whittle_answer answer;
        WHITTLE_TRY(whittle_tester_ask(driver->tester, emptied, &answer, driver->error));
        if (answer == WHITTLE_ANSWER_YES)
            return whittle_explain_vacuous(driver);
        if (answer == WHITTLE_ANSWER_NO)
            break;
    }
    return WHITTLE_OK;
}

whittle_status whittle_driver_still_fails(whittle_driver *driver, const whittle_fileset *files,
                                          bool *fails)
{
    whittle_answer answer = WHITTLE_ANSWER_NO;
    if (files->count)
        WHITTLE_TRY(whittle_tester_ask(driver->tester, files, &answer, driver->error));
    *fails = answer == WHITTLE_ANSWER_YES;
    return *fails ? whittle_tester_confirm(driver->tester, files, fails, driver->error)
                  : WHITTLE_OK;
}

static whittle_status on_best(void *context, const whittle_fileset *best, whittle_error *error)
{
    whittle_driver *driver = context;
    if (driver->output.path)
        WHITTLE_TRY(whittle_driver_publish(driver, &driver->out->best, best));
    else
        whittle_result_set_best(driver->out, best);
    if (driver->workspace)
        WHITTLE_TRY(whittle_workspace_save(driver->workspace, best, false, error));
    double enough = driver->request->enough;
    if (enough > 0 &&
        (double)whittle_fileset_bytes(best) <= (1 - enough) * (double)driver->out->bytes_before)
        whittle_tester_stop(driver->tester);
    if (driver->request->on_best)
        driver->request->on_best(driver->request->context);
    return WHITTLE_OK;
}

static void on_progress(void *context, const whittle_engine_progress *progress)
{
    whittle_driver *driver = context;
    whittle_result_set_search(driver->out, progress);
    whittle_driver_tell(driver);
}

/* The user's settings after the oracle's advice. */
static const whittle_engine_settings *engine_settings(const whittle_driver *driver,
                                                      const whittle_advice *advice)
{
    whittle_arena *arena = driver->arena;
    const whittle_engine_settings *given = &driver->request->engine;
    whittle_engine_settings *settings = whittle_arena_copy(arena, given, 1, sizeof *settings);
    settings->more_parse_flags = (whittle_strings){ 0 };
    settings->outside_passes = (__typeof__(settings->outside_passes)){ 0 };
    WHITTLE_APPEND(arena, &settings->more_parse_flags, &advice->parse_flags);
    WHITTLE_APPEND(arena, &settings->more_parse_flags, &given->more_parse_flags);
    WHITTLE_APPEND(arena, &settings->outside_passes, &advice->passes);
    WHITTLE_APPEND(arena, &settings->outside_passes, &given->outside_passes);

    /* Where the program is at fault, its author has to find the place again. */
    settings->keep_names |= whittle_cause_is_in_program(driver->finding.cause);
    return settings;
}

whittle_status whittle_driver_reduce(whittle_driver *driver, whittle_engine_job *job,
                                     bool *reached_fixpoint)
{
    whittle_arena *arena = driver->arena;
    whittle_result *out = driver->out;
    WHITTLE_TRY(whittle_driver_enter(driver, "reducing"));

    whittle_advice advice = { 0 };
    if (driver->oracle->advise)
        driver->oracle->advise(driver->oracle, &advice);
    whittle_fileset *start = WHITTLE_NEW(arena, whittle_fileset);
    *start = driver->output.resumed ? whittle_fileset_copy(arena, &out->best) : driver->input.files;
    *job = (whittle_engine_job){
        .settings = engine_settings(driver, &advice),
        .files = start,
        .input = &driver->input,
        .named = driver->named,
        .frozen = advice.frozen,
        .fixed_names = advice.fixed_names,
        .execs = &driver->first.outcome.execs,
        .suspect = driver->oracle->suspect,
        .runs = advice.runs,
        .tester = driver->tester,
        .runner = driver->request->runner,
        .on_best = on_best,
        .on_progress = on_progress,
        .context = driver,
    };

    WHITTLE_TRY(whittle_driver_reduce_ir(driver, job, start, reached_fixpoint));
    if (*reached_fixpoint)
        return WHITTLE_OK;

    whittle_engine_progress progress = { 0 };
    whittle_status status = whittle_engine_run(arena, job, &progress, driver->error);
    whittle_result_set_search(out, &progress);
    WHITTLE_TRY(status);
    WHITTLE_TRY(whittle_revisit(arena, job, &out->best, driver->error));
    *reached_fixpoint = !whittle_tester_spent(driver->tester);
    return WHITTLE_OK;
}

whittle_status whittle_drive(whittle_arena *arena, const whittle_driver_request *request,
                             whittle_result *out, whittle_error *error)
{
    /* Not on the stack, since the tester's threads may outlive this frame if memory runs out. */
    whittle_arena *own = whittle_arena_new(arena);
    whittle_driver *driver = WHITTLE_NEW(own, whittle_driver);
    *driver = (whittle_driver){
        .arena = own, .request = request, .out = out, .error = error, .started = whittle_now()
    };
    whittle_status status = request->kind == WHITTLE_ORACLE_OWN && !request->test.open
                                ? whittle_drive_own_test(driver)
                                : whittle_drive_builtin(driver);
    update_figures(driver);
    whittle_result_set_facts(out, &driver->finding);
    whittle_arena_free(own);
    return status;
}
