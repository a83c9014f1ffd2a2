/* Reads the settings, and runs a setup: on a side's device, or in Oclgrind. */
#include "modes/kernel/kernel.h"

#include "base/fs.h"
#include "modes/kernel/state.h"
#include "modes/kernel/verdict/rules.h"

#include <string.h>

enum {
    DEFAULT_CPU_LIMIT = 20
};

whittle_launch whittle_kernel_launch(whittle_arena *arena, const whittle_fileset *files)
{
    const whittle_file *file = whittle_fileset_find(files, WHITTLE_LAUNCH_NAME);
    whittle_launch launch;
    whittle_error ignored;
    if (!file || whittle_launch_read(arena, file->name, file->text, NULL, &launch, &ignored))
        return (whittle_launch){ 0 };
    return launch;
}

whittle_fileset whittle_kernel_with_launch(whittle_arena *arena, const whittle_fileset *files,
                                           const whittle_launch *launch)
{
    return whittle_fileset_with(arena, files, WHITTLE_LAUNCH_NAME,
                                whittle_launch_write(arena, launch));
}

const whittle_entry_point *whittle_kernel_entry(const whittle_launch *launch,
                                                const whittle_observation *seen)
{
    const whittle_entry_points *entries = &whittle_launcher_report_of(seen)->entries;
    return launch->kernel ? whittle_entry_point_find(entries, launch->kernel) : NULL;
}

whittle_call whittle_kernel_options(whittle_arena *arena, const whittle_call *options,
                                    const whittle_setup *setup)
{
    whittle_call dropped = whittle_call_of_options(arena, &setup->override.drop);
    whittle_call added = whittle_call_of_options(arena, &setup->override.add);
    whittle_call rest = whittle_call_minus(arena, options, &dropped);
    return whittle_call_plus(arena, &rest, &added);
}

whittle_setup whittle_kernel_setup(const whittle_subject *subject, const whittle_call *options)
{
    const whittle_cl_build *builds = subject->commands;
    const whittle_call *own = &builds[WHITTLE_FAILING].options;
    whittle_call added = whittle_call_minus(subject->arena, options, own);
    whittle_call dropped = whittle_call_minus(subject->arena, own, options);
    return (whittle_setup){ .override = { .add = whittle_call_words(subject->arena, &added),
                                          .drop = whittle_call_words(subject->arena, &dropped) } };
}

whittle_mismatch whittle_kernel_compare(const whittle_subject *subject,
                                        const whittle_observation *expected,
                                        const whittle_observation *actual, double tolerance)
{
    whittle_launch launch = whittle_kernel_launch(subject->arena, subject->files);
    return whittle_dumps_compare(subject->arena, &launch, whittle_kernel_entry(&launch, expected),
                                 &whittle_launcher_report_of(expected)->dumps,
                                 &whittle_launcher_report_of(actual)->dumps, tolerance);
}

/* Buffers may hold both NaN and other wrong values. Then they show the original's failure. */
static void judge_buffers(const whittle_subject *subject, const whittle_observation *expected,
                          double tolerance, whittle_observation *seen)
{
    if (seen->obstacle || seen->failure.kind)
        return;
    whittle_mismatch mismatch = whittle_kernel_compare(subject, expected, seen, tolerance);
    bool wants_values = subject->diagnosis->evidence.failure.kind == WHITTLE_FAILURE_OUTPUT;
    if (mismatch.count > mismatch.nans && (wants_values || !mismatch.nans))
        seen->failure.kind = WHITTLE_FAILURE_OUTPUT;
    else if (mismatch.nans)
        seen->failure.kind = WHITTLE_FAILURE_NAN;
}

/* A miscompiled candidate easily turns into one that never ends, so its limit is short. */
static double cpu_limit(const whittle_subject *subject, bool simulated)
{
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    if (subject->explains &&
        (simulated || !whittle_failure_is_hang(diagnosis->evidence.failure.kind)))
        return diagnosis->hang.original;
    return whittle_subject_hang_limit(subject) *
           (simulated ? whittle_kernel_of(subject)->checks.slowdown : 1);
}

static whittle_status simulate(whittle_subject *subject, const whittle_call *options, bool checks,
                               whittle_observation *out, whittle_error *error)
{
    const whittle_kernel *kernel = whittle_kernel_of(subject);
    whittle_launcher_job job = { .build = { .device = "", .options = *options },
                                 .cpu_limit = cpu_limit(subject, true) };
    return whittle_oclgrind_observe(&kernel->oclgrind, &kernel->launcher, subject, job, checks, out,
                                    error);
}

static whittle_status run_checks(whittle_subject *subject, whittle_observation *out,
                                 whittle_error *error)
{
    const whittle_kernel *kernel = whittle_kernel_of(subject);
    const whittle_failure *original = &kernel->diagnosis.evidence.failure;
    WHITTLE_TRY(simulate(subject, &kernel->reference_options, true, out, error));
    if (!out->obstacle && whittle_launcher_report_of(&kernel->reference)->checked_arithmetic &&
        !whittle_launcher_report_of(out)->checked_arithmetic)
        out->obstacle = "its arithmetic cannot be checked";
    if (original->kind != WHITTLE_FAILURE_FAULT)
        return WHITTLE_OK;
    WHITTLE_EACH (defect, &out->defects)
        if (!out->failure.kind || strcmp(defect->kind->name, original->signature.text) == 0)
            out->failure = (whittle_failure){ .kind = WHITTLE_FAILURE_FAULT,
                                              .signature.text = defect->kind->name };
    return WHITTLE_OK;
}

