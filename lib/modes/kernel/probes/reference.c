#include "modes/kernel/launch/shrink.h"
#include "modes/kernel/state.h"

enum {
    MOST_ITEMS = 1024
};

static whittle_status check(whittle_kernel *kernel, whittle_subject *subject, whittle_error *error)
{
    kernel->reference = (whittle_observation){ 0 };
    return whittle_subject_try(subject, &(whittle_setup){ .checker = &kernel->checks },
                               &kernel->reference, error);
}

whittle_status whittle_reference_take(whittle_kernel *kernel, whittle_subject *subject,
                                      whittle_error *error)
{
    whittle_oclgrind *oclgrind = &kernel->oclgrind;
    const whittle_observation *seen = &kernel->reference;
    kernel->reference_options =
        whittle_cl_options_plain(subject->arena, &kernel->builds[WHITTLE_WORKING].options);
    oclgrind->uninitialised = oclgrind->uniform_writes = true;
    WHITTLE_TRY(check(kernel, subject, error));
    if (seen->obstacle && (!seen->failure.kind || seen->failure.kind == WHITTLE_FAILURE_SIGNAL)) {
        oclgrind->uninitialised = false;
        WHITTLE_TRY(check(kernel, subject, error));
    }
    if (!seen->obstacle && whittle_oclgrind_saw(seen, WHITTLE_CL_RACE)) {
        oclgrind->uniform_writes = false;
        WHITTLE_TRY(check(kernel, subject, error));
        oclgrind->uniform_writes = whittle_oclgrind_saw(seen, WHITTLE_CL_RACE);
    }
    return WHITTLE_OK;
}

/* Gives the original this launch if it fails too. With no failure yet, Oclgrind is only to look for
 * faults. Buffers that we cut too short must not be taken for the kernel's invalid access. */
static whittle_status try_launch(whittle_kernel *kernel, const whittle_launch *launch,
                                 bool shorter_buffers, bool *taken, whittle_error *error)
{
    whittle_diagnosis *diagnosis = &kernel->diagnosis;
    whittle_subject smaller = diagnosis->original;
    whittle_fileset files = whittle_kernel_with_launch(diagnosis->arena, smaller.files, launch);
    whittle_comparison comparison = WHITTLE_SAME_FAILURE;

    smaller.files = &files;
    if (shorter_buffers) {
        WHITTLE_TRY(whittle_reference_take(kernel, &smaller, error));
        if (kernel->reference.obstacle ||
            whittle_oclgrind_saw(&kernel->reference, WHITTLE_CL_ACCESS))
            comparison = WHITTLE_INCONCLUSIVE;
    }
    if (diagnosis->evidence.failure.kind && comparison == WHITTLE_SAME_FAILURE)
        WHITTLE_TRY(whittle_subject_shows(&smaller, &comparison, error));
    diagnosis->original.time_spent = smaller.time_spent;
    *taken = comparison == WHITTLE_SAME_FAILURE;
    if (*taken) {
        diagnosis->input->files = files;
        diagnosis->original.sides[WHITTLE_FAILING] = smaller.sides[WHITTLE_FAILING];
        diagnosis->original.sides[WHITTLE_WORKING] = smaller.sides[WHITTLE_WORKING];
    }
    return WHITTLE_OK;
}

whittle_status whittle_reference_cut(whittle_kernel *kernel, whittle_error *error)
{
    const whittle_subject *original = &kernel->diagnosis.original;
    whittle_launch launch = whittle_kernel_launch(original->arena, original->files), small = launch;
    size_t items = whittle_launch_items(&launch);
    while (whittle_launch_items(&small) > MOST_ITEMS && whittle_launch_halve(&small))
        continue;
    if (whittle_launch_items(&small) == items)
        return WHITTLE_OK;

    /* The failure is usually in every work-group. If not, halving finds how many it needs. */
    bool taken;
    WHITTLE_TRY(try_launch(kernel, &small, false, &taken, error));
    for (bool halving = !taken; halving && whittle_launch_halve(&launch);)
        WHITTLE_TRY(try_launch(kernel, &launch, false, &halving, error));

    /* The check for races costs by the byte. */
    launch = whittle_kernel_launch(original->arena, original->files);
    const whittle_entry_point *entry =
        whittle_kernel_entry(&launch, &original->sides[WHITTLE_WORKING]);
    if (!whittle_launch_scale(original->arena, &launch, items, entry))
        return WHITTLE_OK;
    return try_launch(kernel, &launch, true, &taken, error);
}
