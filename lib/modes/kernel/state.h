/* What the parts of the kernel mode share. */
#ifndef WHITTLE_MODES_KERNEL_STATE_H
#define WHITTLE_MODES_KERNEL_STATE_H

#include "diagnose/mode.h"
#include "modes/kernel/device/oclgrind.h"
#include "modes/kernel/probes/features.h"
#include "modes/kernel/sim/sim.h"

/* Which differences are a failure, of those that a right kernel may show: by rounding, by the order
 * of atomics, or by what OpenCL leaves to the device. */
typedef enum whittle_strictness {
    WHITTLE_TAKES_SIDES, /* those between the two sides, but not those from Oclgrind alone */
    WHITTLE_TAKES_NONE,
    WHITTLE_TAKES_ALL
} whittle_strictness;

typedef struct whittle_kernel {
    whittle_diagnosis diagnosis;
    whittle_launcher launcher;
    whittle_cl_build builds[2];   /* of each side; the original's `commands` */
    whittle_entry_points entries; /* of the original, with their layouts */
    whittle_text given_launch;
    double tolerance;
    double build_seconds; /* of the slower side, before the driver had the program cached */
    unsigned features;    /* those that only the first runs show */

    /* Of the launch that is being examined. */
    bool captured; /* it is one of an application's many, so Oclgrind gets less of it */
    bool partial;  /* its buffers were too large to record whole */
    whittle_strictness strictness;
    bool passed_over;        /* it showed a difference that was not taken */
    whittle_strings remarks; /* sentences on what was not checked, or not taken for a failure */
    const char *all_clear;   /* the message, once a look has found nothing */

    /* A setup with one of these checkers runs in Oclgrind, with `reference_options`. The first has
     * its checks on. The second is optimised, and is compared with a run that is not. */
    whittle_checker checks, optimiser;
    whittle_oclgrind oclgrind;
    whittle_call reference_options;
    whittle_observation reference; /* the original under `checks` */
    bool reference_agrees; /* with the working side's buffers, and not with the failing side's */

    bool reducing;        /* subjects may have other sources than the original */
    whittle_guard screen; /* that run, as the first test of a candidate; or it has no probe */
} whittle_kernel;

static inline const whittle_kernel *whittle_kernel_of(const whittle_subject *subject)
{
    return (const whittle_kernel *)subject->diagnosis;
}

static inline const whittle_cl_build *whittle_cl_builds_of(const whittle_subject *subject)
{
    return subject->commands;
}

/* For results that may be rounded in different ways. */
static inline double whittle_kernel_loose_tolerance(const whittle_kernel *kernel)
{
    return WHITTLE_MAX(kernel->tolerance, WHITTLE_ROUNDING);
}

/* subject.c */

/* Empty if the set has no launch that can be read. Its files are not attached. */
whittle_launch whittle_kernel_launch(whittle_arena *arena, const whittle_fileset *files);
whittle_launch whittle_kernel_own_launch(const whittle_kernel *kernel); /* the original's */
whittle_fileset whittle_kernel_with_launch(whittle_arena *arena, const whittle_fileset *files,
                                           const whittle_launch *launch);

/* The kernel that the launch runs, as this run saw it; or NULL. */
const whittle_entry_point *whittle_kernel_entry(const whittle_launch *launch,
                                                const whittle_observation *seen);

/* The same with the layouts that the run, or else the original, shows. */
const whittle_entry_point *whittle_kernel_measured(const whittle_subject *subject,
                                                   const whittle_launch *launch,
                                                   const whittle_observation *seen);

whittle_mismatch whittle_kernel_compare(const whittle_subject *subject,
                                        const whittle_observation *expected,
                                        const whittle_observation *actual, double tolerance);

/* Whether its sides, which have run, are on different devices or have different environments. */
bool whittle_kernel_has_two_drivers(const whittle_subject *subject);

/* Those that the subject's source and launch show. */
unsigned whittle_kernel_features(const whittle_subject *subject);

/* setup.c */

/* A setup in which the failing side has these options. */
whittle_setup whittle_kernel_setup(const whittle_subject *subject, const whittle_call *options);

/* Sets `entries`. A driver's own account of the original, which may be NULL, has no layouts but
 * those of built-in types. They stay empty if nothing builds the program. */
whittle_status whittle_kernel_list_entries(whittle_kernel *kernel,
                                           const whittle_entry_points *known, whittle_error *error);

/* kernel.c */

/* Sets both sides from the settings. `own` is how an application built the program: the user's
 * options are added to that, and the user's device takes its place. It may be NULL. */
void whittle_kernel_set_sides(whittle_kernel *kernel, const whittle_cl_build *own);

void whittle_kernel_remark(whittle_kernel *kernel, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* look/examine.c: finds out how one build or one launch of the original fails. Both leave the
 * failure, if there is one, in the evidence. */

/* Forgets what another launch showed. With a NULL launch the program is only built. */
void whittle_kernel_set_launch(whittle_kernel *kernel, const whittle_launch *launch);

whittle_status whittle_kernel_examine_build(whittle_kernel *kernel, whittle_error *error);
whittle_status whittle_kernel_examine(whittle_kernel *kernel, const whittle_launch *launch,
                                      whittle_error *error);

/* What the last examination comes to. Unless that is a failure, leaves the reason in `error`. */
whittle_triage whittle_kernel_triage(whittle_kernel *kernel, whittle_error *error);

/* look/doubt.c: why a right kernel may give `actual` where another build gives `expected`; or NULL.
 * `builds` are theirs, by side. */
whittle_status whittle_difference_excuse(whittle_kernel *kernel, const whittle_cl_build *builds,
                                         const whittle_observation *expected,
                                         const whittle_observation *actual, const char **excuse,
                                         whittle_error *error);

/* look/guess.c and look/application.c: examine launches until one fails. */
whittle_status whittle_kernel_guess(whittle_kernel *kernel, whittle_error *error);
whittle_status whittle_kernel_replay(whittle_kernel *kernel, whittle_triage *out,
                                     whittle_error *error);

/* look/reference.c: gets the original through Oclgrind. */

/* Sets `reference`, unless it is up to date. Turns off the checks that cannot follow this kernel,
 * and those whose findings cannot explain a failure. */
whittle_status whittle_reference_take(whittle_kernel *kernel, whittle_error *error);

/* Oclgrind is thousands of times slower than a device, so a large launch is cut down, as far as it
 * still fails if it does. That sets `reference`. */
bool whittle_reference_needs_cut(const whittle_kernel *kernel);
whittle_status whittle_reference_cut(whittle_kernel *kernel, whittle_error *error);

/* The members of whittle_kernel_mode. */
whittle_status whittle_kernel_observe(whittle_diagnosis *diagnosis, whittle_triage *out,
                                      whittle_error *error);
whittle_status whittle_kernel_run(whittle_subject *subject, const whittle_setup *setup,
                                  whittle_observation *out, whittle_error *error);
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
