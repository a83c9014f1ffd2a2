/* uv_spawn would copy the keeper for each command, has no place to set limits, and waits for its
 * own children only, where the keeper must reap any orphan. So commands start by vfork. */
#include "runner/process/spawn.h"

#include "base/fs.h"
#include "runner/preload/launch.h"
#include "runner/preload/target.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct setup {
    whittle_exec_call launch;
    const whittle_plan *plan;
    int streams[2];
    rlim_t largest_file;
    int complaints; /* takes errno if exec fails, and closes if it does not */
} setup;

/* `change` is NAME=VALUE, or NAME to unset. */
static void change_variable(whittle_arena *arena, whittle_strings *variables, const char *change)
{
    size_t size = strcspn(change, "="), kept = 0;
    WHITTLE_EACH (variable, variables)
        if (strncmp(*variable, change, size) != 0 || (*variable)[size] != '=')
            variables->items[kept++] = *variable;
    variables->count = kept;
    if (change[size])
        WHITTLE_PUSH(arena, variables, change);
}

static char **make_environment(whittle_arena *arena, const whittle_job_request *request)
{
    whittle_strings variables = { 0 };
    for (char **variable = environ; *variable; variable++)
        WHITTLE_PUSH(arena, &variables, *variable);
    const char *const ours[] = {
        whittle_format(arena, "PWD=%s/" WHITTLE_SLOT_WORK, request->slot),
        whittle_format(arena, "TMPDIR=%s/" WHITTLE_SLOT_TEMPORARY, request->slot),
        /* No candidate comes twice, so a cache would only fill with them. A hit on the original
         * would also set the time limit too low. */
        "CCACHE_DISABLE=1",
    };
    for (size_t i = 0; i < WHITTLE_COUNT(ours); i++)
        change_variable(arena, &variables, ours[i]);
    WHITTLE_EACH (change, &request->command.environment)
        change_variable(arena, &variables, *change);
    WHITTLE_PUSH(arena, &variables, NULL);
    return (char **)variables.items;
}

static void add_field(whittle_buffer *plan, char kind, const char *value)
{
    whittle_buffer_format(plan, "%c%s%c", kind, value, '\0');
}

static const char *descriptor_path(whittle_arena *arena, int descriptor)
{
    return whittle_format(arena, "/proc/%d/fd/%d", getpid(), descriptor);
}

static whittle_status write_plan(whittle_arena *arena, const whittle_job_request *request,
                                 const char *search, whittle_child *child, whittle_error *error)
{
    /* LD_PRELOAD has no way to quote its separators. */
    const char *preload = request->preload;
    if (strpbrk(preload, " :$")) {
        int library = open(preload, O_RDONLY | O_CLOEXEC);
        if (library < 0)
            return whittle_fail_errno(error, "cannot open %s", preload);
        whittle_arena_defer_close(arena, library);
        preload = descriptor_path(arena, library);
    }

    const char *path = whittle_path_join(arena, request->slot, WHITTLE_SLOT_PLAN);
    const char *trace = whittle_path_join(arena, request->slot, WHITTLE_SLOT_TRACE);
    const whittle_override *override = request->command.override;
    whittle_buffer plan = { .arena = arena };
    add_field(&plan, WHITTLE_PLAN_PATH, path);
    add_field(&plan, WHITTLE_PLAN_TRACE, trace);
    add_field(&plan, WHITTLE_PLAN_PRELOAD, preload);
    add_field(&plan, WHITTLE_PLAN_SLOT, request->slot);
    for (size_t i = 0; i < WHITTLE_COUNT(child->streams); i++)
        add_field(&plan, WHITTLE_PLAN_STREAM, descriptor_path(arena, child->streams[i]));
    WHITTLE_EACH (flag, &override->add)
        add_field(&plan, WHITTLE_PLAN_ADD, *flag);
    WHITTLE_EACH (flag, &override->drop)
        add_field(&plan, WHITTLE_PLAN_DROP, *flag);
    if (override->compiler) {
        char room[PATH_MAX];
        const char *found = whittle_target_search(override->compiler, search, room);
        add_field(&plan, WHITTLE_PLAN_COMPILER,
                  whittle_path_absolute(arena, NULL, found ? found : override->compiler));
    }
    if (request->command.locate_faults)
        add_field(&plan, WHITTLE_PLAN_FAULTS, "");
    WHITTLE_EACH (program, &request->programs)
        add_field(&plan, WHITTLE_PLAN_GIVEN, *program);

    child->plan = (whittle_plan){ plan.bytes, plan.size };
    WHITTLE_TRY(whittle_file_write(trace, (whittle_text){ 0 }, 0600, error));
    return whittle_file_write(path, whittle_buffer_view(&plan), 0600, error);
}

