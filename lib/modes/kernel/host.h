/* Writes host.c: the reduced kernel, its launch and both sides as one program, which needs only a
 * C compiler and an OpenCL driver. */
#ifndef WHITTLE_MODES_KERNEL_HOST_H
#define WHITTLE_MODES_KERNEL_HOST_H

#include "modes/kernel/state.h"

/* The program prints these as it starts each stage on the failing side. */
#define WHITTLE_HOST_BUILDING "Failing side: building"
#define WHITTLE_HOST_RUNNING "Failing side: running"

/* `launch` fits the kernel, and is empty if the failure is in the build. `shown` holds the runs of
 * `files` under `sides`. */
whittle_text whittle_host_write(const whittle_kernel *kernel, const whittle_fileset *files,
                                const whittle_launch *launch, const whittle_pairing *sides,
                                const whittle_showing *shown);

#endif
