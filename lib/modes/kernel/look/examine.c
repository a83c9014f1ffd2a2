/* Runs both sides and Oclgrind on one launch, and works out which of them is the wrong one. A
 * driver's bug is often the same with and without optimisation, so where Oclgrind agrees with
 * neither side it becomes the working side itself. */
#include "modes/kernel/launch/data.h"
#include "modes/kernel/state.h"

#include <string.h>

enum {
    HANG_FACTOR = 10 /* a hang lasts at least this many times as long as the other side */
};

static void swap_sides(whittle_kernel *kernel)
{
    WHITTLE_SWAP(kernel->builds[0], kernel->builds[1]);
    whittle_diagnosis_exchange_sides(&kernel->diagnosis);
}

static whittle_observation *side(whittle_kernel *kernel, whittle_side which)
{
    return &kernel->diagnosis.original.sides[which];
}

static bool is_refused(const whittle_observation *seen)
{
    return seen->obstacle && !seen->failure.kind;
}

static whittle_mismatch compare(whittle_kernel *kernel, const whittle_observation *expected,
                                whittle_side actual, double tolerance)
{
    return whittle_kernel_compare(&kernel->diagnosis.original, expected, side(kernel, actual),
                                  tolerance);
}

static void set_failure(whittle_kernel *kernel, whittle_failure_kind kind)
{
    whittle_observation *failing = side(kernel, WHITTLE_FAILING);
    kernel->diagnosis.evidence.failure = failing->failure = (whittle_failure){ .kind = kind };
    failing->comparison = kind ? WHITTLE_SAME_FAILURE : WHITTLE_WORKS;
}

void whittle_kernel_set_launch(whittle_kernel *kernel, const whittle_launch *launch)
{
    whittle_diagnosis *self = &kernel->diagnosis;
    whittle_input *input = self->input;
    whittle_hash before = whittle_fileset_hash(&input->files);

    input->files = whittle_fileset_without(self->arena, &input->files, WHITTLE_LAUNCH_NAME);
    whittle_launch copy = launch ? whittle_launch_copy(self->arena, launch) : (whittle_launch){ 0 };
    input->extras = whittle_launch_settle(self->arena, &copy, &input->extras);
    if (launch) {
        /* The format has no way to write a name with a space or a #. */
        char *word = whittle_format(self->arena, "%s", kernel->launcher.source);
        for (char *at = word; (at = strpbrk(at, " \t\n#"));)
            *at = '_';
        copy.program = word;
        input->files = whittle_kernel_with_launch(self->arena, &input->files, &copy);
    }

    whittle_hash after = whittle_fileset_hash(&input->files);
    if (!whittle_hash_equal(before, after) || kernel->captured)
        kernel->reference = (whittle_observation){ 0 };
    memset(self->original.sides, 0, sizeof self->original.sides);
    self->evidence.failure = (whittle_failure){ 0 };
    self->one_sided = self->known_faulty = kernel->reference_agrees = kernel->passed_over = false;
    kernel->features &= WHITTLE_CL_DERIVED;
    kernel->tolerance = self->settings.tolerance;
}

/* Release stays the failing side, unless debug alone goes wrong. */
static whittle_status run_both(whittle_kernel *kernel, whittle_error *error)
{
    whittle_diagnosis *self = &kernel->diagnosis;
    const whittle_observation *failing = side(kernel, WHITTLE_FAILING),
                              *working = side(kernel, WHITTLE_WORKING);
    WHITTLE_TRY(whittle_subject_run_side(&self->original, WHITTLE_WORKING, error));
    WHITTLE_TRY(whittle_subject_run_side(&self->original, WHITTLE_FAILING, error));
    for (whittle_side each = 0; each < 2; each++)
        if (whittle_oclgrind_is_device(&kernel->builds[each]) && side(kernel, each)->obstacle &&
            !side(kernel, !each)->failure.kind)
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "%s", side(kernel, each)->obstacle);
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

