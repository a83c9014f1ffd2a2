/* Makes up a launch from a kernel's signature. */
#ifndef WHITTLE_MODES_KERNEL_DERIVE_H
#define WHITTLE_MODES_KERNEL_DERIVE_H

#include "modes/kernel/state.h"

/* The same source always gives the same launch. Has the device work out the size of each type
 * that is not built in. WHITTLE_ERR_ARGUMENT means that a parameter is of a kind, such as an
 * image, that a launch cannot describe. */
whittle_status whittle_launch_derive(const whittle_kernel *kernel, whittle_bench *bench,
                                     const whittle_entry_point *entry, whittle_launch *out);

/* Fails in the same way, for a launch that the user wrote. */
whittle_status whittle_entry_point_check(const whittle_entry_point *entry, whittle_error *error);

#endif
