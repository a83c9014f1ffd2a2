/* A run with an output folder. From the moment the failure has been seen, the folder holds a source
 * that shows it and a report that is true of that source. */
#include "driver/state.h"

#include "base/fs.h"
#include "diagnose/conditions/conditions.h"
#include "input/used.h"
#include "modes/crash/crash.h"
#include "modes/kernel/kernel.h"
#include "modes/release/release.h"

whittle_status whittle_driver_gather(whittle_arena *arena, const whittle_driver_request *request,
                                     whittle_oracle_settings *settings, whittle_input *input,
                                     whittle_strings *named, whittle_error *error)
{
    *settings = request->oracle;
    settings->allow_invalid = request->engine.allow_invalid;
    settings->diagnose_only = request->diagnose_only;
    whittle_gather_request gather = { .folder = whittle_path_absolute(arena, request->folder, "."),
                                      .paths = request->paths,
                                      .files = request->sources,
                                      .extras = request->extras,
                                      .lines_run = request->kind == WHITTLE_ORACLE_RELEASE };
    if (request->kind == WHITTLE_ORACLE_KERNEL && settings->command.count) {
        *input = (whittle_input){ .root = gather.folder, .folder = "", .origin = gather.folder };
        if (request->paths.count || request->sources.count)
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                                "give either a kernel's file or an application, not both");
        return WHITTLE_OK;
    }
    /* Only the user's own commands have a use for the real paths. */
    if (request->kind == WHITTLE_ORACLE_CRASH || request->kind == WHITTLE_ORACLE_RELEASE)
        gather.runner = request->runner;
    if (request->kind == WHITTLE_ORACLE_CRASH) {
        WHITTLE_TRY(whittle_crash_prepare(arena, &settings->command, &gather, error));
    } else {
        /* Build options are read as the arguments of a command. */
        const char *lines[] = { settings->debug, settings->release };
        for (size_t i = 0; i < WHITTLE_COUNT(lines); i++)
            if (lines[i])
                WHITTLE_PUSH(arena, &gather.lines,
                             whittle_format(arena, gather.lines_run ? "%s" : "cc %s", lines[i]));
    }
    return whittle_input_gather(arena, &gather, input, named, error);
}

const whittle_mode *whittle_driver_mode(whittle_oracle_kind kind)
{
    static const whittle_mode *const modes[] = {
        [WHITTLE_ORACLE_CRASH] = &whittle_crash_mode,
        [WHITTLE_ORACLE_RELEASE] = &whittle_release_mode,
        [WHITTLE_ORACLE_KERNEL] = &whittle_kernel_mode,
        [WHITTLE_ORACLE_OWN] = NULL,
    };
    return modes[kind];
}

static void on_probe(void *context, const char *name)
{
    whittle_driver *driver = context;
    whittle_result_set_facts(driver->out, &driver->finding);
    driver->out->probe = name;
    whittle_driver_tell(driver);
    driver->out->probe = NULL;
}

static void on_note(void *context, const char *note)
{
    whittle_driver_note(context, note);
}

static whittle_status try_original_again(whittle_driver *driver)
{
    WHITTLE_TRY(whittle_driver_try_original(driver));
    if (driver->first.answer == WHITTLE_ANSWER_YES)
        return WHITTLE_OK;
    return whittle_fail(driver->error, WHITTLE_ERR_UNINTERESTING,
                        "the failure showed at first, but not when the original was tried again");
}

/* A program that calls OpenCL may fail by the fault of a kernel or of the driver, and is then one
 * for the kernel mode. Otherwise this leaves everything as it was. */
static whittle_status open_as_kernel(whittle_driver *driver)
{
    const whittle_input input = driver->input;
    whittle_oracle_settings settings = driver->settings;

    settings.runs_lines = true;
    whittle_status status =
        whittle_mode_open(&whittle_kernel_mode, driver->arena, driver->request->runner, &settings,
                          &driver->input, &driver->finding, &driver->oracle, driver->error);
    if (status == WHITTLE_OK)
        driver->named = (whittle_strings){ 0 };
    if (status == WHITTLE_OK || status == WHITTLE_ERR_CANCELLED || status == WHITTLE_ERR_LIMIT)
        return status;
    whittle_driver_note(driver,
                        whittle_format(driver->arena, "OpenCL: %s", driver->error->message));
    driver->input = input;
    driver->finding = (whittle_finding){ 0 };
    driver->oracle = NULL;
    return WHITTLE_OK;
}

