/* From the evidence about a kernel to its verdict. */
#ifndef WHITTLE_MODES_KERNEL_VERDICT_RULES_H
#define WHITTLE_MODES_KERNEL_VERDICT_RULES_H

#include "diagnose/probe.h"
#include "modes/kernel/probes/features.h"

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

extern const whittle_rule whittle_kernel_rules[];

#endif
