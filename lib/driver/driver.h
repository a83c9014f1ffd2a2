/* Takes one input through its stages: checking, diagnosing, reducing and reporting. Several may
 * run at once, each on its own thread and arena tree, and share a runner. */
#ifndef WHITTLE_DRIVER_DRIVER_H
#define WHITTLE_DRIVER_DRIVER_H

#include "diagnose/mode.h"
#include "driver/result.h"
#include "tester/callback.h"

/* The numbers are part of the key by which an output folder is resumed. */
typedef enum whittle_oracle_kind {
    WHITTLE_ORACLE_CRASH = 0,
    WHITTLE_ORACLE_RELEASE = 1,
    WHITTLE_ORACLE_KERNEL = 2,
    WHITTLE_ORACLE_OWN = 3 /* the user's own test */
} whittle_oracle_kind;

typedef struct whittle_own_test {
    const char *script, *line; /* one of these, or `judge` */
    const char *shell;         /* for `line`; may be NULL */
    whittle_callback *judge;
    void *context;
    bool concurrent;
    bool skip_checks;
    int also_interesting; /* an exit status, or 0 */

    /* May be NULL. Opens the test as if it were built in, so that it gets an output folder. */
    whittle_oracle_opener *open;
} whittle_own_test;

typedef struct whittle_driver_request {
    whittle_oracle_kind kind;
    whittle_own_test test;
    whittle_oracle_settings oracle;
    whittle_engine_settings engine;

    const char *folder;      /* where relative paths start; NULL is the working directory */
    whittle_strings paths;   /* files and folders; if empty, taken from the commands */
    whittle_strings extras;  /* --extra */
    whittle_fileset sources; /* from memory, in place of `paths` */

    bool in_place, no_backup;

    /* NULL is "whittle-out". An unfinished folder of the same command and input is resumed, and
     * any other that holds something makes way for the next free name: NAME-2, NAME-3. */
    const char *output;
    bool exact_output; /* never another name: another run's output there is replaced */
    bool no_output;    /* it lies among the scratch folders, and goes with them */
    bool diagnose_only;

    whittle_runner *runner;   /* may be shared; NULL for a `judge` */
    unsigned jobs;            /* at least 1 */
    const atomic_uint *share; /* see whittle_tester_options */
    double max_seconds;       /* 0 means no budget */
    double enough;            /* stops once this share of the bytes is gone; 0 means never */
    size_t max_tests;         /* 0 means no budget */

    /* May be NULL. To end the commands under way at once, cancel the runner as well. */
    const atomic_bool *cancelled;

    /* On the calling thread, with the result up to date; each may be NULL. `on_progress` is called
     * at each stage and probe, and while reducing as often as the engine's. `on_best` follows the
     * saving of each new best. */
    void (*on_progress)(void *context);
    void (*on_best)(void *context);
    void (*on_note)(void *context, const char *note);
    void *context;
} whittle_driver_request;

/* NULL for WHITTLE_ORACLE_OWN. */
const whittle_mode *whittle_driver_mode(whittle_oracle_kind kind);

/* Finds the input of a built-in oracle, and runs nothing. `*settings` is what the opener takes. */
whittle_status whittle_driver_gather(whittle_arena *arena, const whittle_driver_request *request,
                                     whittle_oracle_settings *settings, whittle_input *input,
                                     whittle_strings *named, whittle_error *error);

/* Call it under a guard. It works in `arena`, and leaves something there only if memory runs out.
 * A spent budget is WHITTLE_OK. Whatever the status, `*out` says how far it got, and the output
 * folder or the user's files hold the best. */
whittle_status whittle_drive(whittle_arena *arena, const whittle_driver_request *request,
                             whittle_result *out, whittle_error *error);

#endif
