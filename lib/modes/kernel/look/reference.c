#include "modes/kernel/launch/data.h"
#include "modes/kernel/launch/shrink.h"
#include "modes/kernel/state.h"

#include <string.h>

/* What Oclgrind is given at most, if that can be had. */
enum {
    MOST_ITEMS = 1024,
    MOST_CAPTURED_ITEMS = 128,
    MOST_BYTES = 1 << 16,    /* of a buffer: the check for races costs by the byte */
    MOST_CONFIRMED = 1 << 24 /* of one in a launch that is run at its real size */
};

/* The steps by which the counts among the arguments, and the buffers, are given back their size. */
static const size_t counts[] = { 1 << 10, 1 << 14 }, lengths[] = { 1 << 14, 1 << 18, 1 << 22 };

static whittle_status check(whittle_kernel *kernel, whittle_subject *subject, whittle_error *error)
{
    kernel->reference = (whittle_observation){ 0 };
    return whittle_subject_try(subject, &(whittle_setup){ .checker = &kernel->checks },
                               &kernel->reference, error);
}

static whittle_call options_for(const whittle_kernel *kernel)
{
    return whittle_cl_options_plain(kernel->diagnosis.arena,
                                    &kernel->builds[WHITTLE_WORKING].options);
}

static whittle_status take(whittle_kernel *kernel, whittle_subject *subject, whittle_error *error)
{
    whittle_oclgrind *oclgrind = &kernel->oclgrind;
    const whittle_observation *seen = &kernel->reference;
    kernel->reference_options = options_for(kernel);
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

whittle_status whittle_reference_take(whittle_kernel *kernel, whittle_error *error)
{
    whittle_call options = options_for(kernel);
    if (kernel->reference.comparison &&
        whittle_cl_options_equal(kernel->diagnosis.arena, &options, &kernel->reference_options))
        return WHITTLE_OK;
    return take(kernel, &kernel->diagnosis.original, error);
}

typedef struct cutting {
    whittle_kernel *kernel;
    const whittle_entry_point *entry;
    size_t items;          /* of the launch as it was */
    whittle_strings tried; /* launches */
    bool taken, slow;
    whittle_error *error;
} cutting;

/* Two work-groups stay if they can, for the races between them. */
static bool has_too_many(const whittle_kernel *kernel, const whittle_launch *launch)
{
    size_t group = launch->local[0] * launch->local[1] * launch->local[2];
    size_t most = kernel->captured ? WHITTLE_MAX(MOST_CAPTURED_ITEMS, 3 * group) : MOST_ITEMS;
    return whittle_launch_items(launch) > WHITTLE_MIN(most, MOST_ITEMS);
}

bool whittle_reference_needs_cut(const whittle_kernel *kernel)
{
    whittle_launch launch = whittle_kernel_own_launch(kernel);
    const whittle_entry_point *entry = whittle_entry_point_find(&kernel->entries, launch.kernel);
    return kernel->partial || has_too_many(kernel, &launch) ||
           whittle_launch_largest(&launch, entry) > MOST_BYTES;
}

/* Gives the original this launch, if it fails too or there is no failure yet. */
static whittle_status adopt(cutting *self, const whittle_launch *launch)
{
    whittle_diagnosis *diagnosis = &self->kernel->diagnosis;
    whittle_subject smaller = diagnosis->original;
    whittle_fileset files = whittle_kernel_with_launch(diagnosis->arena, smaller.files, launch);
    whittle_comparison comparison = WHITTLE_SAME_FAILURE;

    smaller.files = &files;
    smaller.sides[WHITTLE_FAILING] = smaller.sides[WHITTLE_WORKING] = (whittle_observation){ 0 };
    if (diagnosis->evidence.failure.kind)
        WHITTLE_TRY(whittle_subject_shows(&smaller, &comparison, self->error));
    diagnosis->original.time_spent = smaller.time_spent;
    self->taken = comparison == WHITTLE_SAME_FAILURE;
    if (self->taken) {
        diagnosis->input->files = files;
        memcpy(diagnosis->original.sides, smaller.sides, sizeof smaller.sides);
    }
    return WHITTLE_OK;
}

/* The failure is usually in every work-group. If not, halving finds how many it needs. */
static whittle_status cut_groups(cutting *self)
{
    whittle_launch launch = whittle_kernel_own_launch(self->kernel), small = launch;
    while (has_too_many(self->kernel, &small) && whittle_launch_halve(&small))
        continue;
    if (whittle_launch_items(&small) == self->items)
        return WHITTLE_OK;
    WHITTLE_TRY(adopt(self, &small));
    if (self->taken || whittle_failure_is_hang(self->kernel->diagnosis.evidence.failure.kind))
        return WHITTLE_OK;
    for (self->taken = true; self->taken && whittle_launch_halve(&launch);)
        WHITTLE_TRY(adopt(self, &launch));
    return WHITTLE_OK;
}

/* Buffers that we cut too short must not be taken for the kernel's invalid access, nor arguments
 * that we changed for any fault of its own. */
static whittle_status try_cut(cutting *self, const whittle_launch *launch, bool other_arguments)
{
    whittle_kernel *kernel = self->kernel;
    const whittle_observation *seen = &kernel->reference;
    whittle_subject smaller = kernel->diagnosis.original;
    const char *text = whittle_launch_write(smaller.arena, launch).bytes;
    if (self->taken || self->slow || whittle_strings_contain(&self->tried, text))
        return WHITTLE_OK;
    WHITTLE_PUSH(smaller.arena, &self->tried, text);

    whittle_fileset files = whittle_kernel_with_launch(smaller.arena, smaller.files, launch);
    smaller.files = &files;
    smaller.sides[WHITTLE_WORKING] = (whittle_observation){ 0 };
    WHITTLE_TRY(take(kernel, &smaller, self->error));
    self->slow = seen->obstacle != NULL;
    if (seen->obstacle || whittle_oclgrind_saw(seen, WHITTLE_CL_ACCESS) ||
        (other_arguments && whittle_oclgrind_proof(seen)))
        return WHITTLE_OK;
    return adopt(self, launch);
}

static whittle_status cut_buffers(cutting *self, const whittle_launch *launch, bool other_arguments)
{
    whittle_arena *arena = self->kernel->diagnosis.arena;
    whittle_launch shorter = *launch;
    if (whittle_launch_scale(arena, &shorter, self->items, self->entry) &&
        whittle_launch_largest(&shorter, self->entry) <= MOST_BYTES)
        WHITTLE_TRY(try_cut(self, &shorter, other_arguments));
    for (size_t i = 0; i < WHITTLE_COUNT(lengths); i++) {
        shorter = *launch;
        if (whittle_launch_truncate(arena, &shorter, lengths[i], self->entry) || other_arguments)
            WHITTLE_TRY(try_cut(self, &shorter, other_arguments));
    }
    return WHITTLE_OK;
}

/* An integer that could be an index into a buffer is taken for a count. Any other is left as it is,
 * unless Oclgrind is then too slow. */
static whittle_status cut_data(cutting *self)
{
    whittle_kernel *kernel = self->kernel;
    whittle_arena *arena = kernel->diagnosis.arena;
    const whittle_launch launch = whittle_kernel_own_launch(kernel);
    size_t largest = kernel->partial ? SIZE_MAX : whittle_launch_largest(&launch, self->entry);
    whittle_launch lower;

    self->taken = false;
    for (size_t i = 0; i < WHITTLE_COUNT(counts) && largest > MOST_BYTES; i++) {
        lower = launch;
        if (whittle_launch_lower(arena, &lower, counts[i], largest, self->entry))
            WHITTLE_TRY(cut_buffers(self, &lower, true));
    }
    WHITTLE_TRY(cut_buffers(self, &launch, false));
    if (!self->taken && !self->slow)
        WHITTLE_TRY(take(kernel, &kernel->diagnosis.original, self->error));
    if (self->taken || !whittle_failure_is_hang(kernel->reference.failure.kind))
        return WHITTLE_OK;

    const whittle_observation too_slow = kernel->reference;
    lower = launch;
    self->slow = false;
    if (whittle_launch_lower(arena, &lower, MOST_CAPTURED_ITEMS / 4, SIZE_MAX, self->entry))
        WHITTLE_TRY(cut_buffers(self, &lower, true));
    if (!self->taken)
        kernel->reference = too_slow;
    return WHITTLE_OK;
}

/* Fewer work-groups do part of what all of them did, unless they ask how many they are. Then the
 * fault has to show in the first or the last of the real launch. */
static whittle_status confirm_fault(cutting *self, const whittle_fileset *whole)
{
    whittle_kernel *kernel = self->kernel;
    whittle_subject real = kernel->diagnosis.original;
    const whittle_defect *defect = whittle_oclgrind_proof(&kernel->reference);
    whittle_launch launch = whittle_kernel_own_launch(kernel),
                   given = whittle_kernel_launch(real.arena, whole);
    whittle_observation seen = { 0 };

    if (!defect ||
        (!(kernel->partial && whittle_oclgrind_saw(&kernel->reference, WHITTLE_CL_ACCESS)) &&
         (whittle_launch_items(&launch) == self->items ||
          !(whittle_kernel_features(&real) & WHITTLE_CL_RANGE))))
        return WHITTLE_OK;
    if (!kernel->partial && whittle_launch_largest(&given, self->entry) <= MOST_CONFIRMED) {
        real.files = whole;
        real.sides[WHITTLE_WORKING] = (whittle_observation){ 0 };
        kernel->oclgrind.quick = true;
        WHITTLE_TRY(whittle_subject_try(&real, &(whittle_setup){ .checker = &kernel->checks },
                                        &seen, self->error));
        kernel->oclgrind.quick = false;
    }
    if (!whittle_defects_count(&seen.defects, defect->kind))
        kernel->features |= WHITTLE_CL_UNPROVEN;
    return WHITTLE_OK;
}

whittle_status whittle_reference_cut(whittle_kernel *kernel, whittle_error *error)
{
    whittle_arena *arena = kernel->diagnosis.arena;
    whittle_input *input = kernel->diagnosis.input;
    const whittle_fileset whole = input->files;
    whittle_launch launch = whittle_kernel_own_launch(kernel);
    cutting self = { .kernel = kernel,
                     .entry = whittle_entry_point_find(&kernel->entries, launch.kernel),
                     .items = whittle_launch_items(&launch),
                     .error = error };

    WHITTLE_TRY(cut_groups(&self));
    WHITTLE_TRY(cut_data(&self));
    WHITTLE_TRY(confirm_fault(&self, &whole));

    launch = whittle_kernel_own_launch(kernel);
    whittle_launch_attach(&launch, &input->extras);
    input->extras = whittle_launch_settle(arena, &launch, &input->extras);
    input->files = whittle_kernel_with_launch(arena, &input->files, &launch);
    return WHITTLE_OK;
}
