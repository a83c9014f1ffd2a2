/* The limits of this process's control group, in version 2: the least of its own and of each group
 * above it. A container or a systemd unit often sees all of its host, and may use only a part. */
#ifndef WHITTLE_BASE_CGROUP_H
#define WHITTLE_BASE_CGROUP_H

#include "base/arena.h"

/* Each is INFINITY where there is no limit. */
typedef struct whittle_cgroup_limits {
    double cpus, bytes;
} whittle_cgroup_limits;

/* `root` stands before /proc and /sys, and is "" but in tests. */
whittle_cgroup_limits whittle_cgroup_read(whittle_arena *arena, const char *root);

#endif
