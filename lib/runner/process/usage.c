/* Limits are kept by sampling, not by setrlimit: a cap on address space breaks AddressSanitizer,
 * one on processes counts all of the user's, and one on CPU time is in whole seconds and would be
 * seen only by the shell whose child it killed. */
#include "runner/process/usage.h"

#include "base/fs.h"
#include "runner/preload/target.h"
#include "runner/process/descendants.h"

#include <fts.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    FIRST_NUMBER = 4,
    USER_TIME = 14,
    SYSTEM_TIME,
    CHILDREN_USER_TIME,
    CHILDREN_SYSTEM_TIME,
    THREADS = 20,
    RESIDENT_PAGES = 24
};

/* A line of stat from its state on, or NULL if the process or thread has gone. */
static char *read_stat(whittle_arena *arena, const char *folder)
{
    whittle_error gone;
    whittle_text line;
    whittle_file_read(arena, whittle_format(arena, "%s/stat", folder), &line, &gone);
    char *name_end = strrchr(line.bytes, ')');
    return name_end && strlen(name_end) > 2 ? name_end + 2 : NULL;
}

/* The state of a process is only that of its first thread. */
static bool any_thread_runnable(whittle_arena *arena, pid_t process)
{
    const char *tasks = whittle_format(arena, "/proc/%d/task", process);
    whittle_error gone;
    whittle_strings threads;

    whittle_folder_list(arena, tasks, &threads, &gone);
    WHITTLE_EACH (thread, &threads) {
        const char *state = read_stat(arena, whittle_format(arena, "%s/%s", tasks, *thread));
        if (state && *state == 'R')
            return true;
    }
    return false;
}

static bool is_built(whittle_arena *arena, const whittle_watch_plan *plan, pid_t process)
{
    char path[PATH_MAX] = { 0 };
    return readlink(whittle_format(arena, "/proc/%d/exe", process), path, sizeof path - 1) > 0 &&
           (whittle_watch_plan_is_built(plan, path) || whittle_target_is_emulator(path));
}

static double or_infinite(double limit)
{
    return limit > 0 ? limit : INFINITY;
}

double whittle_usage_least_limit(const whittle_command *command)
{
    return fmin(or_infinite(command->cpu_limit), or_infinite(command->built_cpu_limit));
}

whittle_usage whittle_usage_sample(whittle_arena *arena, const whittle_job_request *request,
                                   const whittle_watch_plan *plan)
{
    const whittle_command *command = &request->command;
    const double tick = 1 / (double)sysconf(_SC_CLK_TCK);
    whittle_processes family =
        whittle_descendants_list(arena, request->room.of[WHITTLE_RESOURCE_PROCESSES]);
    whittle_usage usage = { .processes = family.count,
                            .cpu_left = whittle_usage_least_limit(command) };

    WHITTLE_EACH (process, &family) {
        char *state = read_stat(arena, whittle_format(arena, "/proc/%d", *process));
        if (!state)
            continue;
        char *rest = state + 1;
        uint64_t field[RESIDENT_PAGES + 1];
        for (size_t i = FIRST_NUMBER; i <= RESIDENT_PAGES; i++)
            field[i] = strtoull(rest, &rest, 10);
        usage.runnable = usage.runnable || *state == 'R' ||
                         (field[THREADS] > 1 && any_thread_runnable(arena, *process));

        double own = (double)(field[USER_TIME] + field[SYSTEM_TIME]) * tick;
        usage.most_cpu_seconds = WHITTLE_MAX(usage.most_cpu_seconds, own);
        usage.cpu_seconds +=
            own + (double)(field[CHILDREN_USER_TIME] + field[CHILDREN_SYSTEM_TIME]) * tick;
        usage.memory += field[RESIDENT_PAGES] * (uint64_t)sysconf(_SC_PAGESIZE);
        usage.cpu_left = fmin(usage.cpu_left, or_infinite(command->cpu_limit) - own);
        if (or_infinite(command->built_cpu_limit) - own < usage.cpu_left &&
            is_built(arena, plan, *process))
            usage.cpu_left = command->built_cpu_limit - own;
    }
    return usage;
}

uint64_t whittle_usage_disk(const char *path)
{
    FTS *tree = fts_open((char *[]){ (char *)path, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!tree)
        return 0;
    uint64_t bytes = 0;
    for (FTSENT *entry; (entry = fts_read(tree));)
        if (entry->fts_info != FTS_DP && entry->fts_info != FTS_NS && entry->fts_info != FTS_ERR)
            bytes += WHITTLE_MAX((uint64_t)entry->fts_statp->st_blocks * 512, 4096);
    fts_close(tree);
    return bytes;
}

double whittle_usage_reaped(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}
