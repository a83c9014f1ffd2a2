/* Two builds of a right kernel need not give the same bytes. Where nobody has said that they
 * should, such a difference is no failure. */
#include "modes/kernel/probes/source.h"
#include "modes/kernel/state.h"
#include "modes/kernel/verdict/latitude.h"

#include <string.h>

static whittle_status agree_when_strict(whittle_kernel *kernel, const whittle_cl_build *builds,
                                        bool *agree, whittle_error *error)
{
    whittle_subject subject = kernel->diagnosis.original;
    whittle_arena *arena = subject.arena;
    whittle_fileset files =
        whittle_cl_forbid_contraction(arena, subject.files, kernel->launcher.source);
    whittle_cl_build strict[2];
    const whittle_observation *sides = subject.sides;

    for (whittle_side side = 0; side < 2; side++) {
        strict[side] = builds[side];
        strict[side].options =
            whittle_call_without(arena, &builds[side].options, WHITTLE_ROLE_MATH);
    }
    subject.files = &files;
    subject.commands = strict;
    WHITTLE_TRY(whittle_subject_run_side(&subject, WHITTLE_WORKING, error));
    WHITTLE_TRY(whittle_subject_run_side(&subject, WHITTLE_FAILING, error));
    *agree = sides[WHITTLE_WORKING].comparison == WHITTLE_WORKS &&
             whittle_launcher_report_of(&sides[WHITTLE_FAILING])->dumps.count &&
             !whittle_kernel_compare(&subject, &sides[WHITTLE_WORKING], &sides[WHITTLE_FAILING],
                                     WHITTLE_ROUNDING)
                  .gross;
    return WHITTLE_OK;
}

whittle_status whittle_difference_excuse(whittle_kernel *kernel, const whittle_cl_build *builds,
                                         const whittle_observation *expected,
                                         const whittle_observation *actual, const char **excuse,
                                         whittle_error *error)
{
    const whittle_subject *original = &kernel->diagnosis.original;
    unsigned features = whittle_kernel_features(original);

    features &= ~(unsigned)WHITTLE_CL_TWO_DEVICES;
    if (strcmp(whittle_launcher_report_of(expected)->device,
               whittle_launcher_report_of(actual)->device) != 0)
        features |= WHITTLE_CL_TWO_DEVICES;
    if (kernel->strictness != WHITTLE_TAKES_NONE)
        features &= ~(unsigned)WHITTLE_CL_INEXACT;
    if (whittle_oclgrind_saw(expected, WHITTLE_CL_PARTIAL_COPY))
        features |= WHITTLE_CL_COPIES_PADDING;
    *excuse = whittle_latitude_phrase(features);
    bool agree = false;
    if (!*excuse && (features & WHITTLE_CL_FLOATS))
        WHITTLE_TRY(agree_when_strict(kernel, builds, &agree, error));
    if (agree)
        *excuse = "not without contraction and relaxed math";
    return WHITTLE_OK;
}
