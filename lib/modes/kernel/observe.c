/* Finds out how the original fails. Both sides are built first, since a failure there needs no
 * launch. Then both are run, and Oclgrind says which of them is the wrong one. */
#include "modes/kernel/launch/derive.h"
#include "modes/kernel/state.h"
#include "modes/kernel/verdict/rules.h"

#include <string.h>

enum {
    HANG_FACTOR = 10, /* a hang lasts at least this many times as long as the other side */
    MOST_DERIVED_KERNELS = 16
};

/* The failure's own signature follows, if it has one. */
static const char *const headings[] = {
    [WHITTLE_FAILURE_BUILD_CRASH] = "the driver dies in the build: ",
    [WHITTLE_FAILURE_BUILD_ERROR] = "the build fails: ",
    [WHITTLE_FAILURE_BUILD_HANG] = "the build does not end",
    [WHITTLE_FAILURE_SIGNAL] = "the run crashes: ",
    [WHITTLE_FAILURE_HANG] = "the kernel does not end",
    [WHITTLE_FAILURE_OUTPUT] = "the buffers differ",
    [WHITTLE_FAILURE_NAN] = "a buffer holds NaN",
    [WHITTLE_FAILURE_FAULT] = "Oclgrind reports ",
};

#define SWAP(pair)                                                                                 \
    do {                                                                                           \
        __typeof__(*(pair)) first_ = (pair)[0];                                                    \
        (pair)[0] = (pair)[1];                                                                     \
        (pair)[1] = first_;                                                                        \
    } while (0)

static void swap_sides(whittle_kernel *kernel)
{
    SWAP(kernel->builds);
    SWAP(kernel->diagnosis.original.sides);
    SWAP(kernel->diagnosis.evidence.side_names);
}

static whittle_observation *side(whittle_kernel *kernel, whittle_side which)
{
    return &kernel->diagnosis.original.sides[which];
}

static bool is_refused(const whittle_observation *seen)
{
    return seen->obstacle && !seen->failure.kind;
}

/* Release stays the failing side, unless debug alone goes wrong. */
static whittle_status run_both(whittle_kernel *kernel, whittle_error *error)
{
    whittle_diagnosis *self = &kernel->diagnosis;
    const whittle_observation *failing = side(kernel, WHITTLE_FAILING),
                              *working = side(kernel, WHITTLE_WORKING);
    WHITTLE_TRY(whittle_subject_run_side(&self->original, WHITTLE_WORKING, error));
    WHITTLE_TRY(whittle_subject_run_side(&self->original, WHITTLE_FAILING, error));
    if (is_refused(working) || (working->failure.kind && failing->comparison == WHITTLE_WORKS))
        swap_sides(kernel);
    if (is_refused(failing))
        return whittle_fail(
            error, WHITTLE_ERR_ARGUMENT, "the driver refuses the %s options or the launch:\n%s",
            self->evidence.side_names[WHITTLE_FAILING], whittle_launcher_log(self->arena, failing));
    self->one_sided = working->comparison != WHITTLE_WORKS;

    /* A side that is merely slower than the other is no hang. */
    double longer = HANG_FACTOR * whittle_launcher_seconds(working);
    if (!self->one_sided && whittle_failure_is_hang(failing->failure.kind) &&
        !self->settings.timeout && !self->triage_limit && longer > self->hang.original) {
        self->hang.original = longer;
        WHITTLE_TRY(whittle_subject_run_side(&self->original, WHITTLE_FAILING, error));
    }
    self->evidence.failure = failing->failure;
    return WHITTLE_OK;
}

static whittle_mismatch compare(whittle_kernel *kernel, const whittle_observation *expected,
                                whittle_side actual, double tolerance)
{
    return whittle_kernel_compare(&kernel->diagnosis.original, expected, side(kernel, actual),
                                  tolerance);
}

static void set_launch(whittle_kernel *kernel, whittle_launch *launch)
{
    whittle_diagnosis *self = &kernel->diagnosis;

    /* The format has no way to write a name with a space or a #. */
    char *word = whittle_format(self->arena, "%s", kernel->launcher.source);
    for (char *at = word; (at = strpbrk(at, " \t\n#"));)
        *at = '_';
    launch->program = word;
    self->input->files = whittle_kernel_with_launch(self->arena, &self->input->files, launch);
}

