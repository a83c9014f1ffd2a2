/* A lock on the file itself would be lost at the first atomic replacement, and a lock file is
 * something left behind. So each path hashes to two byte positions in the root folder, and runs
 * put advisory locks on those: one says "this path is mine", the other "something inside it is".
 * That takes one descriptor for any number of files, and the kernel cleans up after a kill.
 *
 * A folder can only be read-locked, so a run locks first and then looks for the locks of others.
 * Of two runs that start in the same instant both may be refused, but never neither. */
#include "workspace/claim.h"

#include "base/fs.h"

#include <fcntl.h>
#include <string.h>
#include <xxhash.h>

enum {
    WHOLE,
    INSIDE
};

static struct flock range(const char *path, short type, int first, int last)
{
    off_t position = (off_t)(XXH3_64bits(path, strlen(path)) >> 3) * 2;
    return (struct flock){ .l_type = type, .l_start = position + first, .l_len = last - first + 1 };
}

/* Takes `part` of the path, and fails if another run has any part up to `last_conflict`. */
static whittle_status take(int root, const char *path, int part, int last_conflict,
                           const whittle_place *place, whittle_error *error)
{
    struct flock mine = range(path, F_RDLCK, part, part);
    struct flock theirs = range(path, F_WRLCK, WHOLE, last_conflict);

    if (fcntl(root, F_OFD_SETLK, &mine) != 0 || fcntl(root, F_OFD_GETLK, &theirs) != 0)
        return whittle_fail_errno(error, "cannot lock %s", place->given);
    if (theirs.l_type != F_UNLCK)
        return whittle_fail(error, WHITTLE_ERR_BUSY, "another run of whittle is reducing %s",
                            place->given);
    return WHITTLE_OK;
}

whittle_status whittle_claim(whittle_arena *arena, const whittle_places *places,
                             whittle_error *error)
{
    int root = open("/", O_RDONLY | O_CLOEXEC);
    if (root < 0)
        return whittle_fail_errno(error, "cannot open / to lock the input");
    whittle_arena_defer_close(arena, root);

    WHITTLE_EACH (place, places) {
        WHITTLE_TRY(take(root, place->path, WHOLE, INSIDE, place, error));
        for (const char *path = place->path; strcmp(path, "/") != 0;) {
            path = whittle_path_folder(arena, path);
            if (place > places->items && whittle_path_below(path, place[-1].path))
                break; /* taken already, with all the folders around it */
            WHITTLE_TRY(take(root, path, INSIDE, WHOLE, place, error));
        }
    }
    return WHITTLE_OK;
}
