/* From the evidence about a kernel to its verdict. */
#ifndef WHITTLE_MODES_KERNEL_VERDICT_RULES_H
#define WHITTLE_MODES_KERNEL_VERDICT_RULES_H

#include "diagnose/probe.h"

/* The topics of probes. */
enum {
    WHITTLE_CL_SIMULATION = 1, /* Oclgrind's run, with all its defects */
    WHITTLE_CL_CHECK,          /* one of its checks */
    WHITTLE_CL_REFERENCE,      /* its buffers are those of the working side alone */
    WHITTLE_CL_SECOND_RUN,     /* of the working side */
    WHITTLE_CL_CONFIGURATION,  /* both sides compile the same text */
    WHITTLE_CL_MATH,           /* the working side's floating-point options */
    WHITTLE_CL_STRICT_MATH,    /* neither contraction nor relaxed math, on either side */
    WHITTLE_CL_OTHER_OPTIONS,
    WHITTLE_CL_WORKAROUND, /* no rule rests on it */
    WHITTLE_CL_OPTIMISER,  /* Oclgrind's */
    WHITTLE_CL_ALIASING    /* that optimiser without strict aliasing */
};

/* The features. */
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
    WHITTLE_CL_UNPROVEN = 1 << 14,     /* its fault was seen only on a launch that we cut down */
    WHITTLE_CL_ONLY_OCLGRIND = 1 << 15 /* that is the working side */
};

#define WHITTLE_CL_OPTION_MACRO_NAMES                                                              \
    "__FAST_RELAXED_MATH__ __FAST_MATH__ __FINITE_MATH_ONLY__ __OPTIMIZE__ __NO_INLINE__"

extern const whittle_rule whittle_kernel_rules[];

#endif