static whittle_status try_launch(whittle_kernel *kernel, whittle_launch *launch,
                                 whittle_error *error)
{
    set_launch(kernel, launch);
    WHITTLE_TRY(run_both(kernel, error));
    if (!whittle_failure_in_results(kernel->diagnosis.evidence.failure.kind) ||
        kernel->tolerance >= WHITTLE_ROUNDING)
        return WHITTLE_OK;

    /* A large difference is not to be reduced into one of rounding. */
    if (compare(kernel, side(kernel, WHITTLE_WORKING), WHITTLE_FAILING, WHITTLE_ROUNDING).count)
        kernel->tolerance = WHITTLE_ROUNDING;
    else
        kernel->features |= WHITTLE_CL_ONLY_ROUNDING;
    return WHITTLE_OK;
}

static whittle_status try_given_launch(whittle_kernel *kernel, const whittle_entry_points *entries,
                                       whittle_error *error)
{
    const whittle_diagnosis *self = &kernel->diagnosis;
    whittle_launch launch;
    WHITTLE_TRY(whittle_launch_read(self->arena, self->settings.launch, kernel->given_launch,
                                    entries, &launch, error));
    const whittle_entry_point *entry = whittle_entry_point_find(entries, launch.kernel);
    WHITTLE_TRY(whittle_entry_point_check(entry, error));

    bool dumps = false;
    WHITTLE_EACH (argument, &launch.arguments)
        dumps |= argument->dump;
    for (size_t i = 0; i < launch.arguments.count && !dumps; i++) {
        const whittle_parameter *parameter = &entry->parameters.items[i];
        launch.arguments.items[i].dump = parameter->space == WHITTLE_SPACE_GLOBAL &&
                                         !parameter->is_const && !launch.arguments.items[i].null;
    }
    return try_launch(kernel, &launch, error);
}

static whittle_status derive(const whittle_kernel *kernel, const whittle_entry_point *entry,
                             whittle_launch *out, whittle_error *error)
{
    whittle_subject subject = kernel->diagnosis.original;
    whittle_arena *arena = subject.arena;
    const whittle_fileset *input = subject.files;
    const char *name = kernel->launcher.source;
    whittle_text source = whittle_fileset_find(input, name)->text, launch, sizes = { 0 };

    WHITTLE_TRY(whittle_entry_point_check(entry, error));
    if (whittle_launch_for_sizes(arena, entry, &source, &launch)) {
        whittle_fileset files = whittle_fileset_with(arena, input, name, source);
        files = whittle_fileset_with(arena, &files, WHITTLE_LAUNCH_NAME, launch);
        subject.files = &files;
        WHITTLE_TRY(whittle_subject_run_side(&subject, WHITTLE_WORKING, error));
        const whittle_observation *seen = &subject.sides[WHITTLE_WORKING];
        const whittle_dumps *dumps = &whittle_launcher_report_of(seen)->dumps;
        if (!dumps->count)
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                                "cannot tell the sizes of the parameters of '%s'; describe its "
                                "launch with --launch\n%s",
                                entry->name, whittle_launcher_log(arena, seen));
        sizes = dumps->items[0].bytes;
    }
    *out = whittle_launch_derive(arena, input, entry, sizes);
    return WHITTLE_OK;
}

/* A race need not show on this device today, so what Oclgrind sees is a failure by itself. Sizes
 * that we made up prove no invalid access, though. */
static bool is_faulty(const whittle_kernel *kernel)
{
    const whittle_observation *seen = &kernel->reference;
    const whittle_defect *first = whittle_oclgrind_proof(seen);
    return !seen->obstacle && first && first->kind >= &whittle_cl_defects[WHITTLE_CL_ACCESS] &&
           first->kind <= &whittle_cl_defects[WHITTLE_CL_BUILT_IN] &&
           !((kernel->features & WHITTLE_CL_DERIVED) &&
             whittle_oclgrind_saw(seen, WHITTLE_CL_ACCESS));
}

