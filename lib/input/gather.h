/* Finds the input of a built-in oracle: what the user named, or else what the commands name. */
#ifndef WHITTLE_INPUT_GATHER_H
#define WHITTLE_INPUT_GATHER_H

#include "runner/runner.h"

typedef struct whittle_gather_request {
    const char *folder;        /* absolute; where the user's relative paths start */
    whittle_strings paths;     /* files and folders to reduce; may be empty */
    whittle_fileset files;     /* from memory, in place of `paths` */
    whittle_strings extras;    /* files and folders that every job needs as they are */
    whittle_strings arguments; /* a command as words; may be empty */
    whittle_strings lines;     /* commands as shell lines, or lines of build options */
    bool lines_run;            /* the lines are commands, so relative paths must keep working */
    whittle_runner *runner;    /* to put an overlay over the root; NULL gives jobs a copy */
} whittle_gather_request;

/* Headers that the sources include with the commands' own -I folders come along, system
 * headers do not. From a folder, source files are reduced and other files are extras; build
 * products, version control and whittle's own output are left out. Other files that the
 * commands read below the root are extras too. `*named` lists the files that were named one by
 * one, by the user or by a command. */
whittle_status whittle_input_gather(whittle_arena *arena, const whittle_gather_request *request,
                                    whittle_input *out, whittle_strings *named,
                                    whittle_error *error);

#endif