static whittle_status compare_sides(whittle_kernel *kernel, whittle_error *error)
{
    const whittle_observation *working = side(kernel, WHITTLE_WORKING);
    WHITTLE_TRY(run_both(kernel, error));
    if (!whittle_failure_in_results(kernel->diagnosis.evidence.failure.kind))
        return WHITTLE_OK;

    whittle_mismatch mismatch = compare(kernel, working, WHITTLE_FAILING, WHITTLE_ROUNDING);
    const char *excuse = NULL;
    if (kernel->strictness == WHITTLE_TAKES_NONE && mismatch.gross)
        WHITTLE_TRY(whittle_difference_excuse(kernel, kernel->builds, working,
                                              side(kernel, WHITTLE_FAILING), &excuse, error));
    if (excuse)
        whittle_kernel_remark(kernel, "In '%s' the sides differ, but %s.",
                              whittle_kernel_own_launch(kernel).kernel, excuse);
    if (excuse || (kernel->strictness == WHITTLE_TAKES_NONE && !mismatch.gross)) {
        kernel->passed_over = true;
        set_failure(kernel, WHITTLE_FAILURE_NONE);
    } else if (kernel->tolerance < WHITTLE_ROUNDING && mismatch.count) {
        /* A large difference is not to be reduced into one of rounding. */
        kernel->tolerance = WHITTLE_ROUNDING;
    } else if (kernel->tolerance < WHITTLE_ROUNDING) {
        kernel->features |= WHITTLE_CL_ONLY_ROUNDING;
    }
    return WHITTLE_OK;
}

static size_t gross_errors(whittle_kernel *kernel, whittle_side which)
{
    double tolerance = whittle_kernel_loose_tolerance(kernel);
    return compare(kernel, &kernel->reference, which, tolerance).gross;
}

static void settle_results(whittle_kernel *kernel)
{
    whittle_observation *working = side(kernel, WHITTLE_WORKING);
    working->failure = (whittle_failure){ 0 };
    working->comparison = WHITTLE_WORKS;
    bool nans = compare(kernel, working, WHITTLE_FAILING, kernel->tolerance).nans;
    set_failure(kernel, nans ? WHITTLE_FAILURE_NAN : WHITTLE_FAILURE_OUTPUT);
}

/* The side that Oclgrind agrees with is the working one. Failing that, the one without NaN. */
static void choose_failing_side(whittle_kernel *kernel)
{
    const whittle_observation *reference = &kernel->reference;
    double tolerance = kernel->tolerance;
    bool right[2], near[2];
    size_t nans[2];
    for (whittle_side each = 0; each < 2; each++) {
        right[each] = whittle_oclgrind_is_clean(reference) &&
                      !compare(kernel, reference, each, tolerance).count;
        near[each] = whittle_oclgrind_is_clean(reference) && !gross_errors(kernel, each);
        nans[each] = compare(kernel, side(kernel, !each), each, tolerance).nans;
    }

    /* Relaxed math is the suspect, whichever way the rounding went. */
    bool relaxed = (kernel->features & WHITTLE_CL_ONLY_ROUNDING) &&
                   whittle_call_last(&kernel->builds[WHITTLE_FAILING].options, WHITTLE_ROLE_MATH);
    kernel->reference_agrees = !relaxed && right[0] != right[1];
    if (!relaxed && (right[0] != right[1] ? right[WHITTLE_FAILING]
                     : near[0] != near[1] ? near[WHITTLE_FAILING]
                                          : nans[WHITTLE_WORKING] > nans[WHITTLE_FAILING]))
        swap_sides(kernel);
    settle_results(kernel);
}

