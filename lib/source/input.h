/* The user's files, as every job needs to know them. */
#ifndef WHITTLE_SOURCE_INPUT_H
#define WHITTLE_SOURCE_INPUT_H

#include "source/fileset.h"

typedef struct whittle_input {
    const char *root;       /* absolute; names are relative to it, and a slot stands in for it */
    const char *folder;     /* where the user's commands start, relative to the root; "" there */
    whittle_fileset files;  /* reduced */
    whittle_fileset extras; /* present in every job, and not reduced */
    const char *origin;     /* absolute; where the user typed the commands. NULL is `folder` */
} whittle_input;

#endif
