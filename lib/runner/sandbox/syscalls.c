/* One table gives both the filter and the meaning of the arguments. libseccomp knows the numbers,
 * also for 32-bit programs, and leaves out the calls that a processor lacks. */
#include "runner/sandbox/syscalls.h"

#include "base/wordlist.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/fs.h>
#include <linux/openat2.h>
#include <seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

/* Arguments count from 1, and 0 is none. A file is a path, a descriptor, or a path from one. */
typedef struct operand {
    whittle_access_kind kind;
    unsigned char descriptor, path;
    bool follows;
} operand;

typedef struct signature {
    const char *names;
    operand files[2];
    unsigned char open_flags, open_how, at_flags, mode, request;
    bool socket_address;
} signature;

#define FOLLOWS(access, ...)                                                                       \
    {                                                                                              \
        WHITTLE_ACCESS_##access, __VA_ARGS__, true                                                 \
    }
#define ITSELF(access, ...)                                                                        \
    {                                                                                              \
        WHITTLE_ACCESS_##access, __VA_ARGS__, false                                                \
    }

/* execveat() is missing on purpose: the child uses it while the keeper cannot answer. */
static const signature signatures[] = {
    { "open", { FOLLOWS(READ, 0, 1) }, .open_flags = 2 },
    { "openat", { FOLLOWS(READ, 1, 2) }, .open_flags = 3 },
    { "openat2", { FOLLOWS(WRITE, 1, 2) }, .open_how = 3 },
    { "execve", { FOLLOWS(READ, 0, 1) } },
    { "stat stat64 lstat lstat64 access chdir", { FOLLOWS(LOOK, 0, 1) } },
    { "newfstatat fstatat64", { FOLLOWS(LOOK, 1, 2) }, .at_flags = 4 },
    { "statx", { FOLLOWS(LOOK, 1, 2) }, .at_flags = 3 },
    { "faccessat faccessat2", { FOLLOWS(LOOK, 1, 2) } },

    { "creat truncate truncate64", { FOLLOWS(WRITE, 0, 1) } },
    { "chmod chown chown32 utime utimes setxattr removexattr", { FOLLOWS(ATTRIBUTES, 0, 1) } },
    { "lchown lchown32 lsetxattr lremovexattr", { ITSELF(ATTRIBUTES, 0, 1) } },
    { "fchmod fchown fchown32 fsetxattr fremovexattr", { FOLLOWS(ATTRIBUTES, 1, 0) } },
    { "fchmodat futimesat", { FOLLOWS(ATTRIBUTES, 1, 2) } },
    { "setxattrat removexattrat", { FOLLOWS(ATTRIBUTES, 1, 2) }, .at_flags = 3 },
    { "fchmodat2 utimensat utimensat_time64", { FOLLOWS(ATTRIBUTES, 1, 2) }, .at_flags = 4 },
    { "fchownat", { FOLLOWS(ATTRIBUTES, 1, 2) }, .at_flags = 5 },
    { "ioctl", { FOLLOWS(ATTRIBUTES, 1, 0) }, .request = 2 },

    { "unlink rmdir", { ITSELF(REMOVE, 0, 1) } },
    { "unlinkat", { ITSELF(REMOVE, 1, 2) } },
    { "rename", { ITSELF(REMOVE, 0, 1), ITSELF(REPLACE, 0, 2) } },
    { "renameat renameat2", { ITSELF(REMOVE, 1, 2), ITSELF(REPLACE, 3, 4) } },
    { "link", { ITSELF(LINK, 0, 1), ITSELF(MAKE, 0, 2) } },
    { "linkat", { ITSELF(LINK, 1, 2), ITSELF(MAKE, 3, 4) }, .at_flags = 5 },
    { "symlink", { ITSELF(MAKE, 0, 2) } },
    { "symlinkat", { ITSELF(MAKE, 2, 3) } },
    { "mknod", { ITSELF(MAKE, 0, 1) } },
    { "mknodat", { ITSELF(MAKE, 1, 2) } },
    { "bind", { ITSELF(MAKE, 0, 2) }, .socket_address = true },
    { "mkdir", { ITSELF(MAKE_FOLDER, 0, 1) }, .mode = 2 },
    { "mkdirat", { ITSELF(MAKE_FOLDER, 1, 2) }, .mode = 3 },
};

