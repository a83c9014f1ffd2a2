/* What the user asked of a built-in oracle, and the input that it is to judge. */
#ifndef WHITTLE_ORACLE_SETTINGS_H
#define WHITTLE_ORACLE_SETTINGS_H

#include "oracle/oracle.h"

/* Strings that were not given are NULL. */
typedef struct whittle_oracle_settings {
    whittle_strings command; /* crash: the compiler and its arguments */
    const char *match;       /* crash: a pattern that replaces the signature */

    const char *debug, *release; /* release: shell lines; kernel: build options */
    double tolerance;            /* relative; 0 means exact */

    const char *launch; /* kernel: the path of a .sim file */
    const char *debug_device, *release_device;

    double timeout; /* seconds; 0 adapts */
    const char *helper_folder;

    /* Set by the investigation. */
    bool allow_invalid; /* candidates may have errors that the original lacks */
    bool diagnose_only; /* `conclude` will not be called */
} whittle_oracle_settings;

typedef struct whittle_input {
    const char *root;       /* absolute; names are relative to it, and a slot stands in for it */
    const char *folder;     /* where the user's commands start, relative to the root; "" there */
    whittle_fileset files;  /* reduced */
    whittle_fileset extras; /* present in every job, and not reduced */
    const char *origin;     /* absolute; where the user typed the commands. NULL is `folder` */
} whittle_input;

/* The shape of whittle_crash_open(), whittle_release_open() and whittle_kernel_open(). Runs the
 * original, and returns WHITTLE_ERR_UNINTERESTING with the command's own output if it does not
 * fail. May add to `input`. The oracle and all that it puts in the finding live in `arena`. */
typedef whittle_status whittle_oracle_opener(whittle_arena *arena, whittle_runner *runner,
                                             const whittle_oracle_settings *settings,
                                             whittle_input *input, whittle_finding *finding,
                                             whittle_oracle **out, whittle_error *error);

#endif
