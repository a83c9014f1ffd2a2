/* The job's own view of the file system. Each mount is made detached while all is still writable,
 * then all becomes read-only, and then they are put in place. They go with the last process. */
#include "runner/sandbox/sandbox.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/mount.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool write_setting(const char *path, const char *value)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    return file >= 0 && write(file, value, strlen(value)) > 0 && close(file) == 0;
}

/* Root does without a user namespace, in which it could not read other users' files. */
static bool unshare_mounts(const whittle_sandbox *sandbox)
{
    return unshare(CLONE_NEWNS) == 0 || (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
                                         write_setting("/proc/self/setgroups", "deny") &&
                                         write_setting("/proc/self/uid_map", sandbox->user_map) &&
                                         write_setting("/proc/self/gid_map", sandbox->group_map));
}

static bool change_all(struct mount_attr change)
{
    return syscall(SYS_mount_setattr, AT_FDCWD, "/", AT_RECURSIVE, &change, sizeof change) == 0;
}

static bool set_flag(int context, const char *name)
{
    return syscall(SYS_fsconfig, context, FSCONFIG_SET_FLAG, name, NULL, 0) == 0;
}

/* By descriptor, since an option is short and gives a meaning to commas and colons. It stays open,
 * as older kernels look only when the file system is made. */
static bool set_folder(int context, const char *name, const char *path)
{
    char link[32];
    int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
    return folder >= 0 && syscall(SYS_fsconfig, context, FSCONFIG_SET_STRING, name, link, 0) == 0;
}

/* Unless it is volatile, unmounting waits for the whole disk. */
static int make_overlay(const whittle_mount *overlay)
{
    int context = (int)syscall(SYS_fsopen, "overlay", FSOPEN_CLOEXEC);
    bool made = context >= 0 && set_folder(context, "lowerdir", overlay->path) &&
                set_folder(context, "upperdir", overlay->upper) &&
                set_folder(context, "workdir", overlay->work) && set_flag(context, "userxattr") &&
                set_flag(context, "volatile") &&
                syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0;
    return made ? (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0) : -1;
}

static int detach(const whittle_mount *mount)
{
    if (mount->upper)
        return make_overlay(mount);
    return (int)syscall(SYS_open_tree, AT_FDCWD, mount->path,
                        OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE);
}

static bool attach(const whittle_mount *mount)
{
    return mount->tree >= 0 && syscall(SYS_move_mount, mount->tree, "", AT_FDCWD, mount->path,
                                       MOVE_MOUNT_F_EMPTY_PATH) == 0;
}

bool whittle_mounts_enter(whittle_sandbox *sandbox)
{
    if (!unshare_mounts(sandbox) || !change_all((struct mount_attr){ .propagation = MS_SLAVE }))
        return false;

    /* Any but the candidate's may fail, as for a path that has gone. It then stays read-only. */
    bool all_writable = false;
    WHITTLE_EACH (mount, &sandbox->mounts) {
        bool whole = strcmp(mount->path, "/") == 0;
        all_writable |= whole;
        mount->tree = whole ? -1 : detach(mount);
        if (mount->tree < 0 && mount->required)
            return false;
    }
    if (!all_writable && !change_all((struct mount_attr){ .attr_set = MOUNT_ATTR_RDONLY }))
        return false;
    WHITTLE_EACH (mount, &sandbox->mounts)
        if (!attach(mount) && mount->required)
            return false;

    /* With these, root could undo the mounts, or reach the real ones through /proc/PID/root. */
    return prctl(PR_CAPBSET_DROP, CAP_SYS_ADMIN, 0, 0, 0) == 0 &&
           prctl(PR_CAPBSET_DROP, CAP_SYS_PTRACE, 0, 0, 0) == 0;
}