static whittle_status run_optimiser(whittle_subject *subject, const whittle_setup *setup,
                                    whittle_observation *out, whittle_error *error)
{
    const whittle_kernel *kernel = whittle_kernel_of(subject);
    whittle_call options =
        whittle_call_without(subject->arena, &kernel->reference_options, WHITTLE_ROLE_LEVEL);
    options = whittle_kernel_options(subject->arena, &options, setup);
    WHITTLE_TRY(simulate(subject, &options, false, out, error));
    if (out->obstacle)
        return WHITTLE_OK;
    whittle_observation plain;
    WHITTLE_TRY(simulate(subject, &kernel->reference_options, false, &plain, error));
    out->obstacle = plain.obstacle;
    judge_buffers(subject, &plain, WHITTLE_MAX(kernel->tolerance, WHITTLE_ROUNDING), out);
    return WHITTLE_OK;
}

static whittle_status run(whittle_subject *subject, const whittle_setup *setup,
                          whittle_observation *out, whittle_error *error)
{
    const whittle_kernel *kernel = whittle_kernel_of(subject);
    whittle_failure_kind kind = kernel->diagnosis.evidence.failure.kind;
    if (setup->checker == &kernel->optimiser)
        return run_optimiser(subject, setup, out, error);
    if (setup->checker || kind == WHITTLE_FAILURE_FAULT) {
        WHITTLE_TRY(run_checks(subject, out, error));
    } else {
        const whittle_cl_build *builds = subject->commands;
        whittle_launcher_job job = { .build = builds[setup->side],
                                     .cpu_limit = cpu_limit(subject, false) };
        job.build.options = whittle_kernel_options(subject->arena, &job.build.options, setup);
        WHITTLE_TRY(whittle_launcher_observe(&kernel->launcher, subject, &job, out, error));
    }
    const whittle_observation *working = &subject->sides[WHITTLE_WORKING];
    if (working->comparison == WHITTLE_WORKS && (!kind || whittle_failure_in_results(kind)))
        judge_buffers(subject, working, kernel->tolerance, out);
    return WHITTLE_OK;
}

static const char *find_source(const whittle_fileset *files)
{
    WHITTLE_EACH (file, files)
        if (whittle_file_language(file) == WHITTLE_LANGUAGE_OPENCL && !whittle_file_is_header(file))
            return file->name;
    return NULL;
}

static whittle_cl_build make_build(const whittle_kernel *kernel, const char *device,
                                   const char *line)
{
    const whittle_diagnosis *diagnosis = &kernel->diagnosis;
    return (whittle_cl_build){ .device = device ? device : "",
                               .options = whittle_cl_options_parse(
                                   diagnosis->arena, line ? line : "", diagnosis->input,
                                   kernel->launcher.source) };
}

static whittle_status start(whittle_diagnosis *diagnosis, whittle_error *error)
{
    whittle_kernel *kernel = (whittle_kernel *)diagnosis;
    whittle_arena *arena = diagnosis->arena;
    whittle_input *input = diagnosis->input;
    const whittle_oracle_settings *settings = &diagnosis->settings;

    if (settings->launch) {
        const char *path =
            whittle_path_absolute(arena, whittle_input_origin(arena, input), settings->launch);
        if (whittle_file_read(arena, path, &kernel->given_launch, error) != WHITTLE_OK)
            return WHITTLE_ERR_ARGUMENT;
    }
    input->files = whittle_fileset_without(arena, &input->files, WHITTLE_LAUNCH_NAME);
    input->extras = whittle_fileset_without(arena, &input->extras, WHITTLE_LAUNCH_NAME);
    WHITTLE_TRY(whittle_launcher_find(arena, settings->helper_folder, &kernel->launcher, error));
    kernel->launcher.source = find_source(&input->files);
    if (!kernel->launcher.source)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                            "the kernel's file needs a name that ends in .cl");

    whittle_cl_build *release = &kernel->builds[WHITTLE_FAILING],
                     *debug = &kernel->builds[WHITTLE_WORKING];
    *release = make_build(kernel, settings->release_device, settings->release);
    *debug = make_build(kernel, settings->debug_device,
                        settings->debug ? settings->debug : settings->release);
    if (!settings->debug && strcmp(debug->device, release->device) == 0)
        debug->options = whittle_cl_options_plain(arena, &debug->options);
    diagnosis->original.commands = kernel->builds;
    diagnosis->evidence.side_names[WHITTLE_FAILING] = "release";
    diagnosis->evidence.side_names[WHITTLE_WORKING] = "debug";

    diagnosis->hang.original = diagnosis->triage_limit > 0 ? diagnosis->triage_limit
                               : settings->timeout > 0     ? settings->timeout
                                                           : DEFAULT_CPU_LIMIT;
    kernel->oclgrind = whittle_oclgrind_find(arena);
    kernel->tolerance = settings->tolerance;
    return WHITTLE_OK;
}

const whittle_mode whittle_kernel_mode = {
    .name = "kernel",
    .size = sizeof(whittle_kernel),
    .start = start,
    .observe = whittle_kernel_observe,
    .run = run,
    .inspect = whittle_kernel_inspect,
    .planners = whittle_kernel_planners,
    .planner_count = WHITTLE_COUNT(whittle_kernel_planners),
    .rules = whittle_kernel_rules,
    .guard = whittle_kernel_guard,
    .screen = whittle_kernel_screen,
    .describe = whittle_kernel_describe,
    .conclude = whittle_kernel_conclude,
    .advise = whittle_kernel_advise,
};
