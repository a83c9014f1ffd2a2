/* uv_spawn would copy the keeper for each command, has no place to set limits, and waits for its
 * own children only, where the keeper must reap any orphan. So commands start by vfork. */
#include "runner/process/spawn.h"
#include "runner/sandbox/supervisor.h"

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
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What the child reports. The last two are followed by an errno. */
enum {
    LISTENER,
    CANNOT_CONFINE,
    CANNOT_EXECUTE
};

typedef struct setup {
    whittle_exec_call launch;
    const whittle_watch_plan *plan;
    int streams[2], door;
    rlim_t largest_file;
    whittle_sandbox *sandbox;
    const char *folder;
    int reports; /* to the keeper; closes if exec succeeds */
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
        whittle_format(arena, "PWD=%s", request->command.folder),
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

static const char *stream_path(whittle_arena *arena, const whittle_job_request *request, size_t i)
{
    return whittle_format(arena, "%s/stream-%zu", request->slot, i);
}

/* LD_PRELOAD has no way to quote its separators. */
static whittle_status name_library(whittle_arena *arena, const whittle_job_request *request,
                                   const char **name, whittle_error *error)
{
    static const char separators[] = " :$";
    *name = request->preload;
    if (!strpbrk(*name, separators))
        return WHITTLE_OK;
    *name = whittle_path_join(arena, request->slot, whittle_path_base(request->preload));
    if (strpbrk(*name, separators))
        return whittle_fail(error, WHITTLE_ERR_SYSTEM,
                            "both whittle's own folder and TMPDIR have a space, colon or $ in "
                            "their path; set TMPDIR to another folder");
    if (symlink(request->preload, *name) != 0 && errno != EEXIST)
        return whittle_fail_errno(error, "cannot write %s", *name);
    return WHITTLE_OK;
}

static whittle_status write_plan(whittle_arena *arena, const whittle_job_request *request,
                                 const char *search, whittle_child *child, whittle_error *error)
{
    const char *preload;
    WHITTLE_TRY(name_library(arena, request, &preload, error));
    const char *path = whittle_path_join(arena, request->slot, WHITTLE_SLOT_PLAN);
    const char *trace = whittle_path_join(arena, request->slot, WHITTLE_SLOT_TRACE);
    const whittle_override *override = request->command.override;
    whittle_buffer plan = { .arena = arena };
    add_field(&plan, WHITTLE_PLAN_PATH, path);
    add_field(&plan, WHITTLE_PLAN_TRACE, trace);
    add_field(&plan, WHITTLE_PLAN_PRELOAD, preload);
    add_field(&plan, WHITTLE_PLAN_SLOT, request->slot);
    add_field(&plan, WHITTLE_PLAN_ROOT, request->confinement.root);
    for (size_t i = 0; i < WHITTLE_COUNT(child->streams); i++)
        add_field(&plan, WHITTLE_PLAN_STREAM, stream_path(arena, request, i));
    WHITTLE_EACH (flag, &override->add)
        add_field(&plan, WHITTLE_PLAN_ADD, *flag);
    WHITTLE_EACH (flag, &override->drop)
        add_field(&plan, WHITTLE_PLAN_DROP, *flag);
    if (override->compiler) {
        char room[PATH_MAX];
        const char *found = whittle_target_search(override->compiler, search, room);
        add_field(&plan, WHITTLE_PLAN_COMPILER,
                  whittle_path_absolute(arena, request->command.folder,
                                        found ? found : override->compiler));
    }
    if (request->command.locate_faults)
        add_field(&plan, WHITTLE_PLAN_FAULTS, "");
    if (request->command.tap_input)
        add_field(&plan, WHITTLE_PLAN_TAP,
                  whittle_path_join(arena, request->slot, WHITTLE_SLOT_TAP));
    if (request->command.caching) {
        add_field(&plan, WHITTLE_PLAN_CACHE_PROGRAM, request->cache_program);
        add_field(
            &plan, WHITTLE_PLAN_CACHE,
            whittle_path_join(arena, whittle_path_folder(arena, request->slot), WHITTLE_CACHE));
    }
    if (request->command.caching == WHITTLE_CACHE_REUSE)
        add_field(&plan, WHITTLE_PLAN_REUSE, "");
    WHITTLE_EACH (program, &request->programs)
        add_field(&plan, WHITTLE_PLAN_GIVEN, *program);

    child->plan = (whittle_watch_plan){ .bytes = plan.bytes, .size = plan.size };
    WHITTLE_TRY(whittle_file_write(trace, (whittle_text){ 0 }, 0600, error));
    return whittle_file_write(path, whittle_buffer_view(&plan), 0600, error);
}

static _Noreturn void give_up(const setup *child, char report)
{
    char cause = (char)errno;
    whittle_byte_send(child->reports, report, -1);
    whittle_byte_send(child->reports, cause, -1);
    _exit(127);
}

/* The filter comes last, since the keeper cannot answer it while it waits for vfork() to return. */
static int execute(const whittle_exec_call *launch)
{
    const setup *child = launch->context;
    if (child->sandbox->filter.len) {
        int listener = whittle_sandbox_listen(child->sandbox);
        if (listener < 0 || !whittle_byte_send(child->reports, LISTENER, listener))
            give_up(child, CANNOT_CONFINE);
    }
    syscall(SYS_execveat, AT_FDCWD, launch->path, launch->arguments, launch->environment, 0);
    if (errno != ENOEXEC)
        return -1;

    /* A script without #! is for sh. */
    size_t count = 1;
    while (launch->arguments[count])
        count++;
    const char *arguments[count + 2];
    arguments[0] = "/bin/sh";
    arguments[1] = launch->path;
    memcpy(arguments + 2, launch->arguments + 1, count * sizeof *arguments);
    return (int)syscall(SYS_execveat, AT_FDCWD, arguments[0], arguments, launch->environment, 0);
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

static _Noreturn void become_command(setup *child)
{
    /* Not a session, which the scheduler may treat as a user of its own, whatever its niceness. */
    setpgid(0, 0);
    if (!whittle_sandbox_enter(child->sandbox) || chdir(child->folder) != 0)
        give_up(child, CANNOT_CONFINE);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    forbid_core_files();
    lower_limit(RLIMIT_FSIZE, child->largest_file);
    if (child->door >= 0)
        dup2(child->door, STDIN_FILENO);
    dup2(child->streams[0], STDOUT_FILENO);
    dup2(child->streams[1], STDERR_FILENO);

    static const int changed[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGCHLD };
    for (size_t i = 0; i < WHITTLE_COUNT(changed); i++)
        signal(changed[i], SIG_DFL);

    char found[PATH_MAX];
    whittle_exec_call launch = child->launch;
    launch.path = whittle_target_search(
        launch.arguments[0], whittle_environment_find(launch.environment, "PATH"), found);
    if (!launch.path)
        errno = ENOENT;
    else if (child->plan->size)
        whittle_launch_watched(child->plan, launch);
    else
        execute(&launch);
    give_up(child, CANNOT_EXECUTE);
}

static pid_t fork_command(setup *child)
{
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): we have nothing else to do. */
    pid_t process = vfork();
    if (process == 0) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Vfork): it takes no lock and no heap. */
        become_command(child);
    }
    return process;
}

