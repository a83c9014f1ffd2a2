/* What lies behind the public handle: the caller's request, and what the last run made of it. */
#ifndef WHITTLE_API_REDUCER_H
#define WHITTLE_API_REDUCER_H

#include "batch/request.h"

typedef enum whittle_method {
    WHITTLE_METHOD_NONE,
    WHITTLE_METHOD_CALLBACK,
    WHITTLE_METHOD_SCRIPT,
    WHITTLE_METHOD_COMMAND,
    WHITTLE_METHOD_CRASH, /* from here on, the built-in oracles */
    WHITTLE_METHOD_RELEASE,
    WHITTLE_METHOD_KERNEL
} whittle_method;

typedef struct whittle_request {
    whittle_fileset sources;
    whittle_strings paths, extras, writable;

    whittle_method method;
    const char *test; /* the script's path, or the command's line */
    whittle_judge_callback *judge;
    void *judge_context;

    whittle_oracle_settings oracle;
    whittle_engine_settings engine;
    const char *output;
    bool in_place, no_backup, concurrent, skip_checks, keep_scratch, diagnose_only, no_sandbox;
    double jobs, max_seconds, max_tests, also_interesting;

    whittle_batch_options batch;

    whittle_progress_callback *on_progress;
    whittle_best_callback *on_best;
    whittle_note_callback *on_note;
    void *progress_context, *best_context, *note_context;
} whittle_request;

typedef struct whittle_known_fact {
    whittle_fact fact;
    const char *text;
} whittle_known_fact;

/* Copies that outlive the run, and hold no descriptor. */
typedef struct whittle_results {
    whittle_arena *arena;
    whittle_arena *best_arena; /* NULL until there is a best */
    whittle_fileset best;
    const char *stage;
    const char *probe; /* borrowed, and NULL outside the progress callback */
    whittle_engine_progress progress;
    WHITTLE_LIST(whittle_known_fact) facts;
    size_t tokens_before, bytes_before, tests;
    double started, ended, rate_before, rate;
    bool budget_spent;
    whittle_batch_progress batch;
    whittle_arena *summary_arena; /* of a batch's facts, which each summary replaces */
} whittle_results;

struct whittle_reducer {
    whittle_arena *arena;
    whittle_error error;
    whittle_request request;
    whittle_results results;

    /* Shared with whoever cancels or pauses. The runner outlives every visitor. */
    atomic_bool cancelled;
    _Atomic(whittle_runner *) runner;
    atomic_uint visitors;
};

/* The public view of a set whose texts each end in an uncounted NUL. */
static inline const whittle_files *whittle_files_of(const whittle_fileset *files)
{
    return (const whittle_files *)files;
}

/* Runs `body` under a guard, with the cancel flag and a runner's lifetime seen to. `arena` is
 * freed afterwards, and `body` works in it. */
whittle_status whittle_reducer_perform(whittle_reducer *reducer,
                                       whittle_status (*body)(whittle_reducer *reducer,
                                                              whittle_arena *arena, void *context),
                                       void *context);

/* The same for a body that leaves results, which replace those of the last run. */
whittle_status whittle_reducer_conduct(whittle_reducer *reducer,
                                       whittle_status (*body)(whittle_reducer *reducer,
                                                              whittle_arena *arena, void *context),
                                       void *context);

/* Within whittle_reducer_perform(): starts the runner that cancelling and pausing reach. */
whittle_status whittle_reducer_start_runner(whittle_reducer *reducer, whittle_arena *arena,
                                            whittle_runner **out);

/* The number that was asked for, or else that of the CPUs that this process may use. */
unsigned whittle_reducer_jobs(const whittle_reducer *reducer, whittle_arena *arena);

/* All that the request says about a job for a built-in oracle, without runner or callbacks. */
whittle_investigation whittle_reducer_investigation(const whittle_reducer *reducer,
                                                    whittle_arena *arena);

/* The two kinds of run: with the caller's test, and with a built-in oracle. */
whittle_status whittle_reducer_reduce(whittle_reducer *reducer, whittle_arena *arena);
whittle_status whittle_reducer_investigate(whittle_reducer *reducer, whittle_arena *arena);

/* Each updates the results. */
void whittle_results_set_best(whittle_results *results, const whittle_fileset *best);
void whittle_results_set_progress(whittle_results *results,
                                  const whittle_engine_progress *progress);

/* Each calls the caller's callback, if there is one. */
void whittle_reducer_tell_best(const whittle_reducer *reducer);
void whittle_reducer_tell_progress(const whittle_reducer *reducer);
void whittle_reducer_tell_note(const whittle_reducer *reducer, const char *note);

#endif
