/* Finds out how the original fails. Both sides are built first, since a failure there needs no
 * launch. Then both are run, and Oclgrind says which of them is the wrong one. */
#include "modes/kernel/kernel.h"

#include "base/fs.h"
#include "modes/kernel/derive.h"
#include "modes/kernel/reference.h"

#include <string.h>

enum {
    FIRST_PATIENCE = 20,
    HANG_FACTOR = 10, /* a hang lasts at least this many times as long as the other side */
    MOST_DERIVED_KERNELS = 16
};

typedef struct opening {
    const whittle_oracle_settings *settings;
    whittle_input *input;
    whittle_finding *finding;
    whittle_text launch_text;
} opening;

static const struct {
    const char *name, *heading;
} symptoms[] = {
    [WHITTLE_SYMPTOM_BUILD_CRASH] = { "build-crash", "the driver dies in the build: " },
    [WHITTLE_SYMPTOM_BUILD_ERROR] = { "build-error", "the build fails: " },
    [WHITTLE_SYMPTOM_BUILD_HANG] = { "build-hang", "" },
    [WHITTLE_SYMPTOM_CRASH] = { "signal", "the run crashes: " },
    [WHITTLE_SYMPTOM_HANG] = { "hang", "" },
    [WHITTLE_SYMPTOM_OUTPUT] = { "output", "the buffers differ" },
    [WHITTLE_SYMPTOM_NAN] = { "nan", "a buffer holds NaN" },
    [WHITTLE_SYMPTOM_FAULT] = { "fault", "Oclgrind reports " },
};

static void swap_sides(whittle_kernel *kernel)
{
    whittle_showing *shown = &kernel->shown;
    whittle_kernel_run run = shown->failing;
    shown->failing = shown->working;
    shown->working = run;
    kernel->sides = (whittle_pairing){ kernel->sides.working, kernel->sides.failing };
}

/* Release stays the failing side, unless debug alone goes wrong. */
static whittle_status run_both(whittle_kernel *kernel, whittle_bench *bench, const opening *self,
                               const whittle_fileset *files)
{
    whittle_showing *shown = &kernel->shown;
    whittle_run_request request = { files, &kernel->sides.working, kernel->patience };
    WHITTLE_TRY(whittle_bench_run(bench, &request, &shown->working));
    request.side = &kernel->sides.failing;
    WHITTLE_TRY(whittle_bench_run(bench, &request, &shown->failing));
    if (shown->working.symptom == WHITTLE_SYMPTOM_REFUSED ||
        (shown->working.symptom && !shown->failing.symptom))
        swap_sides(kernel);
    if (shown->failing.symptom == WHITTLE_SYMPTOM_REFUSED)
        return whittle_fail(bench->error, WHITTLE_ERR_ARGUMENT,
                            "the driver refuses the %s options or the launch:\n%s",
                            kernel->sides.failing.name,
                            whittle_run_story(bench->arena, &shown->failing));
    kernel->has_working = !shown->working.symptom;

    /* A side that is merely slower than the other is no hang. */
    request.patience = HANG_FACTOR * whittle_run_effort(&shown->working);
    if (kernel->has_working && whittle_symptom_is_hang(shown->failing.symptom) &&
        !self->settings->timeout && request.patience > kernel->patience) {
        kernel->patience = request.patience;
        WHITTLE_TRY(whittle_bench_run(bench, &request, &shown->failing));
    }
    kernel->symptom = shown->failing.symptom;
    return WHITTLE_OK;
}

/* The format has no way to write a name with a space or a #. */
static const char *program_word(whittle_arena *arena, const char *source)
{
    char *word = whittle_format(arena, "%s", source);
    for (char *at = word; (at = strpbrk(at, " \t\n#"));)
        *at = '_';
    return word;
}

static size_t count_mismatches(const whittle_kernel *kernel, const whittle_kernel_run *a,
                               const whittle_kernel_run *b, double tolerance)
{
    return whittle_dumps_compare(kernel->arena, &kernel->launch, a, b, tolerance).count;
}

static void compare_sides(whittle_kernel *kernel)
{
    whittle_showing *shown = &kernel->shown;
    shown->mismatch = whittle_dumps_compare(kernel->arena, &kernel->launch, &shown->working,
                                            &shown->failing, kernel->tolerance);
    if (shown->mismatch.count)
        kernel->symptom = shown->mismatch.nans ? WHITTLE_SYMPTOM_NAN : WHITTLE_SYMPTOM_OUTPUT;
}

