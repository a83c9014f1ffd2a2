/* Takes one failure through its stages. From the moment the failure has been seen, the output
 * folder holds a source that shows it and a report that is true of that source. */
#include "driver/investigation.h"

#include "base/clock.h"
#include "base/fs.h"
#include "diagnose/conditions/conditions.h"
#include "driver/investigator.h"
#include "driver/prune.h"
#include "engine/revisit.h"
#include "input/load.h"
#include "input/used.h"
#include "modes/crash/crash.h"
#include "modes/kernel/kernel.h"
#include "modes/release/release.h"

static whittle_status enter(whittle_investigator *job, whittle_investigation_stage stage,
                            whittle_error *error)
{
    job->out->stage = stage;
    whittle_investigator_tell(job);
    if (job->asked->cancelled && atomic_load(job->asked->cancelled))
        return whittle_fail(error, WHITTLE_ERR_CANCELLED, "cancelled");
    return WHITTLE_OK;
}

whittle_status whittle_investigation_gather(whittle_arena *arena,
                                            const whittle_investigation *asked,
                                            whittle_oracle_settings *settings, whittle_input *input,
                                            whittle_strings *named, whittle_error *error)
{
    *settings = asked->oracle;
    settings->allow_invalid = asked->engine.allow_invalid;
    settings->diagnose_only = asked->diagnose_only;
    whittle_gather_request request = { .folder = whittle_path_absolute(arena, asked->folder, "."),
                                       .paths = asked->paths,
                                       .files = asked->files,
                                       .extras = asked->extras,
                                       .lines_run = asked->kind == WHITTLE_INVESTIGATE_RELEASE };
    /* Only the user's own commands have a use for the real paths. */
    if (asked->kind == WHITTLE_INVESTIGATE_CRASH || asked->kind == WHITTLE_INVESTIGATE_RELEASE)
        request.runner = asked->runner;
    if (asked->kind == WHITTLE_INVESTIGATE_CRASH) {
        WHITTLE_TRY(whittle_crash_prepare(arena, &settings->command, &request, error));
    } else {
        /* Build options are read as the arguments of a command. */
        const char *lines[] = { settings->debug, settings->release };
        for (size_t i = 0; i < WHITTLE_COUNT(lines); i++)
            if (lines[i])
                WHITTLE_PUSH(arena, &request.lines,
                             whittle_format(arena, request.lines_run ? "%s" : "cc %s", lines[i]));
    }
    return whittle_input_gather(arena, &request, input, named, error);
}

const whittle_mode *whittle_investigation_mode(whittle_investigation_kind kind)
{
    static const whittle_mode *const modes[] = {
        [WHITTLE_INVESTIGATE_CRASH] = &whittle_crash_mode,
        [WHITTLE_INVESTIGATE_RELEASE] = &whittle_release_mode,
        [WHITTLE_INVESTIGATE_KERNEL] = &whittle_kernel_mode,
        [WHITTLE_INVESTIGATE_OTHER] = NULL,
    };
    return modes[kind];
}

static void on_probe(void *context, const char *name)
{
    whittle_investigator *job = context;
    job->out->probe = name;
    whittle_investigator_tell(job);
}

static whittle_status open_oracle(whittle_investigator *job, whittle_error *error)
{
    const whittle_investigation *asked = job->asked;
    job->runner = asked->runner;
    whittle_input_trace(job->arena, job->runner, job->input);
    job->settings.jobs = asked->jobs;
    job->settings.cancelled = asked->cancelled;
    job->settings.budget = asked->max_seconds;
    job->settings.deadline = asked->max_seconds > 0 ? job->started + asked->max_seconds : 0;
    job->settings.on_probe = on_probe;
    job->settings.context = job;

    const whittle_mode *mode = whittle_investigation_mode(asked->kind);
    whittle_finding *finding = &job->out->finding;
    whittle_status status = mode ? whittle_mode_open(mode, job->arena, job->runner, &job->settings,
                                                     job->input, finding, &job->oracle, error)
                                 : asked->open(job->arena, job->runner, &job->settings, job->input,
                                               finding, &job->oracle, error);
    if (status == WHITTLE_ERR_UNINTERESTING && job->out->finding.attachments.count)
        return whittle_investigator_leave_attachments(job, error);
    return status;
}

static whittle_status on_best(void *context, const whittle_fileset *best, whittle_error *error)
{
    whittle_investigator *job = context;
    WHITTLE_TRY(whittle_investigator_keep(job, &job->out->best, best, error));
    return job->asked->on_best ? job->asked->on_best(job->asked->context, &job->out->best, error)
                               : WHITTLE_OK;
}