static whittle_status start(whittle_arena *arena, setup *child, whittle_child *out,
                            whittle_error *error)
{
    const char *program = child->launch.arguments[0];
    int ends[2], descriptor;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return whittle_fail_errno(error, "cannot run %s", program);
    whittle_arena_defer_close(arena, ends[0]);
    child->reports = ends[1];
    out->process = fork_command(child);
    whittle_status status =
        out->process > 0 ? WHITTLE_OK : whittle_fail_errno(error, "cannot fork to run %s", program);
    close(ends[1]);

    for (char report, cause; whittle_byte_receive(ends[0], &report, &descriptor);) {
        if (report == LISTENER) {
            whittle_arena_defer_close(arena, out->listener = descriptor);
            whittle_supervisor_hasten(descriptor);
        } else if (whittle_byte_receive(ends[0], &cause, &descriptor)) {
            errno = out->exec_error = (unsigned char)cause;
            if (report == CANNOT_CONFINE)
                return whittle_fail_errno(error, "cannot start a job in %s", child->folder);
            if (errno == EAGAIN || errno == ENOMEM || errno == EMFILE || errno == ENFILE ||
                errno == ETXTBSY || errno == EIO)
                return whittle_fail_errno(error, "cannot run %s", program);
        }
    }
    return status;
}

