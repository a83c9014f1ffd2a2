/* A launch on disk, in Oclgrind's .sim format: words, with # comments, in this order.
 *
 *     program.cl  kernel  GLOBAL_X Y Z  LOCAL_X Y Z
 *     <size=BYTES [TYPE] [fill=V | range=FIRST:STEP:LAST | noinit | null] [hex] [ro | wo] [dump]>
 *     values, unless the header gave them
 *     ... and so on for each parameter
 *
 * Ours add `auto` for the local size, then `offset X Y Z` and `dimensions N`, and these words of a
 * header: struct=, file=, share=, at=, image2d= and its like, format= and sampler=. The format
 * gives arguments by position, so the files that we write name each one's parameter in a comment.
 */
#ifndef WHITTLE_MODES_KERNEL_SIM_SIM_H
#define WHITTLE_MODES_KERNEL_SIM_SIM_H

#include "modes/kernel/launch/launch.h"

/* Reads a user's file, whose arguments belong by position to a kernel among `entries`; or, if
 * `entries` is NULL, one that whittle_launch_write() wrote. `path` is only for messages. */
whittle_status whittle_launch_read(whittle_arena *arena, const char *path, whittle_text text,
                                   const whittle_entry_points *entries, whittle_launch *out,
                                   whittle_error *error);
whittle_text whittle_launch_write(whittle_arena *arena, const whittle_launch *launch);

/* Whether a header of a user's file has file=NAME. That can be told before the kernel is known. */
bool whittle_launch_reads(whittle_arena *arena, whittle_text text, const char *name);

#endif
