/* Reads the settings, and runs a setup: on a side's device, or in Oclgrind. */
#include "modes/kernel/kernel.h"

#include "base/fs.h"
#include "modes/kernel/probes/features.h"
#include "modes/kernel/state.h"
#include "modes/kernel/verdict/rules.h"

#include <string.h>

enum {
    DEFAULT_CPU_LIMIT = 20,
    SURVEY_SHARE = 4 /* of that, for Oclgrind on an application's launch that has not failed */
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

const whittle_entry_point *whittle_kernel_measured(const whittle_subject *subject,
                                                   const whittle_launch *launch,
                                                   const whittle_observation *seen)
{
    const whittle_entry_point *entry = whittle_kernel_entry(launch, seen);
    if (!entry)
        return NULL;
    const whittle_entry_point *original =
        whittle_entry_point_find(&whittle_kernel_of(subject)->entries, entry->name);
    whittle_entry_point *copy = WHITTLE_NEW(subject->arena, whittle_entry_point);
    copy->name = entry->name;
    WHITTLE_EACH (parameter, &entry->parameters) {
        const whittle_parameter *known = whittle_parameter_find(original, parameter->name);
        bool stands_in = known && whittle_parameter_is_unmeasured(parameter);
        WHITTLE_PUSH(subject->arena, &copy->parameters, *parameter);
        if (stands_in)
            copy->parameters.items[copy->parameters.count - 1].layout = known->layout;
    }
    return copy;
}

bool whittle_kernel_has_two_drivers(const whittle_subject *subject)
{
    whittle_cl_build builds[2];
    for (whittle_side side = 0; side < 2; side++) {
        builds[side] = ((const whittle_cl_build *)subject->commands)[side];
        builds[side].device = whittle_launcher_report_of(&subject->sides[side])->device;
    }
    return !whittle_cl_builds_meet(&builds[0], &builds[1]);
}

unsigned whittle_kernel_features(const whittle_subject *subject)
{
    whittle_launch launch = whittle_kernel_launch(subject->arena, subject->files);
    unsigned features =
        whittle_cl_traits_of(subject->arena, subject->files, launch.kernel).features;
    WHITTLE_EACH (argument, &launch.arguments)
        if ((argument->sampler.filter && argument->sampler.filter->rounds) ||
            (argument->dump && argument->image.kind && argument->image.channel->rounds))
            features |= WHITTLE_CL_UNSPECIFIED;
    return launch.kernel && whittle_launch_items(&launch) == 1
               ? features & ~(unsigned)WHITTLE_CL_ORDER
               : features;
}

void whittle_kernel_remark(whittle_kernel *kernel, const char *format, ...)
{
    whittle_buffer sentence = { .arena = kernel->diagnosis.arena };
    va_list arguments;
    va_start(arguments, format);
    whittle_buffer_vformat(&sentence, format, arguments);
    va_end(arguments);
    whittle_strings_add_once(sentence.arena, &kernel->remarks,
                             whittle_buffer_view(&sentence).bytes);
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
    return whittle_dumps_compare(subject->arena, &launch,
                                 whittle_kernel_measured(subject, &launch, expected),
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
    if (simulated && whittle_kernel_of(subject)->captured && !diagnosis->evidence.failure.kind)
        return diagnosis->hang.original / SURVEY_SHARE;
    if (subject->explains &&
        (simulated || !whittle_failure_is_hang(diagnosis->evidence.failure.kind)))
        return diagnosis->hang.original;
    return whittle_subject_hang_limit(subject) *
           (simulated ? whittle_kernel_of(subject)->checks.slowdown : 1);
}

/* A candidate's structs may not be the original's, so the run that others are compared with has
 * them measured. */
static whittle_status launch_on(whittle_subject *subject, const whittle_cl_build *build,
                                bool checks, whittle_observation *out, whittle_error *error)
{
    const whittle_kernel *kernel = whittle_kernel_of(subject);
    bool simulated = whittle_oclgrind_is_device(build);
    whittle_launcher_job job = {
        .build = *build,
        .cpu_limit = cpu_limit(subject, simulated),
        .checks = checks,
        .measures = kernel->reducing && !kernel->diagnosis.one_sided &&
                    !subject->sides[WHITTLE_WORKING].comparison,
    };
    if (!simulated)
        return whittle_launcher_observe(&kernel->launcher, subject, &job, out, error);
    return whittle_oclgrind_observe(&kernel->oclgrind, &kernel->launcher, subject, job, out, error);
}

static whittle_status simulate(whittle_subject *subject, const whittle_call *options, bool checks,
                               whittle_observation *out, whittle_error *error)
{
    const whittle_cl_build build = { .device = WHITTLE_OCLGRIND, .options = *options };
    return launch_on(subject, &build, checks, out, error);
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
        whittle_cl_build build = ((const whittle_cl_build *)subject->commands)[setup->side];
        build.options = whittle_kernel_options(subject->arena, &build.options, setup);
        WHITTLE_TRY(launch_on(subject, &build, false, out, error));
    }

    /* To cure a crash or a hang, a change has to give the right answer too. */
    const whittle_observation *working = &subject->sides[WHITTLE_WORKING];
    bool changed = setup->override.add.count || setup->override.drop.count;
    if (working->comparison == WHITTLE_WORKS && (!kind || whittle_failure_in_results(kind)))
        judge_buffers(subject, working, kernel->tolerance, out);
    else if (working->comparison == WHITTLE_WORKS && changed && !kernel->diagnosis.known_faulty &&
             whittle_kernel_compare(subject, working, out, WHITTLE_ROUNDING).gross)
        judge_buffers(subject, working, WHITTLE_MAX(kernel->tolerance, WHITTLE_ROUNDING), out);
    return WHITTLE_OK;
}

static whittle_status ask_for_entries(whittle_kernel *kernel, const whittle_cl_build *build,
                                      whittle_entry_points *out, whittle_error *error)
{
    whittle_subject subject = kernel->diagnosis.original;
    whittle_arena *holding = whittle_arena_new(subject.arena);
    whittle_fileset files = whittle_fileset_without(holding, subject.files, WHITTLE_LAUNCH_NAME);
    whittle_launcher_job job = { .build = *build,
                                 .cpu_limit = kernel->diagnosis.hang.original,
                                 .measures = true };
    whittle_observation seen = { 0 };

    subject.files = &files;
    subject.slot = whittle_slot_hold(holding, kernel->diagnosis.runner);
    whittle_status status =
        whittle_oclgrind_is_device(build)
            ? whittle_oclgrind_observe(&kernel->oclgrind, &kernel->launcher, &subject, job, &seen,
                                       error)
            : whittle_launcher_observe(&kernel->launcher, &subject, &job, &seen, error);
    whittle_arena_free(holding);
    *out = seen.obstacle ? (whittle_entry_points){ 0 } : whittle_launcher_report_of(&seen)->entries;
    return status;
}

whittle_status whittle_kernel_list_entries(whittle_kernel *kernel,
                                           const whittle_entry_points *known, whittle_error *error)
{
    const whittle_subject *original = &kernel->diagnosis.original;
    const whittle_cl_build *device = &kernel->builds[known ? WHITTLE_WORKING : WHITTLE_FAILING];
    const whittle_cl_build simulator = {
        .device = WHITTLE_OCLGRIND,
        .options = whittle_cl_options_plain(original->arena, &device->options),
    };
    whittle_entry_points found = { 0 };
    bool complete = known != NULL;

    kernel->entries = known ? *known : found;
    WHITTLE_EACH (entry, &kernel->entries)
        WHITTLE_EACH (parameter, &entry->parameters)
            complete &= !whittle_parameter_is_unmeasured(parameter);
    if (complete)
        return WHITTLE_OK;

    /* Oclgrind builds faster than a driver, but may be given other declarations. */
    if (!(whittle_kernel_features(original) & WHITTLE_CL_DEVICE_MACROS))
        WHITTLE_TRY(ask_for_entries(kernel, &simulator, &found, error));
    if (!found.count)
        WHITTLE_TRY(ask_for_entries(kernel, device, &found, error));
    kernel->entries = found.count ? found : kernel->entries;
    return WHITTLE_OK;
}

bool whittle_kernel_is_called(const whittle_fileset *files)
{
    static const char *const signs[] = { "CL/cl", "CL/opencl", "OpenCL/", "clCreateContext" };
    WHITTLE_EACH (file, files)
        for (size_t i = 0; i < WHITTLE_COUNT(signs); i++)
            if (whittle_text_contains(file->text, signs[i]))
                return true;
    return false;
}

static const char *find_source(const whittle_fileset *files)
{
    WHITTLE_EACH (file, files)
        if (whittle_file_language(file) == WHITTLE_LANGUAGE_OPENCL && !whittle_file_is_header(file))
            return file->name;
    return NULL;
}

static whittle_cl_build make_build(const whittle_kernel *kernel, const whittle_cl_build *own,
                                   const char *device, const char *line,
                                   const whittle_strings *environment)
{
    const whittle_diagnosis *diagnosis = &kernel->diagnosis;
    whittle_arena *arena = diagnosis->arena;
    whittle_cl_build build = { .device = device ? device : own->device };
    whittle_call added = whittle_cl_options_parse(arena, line ? line : "", diagnosis->input,
                                                  kernel->launcher.source);

    build.options = whittle_call_plus(arena, &own->options, &added);
    WHITTLE_EACH (variable, &own->environment)
        WHITTLE_PUSH(arena, &build.environment, *variable);
    WHITTLE_EACH (variable, environment)
        whittle_strings_add_once(arena, &build.environment, *variable);
    return build;
}

void whittle_kernel_set_sides(whittle_kernel *kernel, const whittle_cl_build *own)
{
    whittle_diagnosis *diagnosis = &kernel->diagnosis;
    const whittle_oracle_settings *settings = &diagnosis->settings;
    const whittle_cl_build none = { .device = "" };
    const char *debug_line = settings->runs_lines ? NULL : settings->debug;
    const char *release_line = settings->runs_lines ? NULL : settings->release;
    whittle_cl_build *release = &kernel->builds[WHITTLE_FAILING],
                     *debug = &kernel->builds[WHITTLE_WORKING];

    own = own ? own : &none;
    *release = make_build(kernel, own, settings->release_device, release_line,
                          &settings->release_environment);

    /* Another driver's device has another name. */
    const char *device = settings->debug_device;
    *debug = make_build(kernel, own, !device && settings->debug_environment.count ? "" : device,
                        debug_line ? debug_line : release_line, &settings->debug_environment);
    if (!debug_line &&
        (whittle_cl_builds_meet(debug, release) || whittle_oclgrind_is_device(debug)))
        debug->options = whittle_cl_options_plain(diagnosis->arena, &debug->options);
    diagnosis->evidence.side_names[WHITTLE_FAILING] = "release";
    diagnosis->evidence.side_names[WHITTLE_WORKING] = "debug";
}

static whittle_status check_environment(const whittle_strings *environment, whittle_error *error)
{
    WHITTLE_EACH (variable, environment)
        if (**variable == '=' || !strchr(*variable, '='))
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                                "'%s' does not have the form NAME=VALUE", *variable);
    return WHITTLE_OK;
}

