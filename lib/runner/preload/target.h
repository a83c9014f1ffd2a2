/* Finds the program that an exec names, and what kind of program it is. */
#ifndef WHITTLE_RUNNER_PRELOAD_TARGET_H
#define WHITTLE_RUNNER_PRELOAD_TARGET_H

#include "runner/preload/plan.h"

typedef enum whittle_format_kind {
    WHITTLE_FORMAT_NATIVE,  /* can load our library, or is static and may start one that can */
    WHITTLE_FORMAT_FOREIGN, /* for another processor, word size or C library */
    WHITTLE_FORMAT_SCRIPT,
    WHITTLE_FORMAT_UNKNOWN
} whittle_format_kind;

typedef struct whittle_target {
    whittle_format_kind format;
    bool built;
} whittle_target;

/* Opens a file past the stand-ins, close-on-exec, so that it is not put down to the compiler. */
int whittle_open_unseen(const char *path, int flags);

/* False if `path` is not an executable file. */
bool whittle_target_inspect(const whittle_watch_plan *plan, const char *path, whittle_target *out);

/* Returns `name` if it holds a slash, `found` if a folder in `search` has it, or else NULL. A NULL
 * `search` is the system's default. */
const char *whittle_target_search(const char *name, const char *search, char found[PATH_MAX]);

/* A program such as qemu-arm or valgrind, that runs the one that it is given inside itself. */
bool whittle_target_is_emulator(const char *path);

/* A program whose children see another file system, where our library is not to be found. */
bool whittle_target_is_container(const char *path);

/* `prefixes` ends in NULL. */
bool whittle_starts_with_any(const char *text, const char *const *prefixes);

/* The value of a variable in an environment, or NULL. */
const char *whittle_environment_find(char *const *environment, const char *name);

#endif
