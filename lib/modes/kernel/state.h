/* What the parts of the kernel mode share. */
#ifndef WHITTLE_MODES_KERNEL_STATE_H
#define WHITTLE_MODES_KERNEL_STATE_H

#include "diagnose/mode.h"
#include "modes/kernel/device/oclgrind.h"

/* Floating-point results this close may differ by rounding alone. */
#define WHITTLE_ROUNDING 1e-4

typedef struct whittle_kernel {
    whittle_diagnosis diagnosis;
    whittle_launcher launcher;
    whittle_cl_build builds[2]; /* of each side; the original's `commands` */
    whittle_text given_launch;
    double tolerance;
    double build_seconds; /* of the slower side, before the driver had the program cached */
    unsigned features;    /* those that only the first runs show */

    /* A setup with one of these checkers runs in Oclgrind, with `reference_options`. The first has
     * its checks on. The second is optimised, and is compared with a run that is not. */
    whittle_checker checks, optimiser;
    whittle_oclgrind oclgrind;
    whittle_call reference_options;
    whittle_observation reference; /* the original under `checks` */
    bool reference_agrees; /* with the working side's buffers, and not with the failing side's */

    whittle_guard screen; /* that run, as the first test of a candidate; or it has no probe */
} whittle_kernel;

static inline const whittle_kernel *whittle_kernel_of(const whittle_subject *subject)
{
    return (const whittle_kernel *)subject->diagnosis;
}

/* Empty if the set has no launch that can be read. */
whittle_launch whittle_kernel_launch(whittle_arena *arena, const whittle_fileset *files);
whittle_fileset whittle_kernel_with_launch(whittle_arena *arena, const whittle_fileset *files,
                                           const whittle_launch *launch);

/* The kernel that the launch runs, as this run saw it; or NULL. */
const whittle_entry_point *whittle_kernel_entry(const whittle_launch *launch,
                                                const whittle_observation *seen);

/* The options that the setup gives to a side that has `options`. */
whittle_call whittle_kernel_options(whittle_arena *arena, const whittle_call *options,
                                    const whittle_setup *setup);

/* A setup in which the failing side has these options. */
whittle_setup whittle_kernel_setup(const whittle_subject *subject, const whittle_call *options);

whittle_mismatch whittle_kernel_compare(const whittle_subject *subject,
                                        const whittle_observation *expected,
                                        const whittle_observation *actual, double tolerance);

/* reference.c: gets the original through Oclgrind. */

/* Sets `reference`. Turns off the checks that cannot follow this kernel, and those whose findings
 * cannot explain a failure. */
whittle_status whittle_reference_take(whittle_kernel *kernel, whittle_subject *subject,
                                      whittle_error *error);

/* Oclgrind is thousands of times slower than a device, so the original's launch is cut down as far
 * as it still fails. */
whittle_status whittle_reference_cut(whittle_kernel *kernel, whittle_error *error);

/* The members of whittle_kernel_mode. */
whittle_status whittle_kernel_observe(whittle_diagnosis *diagnosis, whittle_triage *out,
                                      whittle_error *error);
whittle_status whittle_kernel_inspect(whittle_subject *subject, whittle_evidence *evidence,
                                      const void **facts, whittle_error *error);
extern const whittle_planner whittle_kernel_planners[9];
void whittle_kernel_guard(whittle_diagnosis *diagnosis);
whittle_status whittle_kernel_screen(whittle_subject *subject, whittle_comparison *out,
                                     whittle_error *error);
whittle_status whittle_kernel_describe(whittle_subject *original, whittle_finding *finding,
                                       whittle_error *error);
whittle_status whittle_kernel_conclude(whittle_subject *result, whittle_finding *finding,
                                       whittle_error *error);
void whittle_kernel_advise(whittle_oracle *oracle, whittle_advice *advice);

#endif