static whittle_status take_files(whittle_kernel *kernel, whittle_error *error)
{
    whittle_arena *arena = kernel->diagnosis.arena;
    whittle_input *input = kernel->diagnosis.input;
    const whittle_oracle_settings *settings = &kernel->diagnosis.settings;

    if (settings->launch_text) {
        kernel->given_launch = whittle_text_of(settings->launch_text);
    } else if (settings->launch) {
        const char *path =
            whittle_path_absolute(arena, whittle_input_origin(arena, input), settings->launch);
        if (whittle_file_read(arena, path, &kernel->given_launch, error) != WHITTLE_OK)
            return WHITTLE_ERR_ARGUMENT;
    }

    /* A launch's data is not reduced as a file. */
    whittle_fileset sources = { 0 };
    WHITTLE_EACH (file, &input->files) {
        const char *word = whittle_format(arena, "file=%s", file->name);
        bool is_data = !whittle_path_is_source(file->name) && kernel->given_launch.size &&
                       whittle_text_contains(kernel->given_launch, word);
        WHITTLE_PUSH(arena, is_data ? &input->extras : &sources, *file);
    }
    input->files = whittle_fileset_without(arena, &sources, WHITTLE_LAUNCH_NAME);
    input->extras = whittle_fileset_without(arena, &input->extras, WHITTLE_LAUNCH_NAME);
    kernel->launcher.source = find_source(&input->files);
    if (!kernel->launcher.source)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                            "the kernel's file needs a name that ends in .cl; an application goes "
                            "after --");
    whittle_kernel_set_sides(kernel, NULL);
    return WHITTLE_OK;
}

static whittle_status start(whittle_diagnosis *diagnosis, whittle_error *error)
{
    whittle_kernel *kernel = (whittle_kernel *)diagnosis;
    whittle_arena *arena = diagnosis->arena;
    const whittle_oracle_settings *settings = &diagnosis->settings;

    WHITTLE_TRY(check_environment(&settings->debug_environment, error));
    WHITTLE_TRY(check_environment(&settings->release_environment, error));
    WHITTLE_TRY(whittle_launcher_find(arena, settings->helper_folder, &kernel->launcher, error));
    diagnosis->original.commands = kernel->builds;
    diagnosis->hang.original = diagnosis->triage_limit > 0 ? diagnosis->triage_limit
                               : settings->timeout > 0     ? settings->timeout
                                                           : DEFAULT_CPU_LIMIT;
    kernel->oclgrind = whittle_oclgrind_find(arena);
    kernel->captured = settings->command.count || settings->runs_lines;
    if (!kernel->captured)
        return take_files(kernel, error);
    if (settings->launch || settings->launch_text)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "an application brings its own launches");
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
    .diagnoses_result = true,
};