static void add_rule(scmp_filter_ctx filter, int number, const signature *call, bool reads)
{
    static const unsigned changing[] = { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC };
    static const unsigned of_chattr[] = { FS_IOC_SETFLAGS, FS_IOC32_SETFLAGS, FS_IOC_FSSETXATTR };
    whittle_access_kind kind = call->files[0].kind;
    if (call->request) {
        for (size_t i = 0; i < WHITTLE_COUNT(of_chattr); i++)
            seccomp_rule_add(
                filter, SCMP_ACT_NOTIFY, number, 1,
                SCMP_CMP(call->request - 1U, SCMP_CMP_MASKED_EQ, UINT32_MAX, of_chattr[i]));
    } else if (kind == WHITTLE_ACCESS_LOOK && call->at_flags && reads) {
        /* With that flag it is fstat(). */
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 1,
                         SCMP_CMP(call->at_flags - 1U, SCMP_CMP_MASKED_EQ, AT_EMPTY_PATH, 0));
    } else if (reads || kind > WHITTLE_ACCESS_READ) {
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 0);
    } else {
        for (size_t i = 0; call->open_flags && i < WHITTLE_COUNT(changing); i++)
            seccomp_rule_add(
                filter, SCMP_ACT_NOTIFY, number, 1,
                SCMP_CMP(call->open_flags - 1U, SCMP_CMP_MASKED_EQ, changing[i], changing[i]));
    }
}

static void add_rules(scmp_filter_ctx filter, bool reads)
{
    seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS));
    if (seccomp_arch_native() == SCMP_ARCH_X86_64)
        seccomp_arch_add(filter, SCMP_ARCH_X86);
    if (seccomp_arch_native() == SCMP_ARCH_AARCH64)
        seccomp_arch_add(filter, SCMP_ARCH_ARM);

    /* Through a ring, files change with no system call to see. */
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(io_uring_setup), 0);
    /* A failed fork() gives -1, and to kill() that means every process of the user. */
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(kill), 1,
                     SCMP_A0(SCMP_CMP_MASKED_EQ, UINT32_MAX, UINT32_MAX));
    for (size_t i = 0; i < WHITTLE_COUNT(signatures); i++) {
        char names[128], *rest = names;
        stpcpy(names, signatures[i].names);
        for (const char *name; (name = strsep(&rest, " "));)
            add_rule(filter, seccomp_syscall_resolve_name(name), &signatures[i], reads);
    }
}

whittle_status whittle_syscalls_filter(bool reads, struct sock_fprog *out, whittle_error *error)
{
    static struct sock_filter programs[2][BPF_MAXINSNS];
    static ssize_t sizes[2];
    if (sizes[reads] <= 0) {
        scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
        int file = memfd_create("filter", MFD_CLOEXEC);
        if (filter)
            add_rules(filter, reads);
        if (filter && seccomp_export_bpf(filter, file) == 0)
            sizes[reads] = pread(file, programs[reads], sizeof programs[reads], 0);
        seccomp_release(filter);
        close(file);
    }
    if (sizes[reads] <= 0)
        return whittle_fail_errno(error, "cannot compile the sandbox's filter");
    *out = (struct sock_fprog){ .len = (unsigned short)((size_t)sizes[reads] / sizeof **programs),
                                .filter = programs[reads] };
    return WHITTLE_OK;
}

/* In two parts, since a string may end just before a page that is not mapped. */
static size_t read_memory(pid_t process, uint64_t address, void *out, size_t size)
{
    size_t first = WHITTLE_MIN(size, 4096 - address % 4096);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's. */
    char *start = (char *)(uintptr_t)address;
    struct iovec ours = { out, size },
                 theirs[] = { { start, first }, { start + first, size - first } };
    ssize_t got = process_vm_readv(process, &ours, 1, theirs, 2, 0);
    return got > 0 ? (size_t)got : 0;
}

const char *whittle_process_string(whittle_arena *arena, pid_t process, uint64_t address)
{
    char path[PATH_MAX];
    size_t size = read_memory(process, address, path, sizeof path);
    return memchr(path, '\0', size) ? whittle_format(arena, "%s", path) : NULL;
}

static uint64_t argument(const struct seccomp_notif *call, unsigned number)
{
    uint64_t value = number ? call->data.args[number - 1] : 0;
    return call->data.arch & __AUDIT_ARCH_64BIT ? value : (uint32_t)value;
}

static const signature *signature_of(whittle_arena *arena, const struct seccomp_notif *call)
{
    char *name = seccomp_syscall_resolve_num_arch(call->data.arch, call->data.nr);
    if (!name)
        return NULL;
    whittle_arena_defer(arena, free, name);
    for (size_t i = 0; i < WHITTLE_COUNT(signatures); i++)
        if (whittle_wordlist_has(signatures[i].names, whittle_text_of(name)))
            return &signatures[i];
    return NULL;
}

