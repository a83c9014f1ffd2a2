/* What the tokens of an OpenCL source say about a kernel. */
#ifndef WHITTLE_MODES_KERNEL_PROBES_FEATURES_H
#define WHITTLE_MODES_KERNEL_PROBES_FEATURES_H

#include "source/fileset.h"

typedef struct whittle_cl_traits {
    unsigned features; /* those of rules.h */
    size_t dimensions; /* in which a work-item asks for its place; 0 if none does */
} whittle_cl_traits;

/* Functions and macros that the kernel cannot reach do not count. `kernel` may be NULL. */
whittle_cl_traits whittle_cl_traits_of(whittle_arena *arena, const whittle_fileset *files,
                                       const char *kernel);

#endif
