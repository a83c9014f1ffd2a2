/* What the runs on the original were seen to need outside the slot. All keepers share it, as files
 * in a folder that no job can write to. */
#ifndef WHITTLE_RUNNER_SANDBOX_GRANTS_H
#define WHITTLE_RUNNER_SANDBOX_GRANTS_H

#include "base/text.h"

/* Lists of paths: the folders that get an overlay, and the files and folders that the kernel is to
 * leave writable. */
#define WHITTLE_GRANTED_LAYERS "layers"
#define WHITTLE_GRANTED_PATHS "paths"

whittle_strings whittle_grants_read(whittle_arena *arena, const char *grants, const char *list);
bool whittle_grants_add(whittle_arena *arena, const char *grants, const char *list,
                        const char *path);

/* What jobs are expected to do to a path. Each includes those before it. */
typedef enum whittle_grant_level {
    WHITTLE_GRANT_ATTRIBUTES, /* change its mode, owner or times */
    WHITTLE_GRANT_ITSELF,     /* write, move or remove it */
    WHITTLE_GRANT_TREE        /* the same for all that is in it, since a job made it */
} whittle_grant_level;

void whittle_grants_mark(whittle_arena *arena, const char *grants, const char *path,
                         whittle_grant_level mark);
bool whittle_grants_marked(whittle_arena *arena, const char *grants, const char *path,
                           whittle_grant_level least);

#endif