/* Makes Oclgrind the working side, if that side fails too or gives other results. */
static whittle_status check_working_side(whittle_kernel *kernel, whittle_error *error)
{
    whittle_diagnosis *self = &kernel->diagnosis;
    const whittle_cl_build builds[] = {
        [WHITTLE_FAILING] = kernel->builds[WHITTLE_WORKING],
        [WHITTLE_WORKING] = { .device = WHITTLE_OCLGRIND, .options = kernel->reference_options },
    };
    const char *excuse = NULL;

    if (!self->one_sided && !gross_errors(kernel, WHITTLE_WORKING))
        return WHITTLE_OK;
    if (!self->one_sided && kernel->strictness != WHITTLE_TAKES_ALL)
        WHITTLE_TRY(whittle_difference_excuse(kernel, builds, &kernel->reference,
                                              side(kernel, WHITTLE_WORKING), &excuse, error));
    if (excuse) {
        whittle_kernel_remark(kernel, "In '%s' Oclgrind gives other results, but %s.",
                              whittle_kernel_own_launch(kernel).kernel, excuse);
        kernel->passed_over = true;
        return WHITTLE_OK;
    }

    kernel->builds[WHITTLE_WORKING] = builds[WHITTLE_WORKING];
    kernel->reference.failure = (whittle_failure){ 0 };
    kernel->reference.comparison = WHITTLE_WORKS;
    *side(kernel, WHITTLE_WORKING) = kernel->reference;
    self->evidence.side_names[WHITTLE_WORKING] = WHITTLE_OCLGRIND;
    self->one_sided = false;
    kernel->tolerance = whittle_kernel_loose_tolerance(kernel);
    kernel->features &= ~(unsigned)WHITTLE_CL_ONLY_ROUNDING;
    kernel->reference_agrees =
        !self->evidence.failure.kind || whittle_failure_in_results(self->evidence.failure.kind);
    if (kernel->reference_agrees)
        settle_results(kernel);
    return WHITTLE_OK;
}

/* A race need not show on this device today, so what Oclgrind sees is a failure by itself. From
 * here on the failing side is Oclgrind, and there is no other. */
static void adopt_fault(whittle_kernel *kernel, const whittle_defect *defect)
{
    whittle_diagnosis *self = &kernel->diagnosis;
    bool unproven = kernel->features & WHITTLE_CL_UNPROVEN;
    if (unproven || defect->kind < &whittle_cl_defects[WHITTLE_CL_ACCESS] ||
        defect->kind > &whittle_cl_defects[WHITTLE_CL_BUILT_IN]) {
        whittle_kernel_remark(kernel, "In '%s' Oclgrind finds %s%s, so it was not compared.",
                              whittle_kernel_own_launch(kernel).kernel,
                              whittle_oclgrind_phrase(self->arena, defect),
                              unproven ? " once the launch is cut down for it" : "");
        return;
    }
    self->one_sided = true;
    self->evidence.failure =
        (whittle_failure){ .kind = WHITTLE_FAILURE_FAULT, .signature.text = defect->kind->name };
    kernel->reference.failure = self->evidence.failure;
    kernel->builds[WHITTLE_FAILING].options = kernel->reference_options;
    *side(kernel, WHITTLE_FAILING) = kernel->reference;
    *side(kernel, WHITTLE_WORKING) = (whittle_observation){ 0 };
}

