/* The one place where files and folders on disk become an input, and where input is refused
 * for its size or its encoding. */
#ifndef WHITTLE_INPUT_LOAD_H
#define WHITTLE_INPUT_LOAD_H

#include "source/input.h"

/* Over all of an input that is read. */
enum {
    WHITTLE_MOST_BYTES = 64 << 20, /* dense code takes a hundred times its size in memory */
    WHITTLE_MOST_FILES = 20000,
    WHITTLE_MOST_DEPTH = 64 /* of folders */
};

/* Part of the name of every hidden file in which whittle keeps state beside the user's. */
#define WHITTLE_STATE_ENDING ".whittle"

/* Where two selections give a file the same name, the later role here wins. */
typedef enum whittle_selected_as {
    WHITTLE_SELECTED_AROUND, /* an extra, unless it is reduced */
    WHITTLE_SELECTED_REDUCED,
    WHITTLE_SELECTED_EXTRA /* comes whole: `skip` is not asked */
} whittle_selected_as;

typedef struct whittle_selected {
    const char *path; /* a file or a folder */
    const char *name; /* in the input; may be "" for a folder */
    whittle_selected_as role;
} whittle_selected;

typedef struct whittle_selection {
    WHITTLE_LIST(whittle_selected) paths;
    whittle_fileset sources; /* from memory */

    /* Optional. True leaves out a file or folder that was met inside a folder. */
    bool (*skip)(void *context, const char *path, bool is_folder);
    void *context;

    /* Only the sources in a folder are reduced. No extra counts towards the limits then, and large
     * ones stay on disk. */
    bool sources_only;
} whittle_selection;

/* Sets the input's files and extras, each sorted by name. Whatever a symbolic link inside a folder
 * leads to is an extra, and so is an empty `.keep` that stands for each empty folder.
 * Version-control folders, whittle's own state and scratch space, dangling links and anything that
 * is neither file nor folder are left out. Nothing is read unless all of it fits the limits. */
whittle_status whittle_input_load(whittle_arena *arena, const whittle_selection *selection,
                                  whittle_input *input, whittle_error *error);

/* The files with their texts, as far as those on disk fit the limit. The others are left out. */
whittle_status whittle_load_rest(whittle_arena *arena, const whittle_fileset *files,
                                 whittle_fileset *out, whittle_error *error);

/* Refuses input that is empty, past the limits, or saved as UTF-16 or UTF-32. */
whittle_status whittle_load_check(const whittle_fileset *files, whittle_error *error);

/* For a path that the user has named, by errno. One that does not exist is their mistake. */
whittle_status whittle_fail_unreadable(whittle_error *error, const char *path);

#endif
