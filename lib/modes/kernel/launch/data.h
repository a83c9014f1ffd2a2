/* Arguments whose values are raw bytes: from a running application, or from a file. */
#ifndef WHITTLE_MODES_KERNEL_LAUNCH_DATA_H
#define WHITTLE_MODES_KERNEL_LAUNCH_DATA_H

#include "modes/kernel/launch/launch.h"
#include "source/fileset.h"

/* The type in which to give `size` bytes for a parameter of this layout. */
whittle_cl_type whittle_cl_type_for(const whittle_cl_type *layout, size_t size);

/* Gives each argument that names one of `files` its `data`. */
void whittle_launch_attach(whittle_launch *launch, const whittle_fileset *files);

/* Writes each argument that has `data` in the plainest way that keeps its values: as one value, a
 * range or a short list, or else as a file that is named after it. Returns `files` with just those
 * files of a launch. */
whittle_fileset whittle_launch_settle(whittle_arena *arena, whittle_launch *launch,
                                      const whittle_fileset *files);

#endif