static void remark_on_checks(whittle_kernel *kernel)
{
    const whittle_observation *reference = &kernel->reference;
    if (reference->obstacle)
        whittle_kernel_remark(kernel,
                              "'%s' was not checked for faults, nor compared with a "
                              "reference (%s).",
                              whittle_kernel_own_launch(kernel).kernel, reference->obstacle);
    else if (!kernel->oclgrind.uninitialised)
        whittle_kernel_remark(kernel, "'%s' could not be checked for uninitialised values.",
                              whittle_kernel_own_launch(kernel).kernel);
    if (!reference->obstacle && !whittle_launcher_report_of(reference)->checked_arithmetic)
        whittle_kernel_remark(kernel, "'%s' could not be checked for overflow.",
                              whittle_kernel_own_launch(kernel).kernel);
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

static void note_build_time(whittle_kernel *kernel)
{
    for (whittle_side each = 0; each < 2; each++)
        if (!side(kernel, each)->failure.kind ||
            whittle_failure_in_results(side(kernel, each)->failure.kind))
            kernel->build_seconds =
                WHITTLE_MAX(kernel->build_seconds, whittle_launcher_seconds(side(kernel, each)));
}

static whittle_status consult_oclgrind(whittle_kernel *kernel, whittle_error *error)
{
    whittle_diagnosis *self = &kernel->diagnosis;
    whittle_failure_kind kind = self->evidence.failure.kind;
    WHITTLE_TRY(whittle_reference_take(kernel, error));
    const whittle_defect *defect = whittle_oclgrind_proof(&kernel->reference);

    if (!whittle_failure_in_build(kind))
        remark_on_checks(kernel);
    if (!kind && defect)
        adopt_fault(kernel, defect);
    if (whittle_failure_in_results(kind))
        choose_failing_side(kernel);
    if (!whittle_failure_in_build(kind) && whittle_oclgrind_is_clean(&kernel->reference))
        WHITTLE_TRY(check_working_side(kernel, error));
    if (kernel->reference_agrees)
        kernel->reference.comparison = WHITTLE_WORKS;
    set_hang_policy(kernel);
    self->known_faulty = defect != NULL;
    return WHITTLE_OK;
}

whittle_status whittle_kernel_examine_build(whittle_kernel *kernel, whittle_error *error)
{
    whittle_kernel_set_launch(kernel, NULL);
    WHITTLE_TRY(run_both(kernel, error));
    note_build_time(kernel);
    return kernel->diagnosis.evidence.failure.kind ? consult_oclgrind(kernel, error) : WHITTLE_OK;
}

/* Each device chooses a work-group size of its own. A kernel that can tell gets, on every side, the
 * one that the failing device chooses for such a range. */
static whittle_status pin_group_size(whittle_kernel *kernel, whittle_launch *launch,
                                     whittle_error *error)
{
    static const char source[] =
        "__kernel void whittle_group(__global uint *size) {\n"
        "    if (!get_global_id(0) && !get_global_id(1) && !get_global_id(2))\n"
        "        for (int i = 0; i < 3; i++) size[i] = get_local_size(i);\n}\n";
    whittle_subject subject = kernel->diagnosis.original;
    const whittle_entry_point *entry = whittle_entry_point_find(&kernel->entries, launch->kernel);
    const whittle_cl_type type = whittle_cl_scalar("uint");

    memcpy(launch->local, entry->required_group, sizeof launch->local);
    if (launch->local[0] || !(whittle_kernel_features(&subject) & WHITTLE_CL_GROUPS))
        return WHITTLE_OK;
    const char *probe = whittle_format(
        subject.arena, "- whittle_group %zu %zu %zu auto <size=12 uint fill=0 dump> # size",
        launch->global[0], launch->global[1], launch->global[2]);
    whittle_fileset files = whittle_fileset_with(subject.arena, &(whittle_fileset){ 0 },
                                                 kernel->launcher.source, whittle_text_of(source));
    files =
        whittle_fileset_with(subject.arena, &files, WHITTLE_LAUNCH_NAME, whittle_text_of(probe));
    subject.files = &files;
    WHITTLE_TRY(whittle_subject_run_side(&subject, WHITTLE_FAILING, error));
    const whittle_dump *sizes = whittle_dump_find(
        &whittle_launcher_report_of(&subject.sides[WHITTLE_FAILING])->dumps, "size");
    for (size_t i = 0; i < WHITTLE_DIMENSIONS; i++)
        launch->local[i] = sizes ? (size_t)whittle_cl_load(&type, sizes->bytes.bytes, i) : 1;
    return WHITTLE_OK;
}

/* An application's launch is fine if Oclgrind agrees with it, whatever a debug build would do. */
static whittle_status is_plainly_right(whittle_kernel *kernel, bool *right, whittle_error *error)
{
    WHITTLE_TRY(whittle_reference_take(kernel, error));
    if (!whittle_oclgrind_is_clean(&kernel->reference))
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_subject_run_side(&kernel->diagnosis.original, WHITTLE_FAILING, error));
    note_build_time(kernel);
    *right = side(kernel, WHITTLE_FAILING)->comparison == WHITTLE_WORKS &&
             !gross_errors(kernel, WHITTLE_FAILING);
    if (*right)
        remark_on_checks(kernel);
    return WHITTLE_OK;
}

