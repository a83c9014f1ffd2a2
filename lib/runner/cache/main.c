/* whittle-cache runs one compiler call of a watched command, or gives back what the same call made
 * of the same files before.
 *
 *     whittle-cache PLACE record|reuse PROGRAM ARGV0 ARGUMENT...
 *
 * It knows no option of any compiler. The preloaded library lists the files that the call opens,
 * and those are what it depends on and what it makes. Both lists also go into the trace, for the
 * exec whose record ends at PLACE. */
#include "base/fs.h"
#include "runner/cache/entry.h"
#include "runner/layout.h"
#include "runner/preload/accesses.h"
#include "runner/preload/plan.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOG_DESCRIPTOR = 200, /* at least, to be out of a script's way */
    NOT_STARTED = 127
};

static const char *const system_folders[] = { "/usr", "/lib", "/lib64", "/bin",
                                              "/etc", "/opt", "/nix" };

typedef struct call {
    whittle_arena *arena;
    whittle_watch_plan plan;
    const char *place;
    bool reuses;
    char **words; /* the program, then its arguments from argv[0] on */
    whittle_cache_entry entry;
    int status;
} call;

/* The system's files are taken not to change during a run, unless the job has them. Most files of a
 * call are such, so the job is asked about their folders first. */
static whittle_strings list_untouched(const call *self)
{
    whittle_strings untouched = { 0 };

    for (size_t i = 0; i < WHITTLE_COUNT(system_folders); i++)
        if (!whittle_watch_plan_is_built(&self->plan, system_folders[i]))
            WHITTLE_PUSH(self->arena, &untouched, system_folders[i]);
    return untouched;
}

static bool may_vary(const call *self, const whittle_strings *untouched, const char *path)
{
    const char *root = whittle_watch_plan_next(&self->plan, WHITTLE_PLAN_ROOT, NULL);

    if ((*root && whittle_path_below(root, path)) ||
        whittle_path_below(whittle_watch_plan_next(&self->plan, WHITTLE_PLAN_SLOT, NULL), path))
        return true;
    for (size_t i = 0; i < WHITTLE_COUNT(system_folders); i++)
        if (whittle_path_below(system_folders[i], path))
            return !whittle_strings_contain(untouched, system_folders[i]) &&
                   whittle_watch_plan_is_built(&self->plan, path);
    return !whittle_path_is_device(path) && !whittle_path_below("/proc", path) &&
           !whittle_path_below("/sys", path);
}

/* Fills the entry's lists, and returns whether they are the whole truth. Temporary files are gone
 * by now, and so in neither. */
static bool read_accesses(call *self, whittle_text log)
{
    whittle_arena *arena = self->arena;
    whittle_cache_entry *entry = &self->entry;
    whittle_strings missed = { 0 }, untouched = list_untouched(self);
    bool whole = true;

    for (const char *at = log.bytes; at < log.bytes + log.size; at += strlen(at) + 1) {
        const char *path = at + 1;
        whole &= *at != WHITTLE_FILE_UNKNOWN && strcmp(path, "/dev/stdin") != 0;
        if (*at == WHITTLE_FILE_UNKNOWN || !may_vary(self, &untouched, path) ||
            whittle_strings_contain(&entry->writes, path))
            continue;
        if (*at == WHITTLE_FILE_MISSED) {
            WHITTLE_PUSH(arena, &missed, path);
        } else if (*at == WHITTLE_FILE_READ && whittle_path_is_file(path)) {
            whittle_strings_add_once(arena, &entry->reads, path);
        } else if (whittle_path_is_file(path)) {
            whole &= *at == WHITTLE_FILE_WRITTEN && !whittle_strings_contain(&entry->reads, path);
            WHITTLE_PUSH(arena, &entry->writes, path);
        }
    }
    missed = whittle_strings_distinct(arena, &missed);
    WHITTLE_EACH (path, &missed)
        if (access(*path, F_OK) != 0)
            WHITTLE_PUSH(arena, &entry->missed, *path);

    /* A static compiler, or one in a server, opens files unseen. */
    bool seen = false;
    for (char **word = self->words + 2; *word; word++) {
        whole &= strcmp(*word, "-") != 0;
        WHITTLE_EACH (path, &entry->reads)
            seen |= strcmp(whittle_path_base(*path), whittle_path_base(*word)) == 0;
    }
    return whole && seen && entry->writes.count > 0;
}