static const char *read_path(whittle_arena *arena, const struct seccomp_notif *call,
                             const operand *file)
{
    uint64_t address = argument(call, file->path);
    return address ? whittle_process_string(arena, (pid_t)call->pid, address) : "";
}

/* The next argument is the size. Empty for an abstract address, and for one of another family. */
static const char *read_socket_path(whittle_arena *arena, const struct seccomp_notif *call,
                                    const operand *file)
{
    struct sockaddr_un address = { 0 };
    size_t size = WHITTLE_MIN((socklen_t)argument(call, file->path + 1U), sizeof address);
    read_memory((pid_t)call->pid, argument(call, file->path), &address, size);
    int most = address.sun_family == AF_UNIX ? (int)sizeof address.sun_path : 0;
    return whittle_format(arena, "%.*s", most, address.sun_path);
}

/* `path` is as the call gives it. */
static whittle_access access_to(whittle_arena *arena, const struct seccomp_notif *call,
                                const operand *file, const char *path)
{
    pid_t process = (pid_t)call->pid;
    int descriptor = file->descriptor ? (int)argument(call, file->descriptor) : AT_FDCWD;
    bool bare = path && !*path;
    if (path && *path != '/') {
        const char *start = descriptor == AT_FDCWD
                                ? whittle_format(arena, "/proc/%d/cwd", process)
                                : whittle_format(arena, "/proc/%d/fd/%d", process, descriptor);
        char folder[PATH_MAX] = "";
        if (bare && descriptor != AT_FDCWD)
            path = start;
        else if (!bare && readlink(start, folder, sizeof folder - 1) > 0)
            path = whittle_format(arena, "%s/%s", folder, path);
        else
            path = "";
    }
    return (whittle_access){
        .kind = file->kind,
        .path = path,
        .follows = file->follows || bare,
        .creates = file->kind == WHITTLE_ACCESS_WRITE || file->kind >= WHITTLE_ACCESS_REPLACE,
        .reads = file->kind == WHITTLE_ACCESS_READ || file->kind == WHITTLE_ACCESS_LINK,
    };
}

static void apply_open_flags(whittle_access *access, uint64_t flags)
{
    bool nameless = (flags & O_TMPFILE) == O_TMPFILE;
    access->creates = (flags & O_CREAT) || nameless;
    access->unique = ((flags & O_CREAT) && (flags & O_EXCL)) || nameless;
    access->follows = !(flags & O_NOFOLLOW) && !access->unique;
    access->reads = (flags & O_ACCMODE) != O_WRONLY && !(flags & (O_TRUNC | O_PATH));
    if (flags & O_PATH)
        access->kind = WHITTLE_ACCESS_LOOK;
    else if (access->unique)
        access->kind = WHITTLE_ACCESS_MAKE;
    else if (flags & (O_ACCMODE | O_CREAT | O_TRUNC))
        access->kind = WHITTLE_ACCESS_WRITE;
    else
        access->kind = WHITTLE_ACCESS_READ;
}

whittle_accesses whittle_syscalls_decode(whittle_arena *arena, const struct seccomp_notif *call)
{
    whittle_accesses accesses = { 0 };
    const signature *known = signature_of(arena, call);
    if (!known)
        return accesses;
    const operand *files = known->files;
    const char *path = (known->socket_address ? read_socket_path : read_path)(arena, call, files);
    if (known->socket_address && !*path)
        return accesses;

    whittle_access first = access_to(arena, call, files, path);
    struct open_how how = { .flags = argument(call, known->open_flags) };
    if (known->open_how)
        read_memory((pid_t)call->pid, argument(call, known->open_how), &how, sizeof how);
    if (known->open_flags || known->open_how)
        apply_open_flags(&first, how.flags);
    if ((how.flags & O_TMPFILE) == O_TMPFILE && first.path)
        first.path = whittle_format(arena, "%s/(nameless)", first.path);
    uint64_t flags = argument(call, known->at_flags);
    first.follows = (first.follows && !(flags & AT_SYMLINK_NOFOLLOW)) || flags & AT_SYMLINK_FOLLOW;
    first.unique |= known->mode && (argument(call, known->mode) & 0777) == 0700;

    WHITTLE_PUSH(arena, &accesses, first);
    if (files[1].kind) {
        whittle_access second =
            access_to(arena, call, &files[1], read_path(arena, call, &files[1]));
        second.unique = second.kind == WHITTLE_ACCESS_MAKE;
        WHITTLE_PUSH(arena, &accesses, second);
    }
    return accesses;
}
