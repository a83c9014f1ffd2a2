/* Finds the file that a path means to another process, with its mounts and its descriptors. */
#ifndef WHITTLE_RUNNER_SANDBOX_RESOLVE_H
#define WHITTLE_RUNNER_SANDBOX_RESOLVE_H

#include "base/text.h"

#include <sys/types.h>

typedef struct whittle_resolved {
    /* Free of links. NULL for what has no name, such as a pipe or a removed file. */
    const char *path;
    mode_t type; /* 0 if only its folder exists */
    int error;   /* errno, if it is not known where the path leads */
} whittle_resolved;

/* `path` is absolute. */
whittle_resolved whittle_path_resolve(whittle_arena *arena, pid_t process, const char *path,
                                      bool follows);

/* The same for a file that has to be there already, which is quicker if it is not. */
whittle_resolved whittle_path_find(whittle_arena *arena, pid_t process, const char *path,
                                   bool follows);

#endif