static whittle_text read_back(whittle_arena *arena, int file)
{
    whittle_text text = { "", 0 };
    whittle_error ignored;

    whittle_file_read(arena, whittle_format(arena, "/proc/self/fd/%d", file), &text, &ignored);
    return text;
}

/* Returns whether the entry is fit to be stored. */
static bool compile(call *self)
{
    int streams[2] = { memfd_create("out", MFD_CLOEXEC), memfd_create("err", MFD_CLOEXEC) };
    int log = fcntl(memfd_create("accesses", MFD_CLOEXEC), F_DUPFD, LOG_DESCRIPTOR);
    struct stat about;
    bool sees = streams[0] >= 0 && streams[1] >= 0 && log >= 0 &&
                fcntl(log, F_SETFL, O_APPEND) == 0 && fstat(log, &about) == 0;

    signal(SIGCHLD, SIG_DFL);
    pid_t child = sees ? fork() : -1;
    if (child == 0) {
        setenv(WHITTLE_ACCESSES_VARIABLE,
               whittle_format(self->arena, "%d %ju", log, (uintmax_t)about.st_ino), true);
        dup2(streams[0], STDOUT_FILENO);
        dup2(streams[1], STDERR_FILENO);
    }
    if (child <= 0) {
        execv(self->words[0], self->words + 1);
        perror(self->words[0]);
        _exit(NOT_STARTED);
    }
    TEMP_FAILURE_RETRY(waitpid(child, &self->status, 0));
    for (size_t i = 0; i < WHITTLE_COUNT(streams); i++)
        self->entry.streams[i] = read_back(self->arena, streams[i]);
    return read_accesses(self, read_back(self->arena, log)) && self->status == 0;
}

static void add_paths(const call *self, whittle_buffer *record, char kind,
                      const whittle_strings *paths)
{
    WHITTLE_EACH (path, paths) {
        const char *real = whittle_path_real(self->arena, *path);
        if (real)
            whittle_buffer_format(record, "%c%s%c", kind, real, '\0');
    }
}

static void report(const call *self)
{
    whittle_buffer fields = { .arena = self->arena };

    whittle_buffer_format(&fields, "%c%s%c", WHITTLE_TRACE_ABOUT, self->place, '\0');
    add_paths(self, &fields, WHITTLE_TRACE_READ, &self->entry.reads);
    add_paths(self, &fields, WHITTLE_TRACE_WRITE, &self->entry.writes);
    whittle_buffer_reserve(&fields, 1);
    whittle_watch_record_write(
        &(whittle_watch_record){ .start = fields.bytes, .end = fields.bytes + fields.size },
        &self->plan);
    fwrite(self->entry.streams[0].bytes, 1, self->entry.streams[0].size, stdout);
    fflush(stdout);
    fwrite(self->entry.streams[1].bytes, 1, self->entry.streams[1].size, stderr);
}

static whittle_status serve(void *context)
{
    call *self = context;
    const char *cache = whittle_watch_plan_next(&self->plan, WHITTLE_PLAN_CACHE, NULL);
    const char *shelf = whittle_cache_shelf(self->arena, cache, self->words);

    if (!self->reuses || !whittle_cache_restore(self->arena, shelf, &self->entry)) {
        self->entry = (whittle_cache_entry){ 0 };
        if (compile(self))
            whittle_cache_store(self->arena, shelf, &self->entry);
    }
    report(self);
    return WHITTLE_OK;
}

int main(int count, char **arguments)
{
    call self = { .arena = whittle_arena_root(), .plan = whittle_watch_plan_load() };
    whittle_error error;

    if (count < 5 || !self.arena || !self.plan.size) {
        fputs("whittle-cache is run by whittle alone\n", stderr);
        return NOT_STARTED;
    }
    self.place = arguments[1];
    self.reuses = strcmp(arguments[2], "reuse") == 0;
    self.words = arguments + 3;
    if (whittle_arena_guard(self.arena, serve, &self, &error) != WHITTLE_OK)
        return NOT_STARTED;
    if (WIFSIGNALED(self.status)) {
        signal(WTERMSIG(self.status), SIG_DFL);
        raise(WTERMSIG(self.status));
    }
    return WEXITSTATUS(self.status);
}
