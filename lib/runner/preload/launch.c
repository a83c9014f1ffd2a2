/* A call goes down a chain: rewrite the arguments, note it, rewrite the environment, start. Each
 * step keeps its copies on the stack and calls the next, since there is no heap after vfork. */
#include "runner/preload/launch.h"

#include "runner/compilers.h"
#include "runner/preload/target.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_NAPS = 60 /* of half a millisecond, in case the clock is set back */
};

static size_t count_of(char *const *strings)
{
    size_t count = 0;
    while (strings && strings[count])
        count++;
    return count;
}

static bool sets(const char *entry, const char *name)
{
    return whittle_environment_find((char *[]){ (char *)entry, NULL }, name) != NULL;
}

/* The variables are set anew at each exec, so that `env -i` does not end the watch. A program
 * that is not `followed` gets the environment that it would have had unwatched. */
static int start(const whittle_watch_plan *plan, whittle_exec_call launch, bool followed,
                 bool compiler)
{
    const char *library = whittle_watch_plan_next(plan, WHITTLE_PLAN_PRELOAD, NULL);
    const char *path = whittle_watch_plan_next(plan, WHITTLE_PLAN_PATH, NULL);
    const char *theirs = whittle_environment_find(launch.environment, "LD_PRELOAD");
    theirs = theirs ? theirs : "";
    const char *ours = strstr(theirs, library);

    /* Ours goes last: AddressSanitizer's runtime insists on coming first. */
    char preload[sizeof "LD_PRELOAD=:" + strlen(theirs) + strlen(library)];
    char *value = stpcpy(preload, "LD_PRELOAD="), *end;
    if (ours)
        end = stpcpy(mempcpy(value, theirs, (size_t)(ours - theirs)), ours + strlen(library));
    else
        end = stpcpy(value, theirs);
    while (end > value && (end[-1] == ':' || end[-1] == ' '))
        *--end = '\0';
    if (followed)
        stpcpy(stpcpy(end, *value ? ":" : ""), library);

    char watch[sizeof WHITTLE_WATCH_VARIABLE "=+" + strlen(path)];
    end = stpcpy(watch, WHITTLE_WATCH_VARIABLE "=");
    stpcpy(stpcpy(end, compiler || plan->below_compiler ? "+" : "-"), path);

    /* That runtime refuses to start if any library was loaded before it, unless it is told not to
     * check. Its hook for defaults would not do, since the program may have its own. */
    static const char lenient[] = "verify_asan_link_order=0";
    const char *options = whittle_environment_find(launch.environment, "ASAN_OPTIONS");
    options = options ? options : "";
    bool eases = followed && !strstr(options, lenient);
    char asan[sizeof "ASAN_OPTIONS=:" + strlen(options) + sizeof lenient];
    stpcpy(stpcpy(stpcpy(stpcpy(asan, "ASAN_OPTIONS="), options), *options ? ":" : ""), lenient);

    char *environment[count_of(launch.environment) + 4], **next = environment;
    for (char *const *entry = launch.environment; entry && *entry; entry++)
        if (!sets(*entry, "LD_PRELOAD") && !sets(*entry, WHITTLE_WATCH_VARIABLE) &&
            !(eases && sets(*entry, "ASAN_OPTIONS")))
            *next++ = *entry;
    if (eases)
        *next++ = asan;
    if (*value)
        *next++ = preload;
    if (followed)
        *next++ = watch;
    *next = NULL;
    launch.environment = environment;
    return launch.start(&launch);
}

static void mark_output(const whittle_watch_plan *plan, uint64_t place)
{
    whittle_mark mark = { .magic = WHITTLE_MARK_MAGIC, .place = place };
    for (const char *path = NULL;
         (path = whittle_watch_plan_next(plan, WHITTLE_PLAN_STREAM, path));) {
        int stream = whittle_open_unseen(path, O_WRONLY);
        if (stream >= 0) {
            TEMP_FAILURE_RETRY(write(stream, &mark, sizeof mark));
            close(stream);
        }
    }
}

