/* Gets the original through Oclgrind. */
#ifndef WHITTLE_MODES_KERNEL_REFERENCE_H
#define WHITTLE_MODES_KERNEL_REFERENCE_H

#include "modes/kernel/state.h"

/* Oclgrind is thousands of times slower than a device, so a large launch is cut down as far as it
 * still fails. `*shown` then holds the runs of the smaller one. */
whittle_status whittle_reference_cut(whittle_kernel *kernel, whittle_bench *bench,
                                     whittle_showing *shown, whittle_launch *launch);

/* Sets the oracle's simulation. Turns off the checks that cannot follow this kernel, and those
 * whose findings cannot explain a failure. */
whittle_status whittle_reference_take(whittle_kernel *kernel, whittle_bench *bench,
                                      const whittle_fileset *files);

#endif
