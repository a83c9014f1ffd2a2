/* Stand-ins for the functions that open files. The C library's own call each other directly, so
 * each needs one. */
#include "runner/preload/accesses.h"

#include "runner/preload/linker.h"
#include "runner/preload/target.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The C library's headers would give these their 64-bit names. */
#include <linux/fcntl.h>

#define EXPORT __attribute__((visibility("default")))

static int find_log(void)
{
    const char *value = whittle_environment_find(environ, WHITTLE_ACCESSES_VARIABLE);
    struct stat about;
    char *rest;

    if (!value)
        return -1;
    int log = (int)strtol(value, &rest, 10);
    return fstat(log, &about) == 0 && about.st_ino == strtoull(rest, NULL, 10) ? log : -1;
}

static void note(char kind, int folder, const char *path)
{
    int before = errno, log = find_log();

    if (log >= 0 && path) {
        char entry[2 * PATH_MAX + 2] = { kind };
        bool relative = *path != '/';
        if (strlen(path) >= PATH_MAX ||
            (relative && (folder != AT_FDCWD || !getcwd(entry + 1, PATH_MAX))))
            entry[0] = WHITTLE_FILE_UNKNOWN;
        else
            stpcpy(stpcpy(entry + strlen(entry), relative ? "/" : ""), path);
        TEMP_FAILURE_RETRY(write(log, entry, strlen(entry) + 1));
    }
    errno = before;
}

static void note_open(int folder, const char *path, int flags, bool opened)
{
    if ((flags & O_ACCMODE) == O_RDONLY)
        note(opened ? WHITTLE_FILE_READ : WHITTLE_FILE_MISSED, folder, path);
    else if (opened)
        note(flags & (O_TRUNC | O_EXCL) ? WHITTLE_FILE_WRITTEN : WHITTLE_FILE_CHANGED, folder,
             path);
}

static mode_t mode_of(int flags, va_list rest)
{
    return flags & (O_CREAT | __O_TMPFILE) ? va_arg(rest, mode_t) : 0;
}

#define OPEN(name, folder, ...)                                                                    \
    EXPORT int name(__VA_ARGS__ const char *path, int flags, ...);                                 \
    int name(__VA_ARGS__ const char *path, int flags, ...)                                         \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        int file = open_at(folder, path, flags, mode_of(flags, rest));                             \
        va_end(rest);                                                                              \
        return file;                                                                               \
    }

static int open_at(int folder, const char *path, int flags, mode_t mode)
{
    int file = (int)syscall(SYS_openat, folder, path, flags | O_LARGEFILE, mode);

    note_open(folder, path, flags, file >= 0);
    return file;
}

OPEN(open, AT_FDCWD, )
OPEN(open64, AT_FDCWD, )
OPEN(__open_2, AT_FDCWD, )
OPEN(__open64_2, AT_FDCWD, )
OPEN(openat, folder, int folder, )
OPEN(openat64, folder, int folder, )

static void *open_stream(const char *path, const char *mode)
{
    void *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen64");
    void *stream =
        real(*mode == 'r' && !strchr(mode, '+') ? whittle_linker_view(path) : path, mode);

    note_open(AT_FDCWD, path,
              *mode == 'w'                        ? O_WRONLY | O_TRUNC
              : *mode == 'a' || strchr(mode, '+') ? O_RDWR
                                                  : O_RDONLY,
              stream);
    return stream;
}

EXPORT void *whittle_fopen(const char *path, const char *mode) __asm__("fopen");
void *whittle_fopen(const char *path, const char *mode)
{
    return open_stream(path, mode);
}

EXPORT void *whittle_fopen64(const char *path, const char *mode) __asm__("fopen64");
void *whittle_fopen64(const char *path, const char *mode)
{
    return open_stream(path, mode);
}

/* A folder of headers that is not there is looked for in this way alone. */
static int look(const char *path, struct stat *about)
{
    int result = fstatat(AT_FDCWD, path, about, 0);

    if (result != 0 && errno == ENOENT)
        note(WHITTLE_FILE_MISSED, AT_FDCWD, path);
    return result;
}

EXPORT int whittle_stat64(const char *path, struct stat *about) __asm__("stat64");
int whittle_stat64(const char *path, struct stat *about)
{
    return look(path, about);
}

#ifdef __LP64__
EXPORT int whittle_stat(const char *path, struct stat *about) __asm__("stat");
int whittle_stat(const char *path, struct stat *about)
{
    return look(path, about);
}
#endif

EXPORT int rename(const char *from, const char *to);
int rename(const char *from, const char *to)
{
    int result = (int)syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);

    if (result == 0)
        note(WHITTLE_FILE_WRITTEN, AT_FDCWD, to);
    return result;
}