static whittle_status try_launch(whittle_kernel *kernel, whittle_bench *bench, const opening *self)
{
    kernel->launch.program = program_word(kernel->arena, kernel->launcher.source);
    kernel->original = whittle_kernel_with_launch(kernel, &kernel->launch);
    WHITTLE_TRY(run_both(kernel, bench, self, &kernel->original));
    if (kernel->symptom)
        return WHITTLE_OK;
    compare_sides(kernel);

    /* A large difference is not to be reduced into one of rounding. */
    if (kernel->symptom && kernel->tolerance < WHITTLE_ROUNDING) {
        kernel->only_rounding = !count_mismatches(kernel, &kernel->shown.working,
                                                  &kernel->shown.failing, WHITTLE_ROUNDING);
        if (!kernel->only_rounding)
            kernel->tolerance = WHITTLE_ROUNDING;
    }
    return WHITTLE_OK;
}

static whittle_status try_given_launch(whittle_kernel *kernel, whittle_bench *bench,
                                       const opening *self)
{
    whittle_launch *launch = &kernel->launch;
    const whittle_entry_points *entries = &kernel->shown.working.entries;
    WHITTLE_TRY(whittle_launch_read(kernel->arena, self->settings->launch, self->launch_text,
                                    entries, launch, bench->error));
    const whittle_entry_point *entry = whittle_entry_point_find(entries, launch->kernel);
    WHITTLE_TRY(whittle_entry_point_check(entry, bench->error));

    bool dumps = false;
    WHITTLE_EACH (argument, &launch->arguments)
        dumps |= argument->dump;
    for (size_t i = 0; i < launch->arguments.count && !dumps; i++) {
        const whittle_parameter *parameter = &entry->parameters.items[i];
        launch->arguments.items[i].dump = parameter->space == WHITTLE_SPACE_GLOBAL &&
                                          !parameter->is_const && !launch->arguments.items[i].null;
    }
    return try_launch(kernel, bench, self);
}

/* A race need not show on this device today, so what Oclgrind sees is a failure by itself. Sizes
 * that we made up prove no invalid access, though. */
static bool is_faulty(const whittle_kernel *kernel)
{
    const whittle_simulation *simulation = &kernel->simulation;
    return simulation->finished && whittle_flaws_proven(simulation->flaws) &&
           whittle_flaw_message(simulation->first) &&
           !(kernel->derived && (simulation->flaws & 1U << WHITTLE_FLAW_ACCESS));
}

/* Tries each kernel until one fails. Failing that, settles on the first with a fault. */
static whittle_status try_derived_launches(whittle_kernel *kernel, whittle_bench *bench,
                                           const opening *self)
{
    whittle_entry_points entries = kernel->shown.working.entries;
    whittle_status status =
        whittle_fail(bench->error, WHITTLE_ERR_UNINTERESTING,
                     "both sides build %s, and it has no kernel to run", kernel->launcher.source);
    whittle_fileset *attachments = &self->finding->attachments;
    whittle_launch faulty = { 0 };
    kernel->derived = true;
    for (size_t i = 0; i < entries.count && i < MOST_DERIVED_KERNELS && !kernel->symptom; i++) {
        whittle_launch launch;
        status = whittle_launch_derive(kernel, bench, &entries.items[i], &launch);
        if (status == WHITTLE_ERR_ARGUMENT)
            continue;
        WHITTLE_TRY(status);
        kernel->launch = launch;
        WHITTLE_TRY(try_launch(kernel, bench, self));
        if (kernel->symptom)
            attachments->count = 0;
        else if (!faulty.kernel && entries.count > 1 && kernel->simulator.path) {
            WHITTLE_TRY(whittle_reference_take(kernel, bench, &kernel->original));
            if (is_faulty(kernel))
                faulty = kernel->launch;
        }
        WHITTLE_PUSH(kernel->arena, attachments,
                     (whittle_file){ whittle_format(kernel->arena, "derived-%s.sim", launch.kernel),
                                     whittle_launch_write(kernel->arena, &kernel->launch), 0644 });
    }
    if (!kernel->symptom && faulty.kernel) {
        kernel->launch = faulty;
        kernel->original = whittle_kernel_with_launch(kernel, &faulty);
    }
    return attachments->count ? WHITTLE_OK : status;
}