static int execute(const whittle_exec_call *launch)
{
    /* The path holds a slash by now. Unlike execve, this gives a script without #! to sh. */
    return execvpe(launch->path, launch->arguments, launch->environment);
}

static void lower_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0) {
        limit.rlim_cur = WHITTLE_MIN(limit.rlim_cur, value);
        setrlimit(resource, &limit);
    }
}

static void forbid_core_files(void)
{
    /* One byte is too little for a file, and unlike 0 it also stops a core that is piped. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_CORE, &limit) == 0) {
        limit.rlim_cur = WHITTLE_MIN(limit.rlim_max, 1);
        setrlimit(RLIMIT_CORE, &limit);
    }
}

static void become_command(setup *child)
{
    /* Not a session, which the scheduler may treat as a user of its own, whatever its niceness. */
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    forbid_core_files();
    lower_limit(RLIMIT_FSIZE, child->largest_file);
    dup2(child->streams[0], STDOUT_FILENO);
    dup2(child->streams[1], STDERR_FILENO);

    static const int changed[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGCHLD };
    for (size_t i = 0; i < WHITTLE_COUNT(changed); i++)
        signal(changed[i], SIG_DFL);
    if (child->plan->size)
        whittle_launch_watched(child->plan, child->launch);
    else
        execute(&child->launch);
    int cause = errno;
    if (write(child->complaints, &cause, sizeof cause) < 0)
        raise(SIGKILL);
}

static pid_t fork_command(setup *child)
{
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): we have nothing else to do. */
    pid_t process = vfork();
    if (process == 0) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Vfork): it takes no lock and no heap. */
        become_command(child);
        _exit(127);
    }
    return process;
}

static bool start(setup *child, whittle_child *out)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    child->complaints = ends[1];
    out->process = fork_command(child);
    int cause = errno;
    close(ends[1]);
    TEMP_FAILURE_RETRY(read(ends[0], &out->exec_error, sizeof out->exec_error));
    close(ends[0]);
    errno = cause;
    return out->process > 0;
}

/* The keeper holds both ends, so that a pipe never reads as ended and marks can always be sent. */
static whittle_status make_pipe(whittle_arena *arena, int *ours, int *theirs, whittle_error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return whittle_fail_errno(error, "cannot make a pipe for a command");
    whittle_arena_defer_close(arena, *ours = ends[0]);
    whittle_arena_defer_close(arena, *theirs = ends[1]);
    fcntl(*ours, F_SETFL, O_NONBLOCK);
    return WHITTLE_OK;
}

whittle_status whittle_child_spawn(whittle_arena *arena, const whittle_job_request *request,
                                   whittle_child *out, whittle_error *error)
{
    *out = (whittle_child){ 0 };
    const char *folder = whittle_path_join(arena, request->slot, WHITTLE_SLOT_WORK);
    if (chdir(folder) != 0)
        return whittle_fail_errno(error, "cannot enter %s", folder);

    whittle_strings arguments = request->command.arguments;
    WHITTLE_PUSH(arena, &arguments, NULL);
    char **environment = make_environment(arena, request), found[PATH_MAX];
    const char *search = whittle_environment_find(environment, "PATH");
    setup child = {
        .launch = { whittle_target_search(arguments.items[0], search, found),
                    (char **)arguments.items, environment, execute },
        .plan = &out->plan,
        .largest_file = WHITTLE_MAX(request->room.of[WHITTLE_RESOURCE_DISK], WHITTLE_LEAST_DISK),
    };
    for (size_t i = 0; i < WHITTLE_COUNT(out->streams); i++)
        WHITTLE_TRY(make_pipe(arena, &out->streams[i], &child.streams[i], error));
    if (request->preload[0])
        WHITTLE_TRY(write_plan(arena, request, search, out, error));
    if (!child.launch.path) {
        out->exec_error = ENOENT;
        return WHITTLE_OK;
    }

    if (!start(&child, out))
        return whittle_fail_errno(error, "cannot fork to run %s", arguments.items[0]);
    int cause = errno = out->exec_error;
    if (cause == EAGAIN || cause == ENOMEM || cause == EMFILE || cause == ENFILE ||
        cause == ETXTBSY || cause == EIO)
        return whittle_fail_errno(error, "cannot run %s", arguments.items[0]);
    return WHITTLE_OK;
}
