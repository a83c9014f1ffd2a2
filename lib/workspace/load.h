/* The one place where files and folders on disk become file sets, and where input is refused
 * for its size or its encoding. */
#ifndef WHITTLE_WORKSPACE_LOAD_H
#define WHITTLE_WORKSPACE_LOAD_H

#include "source/fileset.h"

/* Over everything in one whittle_load that is read. */
enum {
    WHITTLE_MOST_BYTES = 64 << 20, /* dense code takes a hundred times its size in memory */
    WHITTLE_MOST_FILES = 20000,
    WHITTLE_MOST_DEPTH = 64 /* of folders */
};

/* Part of the name of every hidden file in which whittle keeps state beside the user's. */
#define WHITTLE_STATE_ENDING ".whittle"

/* Start with `{ .arena = arena }`. */
typedef struct whittle_load {
    whittle_arena *arena;

    /* Optional. True leaves out a file or folder that was met inside a folder. */
    bool (*skip)(void *context, const char *path, bool is_folder);
    void *context;

    /* Only sources are reduced in a folder, and the rest is fixed. No fixed file counts towards the
     * limits then, and large ones stay on disk. */
    bool sources_only;

    whittle_fileset files; /* may be reduced; sorted by name, as is `fixed` */

    /* Must stay as they are: extras, whatever a symbolic link inside a folder leads to, and an
     * empty `.keep` that stands for each empty folder. */
    whittle_fileset fixed;

    size_t bytes, count, fixed_bytes;
} whittle_load;

/* Adds the file or folder at `path` under the relative `name`, which may be "" for a folder.
 * Version-control folders, whittle's own state, dangling links and anything that is neither
 * file nor folder are left out. A name is held once, and `extra` wins. Nothing is read unless
 * all of it fits the limits. */
whittle_status whittle_load_path(whittle_load *load, const char *path, const char *name, bool extra,
                                 whittle_error *error);

/* Reads a file that is still on disk, unless it is large. */
whittle_status whittle_load_if_small(whittle_arena *arena, whittle_file *file,
                                     whittle_error *error);

/* The files with their texts, as far as those on disk fit the limit. The others are left out. */
whittle_status whittle_load_rest(whittle_arena *arena, const whittle_fileset *files,
                                 whittle_fileset *out, whittle_error *error);

/* Refuses input that is empty, past the limits, or saved as UTF-16 or UTF-32. */
whittle_status whittle_load_check(const whittle_fileset *files, whittle_error *error);

#endif
