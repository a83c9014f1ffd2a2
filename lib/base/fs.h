/* Paths, files and folders. Every descriptor is close-on-exec. */
#ifndef WHITTLE_BASE_FS_H
#define WHITTLE_BASE_FS_H

#include "base/text.h"

/* `name` itself if it is absolute. */
const char *whittle_path_join(whittle_arena *arena, const char *folder, const char *name);
const char *whittle_path_base(const char *path);
const char *whittle_path_folder(whittle_arena *arena, const char *path);

/* Absolute, with `.` and `..` resolved as text. A NULL `folder` is the working directory. */
const char *whittle_path_absolute(whittle_arena *arena, const char *folder, const char *path);

/* The part of `path` below `root`, "" for the root itself, or NULL. Both are absolute. */
const char *whittle_path_below(const char *root, const char *path);

/* Whether `path` ends with all the parts of `tail`, other than the `.` and `..` at its start. */
bool whittle_path_has_tail(const char *path, const char *tail);

/* The way back from a relative folder: "../.." for "a/b", and "." for "". */
const char *whittle_path_upward(whittle_arena *arena, const char *folder);

/* The deepest folder, from `folder` up, that is `path` or holds it. Both are absolute. */
const char *whittle_path_common(whittle_arena *arena, const char *folder, const char *path);

/* Absolute and free of links, or NULL with errno set. */
const char *whittle_path_real(whittle_arena *arena, const char *path);

/* All three follow a link. The last is true if the file has our user and group, or we are root. */
bool whittle_path_is_file(const char *path);
bool whittle_path_is_folder(const char *path);
bool whittle_path_is_ours(const char *path);

/* By its name alone: it lies in /dev, but not in /dev/shm, which holds ordinary files. */
bool whittle_path_is_device(const char *path);

/* Whether a file system is mounted below the folder, which is absolute and free of links. */
bool whittle_folder_has_mounts(const char *path);

/* Where the shell would find the program, or NULL. */
const char *whittle_path_search(whittle_arena *arena, const char *program);

/* The text ends in an uncounted NUL. */
whittle_status whittle_file_read(whittle_arena *arena, const char *path, whittle_text *out,
                                 whittle_error *error);

/* A process that is killed while it replaces a file may leave one so named beside it. */
#define WHITTLE_TEMPORARY_PREFIX ".whittle-new-"

/* Both make missing folders, and write through a link. Replacing is atomic: readers see the old
 * file or the new. */
whittle_status whittle_file_write(const char *path, whittle_text text, unsigned mode,
                                  whittle_error *error);
whittle_status whittle_file_replace(const char *path, whittle_text text, unsigned mode,
                                    whittle_error *error);

/* Like whittle_file_write(), for a text that may not fit in memory. */
whittle_status whittle_file_copy(const char *from, const char *to, unsigned mode,
                                 whittle_error *error);

/* Makes a symbolic link at `path`, and any missing folders. */
whittle_status whittle_link_make(const char *target, const char *path, whittle_error *error);

/* A file of strings that each end in a NUL, to which several processes may add at once. A missing
 * one is empty. Adding sets errno if it fails. */
whittle_strings whittle_list_file_read(whittle_arena *arena, const char *path);
bool whittle_list_file_add(whittle_arena *arena, const char *path, const whittle_strings *strings);

/* Makes the folder and its missing parents. */
whittle_status whittle_folder_make(const char *path, whittle_error *error);

/* Makes a folder with a new name inside `parent`. It goes when `arena` is freed. */
whittle_status whittle_folder_make_temporary(whittle_arena *arena, const char *parent,
                                             const char **out, whittle_error *error);

/* The entries' names, sorted, without `.` and `..`. */
whittle_status whittle_folder_list(whittle_arena *arena, const char *path, whittle_strings *out,
                                   whittle_error *error);

/* Removes a file or a tree, read-only folders included, and follows no link. A missing path
 * is no failure. */
whittle_status whittle_tree_remove(const char *path, whittle_error *error);

/* Leaves an empty folder at `path`, whatever was there. */
whittle_status whittle_folder_empty(const char *path, whittle_error *error);

#endif