/* The keeper holds both ends, so that a pipe never reads as ended. A watched command's has a name,
 * by which any of its processes can send a mark. */
static whittle_status make_pipe(whittle_arena *arena, const char *name, int *ours, int *theirs,
                                whittle_error *error)
{
    int ends[2] = { -1, -1 };
    if (name) {
        unlink(name);
        if (mkfifo(name, 0600) == 0 &&
            (ends[0] = open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC)) >= 0)
            ends[1] = open(name, O_WRONLY | O_CLOEXEC);
    } else if (pipe2(ends, O_CLOEXEC) == 0) {
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
    }
    if (ends[0] >= 0)
        whittle_arena_defer_close(arena, *ours = ends[0]);
    if (ends[1] < 0)
        return whittle_fail_errno(error, "cannot make a pipe for a command");
    whittle_arena_defer_close(arena, *theirs = ends[1]);
    return WHITTLE_OK;
}

/* The plan and the overlays of a job do not outlast the next filling of its slot. */
static bool can_stay(const whittle_job_request *request, const whittle_sandbox *sandbox)
{
    return request->command.resident && !*request->preload && !*request->confinement.root &&
           sandbox->layers.count == 0;
}

static whittle_status make_door(whittle_arena *arena, int *ours, int *theirs, whittle_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return whittle_fail_errno(error, "cannot make a socket for a command");
    whittle_arena_defer_close(arena, *ours = ends[0]);
    whittle_arena_defer_close(arena, *theirs = ends[1]);
    return WHITTLE_OK;
}

whittle_status whittle_child_spawn(whittle_arena *arena, const whittle_job_request *request,
                                   whittle_child *out, whittle_error *error)
{
    *out = (whittle_child){ .listener = -1, .door = -1 };
    WHITTLE_TRY(whittle_sandbox_prepare(arena, request, &out->sandbox, error));

    whittle_strings arguments = request->command.arguments;
    WHITTLE_PUSH(arena, &arguments, NULL);
    char **environment = make_environment(arena, request);
    setup child = {
        .launch = { .arguments = (char **)arguments.items,
                    .environment = environment,
                    .start = execute,
                    .context = &child },
        .plan = &out->plan,
        .door = -1,
        .sandbox = &out->sandbox,
        .folder = request->command.folder,
        .largest_file = WHITTLE_MAX(request->room.of[WHITTLE_RESOURCE_DISK], WHITTLE_LEAST_DISK),
    };
    bool watched = request->preload[0];
    for (size_t i = 0; i < WHITTLE_COUNT(out->streams); i++)
        WHITTLE_TRY(make_pipe(arena, watched ? stream_path(arena, request, i) : NULL,
                              &out->streams[i], &child.streams[i], error));
    if (can_stay(request, &out->sandbox))
        WHITTLE_TRY(make_door(arena, &out->door, &child.door, error));
    if (watched)
        WHITTLE_TRY(
            write_plan(arena, request, whittle_environment_find(environment, "PATH"), out, error));
    return start(arena, &child, out, error);
}