static uint64_t nanoseconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* What it takes to run a built program again. */
static void note_circumstances(const whittle_watch_plan *plan, whittle_watch_record *record,
                               const whittle_exec_call *launch)
{
    char input[PATH_MAX] = { 0 };

    if (readlink("/proc/self/fd/0", input, sizeof input - 1) > 0)
        whittle_watch_record_text(record, WHITTLE_TRACE_INPUT, input);
    for (char *const *entry = launch->environment; entry && *entry; entry++)
        whittle_watch_record_text(record, WHITTLE_TRACE_VARIABLE, *entry);

    /* In a first build, what the program writes has to be later than all that was made for it.
     * Linux stamps files with the coarse clock or the exact one, and the first may lag by a whole
     * tick. */
    bool first = whittle_watch_plan_next(plan, WHITTLE_PLAN_CACHE, NULL) &&
                 !whittle_watch_plan_next(plan, WHITTLE_PLAN_REUSE, NULL);
    uint64_t exact = nanoseconds(CLOCK_REALTIME);
    for (int i = 0; first && i < MOST_NAPS && nanoseconds(CLOCK_REALTIME_COARSE) <= exact; i++)
        nanosleep(&(struct timespec){ .tv_nsec = 500000 }, NULL);
    whittle_watch_record_number(record, WHITTLE_TRACE_TIME, nanoseconds(CLOCK_REALTIME_COARSE));
}

/* `built` is the index of the argument that names a built program, or -1. Returns the place. */
static uint64_t note(const whittle_watch_plan *plan, const whittle_exec_call *launch,
                     whittle_target target, bool compiler, long built)
{
    size_t size = 5 * (size_t)PATH_MAX + strlen(launch->path);
    for (char *const *argument = launch->arguments; *argument; argument++)
        size += strlen(*argument) + 2;
    for (char *const *entry = launch->environment; built >= 0 && entry && *entry; entry++)
        size += strlen(*entry) + 2;
    char *room = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return 0;

    char *folder = room;
    if (!getcwd(folder, PATH_MAX - 64))
        stpcpy(folder, "/");
    whittle_watch_record record = { .start = room + PATH_MAX, .end = room + PATH_MAX };
    whittle_watch_record_text(&record, WHITTLE_TRACE_FOLDER, folder);
    whittle_watch_record_text(&record, WHITTLE_TRACE_PROGRAM, launch->path[0] == '/' ? "" : folder);
    record.end = stpcpy(stpcpy(record.end - 1, "/"), launch->path) + 1;
    for (char *const *argument = launch->arguments; *argument; argument++)
        whittle_watch_record_text(&record, WHITTLE_TRACE_ARGUMENT, *argument);
    if (compiler)
        whittle_watch_record_text(&record, WHITTLE_TRACE_COMPILER, "");
    if (target.format == WHITTLE_FORMAT_SCRIPT)
        whittle_watch_record_text(&record, WHITTLE_TRACE_SCRIPT, "");
    if (built >= 0) {
        whittle_watch_record_number(&record, WHITTLE_TRACE_BUILT, (uint64_t)built);
        note_circumstances(plan, &record, launch);
    }

    uint64_t place = whittle_watch_record_write(&record, plan);
    munmap(room, size);
    if (place && built >= 0)
        mark_output(plan, place);
    return place;
}

/* A script may count its calls or throw dice, so it is always run. */
static int launch_cached(const whittle_watch_plan *plan, whittle_exec_call launch,
                         whittle_target target, uint64_t place)
{
    size_t count = count_of(launch.arguments);
    char *arguments[count + 5], number[32];
    bool reuses = target.format == WHITTLE_FORMAT_NATIVE &&
                  whittle_watch_plan_next(plan, WHITTLE_PLAN_REUSE, NULL);

    whittle_watch_record_number(&(whittle_watch_record){ .end = number }, WHITTLE_TRACE_ABOUT,
                                place);
    arguments[0] = (char *)whittle_watch_plan_next(plan, WHITTLE_PLAN_CACHE_PROGRAM, NULL);
    arguments[1] = number + 1;
    arguments[2] = reuses ? "reuse" : "record";
    arguments[3] = (char *)launch.path;
    memcpy(arguments + 4, launch.arguments, (count + 1) * sizeof *arguments);
    launch.path = arguments[0];
    launch.arguments = arguments;
    return start(plan, launch, true, true);
}

static int launch_compiler(const whittle_watch_plan *plan, whittle_exec_call launch,
                           whittle_target target)
{
    size_t count = count_of(launch.arguments);
    for (const char *flag = NULL; (flag = whittle_watch_plan_next(plan, WHITTLE_PLAN_ADD, flag));)
        count++;
    char *arguments[count + 1], **next = arguments;
    *next++ = launch.arguments[0];
    for (char *const *argument = launch.arguments + 1; *argument; argument++)
        if (!whittle_watch_plan_has(plan, WHITTLE_PLAN_DROP, *argument))
            *next++ = *argument;
    for (const char *flag = NULL; (flag = whittle_watch_plan_next(plan, WHITTLE_PLAN_ADD, flag));)
        *next++ = (char *)flag;
    *next = NULL;
    launch.arguments = arguments;

    /* If the other compiler is missing, the call must fail, and not fall back on this one. */
    const char *other = whittle_watch_plan_next(plan, WHITTLE_PLAN_COMPILER, NULL);
    bool exists = true;
    if (other) {
        launch.path = arguments[0] = (char *)other;
        exists = whittle_target_inspect(plan, other, &target);
    }
    uint64_t place = note(plan, &launch, target, true, -1);
    if (exists && target.format != WHITTLE_FORMAT_FOREIGN &&
        whittle_watch_plan_next(plan, WHITTLE_PLAN_CACHE, NULL))
        return launch_cached(plan, launch, target, place);
    return start(plan, launch, target.format != WHITTLE_FORMAT_FOREIGN, true);
}

