/* The one way in which files of an output folder are written and removed. The manifest lists a hash
 * of each name and content that whittle has put there. Anything else is the user's, and where it is
 * in the way it is renamed to NAME.kept, NAME.kept-2 and so on. One writer at a time. */
#ifndef WHITTLE_REPORT_MANIFEST_H
#define WHITTLE_REPORT_MANIFEST_H

#include "source/fileset.h"

typedef struct whittle_manifest {
    const char *folder; /* where the names start */
    const char *path;   /* of the list */
    whittle_buffer hashes;
} whittle_manifest;

/* `name` is the list's, below `folder`. A missing list is empty. */
whittle_manifest whittle_manifest_read(whittle_arena *arena, const char *folder, const char *name);

/* Lists a file without writing it. */
whittle_status whittle_manifest_add(whittle_manifest *manifest, const whittle_file *file,
                                    whittle_error *error);

/* Replaces a file atomically. */
whittle_status whittle_manifest_write(whittle_manifest *manifest, const whittle_file *file,
                                      whittle_error *error);

/* Folders go with their last file, as they do in a job. */
whittle_status whittle_manifest_remove(whittle_manifest *manifest, const char *name,
                                       whittle_error *error);

/* Removes the whole folder if it holds only what is listed and the files named in `bookkeeping`.
 * Otherwise it is renamed as it stands. */
whittle_status whittle_manifest_remove_all(whittle_manifest *manifest,
                                           const whittle_strings *bookkeeping,
                                           whittle_error *error);

#endif
