/* A set of named files: the input, a candidate or a result. */
#ifndef WHITTLE_SOURCE_FILESET_H
#define WHITTLE_SOURCE_FILESET_H

#include "base/hash.h"

typedef struct whittle_file {
    const char *name; /* relative, with no `..` */
    whittle_text text;
    unsigned mode; /* permission bits */

    /* Of the user's files as they were loaded. */
    const char *path; /* absolute */
    bool on_disk;     /* an extra that was not read, so that `text` is empty */
    bool unopened;    /* an extra that only has to exist, and is published empty */
} whittle_file;

typedef WHITTLE_LIST(whittle_file) whittle_fileset;

typedef enum whittle_language {
    WHITTLE_LANGUAGE_C,
    WHITTLE_LANGUAGE_OPENCL,
    WHITTLE_LANGUAGE_CXX,
    WHITTLE_LANGUAGE_CUDA,
    WHITTLE_LANGUAGE_TEXT,  /* anything else made of lines */
    WHITTLE_LANGUAGE_BINARY /* only ever dropped whole */
} whittle_language;

/* By the name's ending. A file of no known ending is binary if it holds a NUL. */
whittle_language whittle_file_language(const whittle_file *file);
bool whittle_file_is_header(const whittle_file *file);

/* C, OpenCL, C++ or CUDA, by the name's ending. */
bool whittle_path_is_source(const char *path);

const whittle_file *whittle_fileset_find(const whittle_fileset *files, const char *name);

/* Whether `name` is a file of the set, or a folder above one. */
bool whittle_fileset_holds(const whittle_fileset *files, const char *name);

/* New lists that share the other files: with `name` added or replaced, and without it. */
whittle_fileset whittle_fileset_with(whittle_arena *arena, const whittle_fileset *files,
                                     const char *name, whittle_text text);
whittle_fileset whittle_fileset_without(whittle_arena *arena, const whittle_fileset *files,
                                        const char *name);

whittle_fileset whittle_fileset_copy(whittle_arena *arena, const whittle_fileset *files);
whittle_hash whittle_fileset_hash(const whittle_fileset *files);
size_t whittle_fileset_bytes(const whittle_fileset *files);

/* The size that users are shown. Comments and line markers do not count, nor do files that
 * are not source code if some are. */
size_t whittle_fileset_tokens(whittle_arena *arena, const whittle_fileset *files);

#endif
