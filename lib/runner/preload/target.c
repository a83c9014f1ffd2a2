/* A loader that cannot use a preloaded library says so on standard error, which would change the
 * output under test. So a program gets the library only if its ELF header matches our own. */
#include "runner/preload/target.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The linker's name for the header of the program or library that this code is part of. */
extern const ElfW(Ehdr) __ehdr_start;

int whittle_open_unseen(const char *path, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC);
}

static bool is_executable(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && access(path, X_OK) == 0;
}

/* Whether the program uses the loader that this process uses, or none. */
static bool shares_our_loader(int file, const ElfW(Ehdr) * header)
{
    for (size_t i = 0; i < header->e_phnum; i++) {
        ElfW(Phdr) segment;
        if (pread(file, &segment, sizeof segment, (off_t)(header->e_phoff + i * sizeof segment)) !=
            sizeof segment)
            return false;
        if (segment.p_type != PT_INTERP)
            continue;
        char path[256] = { 0 };
        struct stat theirs, ours;
        for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
            if (map->l_addr == _r_debug.r_ldbase && stat(map->l_name, &ours) == 0)
                return pread(file, path, sizeof path - 1, (off_t)segment.p_offset) > 0 &&
                       stat(path, &theirs) == 0 && theirs.st_dev == ours.st_dev &&
                       theirs.st_ino == ours.st_ino;
        return false;
    }
    return true;
}

static whittle_format_kind format_of(int file)
{
    ElfW(Ehdr) header = { 0 };
    if (pread(file, &header, sizeof header, 0) >= 2 && memcmp(header.e_ident, "#!", 2) == 0)
        return WHITTLE_FORMAT_SCRIPT;
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return WHITTLE_FORMAT_UNKNOWN;
    bool native = memcmp(header.e_ident, __ehdr_start.e_ident, EI_VERSION) == 0 &&
                  header.e_machine == __ehdr_start.e_machine && shares_our_loader(file, &header);
    return native ? WHITTLE_FORMAT_NATIVE : WHITTLE_FORMAT_FOREIGN;
}

/* The kernel knows the real path of an open file, where realpath() might use the heap. */
static bool is_built(const whittle_watch_plan *plan, int file)
{
    char link[32] = "/proc/self/fd/", real[PATH_MAX];
    size_t end = strlen(link);
    for (int rest = file / 10; rest > 0; rest /= 10)
        end++;
    for (; link[end] != '/'; end--, file /= 10)
        link[end] = (char)('0' + file % 10);
    ssize_t size = readlink(link, real, sizeof real - 1);
    if (size < 0)
        return false;
    real[size] = '\0';
    return whittle_watch_plan_is_built(plan, real);
}

bool whittle_target_inspect(const whittle_watch_plan *plan, const char *path, whittle_target *out)
{
    if (!is_executable(path))
        return false;
    *out = (whittle_target){ .format = WHITTLE_FORMAT_FOREIGN };
    int file = whittle_open_unseen(path, O_RDONLY);
    if (file >= 0) {
        *out = (whittle_target){ .format = format_of(file), .built = is_built(plan, file) };
        close(file);
    }
    return true;
}

const char *whittle_target_search(const char *name, const char *search, char found[PATH_MAX])
{
    if (strchr(name, '/'))
        return name;
    for (search = search ? search : "/bin:/usr/bin";; search++) {
        size_t size = strcspn(search, ":");
        if (size + strlen(name) + 3 <= PATH_MAX) {
            char *end = size ? mempcpy(found, search, size) : stpcpy(found, ".");
            stpcpy(stpcpy(end, "/"), name);
            if (is_executable(found))
                return found;
        }
        search += size;
        if (!*search)
            return NULL;
    }
}

bool whittle_starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

static bool name_starts_with(const char *path, const char *const *prefixes)
{
    const char *slash = strrchr(path, '/');
    return whittle_starts_with_any(slash ? slash + 1 : path, prefixes);
}

bool whittle_target_is_emulator(const char *path)
{
    static const char *const names[] = { "qemu-", "valgrind", "memcheck-", "wine", "spike", NULL };
    return name_starts_with(path, names);
}

bool whittle_target_is_container(const char *path)
{
    static const char *const names[] = { "chroot",    "schroot",     "bwrap",  "proot",
                                         "apptainer", "singularity", "enroot", "ch-run",
                                         "srun",      "sbatch",      NULL };
    return name_starts_with(path, names);
}

const char *whittle_environment_find(char *const *environment, const char *name)
{
    size_t size = strlen(name);
    for (; environment && *environment; environment++)
        if (strncmp(*environment, name, size) == 0 && (*environment)[size] == '=')
            return *environment + size + 1;
    return NULL;
}
