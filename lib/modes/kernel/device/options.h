/* Options for clBuildProgram, as a call without a program. Its words keep their quotes, so that
 * the driver gets them as they were typed. */
#ifndef WHITTLE_MODES_KERNEL_DEVICE_OPTIONS_H
#define WHITTLE_MODES_KERNEL_DEVICE_OPTIONS_H

#include "source/input.h"
#include "toolchain/call.h"

#define WHITTLE_NO_OPTIMISATION "-cl-opt-disable"

whittle_call whittle_cl_options_split(whittle_arena *arena, const char *line);

/* Include folders become relative to the input's root, where jobs start. A driver is handed text
 * and not a file, so the folder of `source` is added if there are headers. */
whittle_call whittle_cl_options_parse(whittle_arena *arena, const char *line,
                                      const whittle_input *input, const char *source);
const char *whittle_cl_options_line(whittle_arena *arena, const whittle_call *options);

/* In whatever order. */
bool whittle_cl_options_equal(whittle_arena *arena, const whittle_call *a, const whittle_call *b);

/* Without the quotes around it. */
const char *whittle_cl_option_value(whittle_arena *arena, const whittle_argument *option);

/* Only what the source needs, and no optimisation. */
whittle_call whittle_cl_options_plain(whittle_arena *arena, const whittle_call *options);

/* With optimisation if it is off, and else without. */
whittle_call whittle_cl_options_other_level(whittle_arena *arena, const whittle_call *options);

#endif
