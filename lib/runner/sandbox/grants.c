/* A mark is an empty file named after the hash of its path, so that a look costs the same however
 * many temporary files the jobs have made. */
#include "runner/sandbox/grants.h"

#include "base/fs.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

whittle_strings whittle_grants_read(whittle_arena *arena, const char *grants, const char *list)
{
    return whittle_list_file_read(arena, whittle_path_join(arena, grants, list));
}

bool whittle_grants_add(whittle_arena *arena, const char *grants, const char *list,
                        const char *path)
{
    return whittle_list_file_add(arena, whittle_path_join(arena, grants, list),
                                 &(whittle_strings){ .items = &path, .count = 1 });
}

static const char *mark_of(whittle_arena *arena, const char *grants, const char *path,
                           whittle_grant_level mark)
{
    return whittle_format(arena, "%s/%016" PRIx64, grants,
                          (uint64_t)XXH3_64bits_withSeed(path, strlen(path), mark));
}

void whittle_grants_mark(whittle_arena *arena, const char *grants, const char *path,
                         whittle_grant_level mark)
{
    mknod(mark_of(arena, grants, path, mark), S_IFREG | 0600, 0);
}

bool whittle_grants_marked(whittle_arena *arena, const char *grants, const char *path,
                           whittle_grant_level least)
{
    bool marked = false;
    for (whittle_grant_level mark = least; !marked && mark < WHITTLE_GRANT_TREE; mark++)
        marked = access(mark_of(arena, grants, path, mark), F_OK) == 0;
    for (; !marked && path[1]; path = whittle_path_folder(arena, path))
        marked = access(mark_of(arena, grants, path, WHITTLE_GRANT_TREE), F_OK) == 0;
    return marked;
}
