/* Landlock needs no privilege. It does not cover modes, owners and times, nor truncation before
 * Linux 6.2: those are left to the supervisor. */
#include "runner/sandbox/sandbox.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The first two are missing from older headers. */
enum {
    REFER = 1 << 13,
    TRUNCATE = 1 << 14,
    OF_FILES = LANDLOCK_ACCESS_FS_WRITE_FILE | TRUNCATE,
    OF_FOLDERS = LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
                 LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_DIR |
                 LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |
                 LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_BLOCK |
                 LANDLOCK_ACCESS_FS_MAKE_SYM | REFER
};

/* A path that has gone stays read-only. */
static void allow(int rules, const char *path, uint64_t rights)
{
    struct stat about;
    int file = open(path, O_PATH | O_CLOEXEC);
    if (file < 0)
        return;
    if (fstat(file, &about) == 0) {
        struct landlock_path_beneath_attr rule = {
            .allowed_access = S_ISDIR(about.st_mode) ? rights : rights & OF_FILES, .parent_fd = file
        };
        syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    }
    close(file);
}

bool whittle_landlock_enter(const whittle_sandbox *sandbox)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    uint64_t rights =
        (OF_FILES | OF_FOLDERS) & ~((version < 2 ? REFER : 0) | (version < 3 ? TRUNCATE : 0));
    struct landlock_ruleset_attr handled = { .handled_access_fs = rights };
    int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (rules < 0)
        return false;
    allow(rules, "/dev", rights & OF_FILES);
    WHITTLE_EACH (mount, &sandbox->mounts)
        allow(rules, mount->path, rights);
    return syscall(SYS_landlock_restrict_self, rules, 0) == 0;
}