static void on_progress(void *context, const whittle_engine_progress *progress)
{
    whittle_investigator *job = context;
    job->out->progress = *progress;
    whittle_investigator_tell(job);
}

static whittle_status start_tester(whittle_investigator *job, whittle_error *error)
{
    const whittle_investigation *asked = job->asked;
    double left = asked->max_seconds - (whittle_now() - job->started);
    whittle_tester_options options = {
        .oracle = job->oracle,
        .runner = job->runner,
        .jobs = asked->jobs,
        .share = asked->share,
        .timeout = job->settings.timeout,
        .max_seconds = asked->max_seconds > 0 ? WHITTLE_MAX(left, 1e-3) : 0,
        .max_tests = asked->max_tests,
        .cancelled = asked->cancelled,
    };
    WHITTLE_TRY(whittle_tester_new(job->held, &options, &job->tester, error));
    WHITTLE_TRY(
        whittle_tester_begin(job->tester, job->held, &job->input->files, &job->first, error));
    if (job->first.answer != WHITTLE_ANSWER_YES)
        return whittle_fail(
            error, WHITTLE_ERR_UNINTERESTING,
            "the failure showed at first, but not when the original was tried again");
    return WHITTLE_OK;
}

/* The user's settings with the oracle's advice, in lists of their own. */
static whittle_engine_job engine_job(whittle_investigator *job)
{
    whittle_arena *arena = job->held;
    whittle_advice advice = { 0 };
    if (job->oracle->advise)
        job->oracle->advise(job->oracle, &advice);

    whittle_engine_settings *settings =
        whittle_arena_copy(arena, &job->asked->engine, 1, sizeof *settings);
    settings->more_parse_flags = (whittle_strings){ 0 };
    settings->outside_passes = (__typeof__(settings->outside_passes)){ 0 };
    WHITTLE_EACH (flag, &advice.parse_flags)
        WHITTLE_PUSH(arena, &settings->more_parse_flags, *flag);
    WHITTLE_EACH (flag, &job->asked->engine.more_parse_flags)
        WHITTLE_PUSH(arena, &settings->more_parse_flags, *flag);
    WHITTLE_EACH (pass, &advice.passes)
        WHITTLE_PUSH(arena, &settings->outside_passes, *pass);
    WHITTLE_EACH (pass, &job->asked->engine.outside_passes)
        WHITTLE_PUSH(arena, &settings->outside_passes, *pass);

    /* Where the program is at fault, its author has to find the place again. */
    whittle_cause cause = job->out->finding.cause;
    settings->keep_names |= cause != WHITTLE_CAUSE_COMPILER_BUG && cause != WHITTLE_CAUSE_UNKNOWN;

    whittle_fileset *start = WHITTLE_NEW(arena, whittle_fileset);
    *start = job->out->resumed ? whittle_fileset_copy(arena, &job->out->best) : job->input->files;
    return (whittle_engine_job){
        .settings = settings,
        .files = start,
        .input = job->input,
        .named = job->named,
        .frozen = advice.frozen,
        .fixed_names = advice.fixed_names,
        .execs = &job->first.outcome.execs,
        .suspect = job->oracle->suspect,
        .runs = advice.runs,
        .tester = job->tester,
        .runner = job->runner,
        .on_best = on_best,
        .on_progress = on_progress,
        .context = job,
    };
}

/* Brings the output folder's extras up to date with the input's. */
static whittle_status publish_extras(whittle_investigator *job, whittle_error *error)
{
    whittle_fileset before = job->published_extras;
    whittle_input alone = whittle_input_standalone(job->held, job->input);
    WHITTLE_TRY(whittle_load_rest(job->held, &alone.extras, &job->published_extras, error));
    return whittle_output_update(job->held, &job->output, &before, &job->published_extras, error);
}

static whittle_status prune(whittle_investigator *job, whittle_error *error)
{
    double limit = 30 + 10 * job->first.outcome.seconds;
    WHITTLE_TRY(whittle_extras_prune(job->arena, job->runner, job->oracle, &job->out->best, limit,
                                     job->input, &job->other_tests, error));
    return publish_extras(job, error);
}

/* Puts into the output folder those of the original sources that have been opened so far. */
static whittle_status publish_original(whittle_investigator *job, whittle_input *used,
                                       whittle_error *error)
{
    WHITTLE_TRY(whittle_input_used(job->arena, job->input, used, error));
    if ((job->out->resumed && !job->asked->diagnose_only) ||
        used->files.count == job->out->best.count)
        return WHITTLE_OK;
    return whittle_investigator_keep(job, job->out->best.count ? &job->out->best : NULL,
                                     &used->files, error);
}

