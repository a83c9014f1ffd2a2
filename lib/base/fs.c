/* Paths are handled as text. Writing and removing allocate nothing from an arena, so that they
 * work in deferred calls and when memory has run out. */
#include "base/fs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

const char *whittle_path_join(whittle_arena *arena, const char *folder, const char *name)
{
    if (name[0] == '/' || !folder[0])
        return name;
    if (!name[0])
        return folder;
    return whittle_format(arena, "%s%s%s", folder, whittle_ends_with(folder, "/") ? "" : "/", name);
}

const char *whittle_path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *whittle_path_folder(whittle_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return whittle_text_copy(arena, (whittle_text){ path, slash == path ? 1 : slash - path }).bytes;
}

const char *whittle_path_absolute(whittle_arena *arena, const char *folder, const char *path)
{
    char here[PATH_MAX];
    if (folder)
        path = whittle_path_join(arena, folder, path);
    if (path[0] != '/' && getcwd(here, sizeof here))
        path = whittle_path_join(arena, here, path);

    char *clean = whittle_arena_alloc(arena, strlen(path) + 2, 1);
    size_t used = 0;
    while (*path) {
        whittle_text part = { path, strcspn(path, "/") };
        path += part.size + (path[part.size] == '/');
        if (whittle_text_is(part, "..")) {
            while (used > 0 && clean[--used] != '/')
                continue;
        } else if (part.size > 0 && !whittle_text_is(part, ".")) {
            clean[used++] = '/';
            memcpy(clean + used, part.bytes, part.size);
            used += part.size;
        }
    }
    clean[used] = '\0';
    return used ? clean : "/";
}

const char *whittle_path_below(const char *root, const char *path)
{
    size_t size = strlen(root);
    while (size > 0 && root[size - 1] == '/')
        size--;
    if (strncmp(root, path, size) != 0 || (path[size] && path[size] != '/'))
        return NULL;
    return path + size + strspn(path + size, "/");
}

bool whittle_path_has_tail(const char *path, const char *tail)
{
    while (whittle_starts_with(tail, "../") || whittle_starts_with(tail, "./"))
        tail = strchr(tail, '/') + 1;
    size_t before = strlen(path) - strlen(tail);
    return whittle_ends_with(path, tail) && (before == 0 || path[before - 1] == '/');
}

const char *whittle_path_upward(whittle_arena *arena, const char *folder)
{
    const char *way = *folder ? ".." : ".";
    for (; (folder = strchr(folder, '/')); folder++)
        way = whittle_format(arena, "../%s", way);
    return way;
}

const char *whittle_path_common(whittle_arena *arena, const char *folder, const char *path)
{
    while (!whittle_path_below(folder, path))
        folder = whittle_path_folder(arena, folder);
    return folder;
}

const char *whittle_path_real(whittle_arena *arena, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? whittle_format(arena, "%s", real) : NULL;
}

static bool has_type(const char *path, mode_t type)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

bool whittle_path_is_device(const char *path)
{
    return whittle_path_below("/dev", path) && !whittle_path_below("/dev/shm", path);
}

bool whittle_path_is_file(const char *path)
{
    return has_type(path, S_IFREG);
}

bool whittle_path_is_folder(const char *path)
{
    return has_type(path, S_IFDIR);
}

bool whittle_path_is_ours(const char *path)
{
    /* The owner that a user namespace shows for any that it does not know. */
    enum {
        UNMAPPED = 65534
    };
    struct stat about;
    return stat(path, &about) == 0 && ((about.st_uid == geteuid() && about.st_gid == getegid()) ||
                                       (geteuid() == 0 && about.st_uid != UNMAPPED));
}

bool whittle_folder_has_mounts(const char *path)
{
    FILE *table = setmntent("/proc/self/mounts", "re");
    bool found = !table;
    struct mntent entry;
    for (char line[2 * PATH_MAX]; !found && getmntent_r(table, &entry, line, sizeof line);) {
        const char *rest = whittle_path_below(path, entry.mnt_dir);
        found = rest && *rest;
    }
    if (table)
        endmntent(table);
    return found;
}

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

const char *whittle_path_search(whittle_arena *arena, const char *program)
{
    if (strchr(program, '/'))
        return is_program(program) ? program : NULL;
    const char *rest = getenv("PATH");
    if (!rest)
        rest = "/usr/local/bin:/usr/bin:/bin";
    for (;; rest++) {
        int size = (int)strcspn(rest, ":");
        const char *path = whittle_format(arena, "%.*s%s/%s", size, rest, size ? "" : ".", program);
        if (is_program(path))
            return path;
        rest += size;
        if (!*rest)
            return NULL;
    }
}