static whittle_status open_oracle(whittle_driver *driver)
{
    const whittle_driver_request *request = driver->request;
    whittle_oracle_settings *settings = &driver->settings;
    whittle_input_trace(driver->arena, request->runner, &driver->input);
    settings->jobs = request->jobs;
    settings->cancelled = request->cancelled;
    settings->budget = request->max_seconds;
    settings->deadline = request->max_seconds > 0 ? driver->started + request->max_seconds : 0;
    settings->on_probe = on_probe;
    settings->on_note = on_note;
    settings->context = driver;

    if (request->test.open) {
        WHITTLE_TRY(request->test.open(driver->arena, request->runner, settings, &driver->input,
                                       &driver->finding, &driver->oracle, driver->error));
        WHITTLE_TRY(try_original_again(driver));
        return request->test.skip_checks ? WHITTLE_OK : whittle_driver_try_emptied(driver);
    }
    if (request->kind == WHITTLE_ORACLE_RELEASE && whittle_kernel_is_called(&driver->input.files))
        WHITTLE_TRY(open_as_kernel(driver));
    if (driver->oracle)
        return WHITTLE_OK;
    whittle_status status = whittle_mode_open(whittle_driver_mode(request->kind), driver->arena,
                                              request->runner, settings, &driver->input,
                                              &driver->finding, &driver->oracle, driver->error);
    if (status == WHITTLE_ERR_UNINTERESTING && driver->finding.attachments.count)
        return whittle_driver_leave_attachments(driver);
    return status;
}

/* Puts into the output folder those of the original sources that have been opened so far. */
static whittle_status publish_original(whittle_driver *driver, whittle_input *used)
{
    const whittle_fileset *best = &driver->out->best;
    WHITTLE_TRY(whittle_input_used(driver->arena, &driver->input, used, driver->error));
    if ((driver->output.resumed && !driver->request->diagnose_only) ||
        used->files.count == best->count)
        return WHITTLE_OK;
    return whittle_driver_publish(driver, best, &used->files);
}

/* Logging what is opened adds half to the cost of a small build, so it stops once no file is left
 * to be found. */
static whittle_status run_probes(whittle_driver *driver, const whittle_input *used)
{
    const char *log = driver->input.log;

    if (whittle_input_all_used(&driver->input, used))
        driver->input.log = NULL;
    whittle_status status =
        driver->oracle->diagnose(driver->oracle, &driver->finding, driver->error);
    driver->input.log = log;
    return status;
}

static bool holds_reproducer(const whittle_driver *driver)
{
    const char *stem = whittle_path_join(driver->arena, driver->output.path, WHITTLE_REPRODUCER);

    return driver->output.resumed &&
           (whittle_path_is_file(whittle_format(driver->arena, "%s.c", stem)) ||
            whittle_path_is_file(whittle_format(driver->arena, "%s.cpp", stem)));
}

/* A reduction that has begun on the project's own files goes on there. */
static whittle_status isolate(whittle_driver *driver)
{
    whittle_oracle *oracle = driver->oracle;
    whittle_fileset saved = { 0 }, present = driver->out->best, *files = &driver->input.files;
    bool done;

    if (!oracle->isolate || driver->request->diagnose_only || driver->finding.cut_short)
        return WHITTLE_OK;
    if (driver->output.resumed)
        WHITTLE_TRY(whittle_output_load(driver->arena, &driver->output, files, &saved, &present,
                                        driver->error));
    bool untouched =
        saved.count == 0 || (whittle_fileset_bytes(&saved) >= whittle_fileset_bytes(files) &&
                             whittle_fileset_bytes(&present) == whittle_fileset_bytes(&saved));
    WHITTLE_TRY(oracle->isolate(oracle, untouched, &done, driver->error));
    if (!done && !driver->finding.cut_short && saved.count == 0 && holds_reproducer(driver))
        return whittle_fail(
            driver->error, WHITTLE_ERR_UNINTERESTING,
            "%s has the project in one file, but this time the failure could not be "
            "cut out. Try again, or start anew with another -o",
            driver->output.shown);
    if (!done)
        return WHITTLE_OK;
    driver->named = (whittle_strings){ 0 };
    WHITTLE_EACH (file, files)
        WHITTLE_PUSH(driver->arena, &driver->named, file->name);
    if (driver->output.resumed && saved.count == 0)
        return WHITTLE_OK;
    return whittle_driver_publish(driver, &present, files);
}