static whittle_status reduce(whittle_investigator *job, whittle_error *error)
{
    whittle_investigation_result *out = job->out;
    WHITTLE_TRY(start_tester(job, error));
    if (out->resumed)
        WHITTLE_TRY(whittle_investigator_resume(job, error));
    WHITTLE_TRY(whittle_investigator_report(job, error));
    WHITTLE_TRY(enter(job, WHITTLE_INVESTIGATION_REDUCING, error));

    whittle_engine_job engine = engine_job(job);
    whittle_engine_progress progress = { 0 };
    whittle_status status = whittle_engine_run(job->arena, &engine, &progress, error);
    out->progress = progress;
    WHITTLE_TRY(status);
    WHITTLE_TRY(whittle_revisit(job->held, &engine, &out->best, error));
    bool finished = !whittle_tester_spent(job->tester);

    WHITTLE_TRY(enter(job, WHITTLE_INVESTIGATION_CONCLUDING, error));
    if (finished && job->asked->kind != WHITTLE_INVESTIGATE_KERNEL)
        WHITTLE_TRY(prune(job, error));
    WHITTLE_TRY(job->oracle->conclude(job->oracle, &out->best, &out->finding, error));
    WHITTLE_TRY(whittle_conditions_find(job->arena, &engine, job->oracle, &out->best, &out->finding,
                                        error));
    out->finished = finished && !out->finding.cut_short;
    return WHITTLE_OK;
}

/* The stages that have an output folder. */
static whittle_status pursue(whittle_investigator *job, whittle_error *error)
{
    whittle_investigation_result *out = job->out;
    whittle_input used;
    WHITTLE_TRY(publish_original(job, &used, error));
    WHITTLE_TRY(enter(job, WHITTLE_INVESTIGATION_DIAGNOSING, error));
    WHITTLE_TRY(job->oracle->diagnose(job->oracle, &out->finding, error));
    out->finding.decided = true;
    whittle_investigator_tell(job);

    /* A probe may have needed more. From here on, jobs too get only what has been used. */
    WHITTLE_TRY(publish_original(job, &used, error));
    *job->input = used;
    WHITTLE_TRY(publish_extras(job, error));
    if (job->oracle->describe)
        WHITTLE_TRY(job->oracle->describe(job->oracle, &out->finding, error));
    if (job->asked->diagnose_only)
        out->finished = !out->finding.cut_short;
    else if (!out->finding.cut_short)
        WHITTLE_TRY(reduce(job, error));

    /* A resumed folder whose diagnosis was cut short keeps the report that it has. */
    return out->best.count > 0 ? whittle_investigator_report(job, error) : WHITTLE_OK;
}

static whittle_status investigate(whittle_investigator *job, whittle_error *error)
{
    whittle_investigation_result *out = job->out;
    job->input = WHITTLE_NEW(job->arena, whittle_input);
    WHITTLE_TRY(whittle_investigation_gather(job->arena, job->asked, &job->settings, job->input,
                                             &job->named, error));
    WHITTLE_TRY(enter(job, WHITTLE_INVESTIGATION_OPENING, error));
    WHITTLE_TRY(open_oracle(job, error));

    whittle_arena *scratch = whittle_arena_new(job->held);
    out->tokens_before = out->tokens_after = whittle_fileset_tokens(scratch, &job->input->files);
    out->bytes_before = out->bytes_after = whittle_fileset_bytes(&job->input->files);
    whittle_arena_free(scratch);
    WHITTLE_TRY(whittle_investigator_claim(job, error));

    whittle_status status = pursue(job, error);
    whittle_error second;
    if (status != WHITTLE_OK && out->best.count > 0) {
        out->finished = false;
        whittle_investigator_report(job, &second);
    }
    return status;
}

whittle_status whittle_investigate(whittle_arena *arena, const whittle_investigation *investigation,
                                   whittle_investigation_result *out, whittle_error *error)
{
    *out = (whittle_investigation_result){ 0 };

    /* In the arena, since the tester's threads may outlive this frame if memory runs out. */
    whittle_investigator *job = WHITTLE_NEW(arena, whittle_investigator);
    *job = (whittle_investigator){ .arena = arena,
                                   .held = whittle_arena_new(arena),
                                   .asked = investigation,
                                   .out = out,
                                   .started = whittle_now(),
                                   .folder =
                                       whittle_path_absolute(arena, investigation->folder, ".") };
    whittle_status status = investigate(job, error);
    whittle_arena_free(job->held);
    return status;
}
