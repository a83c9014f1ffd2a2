/* A helper is started by a go-between that exits at once. The go-between shares the host's
 * memory, so starting costs the same however large the host is, and it has no exit signal, so
 * the host's SIGCHLD handler and its waitpid(-1) see neither process. */
#include "base/helper.h"

#include "base/fs.h"
#include "base/locations.h"
#include "base/message.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    GO_BETWEEN_STACK = 256 << 10,
    MARK_CLOSE_ON_EXEC = 4 /* CLOSE_RANGE_CLOEXEC, which older headers lack */
};

/* From the folder of the library or executable: an installation, then the build tree. */
static const char *const places[] = {
    "../" WHITTLE_HELPERS_RELATIVE, "../../" WHITTLE_HELPERS_RELATIVE, "", "lib", "../lib",
};

static const char *look_in(whittle_arena *arena, const char *folder, const char *name)
{
    const char *path = whittle_path_absolute(arena, folder, name);
    return access(path, R_OK) == 0 ? path : NULL;
}

static const char *look_around(whittle_arena *arena, const char *binary, const char *name)
{
    char real[PATH_MAX];
    if (!realpath(binary, real))
        return NULL;
    const char *folder = whittle_path_folder(arena, real), *path = NULL;
    for (size_t i = 0; !path && i < WHITTLE_COUNT(places); i++)
        path = look_in(arena, whittle_path_join(arena, folder, places[i]), name);
    return path;
}

whittle_status whittle_helper_find(whittle_arena *arena, const char *folder, const char *name,
                                   const char **path, whittle_error *error)
{
    Dl_info library;
    *path = folder ? look_in(arena, folder, name) : NULL;
    if (!*path && dladdr(places, &library) && strchr(library.dli_fname, '/'))
        *path = look_around(arena, library.dli_fname, name);
    if (!*path)
        *path = look_around(arena, "/proc/self/exe", name);
    if (!*path)
        *path = look_in(arena, WHITTLE_HELPERS_INSTALLED, name);
    if (*path)
        return WHITTLE_OK;
    return whittle_fail(error, WHITTLE_ERR_SYSTEM, "cannot find the helper program %s in %s", name,
                        folder ? folder : WHITTLE_HELPERS_INSTALLED);
}

/* clone() by its other name. ThreadSanitizer takes any call of the first for a fork, and then
 * stops seeing the locks of the thread that made it. */
int __clone(int (*body)(void *), void *stack, int flags, void *context, ...);

typedef struct launch {
    const char *path;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
} launch;

/* Linux may share the CPU out by session first. A new one is not nice unless it is told to be. */
static void pass_on_niceness(pid_t process)
{
    char path[40], number[16];
    int niceness = getpriority(PRIO_PROCESS, 0);
    snprintf(path, sizeof path, "/proc/%d/autogroup", process);
    long group = niceness > 0 ? syscall(SYS_openat, AT_FDCWD, path, O_WRONLY) : -1;
    if (group >= 0)
        syscall(SYS_write, group, number, (size_t)snprintf(number, sizeof number, "%d", niceness));
}

/* Has descriptors of its own, so it can keep the host's from the helper. Its exit status is an
 * errno. */
static int go_between(void *context)
{
    launch *helper = context;
    syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, MARK_CLOSE_ON_EXEC);
    pid_t process;
    char *arguments[] = { (char *)helper->path, NULL };
    int cause = posix_spawn(&process, helper->path, &helper->actions, &helper->attributes,
                            arguments, environ);
    if (cause == 0)
        pass_on_niceness(process);
    return cause;
}

/* Returns an errno. */
static int prepare(launch *helper, int socket)
{
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&helper->attributes);
    posix_spawnattr_setsigdefault(&helper->attributes, &all);
    posix_spawnattr_setsigmask(&helper->attributes, &none);
    posix_spawnattr_setflags(&helper->attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    posix_spawn_file_actions_init(&helper->actions);
    int cause = posix_spawn_file_actions_adddup2(&helper->actions, socket, WHITTLE_HELPER_SOCKET);
    for (int stream = STDIN_FILENO; !cause && stream <= STDERR_FILENO; stream++)
        cause = posix_spawn_file_actions_addopen(&helper->actions, stream, "/dev/null", O_RDWR, 0);
    return cause;
}

/* Returns an errno. */
static int run_go_between(launch *helper)
{
    char *stack = mmap(NULL, GO_BETWEEN_STACK, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return errno;

    /* The host's signal handlers must not run in the go-between. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int status, cause;
    pid_t child = __clone(go_between, stack + GO_BETWEEN_STACK, CLONE_VM | CLONE_VFORK, helper);
    if (child < 0 || waitpid(child, &status, __WCLONE) < 0)
        cause = errno;
    else
        cause = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    munmap(stack, GO_BETWEEN_STACK);
    return cause;
}

/* Returns an errno. */
static int spawn_orphan(const char *path, int socket)
{
    launch helper = { .path = path };
    int cause = prepare(&helper, socket);
    if (cause == 0)
        cause = run_go_between(&helper);
    posix_spawn_file_actions_destroy(&helper.actions);
    posix_spawnattr_destroy(&helper.attributes);
    return cause;
}

whittle_status whittle_helper_start(const char *path, int *socket, whittle_error *error)
{
    int theirs;
    if (!whittle_socket_pair(socket, &theirs))
        return whittle_fail_errno(error, "cannot start %s", path);
    int cause = spawn_orphan(path, theirs);
    close(theirs);
    if (cause == 0)
        return WHITTLE_OK;
    close(*socket);
    *socket = -1;
    errno = cause;
    return whittle_fail_errno(error, "cannot start %s", path);
}
