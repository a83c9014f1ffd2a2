/* Makes up launches from a kernel's signature. */
#ifndef WHITTLE_MODES_KERNEL_LAUNCH_DERIVE_H
#define WHITTLE_MODES_KERNEL_LAUNCH_DERIVE_H

#include "modes/kernel/launch/launch.h"

enum {
    WHITTLE_GUESSES = 8
};

/* How a guess after the first differs from that: "one work-group". */
const char *whittle_guess_name(size_t guess);

/* `dimensions` is how many the kernel asks about, from 0. The layouts' sizes must be known. The
 * same arguments always give the same launch. */
whittle_launch whittle_launch_derive(whittle_arena *arena, const whittle_entry_point *entry,
                                     size_t dimensions, size_t guess);

#endif
