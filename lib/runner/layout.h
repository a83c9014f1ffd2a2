/* The scratch tree. Allocates nothing, since the library that watches commands uses it too. */
#ifndef WHITTLE_RUNNER_LAYOUT_H
#define WHITTLE_RUNNER_LAYOUT_H

#include <limits.h>
#include <stdbool.h>

/* Beside the slots. Jobs may write to the first alone. */
#define WHITTLE_SHARED "shared"
#define WHITTLE_CACHE WHITTLE_SHARED "/cache"
#define WHITTLE_GRANTS "grants"

/* The parts of a slot. */
#define WHITTLE_SLOT_WORK "work" /* a copy of the input, or the upper layer over its root */
#define WHITTLE_SLOT_TEMPORARY "tmp"
#define WHITTLE_SLOT_LAYERS "layers" /* the other upper layers, each under its absolute path */
#define WHITTLE_SLOT_MOUNTS "mounts" /* the kernel's work folders for all of these */
#define WHITTLE_SLOT_TRACE "trace"
#define WHITTLE_SLOT_PLAN "plan"
#define WHITTLE_SLOT_TAP WHITTLE_SLOT_TEMPORARY "/.whittle-input-" /* and the place of an exec */

/* Where a file is stored if a job wrote it at `path`, which is absolute and free of links. `root`
 * is the folder that `work` lies over, or "". False if the result is too long. */
bool whittle_slot_stored(const char *slot, const char *root, const char *path, char out[PATH_MAX]);

#endif
