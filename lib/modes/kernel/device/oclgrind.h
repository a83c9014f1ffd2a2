/* Oclgrind runs a launch in place of a device, and reports the kernel's defects. */
#ifndef WHITTLE_MODES_KERNEL_DEVICE_OCLGRIND_H
#define WHITTLE_MODES_KERNEL_DEVICE_OCLGRIND_H

#include "modes/kernel/device/run.h"

/* The name that chooses it as the device of a side. */
#define WHITTLE_OCLGRIND "Oclgrind"

/* Indices of whittle_cl_defects. */
typedef enum whittle_cl_defect {
    /* The launcher adds the checks for these. */
    WHITTLE_CL_OVERFLOW,
    WHITTLE_CL_DIVISION,
    WHITTLE_CL_CONVERSION,
    /* Oclgrind sees these by itself, so a script can look for their patterns. */
    WHITTLE_CL_ACCESS,
    WHITTLE_CL_DIVERGENCE,
    WHITTLE_CL_RACE,
    WHITTLE_CL_UNINITIALISED,
    WHITTLE_CL_BUILT_IN,
    WHITTLE_CL_PARTIAL_COPY, /* mild: it takes some padding for members */
    /* Its compiler warns of these. */
    WHITTLE_CL_UNSEQUENCED,
    WHITTLE_CL_WARNING, /* mild: it may lie in code that never runs */
    WHITTLE_CL_DEFECTS
} whittle_cl_defect;

extern const whittle_defect_kind whittle_cl_defects[WHITTLE_CL_DEFECTS];

typedef struct whittle_oclgrind {
    const char *path; /* NULL if it is not installed */
    const whittle_pattern *patterns[WHITTLE_CL_DEFECTS], *report, *place;
    bool uninitialised;  /* off for kernels that this check cannot follow */
    bool uniform_writes; /* count work-items that store one and the same value as a race */
    bool quick;          /* run only the first and the last work-group */
} whittle_oclgrind;

whittle_oclgrind whittle_oclgrind_find(whittle_arena *arena);

bool whittle_oclgrind_is_device(const whittle_cl_build *build);

/* Build options as its compiler needs them. */
whittle_call whittle_oclgrind_options(whittle_arena *arena, const whittle_call *options);

/* The options that switch its checks on. */
const char *whittle_oclgrind_checks(whittle_arena *arena, const whittle_oclgrind *oclgrind);

/* A run that does not reach its end has an obstacle, besides its failure. With `checks`, it has the
 * first defect of each kind, in the order in which they happened, and the mild ones last. */
whittle_status whittle_oclgrind_observe(const whittle_oclgrind *oclgrind,
                                        const whittle_launcher *launcher, whittle_subject *subject,
                                        whittle_launcher_job job, whittle_observation *out,
                                        whittle_error *error);

bool whittle_oclgrind_saw(const whittle_observation *seen, whittle_cl_defect kind);

/* The first defect that is not mild, or NULL. */
const whittle_defect *whittle_oclgrind_proof(const whittle_observation *seen);

/* It ran to the end, and has no such defect. */
bool whittle_oclgrind_is_clean(const whittle_observation *seen);

/* "a data race at k.cl:5" */
const char *whittle_oclgrind_phrase(whittle_arena *arena, const whittle_defect *defect);

#endif