whittle_status whittle_file_read(whittle_arena *arena, const char *path, whittle_text *out,
                                 whittle_error *error)
{
    *out = (whittle_text){ "", 0 };
    whittle_arena *scope = whittle_arena_new(arena);
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (file >= 0)
        whittle_arena_defer_close(scope, file);

    struct stat about;
    whittle_buffer buffer = { .arena = arena };
    ssize_t got = -1;
    if (file >= 0 && fstat(file, &about) == 0) {
        /* Pipes and the files of /proc have no size, so it is only a first guess. */
        whittle_buffer_reserve(&buffer, about.st_size > 0 ? (size_t)about.st_size + 1 : 1000);
        do {
            whittle_buffer_reserve(&buffer, 1);
            got = read(file, buffer.bytes + buffer.size, buffer.capacity - buffer.size - 1);
            buffer.size += got > 0 ? (size_t)got : 0;
        } while (got > 0 || (got < 0 && errno == EINTR));
    }
    whittle_status status = got ? whittle_fail_errno(error, "cannot read %s", path) : WHITTLE_OK;
    whittle_arena_free(scope);
    if (status == WHITTLE_OK)
        *out = whittle_buffer_view(&buffer);
    return status;
}

/* Makes every folder that ends before a slash in `path`. */
static bool make_parents(const char *path)
{
    char part[PATH_MAX];
    if (snprintf(part, sizeof part, "%s", path) >= (int)sizeof part) {
        errno = ENAMETOOLONG;
        return false;
    }
    for (char *slash = strchr(part + (part[0] == '/'), '/'); slash;
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (access(part, F_OK) != 0 && mkdir(part, 0777) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return true;
}

whittle_status whittle_folder_make(const char *path, whittle_error *error)
{
    struct stat about;
    if (make_parents(path) &&
        (mkdir(path, 0777) == 0 || (stat(path, &about) == 0 && S_ISDIR(about.st_mode))))
        return WHITTLE_OK;
    return whittle_fail_errno(error, "cannot make the folder %s", path);
}

/* Closes `file` whatever happens, since a network file system reports a full disk only then. */
static bool write_and_close(int file, whittle_text text, unsigned mode, bool sync)
{
    bool written = true;
    for (size_t done = 0; written && done < text.size;) {
        ssize_t count = write(file, text.bytes + done, text.size - done);
        written = count >= 0 || errno == EINTR;
        done += count > 0 ? (size_t)count : 0;
    }
    /* Some file systems have no modes, which is no reason to lose the text. */
    if (written)
        fchmod(file, mode);
    written = written && (!sync || fsync(file) == 0);
    int cause = errno;
    bool closed = close(file) == 0;
    if (!written)
        errno = cause;
    return written && closed;
}

static int create(const char *path, unsigned mode)
{
    const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
    int file = open(path, flags, mode);
    return file < 0 && errno == ENOENT && make_parents(path) ? open(path, flags, mode) : file;
}

whittle_status whittle_file_write(const char *path, whittle_text text, unsigned mode,
                                  whittle_error *error)
{
    int file = create(path, mode);
    if (file < 0 || !write_and_close(file, text, mode, false))
        return whittle_fail_errno(error, "cannot write %s", path);
    return WHITTLE_OK;
}

whittle_status whittle_link_make(const char *target, const char *path, whittle_error *error)
{
    if (!make_parents(path) || symlink(target, path) != 0)
        return whittle_fail_errno(error, "cannot write %s", path);
    return WHITTLE_OK;
}

whittle_status whittle_file_copy(const char *from, const char *to, unsigned mode,
                                 whittle_error *error)
{
    int source = open(from, O_RDONLY | O_CLOEXEC), target = source < 0 ? -1 : create(to, mode);
    ssize_t sent = -1;
    while (target >= 0 && (sent = TEMP_FAILURE_RETRY(sendfile(target, source, NULL, 1 << 30))) > 0)
        continue;
    bool closed = target >= 0 && write_and_close(target, (whittle_text){ 0 }, mode, false);
    whittle_status status = closed && sent == 0
                                ? WHITTLE_OK
                                : whittle_fail_errno(error, "cannot copy %s to %s", from, to);
    if (source >= 0)
        close(source);
    return status;
}

whittle_strings whittle_list_file_read(whittle_arena *arena, const char *path)
{
    whittle_strings strings = { 0 };
    whittle_text text;
    whittle_error missing;
    whittle_file_read(arena, path, &text, &missing);
    /* The last may be half written. */
    for (const char *at = text.bytes, *end = at + text.size; at < end && at + strlen(at) < end;
         at += strlen(at) + 1)
        WHITTLE_PUSH(arena, &strings, at);
    return strings;
}

bool whittle_list_file_add(whittle_arena *arena, const char *path, const whittle_strings *strings)
{
    whittle_buffer text = { .arena = arena };
    WHITTLE_EACH (string, strings)
        whittle_buffer_add(&text, *string, strlen(*string) + 1);
    whittle_text whole = whittle_buffer_view(&text);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    return file >= 0 && write_and_close(file, whole, 0600, false);
}

whittle_status whittle_file_replace(const char *path, whittle_text text, unsigned mode,
                                    whittle_error *error)
{
    char resolved[PATH_MAX], temporary[PATH_MAX + 32];
    bool exists = realpath(path, resolved) != NULL;
    const char *target = exists ? resolved : path;
    if (!exists && !make_parents(path))
        return whittle_fail_errno(error, "cannot write %s", path);

    snprintf(temporary, sizeof temporary, "%.*s" WHITTLE_TEMPORARY_PREFIX "XXXXXX",
             (int)(whittle_path_base(target) - target), target);
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return whittle_fail_errno(error, "cannot write %s", path);

    /* A new file may be the only backup. Later versions come too often to wait for the disk. */
    if (write_and_close(file, text, mode, !exists) && rename(temporary, target) == 0)
        return WHITTLE_OK;
    whittle_status status = whittle_fail_errno(error, "cannot write %s", path);
    unlink(temporary);
    return status;
}

static void close_folder(void *folder)
{
    closedir(folder);
}

static const char *next_name(DIR *folder)
{
    for (struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    return NULL;
}

whittle_status whittle_folder_list(whittle_arena *arena, const char *path, whittle_strings *out,
                                   whittle_error *error)
{
    *out = (whittle_strings){ 0 };
    whittle_arena *scope = whittle_arena_new(arena);
    DIR *folder = opendir(path);
    whittle_status status = WHITTLE_OK;
    if (folder) {
        whittle_arena_defer(scope, close_folder, folder);
        for (const char *name; (name = next_name(folder));)
            WHITTLE_PUSH(arena, out, whittle_text_copy(arena, whittle_text_of(name)).bytes);
    } else {
        status = whittle_fail_errno(error, "cannot list %s", path);
    }
    whittle_arena_free(scope);
    whittle_strings_sort(out);
    return status;
}

/* Opens a folder, and not a link to one, with all the rights that emptying it takes. */
static DIR *enter(int parent, const char *name)
{
    const int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    int folder = openat(parent, name, flags);
    if (folder < 0 && errno == EACCES && fchmodat(parent, name, 0700, 0) == 0)
        folder = openat(parent, name, flags);
    if (folder < 0)
        return NULL;
    struct stat about;
    if (fstat(folder, &about) == 0 && (about.st_mode & 0700) != 0700)
        fchmod(folder, 0700);
    DIR *stream = fdopendir(folder);
    if (!stream)
        close(folder);
    return stream;
}

/* Holds one folder open at a time, so that no depth exhausts the stack or the descriptors. */
static bool empty_folder(const char *path)
{
    DIR *folder = enter(AT_FDCWD, path);
    for (size_t depth = 0; folder;) {
        int here = dirfd(folder);
        const char *name = next_name(folder);
        if (name && (unlinkat(here, name, 0) == 0 || errno == ENOENT ||
                     (errno == EISDIR && unlinkat(here, name, AT_REMOVEDIR) == 0)))
            continue;
        if (!name && depth == 0)
            return closedir(folder) == 0;

        DIR *next = NULL;
        if (!name || errno == ENOTEMPTY || errno == EEXIST)
            next = enter(here, name ? name : "..");
        depth = name ? depth + 1 : depth - 1;
        int cause = errno;
        closedir(folder);
        errno = cause;
        folder = next;
    }
    return false;
}

whittle_status whittle_tree_remove(const char *path, whittle_error *error)
{
    if (unlink(path) == 0 || errno == ENOENT ||
        (errno == EISDIR && empty_folder(path) && rmdir(path) == 0))
        return WHITTLE_OK;
    return whittle_fail_errno(error, "cannot remove %s", path);
}

whittle_status whittle_folder_empty(const char *path, whittle_error *error)
{
    if (empty_folder(path))
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_tree_remove(path, error));
    return whittle_folder_make(path, error);
}

static void remove_folder(void *path)
{
    whittle_error ignored;
    whittle_tree_remove(path, &ignored);
}

whittle_status whittle_folder_make_temporary(whittle_arena *arena, const char *parent,
                                             const char **out, whittle_error *error)
{
    char *folder = whittle_format(arena, "%s/own-XXXXXX", parent);
    if (!mkdtemp(folder))
        return whittle_fail_errno(error, "cannot make a folder in %s", parent);
    whittle_arena_defer(arena, remove_folder, folder);
    *out = folder;
    return WHITTLE_OK;
}
