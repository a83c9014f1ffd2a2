/* A backup is what `cp -a` would make: everything, version-control folders included, with links
 * kept as links. It is built under a hidden name, flushed to disk, and then renamed. */
#include "workspace/backup.h"

#include "base/fs.h"
#include "runner/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *whittle_backup_name(whittle_arena *arena, const char *path, const char *ending,
                                unsigned number)
{
    return number ? whittle_format(arena, "%s%s.%u", path, ending, number)
                  : whittle_format(arena, "%s%s", path, ending);
}

static const char *link_target(whittle_arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t size = readlink(path, target, sizeof target);
    return whittle_format(arena, "%.*s", (int)WHITTLE_MAX(size, 0), target);
}

/* Sockets, pipes, devices and our scratch space are neither copied nor compared. */
static whittle_status list_copied(whittle_arena *arena, const char *folder, whittle_strings *out,
                                  whittle_error *error)
{
    whittle_strings all = { 0 };
    WHITTLE_TRY(whittle_folder_list(arena, folder, &all, error));
    WHITTLE_EACH (base, &all) {
        struct stat about;
        const char *path = whittle_path_join(arena, folder, *base);
        if (!whittle_path_is_scratch(arena, path) && lstat(path, &about) == 0 &&
            (S_ISREG(about.st_mode) || S_ISDIR(about.st_mode) || S_ISLNK(about.st_mode)))
            WHITTLE_PUSH(arena, out, *base);
    }
    return WHITTLE_OK;
}

static bool same_bytes(whittle_arena *arena, const char *first, const char *second)
{
    whittle_arena *brief = whittle_arena_new(arena);
    whittle_error ignored;
    whittle_text a, b;
    bool same = whittle_file_read(brief, first, &a, &ignored) == WHITTLE_OK &&
                whittle_file_read(brief, second, &b, &ignored) == WHITTLE_OK &&
                whittle_text_equal(a, b);
    whittle_arena_free(brief);
    return same;
}

static bool same_tree(whittle_arena *arena, const char *original, const char *copy,
                      whittle_error *error)
{
    struct stat a, b;
    if (lstat(original, &a) != 0 || lstat(copy, &b) != 0 ||
        (a.st_mode & S_IFMT) != (b.st_mode & S_IFMT))
        return false;
    if (S_ISLNK(a.st_mode))
        return strcmp(link_target(arena, original), link_target(arena, copy)) == 0;
    if (S_ISREG(a.st_mode))
        return a.st_size == b.st_size && same_bytes(arena, original, copy);

    whittle_strings ours = { 0 }, theirs = { 0 };
    if (list_copied(arena, original, &ours, error) != WHITTLE_OK ||
        list_copied(arena, copy, &theirs, error) != WHITTLE_OK || ours.count != theirs.count)
        return false;
    WHITTLE_EACH (base, &ours)
        if (!same_tree(arena, whittle_path_join(arena, original, *base),
                       whittle_path_join(arena, copy, *base), error))
            return false;
    return true;
}

/* A copy alone would write through whatever has appeared at `to`. */
static bool copy_to_new(const char *from, const char *to, whittle_error *error)
{
    int made = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    return made >= 0 && close(made) == 0 && whittle_file_copy(from, to, 0600, error) == WHITTLE_OK;
}

static whittle_status copy_tree(whittle_arena *arena, const char *from, const char *to,
                                whittle_error *error)
{
    struct stat about;
    bool copied = lstat(from, &about) == 0;

    if (copied && S_ISLNK(about.st_mode)) {
        copied = symlink(link_target(arena, from), to) == 0;
    } else if (copied) {
        copied = S_ISDIR(about.st_mode) ? mkdir(to, 0700) == 0 : copy_to_new(from, to, error);
        whittle_strings bases = { 0 };
        if (copied && S_ISDIR(about.st_mode))
            WHITTLE_TRY(list_copied(arena, from, &bases, error));
        WHITTLE_EACH (base, &bases)
            WHITTLE_TRY(copy_tree(arena, whittle_path_join(arena, from, *base),
                                  whittle_path_join(arena, to, *base), error));

        /* Not every file system keeps these, and the bytes are what matters. */
        if (copied) {
            chmod(to, about.st_mode & 07777);
            utimensat(AT_FDCWD, to, (struct timespec[]){ about.st_atim, about.st_mtim }, 0);
        }
    }
    return copied ? WHITTLE_OK : whittle_fail_errno(error, "cannot back up %s", from);
}

static whittle_status publish(whittle_arena *arena, const whittle_place *place, const char *draft,
                              const char *backup, whittle_error *error)
{
    int handle = open(draft, O_RDONLY | O_CLOEXEC);
    if (handle >= 0)
        whittle_arena_defer_close(arena, handle);
    if (handle < 0 || (place->is_folder ? syncfs(handle) : fsync(handle)) != 0 ||
        rename(draft, backup) != 0)
        return whittle_fail_errno(error, "cannot write %s", backup);
    return WHITTLE_OK;
}

whittle_status whittle_backup_make(whittle_arena *arena, const whittle_place *place,
                                   unsigned *number, whittle_error *error)
{
    /* A link that the user named stands for its file. */
    const char *original = whittle_path_real(arena, place->path), *backup;
    if (!original)
        return whittle_fail_errno(error, "cannot back up %s", place->given);

    for (*number = 0;; ++*number) {
        struct stat about;
        backup = whittle_backup_name(arena, place->path, ".orig", *number);
        if (lstat(backup, &about) != 0)
            break;
        if (strcmp(original, backup) != 0 && same_tree(arena, original, backup, error))
            return WHITTLE_OK;
    }

    const char *draft = whittle_place_state(arena, place, "-backup");
    WHITTLE_TRY(whittle_tree_remove(draft, error));
    whittle_status status = copy_tree(arena, original, draft, error);
    if (status == WHITTLE_OK)
        status = publish(arena, place, draft, backup, error);
    if (status != WHITTLE_OK)
        whittle_tree_remove(draft, &(whittle_error){ 0 });
    return status;
}
