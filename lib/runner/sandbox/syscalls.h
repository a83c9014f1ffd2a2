/* The system calls that name a file, as a seccomp filter reports them. */
#ifndef WHITTLE_RUNNER_SANDBOX_SYSCALLS_H
#define WHITTLE_RUNNER_SANDBOX_SYSCALLS_H

#include "base/text.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/types.h>

typedef enum whittle_access_kind {
    WHITTLE_ACCESS_LOOK = 1, /* asks whether it is there */
    WHITTLE_ACCESS_READ,
    WHITTLE_ACCESS_LINK, /* gives it a second name; from here on, the file may change */
    WHITTLE_ACCESS_WRITE,
    WHITTLE_ACCESS_ATTRIBUTES,
    WHITTLE_ACCESS_REMOVE,
    WHITTLE_ACCESS_REPLACE,
    WHITTLE_ACCESS_MAKE, /* fails if it is there */
    WHITTLE_ACCESS_MAKE_FOLDER
} whittle_access_kind;

typedef struct whittle_access {
    whittle_access_kind kind;
    const char *path; /* absolute, as spelt; NULL if the process cannot be read */
    bool follows;     /* a link at the end of the path */
    bool creates;     /* the file, if it is missing */
    bool reads;       /* what the file holds, though it may write too */
    bool unique;      /* it is made as mkstemp(), mkdtemp() and sem_open() do */
} whittle_access;

typedef WHITTLE_LIST(whittle_access) whittle_accesses;

/* Reports the calls that may change a file, and with `reads` those that only look. The program
 * lasts as long as the process. */
whittle_status whittle_syscalls_filter(bool reads, struct sock_fprog *out, whittle_error *error);

/* What the call is about to do. Of two files, the old name comes first. */
whittle_accesses whittle_syscalls_decode(whittle_arena *arena, const struct seccomp_notif *call);

/* The path at an address of another process, or NULL. */
const char *whittle_process_string(whittle_arena *arena, pid_t process, uint64_t address);

#endif
