/* Compares the dumped buffers of two runs of one launch. */
#ifndef WHITTLE_MODES_KERNEL_MISMATCH_H
#define WHITTLE_MODES_KERNEL_MISMATCH_H

#include "modes/kernel/run.h"

typedef struct whittle_mismatch {
    size_t count;
    size_t nans;                   /* those where the actual value is NaN */
    whittle_text expected, actual; /* the first few, as lines of "name[index] = value" */
} whittle_mismatch;

/* Integers must be equal. `tolerance` is relative, and with any, subnormal numbers count as 0. */
whittle_mismatch whittle_dumps_compare(whittle_arena *arena, const whittle_launch *launch,
                                       const whittle_kernel_run *expected,
                                       const whittle_kernel_run *actual, double tolerance);

const whittle_dump *whittle_dump_find(const whittle_kernel_run *run, const char *name);

/* A buffer of three-lane vectors: every fourth value is padding, which a store may overwrite. */
bool whittle_dump_is_padded(const whittle_launch *launch, const whittle_kernel_run *run,
                            const char *name);

#endif