/* The side that Oclgrind agrees with is the working one. Failing that, the one without NaN. */
static void choose_wrong_side(whittle_kernel *kernel, const whittle_showing *shown)
{
    const whittle_kernel_run *reference = &kernel->simulation.run;
    bool trusted = kernel->simulation.finished && !whittle_flaws_proven(kernel->simulation.flaws);
    bool first =
        trusted && !count_mismatches(kernel, reference, &shown->working, kernel->tolerance);
    bool second =
        trusted && !count_mismatches(kernel, reference, &shown->failing, kernel->tolerance);
    bool nan_in_first = whittle_dumps_compare(kernel->arena, &kernel->launch, &shown->failing,
                                              &shown->working, kernel->tolerance)
                            .nans > shown->mismatch.nans;
    kernel->reference_agrees = first != second;

    /* Relaxed math is the suspect, whichever way the rounding went. */
    bool relaxed =
        whittle_options_pick(kernel->arena, &kernel->sides.failing.options, WHITTLE_OPTION_MATH)
            .count > 0;
    if (kernel->only_rounding && relaxed)
        kernel->reference_agrees = false;
    else if (kernel->reference_agrees ? second : nan_in_first)
        swap_sides(kernel);
    compare_sides(kernel);
}

static const char *simulator_remark(const whittle_kernel *kernel)
{
    const whittle_simulation *simulation = &kernel->simulation;
    if (!whittle_flaws_proven(simulation->flaws))
        return "";
    return whittle_format(kernel->arena, ", although Oclgrind finds %s at %s",
                          whittle_flaw_name(simulation->first),
                          whittle_flaw_place(simulation, simulation->first));
}

/* With no side that works, something else must show that the program deserves to. */
static whittle_status check_both_failing(const whittle_kernel *kernel, whittle_error *error)
{
    const whittle_kernel_run *run = &kernel->shown.failing;
    if (kernel->simulation.finished || kernel->symptom == WHITTLE_SYMPTOM_BUILD_CRASH ||
        kernel->symptom == WHITTLE_SYMPTOM_BUILD_HANG)
        return WHITTLE_OK;
    if (kernel->symptom == WHITTLE_SYMPTOM_HANG)
        return whittle_fail(error, WHITTLE_ERR_UNINTERESTING,
                            "the kernel '%s' does not end within %g s on either side%s; if it is "
                            "only slow, give a smaller launch or a longer --timeout",
                            kernel->launch.kernel, kernel->patience, simulator_remark(kernel));
    return whittle_fail(error, WHITTLE_ERR_UNINTERESTING, "%s on both sides%s:\n%s",
                        kernel->symptom == WHITTLE_SYMPTOM_CRASH ? "the kernel crashes"
                                                                 : "the build fails",
                        simulator_remark(kernel), whittle_run_story(kernel->arena, run));
}

static void adopt_fault(whittle_kernel *kernel)
{
    kernel->symptom = WHITTLE_SYMPTOM_FAULT;
    kernel->has_working = false;
    kernel->original = kernel->input->files;
    kernel->shown = (whittle_showing){ .failing = kernel->simulation.run };
    kernel->shown.failing.signature.text = whittle_flaw_name(kernel->simulation.first);
    whittle_strings *options = &kernel->sides.failing.options;
    *options = whittle_options_pick(kernel->arena, &kernel->simulator.options, WHITTLE_OPTION_ANY);
    WHITTLE_PUSH(kernel->arena, options, WHITTLE_NO_OPTIMISATION);
}

static void set_patience(whittle_kernel *kernel)
{
    const whittle_kernel_run *run =
        kernel->has_working ? &kernel->shown.working : &kernel->simulation.run;
    double effort = whittle_run_effort(run);
    if (!whittle_symptom_is_hang(kernel->symptom))
        effort = WHITTLE_MAX(effort, whittle_run_effort(&kernel->shown.failing));
    kernel->hang_patience = WHITTLE_MIN(2 * (kernel->build_effort + effort) + 2, kernel->patience);
}

