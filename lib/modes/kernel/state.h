/* What the parts of the kernel oracle share. `open` and `diagnose` fill it in; from then on it is
 * only read, by any number of threads. */
#ifndef WHITTLE_MODES_KERNEL_STATE_H
#define WHITTLE_MODES_KERNEL_STATE_H

#include "modes/kernel/mismatch.h"
#include "modes/kernel/simulator.h"

#define WHITTLE_LAUNCH_NAME "launch.sim"

/* Floating-point results this close may differ by rounding alone. */
#define WHITTLE_ROUNDING 1e-4

/* The macros by which a source can tell what options it is built with. */
#define WHITTLE_OPTION_MACROS                                                                      \
    "__FAST_RELAXED_MATH__", "__FAST_MATH__", "__FINITE_MATH_ONLY__", "__OPTIMIZE__",              \
        "__NO_INLINE__"

/* A change that a probe makes to the source, for both sides. */
typedef enum whittle_rewrite {
    WHITTLE_REWRITE_NOTHING,
    WHITTLE_REWRITE_CONTRACTION, /* FP_CONTRACT is off */
    WHITTLE_REWRITE_MACROS       /* none of WHITTLE_OPTION_MACROS seems to be defined */
} whittle_rewrite;

/* Two builds to set against each other. */
typedef struct whittle_pairing {
    whittle_side failing, working;
    whittle_rewrite rewrite;
} whittle_pairing;

/* What a pairing does with a program. */
typedef struct whittle_showing {
    bool fails; /* as the original does, while the working side works */
    bool works; /* neither side goes wrong, and they agree */
    whittle_kernel_run failing, working;
    whittle_mismatch mismatch;
} whittle_showing;

/* A probe's answer for the original, which every reduced program must give too. */
typedef struct whittle_invariant {
    whittle_pairing pairing;
    bool cures;
} whittle_invariant;

typedef struct whittle_kernel {
    whittle_oracle oracle;
    whittle_arena *arena;
    whittle_runner *runner;
    const whittle_input *input;
    whittle_launcher launcher;
    whittle_simulator simulator;
    bool diagnose_only;

    /* The failure. Without `has_working`, there is no side to compare with but Oclgrind. */
    whittle_pairing sides;
    bool has_working;
    whittle_symptom symptom;
    double tolerance;
    double patience, hang_patience; /* for the original; and what makes a candidate a hang */
    double build_effort;            /* of the slower side, before the driver had it cached */

    /* The original, with the launch as it was given or derived, and its runs. */
    whittle_fileset original;
    whittle_launch launch;
    bool derived, only_rounding;
    whittle_showing shown;

    /* Oclgrind on the input, whose launch is cut down if the original's is too large for it. */
    whittle_simulation simulation;
    bool reference_agrees; /* with the working side's buffers, and not with the failing side's */

    /* What `diagnose` asks of every candidate. */
    bool guarded;
    unsigned required_flaws;
    bool optimiser_agrees;
    WHITTLE_LIST(whittle_invariant) invariants;
} whittle_kernel;

/* Runs `body` with a bench on a slot of its own, in the oracle's arena. */
whittle_status whittle_kernel_with_bench(whittle_kernel *kernel,
                                         whittle_status (*body)(whittle_kernel *, whittle_bench *,
                                                                void *),
                                         void *context, whittle_error *error);

/* Empty if the set has no launch that can be read. */
whittle_launch whittle_kernel_launch_of(const whittle_kernel *kernel, whittle_arena *arena,
                                        const whittle_fileset *files);

/* The input's files with this launch. */
whittle_fileset whittle_kernel_with_launch(const whittle_kernel *kernel,
                                           const whittle_launch *launch);

/* A copy of the set, in which the file `name` is added or replaced. */
whittle_fileset whittle_files_with(whittle_arena *arena, const whittle_fileset *files,
                                   const char *name, whittle_text text);

void whittle_files_drop(whittle_arena *arena, whittle_fileset *files, const char *name);

/* Whether any source file has a name or keyword that starts with one of the NULL-ended words. */
bool whittle_files_mention(whittle_arena *arena, const whittle_fileset *files,
                           const char *const *prefixes);

/* Runs the failing side, and the working side if that can still matter. `known` is a run to use
 * in its place, or NULL. */
whittle_status whittle_kernel_show(const whittle_kernel *kernel, whittle_bench *bench,
                                   const whittle_fileset *files, const whittle_pairing *pairing,
                                   const whittle_kernel_run *known, whittle_showing *out);

/* Whether Oclgrind's optimiser keeps the buffers of `reference`: yes, no, or unknown. */
whittle_status whittle_kernel_optimise(const whittle_kernel *kernel, whittle_bench *bench,
                                       const whittle_fileset *files,
                                       const whittle_kernel_run *reference, const char *option,
                                       whittle_answer *out);

/* Describes the input in the finding, so that a run that goes no further has a report. */
whittle_status whittle_kernel_present(const whittle_kernel *kernel, whittle_bench *bench,
                                      whittle_finding *finding);

whittle_status whittle_kernel_judge(whittle_oracle *oracle, whittle_trial *trial,
                                    whittle_error *error);
whittle_status whittle_kernel_audit(whittle_oracle *oracle, whittle_trial *trial,
                                    whittle_error *error);
whittle_status whittle_kernel_diagnose(whittle_oracle *oracle, whittle_finding *finding,
                                       whittle_error *error);
whittle_status whittle_kernel_conclude(whittle_oracle *oracle, const whittle_fileset *result,
                                       whittle_finding *finding, whittle_error *error);
void whittle_kernel_advise(whittle_oracle *oracle, whittle_advice *advice);

#endif
