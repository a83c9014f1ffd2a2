/* The user's files, as every job needs to know them. */
#ifndef WHITTLE_SOURCE_INPUT_H
#define WHITTLE_SOURCE_INPUT_H

#include "source/fileset.h"

typedef struct whittle_input {
    const char *root;       /* absolute; names are relative to it */
    const char *folder;     /* where the user's commands start, relative to the root; "" there */
    whittle_fileset files;  /* reduced */
    whittle_fileset extras; /* present in every job, and not reduced */
    const char *origin;     /* absolute; where the user typed the commands. NULL is `folder` */

    /* The test is the user's own, and may go on writing where it does on the original. */
    bool own_test;

    /* The root without links, if jobs find their files there, in an overlay; NULL if they get a
     * copy. What a job lacks of the names in `covered` is then hidden from it. */
    const char *overlaid;
    whittle_strings covered;

    /* The one of `files` that the mode records anew in each run, with whatever lay in memory. It is
     * no part of what identifies the input. May be NULL. */
    const char *recorded;

    /* Where the runs on the original list the files that they use, or NULL. */
    const char *log;
} whittle_input;

/* An extra of more bytes than this stays on disk for as long as it can. */
enum {
    WHITTLE_LARGE_EXTRA = 1 << 20
};

/* Reads an extra that is still on disk, unless it has more than `most` bytes. */
whittle_status whittle_extra_read(whittle_arena *arena, whittle_file *file, size_t most,
                                  whittle_error *error);

/* The absolute folder in which the user typed the commands. */
const char *whittle_input_origin(whittle_arena *arena, const whittle_input *input);

/* Whether `name` is one of the files or extras, or a folder above one. */
bool whittle_input_holds(const whittle_input *input, const char *name);

/* The empty extra that stands for a folder, since a file set holds only files. */
whittle_file whittle_extra_for_folder(whittle_arena *arena, const char *folder);
bool whittle_extra_is_for_folder(const whittle_file *extra);

/* The same input as a reader of the output folder has it: a copy, and nothing beside it. */
whittle_input whittle_input_standalone(whittle_arena *arena, const whittle_input *input);

#endif