/* Tries each kernel until one fails. Failing that, settles on the first with a fault. */
static whittle_status try_derived_launches(whittle_kernel *kernel,
                                           const whittle_entry_points *entries,
                                           whittle_error *error)
{
    whittle_diagnosis *self = &kernel->diagnosis;
    const whittle_failure *failure = &self->evidence.failure;
    whittle_fileset *attachments = &self->finding->attachments;
    whittle_status status = WHITTLE_OK;
    whittle_launch launch = { 0 }, faulty = { 0 };

    kernel->features |= WHITTLE_CL_DERIVED;
    attachments->count = 0;
    for (size_t i = 0; i < entries->count && i < MOST_DERIVED_KERNELS && !failure->kind; i++) {
        status = derive(kernel, &entries->items[i], &launch, error);
        if (status == WHITTLE_ERR_ARGUMENT)
            continue;
        WHITTLE_TRY(status);
        WHITTLE_TRY(try_launch(kernel, &launch, error));
        if (failure->kind) {
            attachments->count = 0;
        } else if (!faulty.kernel && entries->count > 1) {
            WHITTLE_TRY(whittle_reference_take(kernel, &self->original, error));
            faulty = is_faulty(kernel) ? launch : faulty;
        }
        *attachments = whittle_fileset_with(
            self->arena, attachments, whittle_format(self->arena, "derived-%s.sim", launch.kernel),
            whittle_launch_write(self->arena, &launch));
    }
    if (!failure->kind && faulty.kernel)
        set_launch(kernel, &faulty);
    return attachments->count ? WHITTLE_OK : status;
}

/* The side that Oclgrind agrees with is the working one. Failing that, the one without NaN. */
static void choose_failing_side(whittle_kernel *kernel)
{
    const whittle_observation *reference = &kernel->reference;
    whittle_observation *failing = side(kernel, WHITTLE_FAILING),
                        *working = side(kernel, WHITTLE_WORKING);
    double tolerance = kernel->tolerance;
    bool trusted = !reference->obstacle && !whittle_oclgrind_proof(reference);
    bool working_right = trusted && !compare(kernel, reference, WHITTLE_WORKING, tolerance).count;
    bool failing_right = trusted && !compare(kernel, reference, WHITTLE_FAILING, tolerance).count;
    size_t nans[] = { [WHITTLE_FAILING] = compare(kernel, working, WHITTLE_FAILING, tolerance).nans,
                      [WHITTLE_WORKING] =
                          compare(kernel, failing, WHITTLE_WORKING, tolerance).nans };

    /* Relaxed math is the suspect, whichever way the rounding went. */
    bool relaxed = (kernel->features & WHITTLE_CL_ONLY_ROUNDING) &&
                   whittle_call_last(&kernel->builds[WHITTLE_FAILING].options, WHITTLE_ROLE_MATH);
    kernel->reference_agrees = !relaxed && working_right != failing_right;
    if (!relaxed && (kernel->reference_agrees ? failing_right
                                              : nans[WHITTLE_WORKING] > nans[WHITTLE_FAILING])) {
        swap_sides(kernel);
        SWAP(nans);
    }
    working->failure = (whittle_failure){ 0 };
    working->comparison = WHITTLE_WORKS;
    failing->failure.kind = nans[WHITTLE_FAILING] ? WHITTLE_FAILURE_NAN : WHITTLE_FAILURE_OUTPUT;
    kernel->diagnosis.evidence.failure = failing->failure;
}

/* From here on the failing side is Oclgrind, and there is no other. */
static void adopt_fault(whittle_kernel *kernel)
{
    whittle_diagnosis *self = &kernel->diagnosis;
    self->one_sided = true;
    self->evidence.failure = (whittle_failure){
        .kind = WHITTLE_FAILURE_FAULT,
        .signature.text = whittle_oclgrind_proof(&kernel->reference)->kind->name,
    };
    kernel->reference.failure = self->evidence.failure;
    kernel->builds[WHITTLE_FAILING].options = kernel->reference_options;
    *side(kernel, WHITTLE_FAILING) = kernel->reference;
    *side(kernel, WHITTLE_WORKING) = (whittle_observation){ 0 };
}

/* Twice what the original takes with an empty cache. A build takes as long however small the
 * kernel gets, so the limit does not follow it down. */
static void set_hang_policy(whittle_kernel *kernel)
{
    whittle_diagnosis *self = &kernel->diagnosis;
    double simulated = whittle_launcher_seconds(&kernel->reference);
    double seconds =
        self->one_sided ? simulated : whittle_launcher_seconds(side(kernel, WHITTLE_WORKING));
    if (!whittle_failure_is_hang(self->evidence.failure.kind))
        seconds = WHITTLE_MAX(seconds, whittle_launcher_seconds(side(kernel, WHITTLE_FAILING)));
    self->hang.least = self->hang.most =
        WHITTLE_MIN(2 * (kernel->build_seconds + seconds) + 2, self->hang.original);
    kernel->checks.slowdown = WHITTLE_MIN(4 * simulated + 1, self->hang.original) / self->hang.most;
}

