/* The failure happens deep inside the user's script, which only exits 1. What gives it away is the
 * state of the disk, and the last words of the shell or the compiler. */
#include "runner/shortage.h"

#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    SMALL_RESERVE = 256 << 10,
    SPARE_INODES = 8,
    LAST_WORDS = 4096,
    NOT_EXECUTABLE = 126 /* a shell's exit status */
};

/* Only whole endings of lines count, since compilers quote source that may hold such words. */
static const char *const fork_complaints[] = {
    ": Cannot fork",
    "fork: Resource temporarily unavailable",
    "fork: Cannot allocate memory",
    "fork system call failed: Resource temporarily unavailable",
    "posix_spawn: Resource temporarily unavailable",
    "posix_spawn failed: Resource temporarily unavailable",
    NULL,
};
static const char *const quota_complaints[] = { ": Disk quota exceeded", NULL };
static const char *const space_complaints[] = { ": No space left on device",
                                                ": 'No space left on device'", NULL };

static bool ends_a_line(whittle_text text, const char *const *endings)
{
    if (text.size > LAST_WORDS)
        text = (whittle_text){ text.bytes + text.size - LAST_WORDS, LAST_WORDS };
    for (whittle_text line; whittle_text_next_line(&text, &line);)
        for (const char *const *ending = endings; *ending; ending++) {
            size_t size = strlen(*ending);
            if (line.size >= size && memcmp(line.bytes + line.size - size, *ending, size) == 0)
                return true;
        }
    return false;
}

static bool complains(const whittle_outcome *outcome, const char *const *endings)
{
    return outcome->code != 0 &&
           (ends_a_line(outcome->err, endings) || ends_a_line(outcome->out, endings));
}

static bool disk_is_full(const char *scratch, size_t input_bytes, const whittle_outcome *outcome)
{
    struct statvfs disk;
    if (statvfs(scratch, &disk) != 0 || disk.f_blocks == 0)
        return false;
    bool root = geteuid() == 0;
    if (disk.f_files > 0 && (root ? disk.f_ffree : disk.f_favail) < SPARE_INODES)
        return true;

    /* A compiler that fills the disk removes its files as it gives up, so some room is back. */
    uint64_t left = (uint64_t)(root ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
    uint64_t reserve = SMALL_RESERVE + 2 * (uint64_t)input_bytes;
    return left < reserve || (left < 256 * reserve && complains(outcome, space_complaints));
}

whittle_status whittle_shortage_of_disk(const char *scratch, whittle_error *error)
{
    return whittle_fail(error, WHITTLE_ERR_SYSTEM,
                        "no space left on the disk that holds %s; free some, or set TMPDIR",
                        scratch);
}

whittle_status whittle_shortage_check(const char *scratch, size_t input_bytes,
                                      const whittle_outcome *outcome, whittle_error *error)
{
    if (outcome->ending != WHITTLE_EXITED && outcome->ending != WHITTLE_SIGNALLED)
        return WHITTLE_OK;
    if (disk_is_full(scratch, input_bytes, outcome) || complains(outcome, quota_complaints))
        return whittle_shortage_of_disk(scratch, error);
    struct statvfs disk;
    if (outcome->code == NOT_EXECUTABLE && statvfs(scratch, &disk) == 0 && disk.f_flag & ST_NOEXEC)
        return whittle_fail(error, WHITTLE_ERR_SYSTEM,
                            "a program that a test builds cannot run, since %s is mounted noexec; "
                            "set TMPDIR to another folder",
                            scratch);
    if (complains(outcome, fork_complaints))
        return whittle_fail(error, WHITTLE_ERR_SYSTEM,
                            "a command could not fork: the machine is short of processes or "
                            "memory; try fewer jobs");
    return WHITTLE_OK;
}
