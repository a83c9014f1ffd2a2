/* What is known of a kernel without a probe: from its tokens, its launch and the first runs. */
#ifndef WHITTLE_MODES_KERNEL_PROBES_FEATURES_H
#define WHITTLE_MODES_KERNEL_PROBES_FEATURES_H

#include "source/fileset.h"

enum {
    WHITTLE_CL_DERIVED = 1 << 0,       /* the launch is a guess */
    WHITTLE_CL_ONLY_ROUNDING = 1 << 1, /* the buffers differ by no more than that */
    WHITTLE_CL_ONE_SIDED = 1 << 2,     /* no side works */
    WHITTLE_CL_TWO_DEVICES = 1 << 3,
    WHITTLE_CL_FLOATS = 1 << 4,
    WHITTLE_CL_OPTION_MACROS = 1 << 5, /* the source can tell what options it is built with */
    WHITTLE_CL_DEVICE_MACROS = 1 << 6, /* it tests macros that a driver may define */
    WHITTLE_CL_UNSPECIFIED = 1 << 7,   /* the kernel uses what OpenCL leaves to the device */
    WHITTLE_CL_INEXACT = 1 << 8,       /* or functions that are allowed a small error */
    WHITTLE_CL_ORDER = 1 << 9,         /* its results may depend on the order of work-items */
    WHITTLE_CL_GROUPS = 1 << 10,       /* it can tell the size of its work-group */
    WHITTLE_CL_RANGE = 1 << 11,        /* or the number of work-items */
    WHITTLE_CL_WORK_DIM = 1 << 12,     /* or that of dimensions */
    WHITTLE_CL_UNIONS = 1 << 13,
    WHITTLE_CL_UNPROVEN = 1 << 14,      /* its fault was seen only on a launch that we cut down */
    WHITTLE_CL_ONLY_OCLGRIND = 1 << 15, /* that is the working side */
    WHITTLE_CL_COPIES_PADDING = 1 << 16 /* or else a member that is not set: Oclgrind cannot tell */
};

#define WHITTLE_CL_OPTION_MACRO_NAMES                                                              \
    "__FAST_RELAXED_MATH__ __FAST_MATH__ __FINITE_MATH_ONLY__ __OPTIMIZE__ __NO_INLINE__"

typedef struct whittle_cl_traits {
    unsigned features;
    size_t dimensions; /* in which a work-item asks for its place; 0 if none does */
} whittle_cl_traits;

/* Functions and macros that the kernel cannot reach do not count. `kernel` may be NULL. */
whittle_cl_traits whittle_cl_traits_of(whittle_arena *arena, const whittle_fileset *files,
                                       const char *kernel);

#endif