/* With no side that works, something else must show that the program deserves to. */
static whittle_triage triage(whittle_kernel *kernel, whittle_error *error)
{
    const whittle_diagnosis *self = &kernel->diagnosis;
    whittle_arena *arena = self->arena;
    whittle_failure_kind kind = self->evidence.failure.kind;
    const whittle_defect *defect = whittle_oclgrind_proof(&kernel->reference);
    const char *remark = defect ? whittle_format(arena, ", although Oclgrind finds %s",
                                                 whittle_oclgrind_phrase(arena, defect))
                                : "";

    if (!kind) {
        whittle_fail(error, WHITTLE_ERR_UNINTERESTING,
                     "both sides build and run, and give the same buffers%s%s",
                     kernel->features & WHITTLE_CL_DERIVED
                         ? " with a launch derived from the signature"
                         : "",
                     remark);
        return WHITTLE_TRIAGE_WORKS;
    }
    if (!self->one_sided || !kernel->reference.obstacle || kind == WHITTLE_FAILURE_BUILD_CRASH ||
        kind == WHITTLE_FAILURE_BUILD_HANG)
        return WHITTLE_TRIAGE_FAILS;
    if (kind == WHITTLE_FAILURE_HANG) {
        whittle_fail(error, WHITTLE_ERR_UNINTERESTING,
                     "the kernel '%s' does not end within %g s on either side%s; if it is only "
                     "slow, give a smaller launch or a longer --timeout",
                     whittle_kernel_launch(arena, self->original.files).kernel, self->hang.original,
                     remark);
        return WHITTLE_TRIAGE_TIMED_OUT;
    }
    whittle_fail(error, WHITTLE_ERR_UNINTERESTING, "%s on both sides%s:\n%s",
                 kind == WHITTLE_FAILURE_SIGNAL ? "the kernel crashes" : "the build fails", remark,
                 whittle_launcher_log(arena, side(kernel, WHITTLE_FAILING)));
    return WHITTLE_TRIAGE_REJECTED;
}

whittle_status whittle_kernel_observe(whittle_diagnosis *diagnosis, whittle_triage *out,
                                      whittle_error *error)
{
    whittle_kernel *kernel = (whittle_kernel *)diagnosis;
    whittle_input *input = diagnosis->input;
    const whittle_failure *failure = &diagnosis->evidence.failure;

    input->files = whittle_fileset_without(diagnosis->arena, &input->files, WHITTLE_LAUNCH_NAME);
    WHITTLE_TRY(run_both(kernel, error));
    if (!failure->kind) {
        const whittle_entry_points *entries =
            &whittle_launcher_report_of(side(kernel, WHITTLE_WORKING))->entries;
        if (!entries->count && !diagnosis->settings.launch) {
            whittle_fail(error, WHITTLE_ERR_UNINTERESTING,
                         "both sides build %s, and it has no kernel to run",
                         kernel->launcher.source);
            *out = WHITTLE_TRIAGE_WORKS;
            return WHITTLE_OK;
        }
        for (whittle_side each = 0; each < 2; each++)
            kernel->build_seconds =
                WHITTLE_MAX(kernel->build_seconds, whittle_launcher_seconds(side(kernel, each)));
        WHITTLE_TRY((diagnosis->settings.launch ? try_given_launch
                                                : try_derived_launches)(kernel, entries, error));
        set_hang_policy(kernel);
        if (!diagnosis->one_sided)
            WHITTLE_TRY(whittle_reference_cut(kernel, error));
    }
    WHITTLE_TRY(whittle_reference_take(kernel, &diagnosis->original, error));
    if (!failure->kind && is_faulty(kernel))
        adopt_fault(kernel);
    if (whittle_failure_in_results(failure->kind))
        choose_failing_side(kernel);
    set_hang_policy(kernel);
    diagnosis->known_faulty = whittle_oclgrind_proof(&kernel->reference) != NULL;

    *out = triage(kernel, error);
    if (*out == WHITTLE_TRIAGE_FAILS) {
        const char *text = failure->signature.text;
        diagnosis->finding->signature =
            whittle_format(diagnosis->arena, "%s%s", headings[failure->kind], text ? text : "");
        diagnosis->finding->weak = failure->signature.weak;
    }
    return WHITTLE_OK;
}