static whittle_status examine(whittle_kernel *kernel, whittle_bench *bench, void *context)
{
    const opening *self = context;
    kernel->original = self->input->files;
    WHITTLE_TRY(run_both(kernel, bench, self, &kernel->original));
    if (!kernel->symptom) {
        kernel->build_effort = WHITTLE_MAX(whittle_run_effort(&kernel->shown.working),
                                           whittle_run_effort(&kernel->shown.failing));
        kernel->launcher.launch = WHITTLE_LAUNCH_NAME;
        WHITTLE_TRY(self->settings->launch ? try_given_launch(kernel, bench, self)
                                           : try_derived_launches(kernel, bench, self));
    }
    set_patience(kernel);

    whittle_showing shown = kernel->shown;
    if (kernel->launcher.launch) {
        whittle_launch launch = kernel->launch;
        if (kernel->has_working)
            WHITTLE_TRY(whittle_reference_cut(kernel, bench, &shown, &launch));
        self->input->files = whittle_kernel_with_launch(kernel, &launch);
    }
    if (kernel->simulator.path)
        WHITTLE_TRY(whittle_reference_take(kernel, bench, &self->input->files));
    if (!kernel->symptom && is_faulty(kernel))
        adopt_fault(kernel);
    if (!kernel->symptom)
        return whittle_fail(bench->error, WHITTLE_ERR_UNINTERESTING,
                            "both sides build and run, and give the same buffers%s%s",
                            kernel->derived ? " with a launch derived from the signature" : "",
                            simulator_remark(kernel));
    if (whittle_symptom_in_buffers(kernel->symptom))
        choose_wrong_side(kernel, &shown);
    set_patience(kernel);
    return kernel->has_working ? WHITTLE_OK : check_both_failing(kernel, bench->error);
}

static const char *find_source(const whittle_fileset *files)
{
    WHITTLE_EACH (file, files)
        if (whittle_file_language(file) == WHITTLE_LANGUAGE_OPENCL && !whittle_file_is_header(file))
            return file->name;
    return NULL;
}

static whittle_side make_side(whittle_kernel *kernel, const char *name, const char *device,
                              const char *line)
{
    return (whittle_side){ name, device ? device : "",
                           whittle_options_parse(kernel->arena, line, kernel->input,
                                                 kernel->launcher.source) };
}

whittle_status whittle_kernel_open(whittle_arena *arena, whittle_runner *runner,
                                   const whittle_oracle_settings *settings, whittle_input *input,
                                   whittle_finding *finding, whittle_oracle **out,
                                   whittle_error *error)
{
    whittle_kernel *kernel = WHITTLE_NEW(arena, whittle_kernel);
    *kernel = (whittle_kernel){
        .oracle = { .judge = whittle_kernel_judge,
                    .audit = whittle_kernel_audit,
                    .diagnose = whittle_kernel_diagnose,
                    .conclude = whittle_kernel_conclude,
                    .advise = whittle_kernel_advise },
        .arena = arena,
        .runner = runner,
        .input = input,
        .simulator = whittle_simulator_find(arena),
        .diagnose_only = settings->diagnose_only,
        .tolerance = settings->tolerance,
        .patience = settings->timeout > 0 ? settings->timeout : FIRST_PATIENCE,
    };
    opening self = { settings, input, finding };
    if (settings->launch) {
        const char *path =
            whittle_path_absolute(arena, whittle_options_origin(arena, input), settings->launch);
        if (whittle_file_read(arena, path, &self.launch_text, error) != WHITTLE_OK)
            return WHITTLE_ERR_ARGUMENT;
    }
    whittle_files_drop(arena, &input->files, WHITTLE_LAUNCH_NAME);
    whittle_files_drop(arena, &input->extras, WHITTLE_LAUNCH_NAME);
    WHITTLE_TRY(whittle_launcher_find(arena, settings->helper_folder, &kernel->launcher, error));
    kernel->launcher.input = input;
    kernel->launcher.source = find_source(&input->files);
    if (!kernel->launcher.source)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                            "the kernel's file needs a name that ends in .cl");

    /* Two devices are compared under the same options, unless the user says otherwise. */
    const char *debug = settings->debug_device, *release = settings->release_device;
    bool two_devices = strcmp(debug ? debug : "", release ? release : "") != 0;
    const char *options = settings->release ? settings->release : "";
    kernel->sides.failing = make_side(kernel, "release", release, options);
    kernel->sides.working =
        make_side(kernel, "debug", debug, settings->debug ? settings->debug : options);
    if (!settings->debug && !two_devices) {
        whittle_strings *plain = &kernel->sides.working.options;
        *plain = whittle_options_pick(arena, plain, WHITTLE_OPTION_TEXT);
        WHITTLE_PUSH(arena, plain, WHITTLE_NO_OPTIMISATION);
    }

    finding->kind = "kernel";
    WHITTLE_TRY(whittle_kernel_with_bench(kernel, examine, &self, error));
    finding->failure = symptoms[kernel->symptom].name;
    finding->signature = whittle_format(arena, "%s%s", symptoms[kernel->symptom].heading,
                                        kernel->shown.failing.signature.text);
    finding->weak = kernel->shown.failing.signature.weak;
    kernel->oracle.suspect = kernel->shown.failing.signature.function;
    *out = &kernel->oracle;
    return WHITTLE_OK;
}
