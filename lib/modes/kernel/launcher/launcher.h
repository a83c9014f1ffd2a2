/* The parts of the launcher program. It does one job and exits, so it releases nothing, and any
 * part may end it with a status from protocol.h. */
#ifndef WHITTLE_MODES_KERNEL_LAUNCHER_LAUNCHER_H
#define WHITTLE_MODES_KERNEL_LAUNCHER_LAUNCHER_H

#include "modes/kernel/launch/launch.h"
#include "modes/kernel/launcher/protocol.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

typedef struct whittle_device {
    cl_platform_id platform;
    cl_device_id id;
    const char *name; /* "PLATFORM: DEVICE" */
} whittle_device;

typedef WHITTLE_LIST(whittle_device) whittle_devices;

_Noreturn void whittle_launcher_quit(int status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Quits with `status` unless `result`, returned by the function `call`, is CL_SUCCESS. */
void whittle_launcher_check(cl_int result, int status, const char *call);

/* Never empty. */
whittle_devices whittle_devices_list(whittle_arena *arena);

/* `wanted` is a number in that list, or part of a name in any case. */
whittle_device whittle_device_choose(whittle_arena *arena, const char *wanted);

/* Lines with the versions of the platform, the device and the driver. */
const char *whittle_device_describe(whittle_arena *arena, const whittle_device *device);

/* Runs the launch, and adds each dumped buffer to the report. */
void whittle_launcher_run(cl_context context, cl_device_id device, cl_program program,
                          const whittle_entry_point *entry, const whittle_launch *launch,
                          bool simulated, whittle_buffer *report);

/* Adds checks to a program that Oclgrind has built. False if its LLVM is out of reach. */
bool whittle_arithmetic_instrument(whittle_text bitcode, whittle_text *out);

#endif