static whittle_status diagnose(whittle_driver *driver)
{
    whittle_oracle *oracle = driver->oracle;
    whittle_input used;
    WHITTLE_TRY(publish_original(driver, &used));
    WHITTLE_TRY(whittle_driver_enter(driver, "diagnosing"));
    if (oracle->diagnose)
        WHITTLE_TRY(run_probes(driver, &used));
    driver->finding.decided = true;
    on_probe(driver, NULL);

    /* A probe may have needed more. From here on, jobs too get only what has been used. */
    WHITTLE_TRY(publish_original(driver, &used));
    driver->input = used;
    whittle_status status = isolate(driver);
    if (status != WHITTLE_OK) {
        whittle_driver_publish_extras(driver);
        return status;
    }
    WHITTLE_TRY(whittle_driver_publish_extras(driver));
    return oracle->describe(oracle, &driver->finding, driver->error);
}

static whittle_status reduce(whittle_driver *driver)
{
    whittle_result *out = driver->out;
    whittle_oracle *oracle = driver->oracle;
    whittle_engine_job job;
    if (!driver->tester)
        WHITTLE_TRY(try_original_again(driver));
    if (driver->output.resumed)
        WHITTLE_TRY(whittle_driver_resume(driver));
    WHITTLE_TRY(whittle_driver_report(driver, driver->error));
    bool finished;
    WHITTLE_TRY(whittle_driver_reduce(driver, &job, &finished));

    WHITTLE_TRY(whittle_driver_enter(driver, "reporting"));
    if (finished) {
        WHITTLE_TRY(whittle_driver_prune(driver));
        WHITTLE_TRY(whittle_driver_publish_extras(driver));
    }
    if (oracle->conclude)
        WHITTLE_TRY(oracle->conclude(oracle, &out->best, &driver->finding, driver->error));
    /* Where the fault is the program's, its place says all that they could. */
    if (!whittle_cause_is_in_program(driver->finding.cause))
        WHITTLE_TRY(whittle_conditions_find(driver->arena, &job, oracle, &out->best,
                                            &driver->finding, driver->error));
    out->finished = finished && !driver->finding.cut_short;
    return WHITTLE_OK;
}

static whittle_status fill_folder(whittle_driver *driver)
{
    WHITTLE_TRY(diagnose(driver));
    if (driver->request->diagnose_only)
        driver->out->finished = !driver->finding.cut_short;
    else if (!driver->finding.cut_short)
        WHITTLE_TRY(reduce(driver));

    /* A resumed folder whose diagnosis was cut short keeps the report that it has. */
    return driver->out->best.count ? whittle_driver_report(driver, driver->error) : WHITTLE_OK;
}

whittle_status whittle_drive_builtin(whittle_driver *driver)
{
    WHITTLE_TRY(whittle_driver_gather(driver->arena, driver->request, &driver->settings,
                                      &driver->input, &driver->named, driver->error));
    WHITTLE_TRY(whittle_driver_enter(driver, "checking"));
    WHITTLE_TRY(open_oracle(driver));
    whittle_driver_measure(driver);
    WHITTLE_TRY(whittle_driver_claim(driver));
    if (driver->output.resumed)
        whittle_driver_note(
            driver, whittle_format(driver->arena, "carrying on from %s", driver->output.shown));

    whittle_status status = fill_folder(driver);
    whittle_error second;
    if (status != WHITTLE_OK && driver->out->best.count) {
        driver->out->finished = false;
        whittle_driver_report(driver, &second);
    }
    return status;
}
