/* What lies behind the public handle: the caller's request, and what the last run made of it. */
#ifndef WHITTLE_API_REDUCER_H
#define WHITTLE_API_REDUCER_H

#include "base/locale.h"
#include "batch/request.h"

typedef struct whittle_request {
    whittle_driver_request run; /* but for what whittle_reducer_request() adds */
    whittle_batch_options batch;
    bool has_oracle, keep_scratch, no_sandbox;
    whittle_strings writable;
    double jobs, max_tests, also_interesting;

    whittle_judge_callback *judge;
    whittle_progress_callback *on_progress;
    whittle_best_callback *on_best;
    whittle_note_callback *on_note;
    void *judge_context, *progress_context, *best_context, *note_context;
} whittle_request;

typedef struct whittle_results {
    whittle_result run; /* of a batch, only the stage and the facts */
    whittle_batch_progress batch;
    double started, ended;
    bool budget_spent;
} whittle_results;

struct whittle_reducer {
    whittle_arena *arena;
    whittle_error error;
    whittle_request request;
    whittle_results results;
    locale_t host_locale; /* of the calling thread, for the callbacks */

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

typedef whittle_status whittle_reducer_body(whittle_reducer *reducer, whittle_arena *arena,
                                            void *context);

/* Runs `body` under a guard, in an arena that is freed afterwards. Its results replace those of the
 * last run. */
whittle_status whittle_reducer_conduct(whittle_reducer *reducer, whittle_reducer_body *body,
                                       void *context);

/* Within a body: starts the runner that cancelling and pausing reach. */
whittle_status whittle_reducer_start_runner(whittle_reducer *reducer, whittle_arena *arena,
                                            whittle_runner **out);

/* The request as the driver takes it, without runner or callbacks. */
whittle_driver_request whittle_reducer_request(const whittle_reducer *reducer,
                                               whittle_arena *arena);

/* Each calls the caller's callback, if there is one. */
void whittle_reducer_tell_best(void *reducer);
void whittle_reducer_tell_progress(void *reducer);
void whittle_reducer_tell_note(void *reducer, const char *note);

#endif
