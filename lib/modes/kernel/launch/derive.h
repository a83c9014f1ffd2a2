/* Makes up a launch from a kernel's signature. */
#ifndef WHITTLE_MODES_KERNEL_LAUNCH_DERIVE_H
#define WHITTLE_MODES_KERNEL_LAUNCH_DERIVE_H

#include "modes/kernel/launch/launch.h"
#include "source/fileset.h"

/* WHITTLE_ERR_ARGUMENT if a parameter is of a kind, such as an image, that no launch describes. */
whittle_status whittle_entry_point_check(const whittle_entry_point *entry, whittle_error *error);

/* Only a device knows the size of a type that is not built in. If `entry` has one, adds a kernel to
 * `*source` and gives its launch, whose one dump is `sizes` below. */
bool whittle_launch_for_sizes(whittle_arena *arena, const whittle_entry_point *entry,
                              whittle_text *source, whittle_text *launch);

/* The same source always gives the same launch. */
whittle_launch whittle_launch_derive(whittle_arena *arena, const whittle_fileset *files,
                                     const whittle_entry_point *entry, whittle_text sizes);

#endif
