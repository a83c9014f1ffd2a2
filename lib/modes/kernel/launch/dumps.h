/* The buffers that a run leaves, and how two runs of one launch differ in them. */
#ifndef WHITTLE_MODES_KERNEL_LAUNCH_DUMPS_H
#define WHITTLE_MODES_KERNEL_LAUNCH_DUMPS_H

#include "modes/kernel/launch/launch.h"

typedef struct whittle_dump {
    const char *name;
    whittle_text bytes;
} whittle_dump;

typedef WHITTLE_LIST(whittle_dump) whittle_dumps;

typedef struct whittle_mismatch {
    size_t count;
    size_t nans;                   /* those where the actual value is NaN */
    whittle_text expected, actual; /* the first few, as lines of "name[index] = value" */
} whittle_mismatch;

/* Integers must be equal. `tolerance` is relative, and with any, subnormal numbers count as 0. */
whittle_mismatch whittle_dumps_compare(whittle_arena *arena, const whittle_launch *launch,
                                       const whittle_entry_point *entry,
                                       const whittle_dumps *expected, const whittle_dumps *actual,
                                       double tolerance);

const whittle_dump *whittle_dump_find(const whittle_dumps *dumps, const char *name);

/* A buffer of three-lane vectors: every fourth value is padding, which a store may overwrite.
 * `entry` may be NULL. */
bool whittle_dump_is_padded(const whittle_entry_point *entry, const char *name);

#endif
