/* The mode of `whittle kernel`: one OpenCL source, built and run in two ways that disagree.
 *
 * The first .cl file of the input is the program. Its launch joins the input as one more file,
 * so that it is reduced, cached and resumed along with the source. The library is the same with
 * and without OpenCL: only the launcher program links it.
 *
 *     capture/    records the OpenCL calls of an application, and reads the record
 *     launch/     a launch and its data: deriving and shrinking them
 *     sim/        launch files
 *     launcher/   the program that loads a driver
 *     device/     one run of that program, on a device or in Oclgrind, and its buffers
 *     look/       finds a launch that fails, and which side is wrong
 *     probes/, verdict/ and report/ are as in the other modes */
#ifndef WHITTLE_MODES_KERNEL_KERNEL_H
#define WHITTLE_MODES_KERNEL_KERNEL_H

#include "diagnose/mode.h"

/* Without options of its own, debug takes release's: as they are on another device, and else only
 * what the source needs, with -cl-opt-disable. A device that was not given is the first. Even if
 * nothing fails, the finding's attachments may hold derived launches, to be edited.
 *
 * With a `command`, or with `runs_lines`, the input is what the application needs to run. The mode
 * replaces it by the program and the launch that go wrong. */
extern const whittle_mode whittle_kernel_mode;

/* Whether sources in C or C++ seem to call OpenCL. */
bool whittle_kernel_is_called(const whittle_fileset *files);

/* One line for each device, starting with the number that selects it. Without any, fails with
 * a message that says what to install. `helper_folder` may be NULL. */
whittle_status whittle_kernel_devices(whittle_arena *arena, whittle_runner *runner,
                                      const char *helper_folder, whittle_strings *out,
                                      whittle_error *error);

#endif
