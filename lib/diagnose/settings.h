/* What the user asked of a built-in oracle. */
#ifndef WHITTLE_DIAGNOSE_SETTINGS_H
#define WHITTLE_DIAGNOSE_SETTINGS_H

#include "diagnose/finding.h"
#include "tester/oracle.h"
#include "toolchain/signature/signature.h"

#include <stdatomic.h>

/* Strings that were not given are NULL. */
typedef struct whittle_oracle_settings {
    whittle_strings command; /* crash: the compiler and its arguments; kernel: an application */
    const char *match;       /* crash: a pattern that replaces the signature */

    const char *debug, *release; /* release: shell lines; kernel: build options */
    double tolerance;            /* relative; 0 means exact */
    whittle_strings compilers;   /* release: to ask besides those in PATH */

    const char *launch;      /* kernel: the path of a .sim file */
    const char *launch_text; /* kernel: in place of that file */
    const char *debug_device, *release_device;
    whittle_strings debug_environment, release_environment; /* kernel: NAME=VALUE */

    double timeout; /* seconds; 0 adapts */
    const char *helper_folder;
    const whittle_signature_rules *rules; /* if NULL, the diagnosis compiles its own */

    /* Set by the driver. */
    bool runs_lines;              /* kernel: `debug` and `release` are those of `release` */
    bool allow_invalid;           /* candidates may have errors that the original lacks */
    bool diagnose_only;           /* `conclude` will not be called */
    unsigned jobs;                /* probes that may run at once; 0 is 1 */
    double deadline;              /* on whittle_now()'s clock; 0 means none */
    double budget;                /* the seconds that led to it */
    const atomic_bool *cancelled; /* may be NULL */

    /* May be NULL. Called on the thread that diagnoses, with the probe that is running or NULL, and
     * also when the finding has been decided. */
    void (*on_probe)(void *context, const char *name);
    void (*on_note)(void *context, const char *note); /* likewise, with news for the user */
    void *context;
} whittle_oracle_settings;

/* Opens a built-in oracle. Runs the
 * original, and returns WHITTLE_ERR_UNINTERESTING with the command's own output if it does not
 * fail. May add to `input`. The oracle and all that it puts in the finding live in `arena`. */
typedef whittle_status whittle_oracle_opener(whittle_arena *arena, whittle_runner *runner,
                                             const whittle_oracle_settings *settings,
                                             whittle_input *input, whittle_finding *finding,
                                             whittle_oracle **out, whittle_error *error);

#endif
