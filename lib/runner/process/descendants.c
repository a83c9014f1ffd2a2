/* Only a child's number is sure not to have passed to a stranger, since it is held until we reap
 * it. So killing goes a generation at a time, as each is orphaned. A child's process group goes
 * with it, which outruns any forking: the group lies in a session that the runner or a job started.
 */
#include "runner/process/descendants.h"

#include "base/clock.h"
#include "base/fs.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process that waits for a dead network disk cannot be hurried. It dies when it wakes. */
static const double LONGEST_DEATH = 10;

whittle_status whittle_descendants_adopt(whittle_error *error)
{
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 || access("/proc/thread-self/children", R_OK) != 0)
        return whittle_fail_errno(error, "cannot keep track of processes: whittle needs /proc, "
                                         "and a kernel with CONFIG_PROC_CHILDREN");
    return WHITTLE_OK;
}

static void add_children(whittle_arena *arena, pid_t parent, whittle_processes *out)
{
    whittle_error gone;
    whittle_strings threads;
    const char *tasks = whittle_format(arena, "/proc/%d/task", parent);
    whittle_folder_list(arena, tasks, &threads, &gone);
    WHITTLE_EACH (thread, &threads) {
        whittle_text list;
        whittle_file_read(arena, whittle_format(arena, "%s/%s/children", tasks, *thread), &list,
                          &gone);
        char *rest = (char *)list.bytes;
        for (long child; (child = strtol(rest, &rest, 10)) > 0;)
            WHITTLE_PUSH(arena, out, (pid_t)child);
    }
}

whittle_processes whittle_descendants_list(whittle_arena *arena, size_t most)
{
    whittle_processes family = { 0 };
    add_children(arena, getpid(), &family);
    for (size_t i = 0; i < family.count && family.count <= most; i++)
        add_children(arena, family.items[i], &family);
    return family;
}

void whittle_descendants_pause(whittle_arena *arena, bool paused)
{
    /* A stopped parent neither forks nor reaps, so its list of children holds. That is why they
     * stop from the top down, and go on from the bottom up. The second round catches a fork that
     * was under way. */
    for (int round = 0; paused && round < 2; round++) {
        whittle_processes family = { 0 };
        add_children(arena, getpid(), &family);
        for (size_t i = 0; i < family.count; i++) {
            kill(family.items[i], SIGSTOP);
            add_children(arena, family.items[i], &family);
        }
    }
    if (!paused) {
        whittle_processes family = whittle_descendants_list(arena, SIZE_MAX);
        while (family.count > 0)
            kill(family.items[--family.count], SIGCONT);
    }
}

static bool is_among(const whittle_processes *processes, pid_t process)
{
    WHITTLE_EACH (each, processes)
        if (*each == process)
            return true;
    return false;
}

/* False if there was nothing to kill. */
static bool kill_children(whittle_arena *arena, const whittle_processes *spared)
{
    whittle_processes children = { 0 };
    add_children(arena, getpid(), &children);
    bool found = false;
    WHITTLE_EACH (child, &children) {
        if (is_among(spared, *child))
            continue;
        pid_t group = getpgid(*child);
        if (group > 1 && group != getpgrp())
            kill(-group, SIGKILL);
        found |= kill(*child, SIGKILL) == 0;
        found |= waitpid(*child, NULL, WNOHANG | __WALL) > 0;
    }
    return found;
}

void whittle_descendants_end(whittle_arena *arena, const whittle_processes *spared)
{
    siginfo_t any;
    double deadline = whittle_now() + LONGEST_DEATH;
    for (useconds_t nap = 50; waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
         nap = WHITTLE_MIN(2 * nap, 10000)) {
        whittle_arena *round = whittle_arena_new(arena);
        bool found = kill_children(round, spared);
        whittle_arena_free(round);
        if (!found || whittle_now() > deadline)
            break;
        usleep(nap);
    }
}
