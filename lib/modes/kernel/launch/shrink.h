/* The launch's share of the reduction. */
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

/* The launch had `items` work-items. Shrinks the buffers that hold a whole number of values for
 * each in proportion, and returns whether there were any. */
bool whittle_launch_scale(whittle_arena *arena, whittle_launch *launch, size_t items,
                          const whittle_entry_point *entry);

/* With just the arguments that the kernel has parameters for, in its order. */
whittle_launch whittle_launch_fit(whittle_arena *arena, const whittle_launch *launch,
                                  const whittle_entry_point *entry);

#endif