/* At full size, a launch that lacks some of its data cannot be run at all, and Oclgrind not. */
static whittle_status run_at_full_size(whittle_kernel *kernel, bool large, whittle_error *error)
{
    whittle_diagnosis *self = &kernel->diagnosis;
    if (kernel->partial || (large && whittle_oclgrind_is_device(&kernel->builds[WHITTLE_FAILING])))
        return WHITTLE_OK;
    if (!large || !whittle_oclgrind_is_device(&kernel->builds[WHITTLE_WORKING]))
        return compare_sides(kernel, error);
    WHITTLE_TRY(whittle_subject_run_side(&self->original, WHITTLE_FAILING, error));
    self->evidence.failure = side(kernel, WHITTLE_FAILING)->failure;
    self->one_sided = self->evidence.failure.kind != WHITTLE_FAILURE_NONE;
    return WHITTLE_OK;
}

whittle_status whittle_kernel_examine(whittle_kernel *kernel, const whittle_launch *launch,
                                      whittle_error *error)
{
    const whittle_failure *failure = &kernel->diagnosis.evidence.failure;
    whittle_launch pinned = *launch;
    bool right = false;

    whittle_kernel_set_launch(kernel, launch);
    if (!launch->local[0]) {
        WHITTLE_TRY(pin_group_size(kernel, &pinned, error));
        whittle_kernel_set_launch(kernel, &pinned);
    }
    bool large = whittle_reference_needs_cut(kernel);
    if (!large && kernel->strictness == WHITTLE_TAKES_NONE)
        WHITTLE_TRY(is_plainly_right(kernel, &right, error));
    if (right)
        return WHITTLE_OK;

    WHITTLE_TRY(run_at_full_size(kernel, large, error));
    if (whittle_failure_in_build(failure->kind))
        return whittle_kernel_examine_build(kernel, error);
    if (kernel->captured)
        note_build_time(kernel);
    set_hang_policy(kernel);
    if (large)
        WHITTLE_TRY(whittle_reference_cut(kernel, error));
    if (kernel->partial && (kernel->reference.obstacle || (kernel->features & WHITTLE_CL_UNPROVEN)))
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                            "its buffers were too large to record whole, and no smaller launch "
                            "keeps within what was recorded");
    if (!failure->kind && !side(kernel, WHITTLE_WORKING)->comparison)
        WHITTLE_TRY(compare_sides(kernel, error));
    return consult_oclgrind(kernel, error);
}

/* With no side that works, something else must show that the program deserves to. */
whittle_triage whittle_kernel_triage(whittle_kernel *kernel, whittle_error *error)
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
                     kernel->features & WHITTLE_CL_DERIVED
                         ? "both sides build, and give the same buffers on the launches guessed "
                           "from the signature"
                         : "both sides build and run, and give the same buffers");
        return WHITTLE_TRIAGE_WORKS;
    }
    if (!self->one_sided || !kernel->reference.obstacle || kind == WHITTLE_FAILURE_BUILD_CRASH ||
        kind == WHITTLE_FAILURE_BUILD_HANG)
        return WHITTLE_TRIAGE_FAILS;
    if (kind == WHITTLE_FAILURE_HANG) {
        whittle_fail(error, WHITTLE_ERR_UNINTERESTING,
                     "the kernel '%s' does not end within %g s on either side%s; if it is only "
                     "slow, give a smaller launch or a longer --timeout",
                     whittle_kernel_own_launch(kernel).kernel, self->hang.original, remark);
        return WHITTLE_TRIAGE_TIMED_OUT;
    }
    whittle_fail(error, WHITTLE_ERR_UNINTERESTING, "%s on both sides%s:\n%s",
                 kind == WHITTLE_FAILURE_SIGNAL ? "the kernel crashes" : "the build fails", remark,
                 whittle_launcher_log(arena, side(kernel, WHITTLE_FAILING)));
    return WHITTLE_TRIAGE_REJECTED;
}
