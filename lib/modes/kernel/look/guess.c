/* Without a launch of the user's, each kernel gets guessed ones. A fault on a guess may be the
 * guess's own, so the sides are compared on the first guess that has none. The kernel is blamed
 * only for a fault that comes first on every guess, at one place. */
#include "modes/kernel/launch/derive.h"
#include "modes/kernel/state.h"

#include <string.h>

enum {
    MOST_KERNELS = 16
};

static whittle_status check_types(const whittle_entry_point *entry, whittle_error *error)
{
    WHITTLE_EACH (parameter, &entry->parameters)
        if (whittle_parameter_is_unmeasured(parameter))
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                                "cannot tell the size of the parameter '%s' of '%s'; describe the "
                                "launch with --launch",
                                parameter->name, entry->name);
    return whittle_entry_point_check(entry, error);
}

/* Leaves in `*out` the launch to go by. `*conclusive` is false if its fault proves nothing. */
static whittle_status choose(whittle_kernel *kernel, const whittle_entry_point *entry,
                             whittle_launch *out, bool *conclusive, whittle_error *error)
{
    whittle_arena *arena = kernel->diagnosis.arena;
    size_t dimensions =
        whittle_cl_traits_of(arena, kernel->diagnosis.original.files, entry->name).dimensions;
    const char *first = NULL;
    whittle_text last = { 0 };

    *conclusive = true;
    for (size_t guess = 0; guess < WHITTLE_GUESSES; guess++) {
        whittle_launch launch = whittle_launch_derive(arena, entry, dimensions, guess);
        whittle_text text = whittle_launch_write(arena, &launch);
        if (whittle_text_equal(text, last))
            continue;
        last = text;
        whittle_kernel_set_launch(kernel, &launch);
        WHITTLE_TRY(whittle_reference_take(kernel, error));
        const whittle_defect *defect = whittle_oclgrind_proof(&kernel->reference);
        bool clean = whittle_oclgrind_is_clean(&kernel->reference);
        if (guess == 0 || clean)
            *out = launch;
        if (!defect && guess == 0)
            return WHITTLE_OK;
        if (clean) {
            whittle_kernel_remark(kernel,
                                  "In '%s' Oclgrind finds %s on the first guess, but no fault "
                                  "with %s.",
                                  entry->name, first, whittle_guess_name(guess));
            *conclusive = true;
            return WHITTLE_OK;
        }

        /* Some length of a buffer or size of a work-group that we did not try may be right. */
        const char *phrase = defect ? whittle_oclgrind_phrase(arena, defect) : "";
        first = first ? first : phrase;
        *conclusive &= strcmp(phrase, first) == 0 &&
                       !whittle_oclgrind_saw(&kernel->reference, WHITTLE_CL_ACCESS);
    }
    if (!*conclusive)
        whittle_kernel_remark(kernel,
                              "'%s' was not run on a device: Oclgrind finds %s on the first guess, "
                              "and no guess is free of faults.",
                              entry->name, first);
    return WHITTLE_OK;
}

/* Tries each kernel until one fails. Failing that, settles on the first with a fault. */
whittle_status whittle_kernel_guess(whittle_kernel *kernel, whittle_error *error)
{
    whittle_diagnosis *self = &kernel->diagnosis;
    const whittle_failure *failure = &self->evidence.failure;
    whittle_fileset *attachments = &self->finding->attachments;
    const whittle_cl_build builds[] = { kernel->builds[0], kernel->builds[1] };
    whittle_status status = WHITTLE_OK;
    whittle_launch launch = { 0 }, faulty = { 0 };

    kernel->features |= WHITTLE_CL_DERIVED;
    WHITTLE_EACH (entry, &kernel->entries) {
        bool conclusive;
        if (entry - kernel->entries.items == MOST_KERNELS) {
            whittle_kernel_remark(kernel, "Only the first %d kernels were tried.", MOST_KERNELS);
            break;
        }
        status = check_types(entry, error);
        if (status != WHITTLE_OK) {
            whittle_kernel_remark(kernel, "Not run: %s.", error->message);
            continue;
        }
        WHITTLE_TRY(choose(kernel, entry, &launch, &conclusive, error));
        launch.program = whittle_kernel_own_launch(kernel).program;
        if (conclusive)
            WHITTLE_TRY(whittle_kernel_examine(kernel, &launch, error));
        bool fails = failure->kind && failure->kind != WHITTLE_FAILURE_FAULT;
        if (fails)
            attachments->count = 0;
        *attachments = whittle_fileset_with(
            self->arena, attachments, whittle_format(self->arena, "derived-%s.sim", launch.kernel),
            whittle_launch_write(self->arena, &launch));
        if (fails || (failure->kind && kernel->entries.count == 1))
            return WHITTLE_OK;
        faulty = failure->kind && !faulty.kernel ? launch : faulty;
        memcpy(kernel->builds, builds, sizeof builds);
        self->evidence.failure = (whittle_failure){ 0 };
    }
    if (faulty.kernel)
        return whittle_kernel_examine(kernel, &faulty, error);
    return attachments->count ? WHITTLE_OK : status;
}