/* The program does not wait for the copy, since the writer may wait for its answer. */
static int launch_tapped(const whittle_watch_plan *plan, whittle_exec_call launch, uint64_t place)
{
    static char script[] =
        "copy=$1$2; shift 2; [ -p /dev/stdin ] || [ -S /dev/stdin ] || exec \"$@\"\n"
        "mkfifo \"$copy.pipe\" || exit\n"
        "(tee \"$copy\" <&9 >\"$copy.pipe\" 2>/dev/null &) 9<&0\n"
        "exec \"$@\" <\"$copy.pipe\"";
    char number[32];
    char *shell[] = { "/bin/sh",
                      "-c",
                      script,
                      "sh",
                      (char *)whittle_watch_plan_next(plan, WHITTLE_PLAN_TAP, NULL),
                      number + 1,
                      (char *)launch.path };
    size_t count = count_of(launch.arguments);
    char *arguments[sizeof shell / sizeof *shell + count];

    whittle_watch_record_number(&(whittle_watch_record){ .end = number }, WHITTLE_TRACE_ABOUT,
                                place);
    memcpy(mempcpy(arguments, shell, sizeof shell), launch.arguments + 1,
           count * sizeof *arguments);
    launch.path = arguments[0];
    launch.arguments = arguments;
    return start(plan, launch, false, false);
}

static bool calls_compiler(const whittle_watch_plan *plan, const whittle_exec_call *launch,
                           whittle_target target)
{
    if (plan->below_compiler || target.built || target.format == WHITTLE_FORMAT_UNKNOWN ||
        !whittle_program_is_compiler(launch->path))
        return false;
    /* A script named check-gcc is likelier a test than a compiler, unless it is given options. */
    bool likely = target.format != WHITTLE_FORMAT_SCRIPT;
    for (char *const *argument = launch->arguments + 1; *argument; argument++)
        likely |= **argument == '-';
    return likely;
}

static long built_argument(const whittle_watch_plan *plan, const whittle_exec_call *launch)
{
    whittle_target guest;
    for (long i = 1; launch->arguments[i]; i++)
        if (whittle_target_inspect(plan, launch->arguments[i], &guest) && guest.built)
            return i;
    return -1;
}

int whittle_launch_watched(const whittle_watch_plan *plan, whittle_exec_call launch)
{
    /* A search of PATH makes calls that are bound to fail. They are no news. */
    whittle_target target;
    if (!launch.arguments || !launch.arguments[0] ||
        !whittle_target_inspect(plan, launch.path, &target))
        return launch.start(&launch);

    /* A cache might answer without the compiler, or run it in a server that we do not see. */
    char found[PATH_MAX];
    const char *first = launch.arguments[1], *wrapped = NULL;
    if (first && whittle_program_is_compiler_wrapper(launch.path) &&
        whittle_program_is_compiler(first))
        wrapped = whittle_target_search(first, whittle_environment_find(launch.environment, "PATH"),
                                        found);
    if (wrapped && whittle_target_inspect(plan, wrapped, &target)) {
        launch.path = wrapped;
        launch.arguments++;
    }
    if (calls_compiler(plan, &launch, target))
        return launch_compiler(plan, launch, target);

    bool emulator = whittle_target_is_emulator(launch.path);
    long built = target.built ? 0 : emulator ? built_argument(plan, &launch) : -1;
    uint64_t place = note(plan, &launch, target, false, built);
    if (built >= 0 && target.format != WHITTLE_FORMAT_SCRIPT &&
        whittle_watch_plan_next(plan, WHITTLE_PLAN_TAP, NULL))
        return launch_tapped(plan, launch, place);

    /* The program under test is left alone, unless its faults are wanted. */
    bool tested = target.built && target.format != WHITTLE_FORMAT_SCRIPT &&
                  !whittle_watch_plan_next(plan, WHITTLE_PLAN_FAULTS, NULL);
    return start(plan, launch,
                 !tested && !emulator && target.format != WHITTLE_FORMAT_FOREIGN &&
                     !whittle_target_is_container(launch.path),
                 false);
}
