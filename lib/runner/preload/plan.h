/* How a command is watched.
 *
 * The keeper writes a plan, and starts the command with a library preloaded that reads it. The
 * library stands in for exec and posix_spawn: it notes each call in a trace, changes the calls
 * of compilers, and passes itself on. The keeper makes the first exec through the same code.
 *
 * Plan and trace are runs of fields: a letter, a value and a NUL. Numbers are hexadecimal. In the
 * trace an empty field ends a record, which is written whole by one call.
 *
 * Everything here may run after vfork or in a signal handler, so it takes no lock and no heap. */
#ifndef WHITTLE_RUNNER_PRELOAD_PLAN_H
#define WHITTLE_RUNNER_PRELOAD_PLAN_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Holds '+' below a compiler driver or else '-', and then the path of the plan. */
#define WHITTLE_WATCH_VARIABLE "WHITTLE_WATCH"

enum {
    WHITTLE_PLAN_PATH = 'p',
    WHITTLE_PLAN_TRACE = 'j',
    WHITTLE_PLAN_PRELOAD = 'l',
    WHITTLE_PLAN_SLOT = 's',
    WHITTLE_PLAN_ROOT = 'r',   /* under an overlay; or else empty */
    WHITTLE_PLAN_GIVEN = 'g',  /* each executable that was put in the slot */
    WHITTLE_PLAN_STREAM = 'o', /* each pipe that takes the command's output */
    WHITTLE_PLAN_ADD = 'a',
    WHITTLE_PLAN_DROP = 'd',
    WHITTLE_PLAN_COMPILER = 'c',
    WHITTLE_PLAN_FAULTS = 'f',
    WHITTLE_PLAN_TAP = 't',           /* the start of the paths that piped input is copied to */
    WHITTLE_PLAN_CACHE = 'k',         /* its folder */
    WHITTLE_PLAN_CACHE_PROGRAM = 'h', /* whittle-cache */
    WHITTLE_PLAN_REUSE = 'u',

    WHITTLE_TRACE_PROGRAM = 'P',
    WHITTLE_TRACE_FOLDER = 'F',
    WHITTLE_TRACE_ARGUMENT = 'A',
    WHITTLE_TRACE_COMPILER = 'C',
    WHITTLE_TRACE_BUILT = 'B',
    WHITTLE_TRACE_SCRIPT = '#',
    WHITTLE_TRACE_VARIABLE = 'E',
    WHITTLE_TRACE_INPUT = 'I',
    WHITTLE_TRACE_TIME = 'T',
    WHITTLE_TRACE_ABOUT = '@', /* the place of an exec, to which the next two belong */
    WHITTLE_TRACE_READ = 'R',
    WHITTLE_TRACE_WRITE = 'W',
    WHITTLE_TRACE_SIGNAL = 'S',
    WHITTLE_TRACE_MODULE = 'M',
    WHITTLE_TRACE_OFFSET = 'O',
    WHITTLE_TRACE_OVERFLOW = 'V'
};

/* Sent down both output pipes before a built program starts, to tell its output from the build's.
 * `place` is where its record ends in the trace. */
#define WHITTLE_MARK_MAGIC "\0whittle\0mark\0\1"
typedef struct whittle_mark {
    char magic[16];
    uint64_t place;
} whittle_mark;

typedef struct whittle_watch_plan {
    const char *bytes;
    size_t size;
    bool below_compiler;
} whittle_watch_plan;

/* The plan that the environment names. It is empty if there is none. */
whittle_watch_plan whittle_watch_plan_load(void);

/* The value of the first field of this kind that comes after the value `after`, or NULL. */
const char *whittle_watch_plan_next(const whittle_watch_plan *plan, char kind, const char *after);
bool whittle_watch_plan_has(const whittle_watch_plan *plan, char kind, const char *value);

/* `path` is absolute and holds no link. */
bool whittle_watch_plan_is_built(const whittle_watch_plan *plan, const char *path);

/* A record under construction, in room that the caller has made large enough. */
typedef struct whittle_watch_record {
    char *start, *end;
} whittle_watch_record;

void whittle_watch_record_text(whittle_watch_record *record, char kind, const char *value);
void whittle_watch_record_number(whittle_watch_record *record, char kind, uint64_t value);

/* Returns the place where the record ends in the trace, or 0. */
uint64_t whittle_watch_record_write(whittle_watch_record *record, const whittle_watch_plan *plan);

#endif
