/* The kernel does the walking, from the process's root. It would take /proc/self for us, and does
 * not follow the links of /proc from another root, so such paths are opened as they are. */
#include "runner/sandbox/resolve.h"

#include "base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 /* as in Linux */
};

static const char *in_proc(whittle_arena *arena, pid_t process, const char *path)
{
    static const char *const aliases[][2] = {
        { "/proc/self", "" },      { "/proc/thread-self", "" }, { "/dev/fd", "/fd" },
        { "/dev/stdin", "/fd/0" }, { "/dev/stdout", "/fd/1" },  { "/dev/stderr", "/fd/2" },
    };
    for (size_t i = 0; i < WHITTLE_COUNT(aliases); i++) {
        const char *rest = whittle_path_below(aliases[i][0], path);
        if (rest)
            return whittle_path_join(
                arena, whittle_format(arena, "/proc/%d%s", process, aliases[i][1]), rest);
    }
    return whittle_path_below("/proc", path) ? path : NULL;
}

/* Returns a descriptor that closes with the arena, or -1. */
static int find(whittle_arena *arena, pid_t process, const char *path, bool follows)
{
    const int flags = O_PATH | O_CLOEXEC | (follows ? 0 : O_NOFOLLOW);
    const char *special =
        follows || !whittle_starts_with(path, "/dev/std") ? in_proc(arena, process, path) : NULL;
    int file = open(special ? special : whittle_format(arena, "/proc/%d/root", process),
                    special ? flags : O_PATH | O_CLOEXEC);
    if (file >= 0 && !special) {
        struct open_how how = { .flags = (uint64_t)flags, .resolve = RESOLVE_IN_ROOT };
        int root = file;
        whittle_arena_defer_close(arena, root);
        /* A rename or mount anywhere on the machine makes a walk through `..` start again. */
        do
            file = (int)syscall(SYS_openat2, root, path, &how, sizeof how);
        while (file < 0 && errno == EAGAIN);
    }
    if (file >= 0)
        whittle_arena_defer_close(arena, file);
    return file;
}

static whittle_resolved describe(whittle_arena *arena, int file)
{
    char path[PATH_MAX] = "";
    struct stat about;
    if (file < 0 || fstat(file, &about) != 0 ||
        readlink(whittle_format(arena, "/proc/self/fd/%d", file), path, sizeof path - 1) < 0)
        return (whittle_resolved){ .error = errno };
    bool named = *path == '/' && about.st_nlink > 0;
    return (whittle_resolved){ .path = named ? whittle_format(arena, "%s", path) : NULL,
                               .type = about.st_mode & S_IFMT };
}

whittle_resolved whittle_path_find(whittle_arena *arena, pid_t process, const char *path,
                                   bool follows)
{
    return describe(arena, find(arena, process, path, follows));
}

whittle_resolved whittle_path_resolve(whittle_arena *arena, pid_t process, const char *path,
                                      bool follows)
{
    for (int links = 0; links < MOST_LINKS; links++) {
        whittle_resolved found = whittle_path_find(arena, process, path, follows);
        if (found.error != ENOENT || !*path)
            return found;

        while (path[1] && whittle_ends_with(path, "/"))
            path = whittle_path_folder(arena, path);
        const char *name = whittle_path_base(path);
        int folder = find(arena, process, whittle_path_folder(arena, path), true);
        found = describe(arena, folder);
        if (!found.path)
            return found;

        /* Writing through a dangling link makes its target. */
        char target[PATH_MAX] = "";
        if (!follows || readlinkat(folder, name, target, sizeof target - 1) < 0)
            return (whittle_resolved){ .path = whittle_path_join(arena, found.path, name) };
        path = whittle_path_join(arena, found.path, whittle_format(arena, "%s", target));
    }
    return (whittle_resolved){ .error = ELOOP };
}
