/* The whole job for a built-in oracle: gather the input, see the failure, diagnose it, reduce
 * the source and the command, and write the output folder. Several may run at once, each on its
 * own thread and arena tree, and share a runner. */
#ifndef WHITTLE_DRIVER_INVESTIGATION_H
#define WHITTLE_DRIVER_INVESTIGATION_H

#include "diagnose/mode.h"
#include "engine/engine.h"
#include "report/report.h"

typedef enum whittle_investigation_kind {
    WHITTLE_INVESTIGATE_CRASH,
    WHITTLE_INVESTIGATE_RELEASE,
    WHITTLE_INVESTIGATE_KERNEL,
    WHITTLE_INVESTIGATE_OTHER /* with the caller's `open` */
} whittle_investigation_kind;

typedef enum whittle_investigation_stage {
    WHITTLE_INVESTIGATION_OPENING,
    WHITTLE_INVESTIGATION_DIAGNOSING, /* the finding has its signature */
    WHITTLE_INVESTIGATION_REDUCING,   /* and its verdict */
    WHITTLE_INVESTIGATION_CONCLUDING
} whittle_investigation_stage;

/* Filled in as the job goes. All of it lives in the arena of whittle_investigate(). */
typedef struct whittle_investigation_result {
    whittle_investigation_stage stage;
    const char *probe; /* that is running, or NULL */
    whittle_finding finding;
    whittle_fileset best; /* empty until the failure has been seen */
    const char *folder;   /* the output folder, spelt like `output`; NULL until it exists */
    bool resumed;
    bool finished; /* reached the fixpoint, or only had to diagnose */
    size_t tokens_before, tokens_after, bytes_before, bytes_after;
    size_t tests; /* candidates run, those of the runs that were resumed included */
    double seconds;
    whittle_engine_progress progress;
    whittle_history history; /* one point for each new best */
} whittle_investigation_result;

typedef struct whittle_investigation {
    whittle_investigation_kind kind;
    whittle_oracle_opener *open;
    whittle_oracle_settings oracle;
    whittle_engine_settings engine;

    const char *folder;     /* where relative paths start; NULL is the working directory */
    whittle_strings paths;  /* files and folders; if empty, taken from the commands */
    whittle_strings extras; /* --extra */
    whittle_fileset files;  /* from memory, in place of `paths` */

    /* NULL is "whittle-out". An unfinished folder of the same command and input is resumed, and
     * any other that holds something makes way for the next free name: NAME-2, NAME-3. */
    const char *output;
    bool exact_output; /* never another name: another run's output there is replaced */
    bool diagnose_only;

    whittle_runner *runner;   /* may be shared */
    unsigned jobs;            /* at least 1 */
    const atomic_uint *share; /* see whittle_tester_options */
    double max_seconds;       /* 0 means no budget */
    size_t max_tests;         /* 0 means no budget */

    /* May be NULL. To end the commands under way at once, cancel the runner as well. */
    const atomic_bool *cancelled;

    /* On the calling thread; either may be NULL. `on_progress` is called at each stage, and
     * while reducing as often as the engine's. `on_best` follows the saving of each new best. */
    void (*on_progress)(void *context, const whittle_investigation_result *so_far);
    whittle_status (*on_best)(void *context, const whittle_fileset *best, whittle_error *error);
    void *context;
} whittle_investigation;

/* NULL for WHITTLE_INVESTIGATE_OTHER. */
const whittle_mode *whittle_investigation_mode(whittle_investigation_kind kind);

/* The first step alone: finds the input, and runs nothing. `*settings` is what the opener takes. */
whittle_status whittle_investigation_gather(whittle_arena *arena,
                                            const whittle_investigation *asked,
                                            whittle_oracle_settings *settings, whittle_input *input,
                                            whittle_strings *named, whittle_error *error);

/* Call it under a guard. A spent budget is WHITTLE_OK: the report is written, and the folder can
 * be resumed. Whatever the status, `*out` says how far it got and the folder holds the best. */
whittle_status whittle_investigate(whittle_arena *arena, const whittle_investigation *investigation,
                                   whittle_investigation_result *out, whittle_error *error);

#endif
