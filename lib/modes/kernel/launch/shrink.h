/* Smaller launches: for Oclgrind, and as the launch's share of the reduction. */
#ifndef WHITTLE_MODES_KERNEL_LAUNCH_SHRINK_H
#define WHITTLE_MODES_KERNEL_LAUNCH_SHRINK_H

#include "modes/kernel/launch/launch.h"

typedef WHITTLE_LIST(whittle_launch) whittle_launches;

/* Launches that differ from this one in one respect, boldest first. Arguments that the kernel has
 * no parameter for are only offered to go. */
whittle_launches whittle_launch_shrink(whittle_arena *arena, const whittle_launch *launch,
                                       const whittle_entry_point *entry);

/* Half as many work-groups along the longest dimension. False if there is only one. */
bool whittle_launch_halve(whittle_launch *launch);

/* The size in bytes of the largest buffer or image. */
size_t whittle_launch_largest(const whittle_launch *launch, const whittle_entry_point *entry);

/* These three change a copy of the arguments, and return whether there was any to change. */

/* The launch had `items` work-items. Shrinks the buffers that hold a whole number of values for
 * each in proportion. */
bool whittle_launch_scale(whittle_arena *arena, whittle_launch *launch, size_t items,
                          const whittle_entry_point *entry);

/* Leaves of each buffer and image the first `size` bytes at most. */
bool whittle_launch_truncate(whittle_arena *arena, whittle_launch *launch, size_t size,
                             const whittle_entry_point *entry);

/* Halves the integer arguments up to `largest` until they are `most` at most. */
bool whittle_launch_lower(whittle_arena *arena, whittle_launch *launch, size_t most, size_t largest,
                          const whittle_entry_point *entry);

/* With just the arguments that the kernel has parameters for, in its order. */
whittle_launch whittle_launch_fit(whittle_arena *arena, const whittle_launch *launch,
                                  const whittle_entry_point *entry);

#endif
