/* Runs a setup: on a side's device, or in Oclgrind. */
#include "modes/kernel/state.h"

#include "diagnose/flags/options.h"

#include <string.h>

enum {
    SURVEY_SHARE = 4 /* of the time, for Oclgrind on an application's launch that has not failed */
};

whittle_setup whittle_kernel_setup(const whittle_subject *subject, const whittle_call *options)
{
    const whittle_call *own = &whittle_cl_builds_of(subject)[WHITTLE_FAILING].options;
    whittle_call added = whittle_call_minus(subject->arena, options, own);
    whittle_call dropped = whittle_call_minus(subject->arena, own, options);
    return (whittle_setup){ .override = { .add = whittle_call_words(subject->arena, &added),
                                          .drop = whittle_call_words(subject->arena, &dropped) } };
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

static whittle_status do_job(whittle_subject *subject, const whittle_launcher_job *job,
                             whittle_observation *out, whittle_error *error)
{
    const whittle_kernel *kernel = whittle_kernel_of(subject);
    if (!whittle_oclgrind_is_device(&job->build))
        return whittle_launcher_observe(&kernel->launcher, subject, job, out, error);
    return whittle_oclgrind_observe(&kernel->oclgrind, &kernel->launcher, subject, *job, out,
                                    error);
}

/* A candidate's structs may not be the original's, so the run that others are compared with has
 * them measured. */
static whittle_status launch_on(whittle_subject *subject, const whittle_cl_build *build,
                                bool checks, whittle_observation *out, whittle_error *error)
{
    const whittle_kernel *kernel = whittle_kernel_of(subject);
    whittle_launcher_job job = {
        .build = *build,
        .cpu_limit = cpu_limit(subject, whittle_oclgrind_is_device(build)),
        .checks = checks,
        .measures = kernel->reducing && !kernel->diagnosis.one_sided &&
                    !subject->sides[WHITTLE_WORKING].comparison,
    };
    return do_job(subject, &job, out, error);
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
    options = whittle_call_with_override(subject->arena, &options, &setup->override);
    WHITTLE_TRY(simulate(subject, &options, false, out, error));
    if (out->obstacle)
        return WHITTLE_OK;
    whittle_observation plain;
    WHITTLE_TRY(simulate(subject, &kernel->reference_options, false, &plain, error));
    out->obstacle = plain.obstacle;
    judge_buffers(subject, &plain, whittle_kernel_loose_tolerance(kernel), out);
    return WHITTLE_OK;
}

whittle_status whittle_kernel_run(whittle_subject *subject, const whittle_setup *setup,
                                  whittle_observation *out, whittle_error *error)
{
    const whittle_kernel *kernel = whittle_kernel_of(subject);
    whittle_failure_kind kind = kernel->diagnosis.evidence.failure.kind;
    if (setup->checker == &kernel->optimiser)
        return run_optimiser(subject, setup, out, error);
    if (setup->checker || kind == WHITTLE_FAILURE_FAULT) {
        WHITTLE_TRY(run_checks(subject, out, error));
    } else {
        whittle_cl_build build = whittle_cl_builds_of(subject)[setup->side];
        build.options =
            whittle_call_with_override(subject->arena, &build.options, &setup->override);
        WHITTLE_TRY(launch_on(subject, &build, false, out, error));
    }

    /* To cure a crash or a hang, a change has to give the right answer too. */
    const whittle_observation *working = &subject->sides[WHITTLE_WORKING];
    bool changed = setup->override.add.count || setup->override.drop.count;
    if (working->comparison == WHITTLE_WORKS && (!kind || whittle_failure_in_results(kind)))
        judge_buffers(subject, working, kernel->tolerance, out);
    else if (working->comparison == WHITTLE_WORKS && changed && !kernel->diagnosis.known_faulty &&
             whittle_kernel_compare(subject, working, out, WHITTLE_ROUNDING).gross)
        judge_buffers(subject, working, whittle_kernel_loose_tolerance(kernel), out);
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
    whittle_status status = do_job(&subject, &job, &seen, error);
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
