/* The buffers that a run leaves and what it prints, and how two runs of one launch differ. */
#ifndef WHITTLE_MODES_KERNEL_DEVICE_DUMPS_H
#define WHITTLE_MODES_KERNEL_DEVICE_DUMPS_H

#include "modes/kernel/launch/launch.h"
#include "modes/kernel/launcher/protocol.h"

/* Floating-point results this close may differ by rounding alone. */
#define WHITTLE_ROUNDING 1e-4

typedef struct whittle_dump {
    const char *name;
    whittle_text bytes;
} whittle_dump;

typedef WHITTLE_LIST(whittle_dump) whittle_dumps;

typedef struct whittle_mismatch {
    size_t count;
    size_t nans; /* those where the actual value is NaN */

    /* Those that are more than rounding even beside the largest value of their buffer. A sum that
     * should cancel is left with noise of that order. */
    size_t gross;
    whittle_text expected, actual; /* the first few, as lines of "name[index] = value" */
} whittle_mismatch;

/* Integers must be equal. `tolerance` is relative, and with any, subnormal numbers count as 0.
 * Padding is not compared, nor is the order in which work-items print. `entry` may be NULL. */
whittle_mismatch whittle_dumps_compare(whittle_arena *arena, const whittle_launch *launch,
                                       const whittle_entry_point *entry,
                                       const whittle_dumps *expected, const whittle_dumps *actual,
                                       double tolerance);

const whittle_dump *whittle_dump_find(const whittle_dumps *dumps, const char *name);

/* The type in which a buffer is compared: the kernel's own, unless that is built in and has no
 * padding. Then the launch has the say. */
whittle_cl_type whittle_dump_type(whittle_arena *arena, const whittle_entry_point *entry,
                                  const whittle_kernel_arg *argument);

/* The lines in order. */
whittle_text whittle_printed_sort(whittle_arena *arena, whittle_text printed);

#endif
