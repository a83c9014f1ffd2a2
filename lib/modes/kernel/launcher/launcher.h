/* The parts of the launcher program. It does one job, or a few, and exits. So it releases nothing,
 * and any part may end it with a status from protocol.h. */
#ifndef WHITTLE_MODES_KERNEL_LAUNCHER_LAUNCHER_H
#define WHITTLE_MODES_KERNEL_LAUNCHER_LAUNCHER_H

#include "modes/kernel/launch/launch.h"
#include "modes/kernel/launcher/protocol.h"
#include "source/fileset.h"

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

/* One program on one device. */
typedef struct whittle_session {
    whittle_arena *arena;
    whittle_device device;
    cl_context context;
    cl_command_queue queue;
    const char *options;
    whittle_fileset units; /* the first has the kernel */
    bool links;            /* they are compiled apart */
    bool checks;           /* the device is Oclgrind, and looks for defects */
} whittle_session;

/* With `more_options` NULL this is the program under test, which shows its log and has to build.
 * Any other is NULL if it does not. `ending` is added to the first unit. */
cl_program whittle_program_build(const whittle_session *session, const char *more_options,
                                 const char *ending);

/* The one of that name, or all for NULL. Only the parameters of built-in types have a layout. */
whittle_entry_points whittle_program_kernels(const whittle_session *session, cl_program program,
                                             const char *only);

typedef WHITTLE_LIST(whittle_parameter *) whittle_parameters;

/* Sets their layouts, as far as one more build can tell them. */
void whittle_types_measure(const whittle_session *session, const whittle_parameters *parameters);

/* Runs the launch, and returns its dumps as they go into the report. */
whittle_text whittle_launcher_run(const whittle_session *session, cl_program program,
                                  const whittle_entry_point *entry, const whittle_launch *launch);

/* Adds checks to a program that Oclgrind has built. False if its LLVM is out of reach. */
bool whittle_bitcode_instrument(whittle_text bitcode, whittle_text *out);

#endif
