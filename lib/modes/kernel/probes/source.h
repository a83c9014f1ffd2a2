/* The edits that probes make to the tokens of an OpenCL source. */
#ifndef WHITTLE_MODES_KERNEL_PROBES_SOURCE_H
#define WHITTLE_MODES_KERNEL_PROBES_SOURCE_H

#include "source/fileset.h"

bool whittle_cl_mentions(whittle_arena *arena, const whittle_fileset *files, const char *name);

/* For whittle_setup.edit, with the name of the program's file as the context. */
whittle_fileset whittle_cl_forbid_contraction(whittle_arena *arena, const whittle_fileset *files,
                                              const void *program);
whittle_fileset whittle_cl_hide_option_macros(whittle_arena *arena, const whittle_fileset *files,
                                              const void *program);

#endif
