/* The mode of `whittle kernel`: one OpenCL source, built and run in two ways that disagree.
 *
 * The first .cl file of the input is the program. Its launch joins the input as one more file,
 * so that it is reduced, cached and resumed along with the source. The library is the same with
 * and without OpenCL: only the launcher program links it.
 *
 *     launch/     launch files: reading, deriving, shrinking, and comparing their buffers
 *     launcher/   the program that loads a driver
 *     device/     one run of that program, on a device or in Oclgrind
 *     host/       the host program of the report */
#ifndef WHITTLE_MODES_KERNEL_KERNEL_H
#define WHITTLE_MODES_KERNEL_KERNEL_H

#include "diagnose/mode.h"

/* Without options of its own, debug takes release's: as they are on another device, and else only
 * what the source needs, with -cl-opt-disable. A device that was not given is the first. Even if
 * nothing fails, the finding's attachments may hold derived launches, to be edited. */
extern const whittle_mode whittle_kernel_mode;

/* One line for each device, starting with the number that selects it. Without any, fails with
 * a message that says what to install. `helper_folder` may be NULL. */
whittle_status whittle_kernel_devices(whittle_arena *arena, whittle_runner *runner,
                                      const char *helper_folder, whittle_strings *out,
                                      whittle_error *error);

#endif
