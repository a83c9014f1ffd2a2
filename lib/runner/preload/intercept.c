/* The face of the preloaded library. The C library's exec functions call each other directly, so
 * each needs a stand-in; all of them come down to execve or posix_spawn. system() and popen() need
 * none, because the shell that they start inherits the library. */
#include "runner/preload/faults.h"
#include "runner/preload/launch.h"
#include "runner/preload/linker.h"
#include "runner/preload/target.h"

#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

static whittle_watch_plan plan;
static __typeof__(execve) *real_execve, *real_execvpe;
static __typeof__(posix_spawn) *real_spawn, *real_spawnp;

/* Called by the stand-ins too, since another library's constructor may run before this one. */
static void load(void)
{
    if (real_execve)
        return;
    int before = errno;
    real_execve = dlsym(RTLD_NEXT, "execve");
    real_execvpe = dlsym(RTLD_NEXT, "execvpe");
    real_spawn = dlsym(RTLD_NEXT, "posix_spawn");
    real_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");

    plan = whittle_watch_plan_load();
    if (plan.size && whittle_watch_plan_next(&plan, WHITTLE_PLAN_FAULTS, NULL))
        whittle_faults_catch(&plan);
    errno = before;
}

/* glibc gives a constructor the arguments of main(). */
__attribute__((constructor)) static void begin(int count, char **arguments)
{
    int before = errno;

    load();
    if (plan.below_compiler && count > 0)
        whittle_linker_begin(arguments);
    errno = before;
}

/* exit() runs the destructor, and a handler more often calls this. */
EXPORT void _exit(int status)
{
    whittle_faults_at_exit();
    for (;;)
        syscall(SYS_exit_group, status);
}

static int launch(whittle_exec_call call)
{
    load();
    return plan.size ? whittle_launch_watched(&plan, call) : call.start(&call);
}

/* A name that is not found is passed on, for the real function to report. */
static int search_and_launch(whittle_exec_call call)
{
    char found[PATH_MAX];
    const char *path =
        whittle_target_search(call.path, whittle_environment_find(environ, "PATH"), found);
    if (!path) {
        load();
        return call.start(&call);
    }
    call.path = path;
    return launch(call);
}

static int start_execve(const whittle_exec_call *call)
{
    return real_execve(call->path, call->arguments, call->environment);
}

static int start_execvpe(const whittle_exec_call *call)
{
    return real_execvpe(call->path, call->arguments, call->environment);
}

EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    return launch((whittle_exec_call){
        .path = path, .arguments = arguments, .environment = environment, .start = start_execve });
}

EXPORT int execv(const char *path, char *const arguments[])
{
    return launch((whittle_exec_call){
        .path = path, .arguments = arguments, .environment = environ, .start = start_execve });
}

EXPORT int execvpe(const char *name, char *const arguments[], char *const environment[])
{
    return search_and_launch((whittle_exec_call){
        .path = name, .arguments = arguments, .environment = environment, .start = start_execvpe });
}

EXPORT int execvp(const char *name, char *const arguments[])
{
    return search_and_launch((whittle_exec_call){
        .path = name, .arguments = arguments, .environment = environ, .start = start_execvpe });
}

static int exec_list(const char *path, const char *first, va_list rest, bool search,
                     bool has_environment)
{
    va_list again;
    va_copy(again, rest);
    size_t count = 1;
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it loses track of va_copy. */
    while (va_arg(again, char *))
        count++;
    va_end(again);

    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    char *const *environment = has_environment ? va_arg(rest, char *const *) : environ;
    if (search)
        return search_and_launch((whittle_exec_call){ .path = path,
                                                      .arguments = arguments,
                                                      .environment = environment,
                                                      .start = start_execvpe });
    return launch((whittle_exec_call){
        .path = path, .arguments = arguments, .environment = environment, .start = start_execve });
}

EXPORT int execl(const char *path, const char *first, ...)
{
    va_list rest;
    va_start(rest, first);
    int result = exec_list(path, first, rest, false, false);
    va_end(rest);
    return result;
}

EXPORT int execlp(const char *name, const char *first, ...)
{
    va_list rest;
    va_start(rest, first);
    int result = exec_list(name, first, rest, true, false);
    va_end(rest);
    return result;
}

EXPORT int execle(const char *path, const char *first, ...)
{
    va_list rest;
    va_start(rest, first);
    int result = exec_list(path, first, rest, false, true);
    va_end(rest);
    return result;
}

typedef struct spawning {
    pid_t *process;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
    bool search;
} spawning;

static int start_spawn(const whittle_exec_call *call)
{
    const spawning *how = call->context;
    return (how->search ? real_spawnp : real_spawn)(how->process, call->path, how->actions,
                                                    how->attributes, call->arguments,
                                                    call->environment);
}

EXPORT int posix_spawn(pid_t *process, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const arguments[],
                       char *const environment[])
{
    spawning how = { .process = process, .actions = actions, .attributes = attributes };
    return launch((whittle_exec_call){ .path = path,
                                       .arguments = arguments,
                                       .environment = environment,
                                       .start = start_spawn,
                                       .context = &how });
}

EXPORT int posix_spawnp(pid_t *process, const char *name, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const arguments[],
                        char *const environment[])
{
    spawning how = {
        .process = process, .actions = actions, .attributes = attributes, .search = true
    };
    return search_and_launch((whittle_exec_call){ .path = name,
                                                  .arguments = arguments,
                                                  .environment = environment,
                                                  .start = start_spawn,
                                                  .context = &how });
}
