/* Keeps one job from changing files outside its slot.
 *
 * The kernel draws the line: a mount namespace in which all else is read-only or lies under an
 * overlay, or else Landlock. Both know only whole folders, so the keeper also supervises each
 * system call that would change a file; see supervisor.h. */
#ifndef WHITTLE_RUNNER_SANDBOX_SANDBOX_H
#define WHITTLE_RUNNER_SANDBOX_SANDBOX_H

#include "runner/protocol.h"

#include <linux/filter.h>

typedef struct whittle_mount {
    const char *path;
    const char *upper, *work; /* of an overlay; NULL if `path` itself becomes writable */
    bool required;
    int tree; /* the child's own */
} whittle_mount;

typedef struct whittle_sandbox {
    whittle_arena *arena;
    const whittle_job_request *request;
    const char *grants; /* see grants.h */

    whittle_strings unguarded; /* the slot, and all else that a job may change at will */
    whittle_strings granted;   /* writable for the kernel, but guarded by the supervisor */
    whittle_strings layers;    /* besides the input's root */

    WHITTLE_LIST(whittle_mount) mounts; /* outer ones first */
    const char *user_map, *group_map;
    struct sock_fprog filter;
} whittle_sandbox;

/* Where programs make temporary files whatever TMPDIR says. */
bool whittle_folder_is_temporary(const char *path);

/* Whether the path is one of `tops`, or lies below one. */
bool whittle_path_is_within(const whittle_strings *tops, const char *path);

whittle_status whittle_sandbox_prepare(whittle_arena *arena, const whittle_job_request *request,
                                       whittle_sandbox *out, whittle_error *error);

/* The best kind that works with this scratch folder, found by trying. */
whittle_sandbox_kind whittle_sandbox_choose(whittle_arena *arena, const char *scratch);

/* The rest is for the child after vfork: no lock, no heap, and errno says why a call failed. */
bool whittle_sandbox_enter(whittle_sandbox *sandbox);
bool whittle_mounts_enter(whittle_sandbox *sandbox);
bool whittle_landlock_enter(const whittle_sandbox *sandbox);

/* Returns the descriptor on which the supervisor hears of system calls, or -1. From here on the
 * child must not touch a file until the keeper runs again, except by execveat(). */
int whittle_sandbox_listen(const whittle_sandbox *sandbox);

#endif
