/* One reduction, in memory: connects the passes and the search to a tester. */
#ifndef WHITTLE_ENGINE_ENGINE_H
#define WHITTLE_ENGINE_ENGINE_H

#include "search/search.h"
#include "tester/tester.h"

typedef struct whittle_engine_progress {
    size_t tokens, bytes; /* of the best so far */
    size_t refused;       /* candidates dropped untested because they were not valid */
    const char *pass;     /* the last to win, or NULL */
    WHITTLE_LIST(whittle_pass_record) passes;
} whittle_engine_progress;

typedef struct whittle_engine_settings {
    const char *parse_flags; /* replaces the flags learnt by watching; may be NULL */
    whittle_strings more_parse_flags;
    bool allow_invalid;
    bool keep_names;
    bool not_c;    /* treat every file as plain text */
    bool thorough; /* also try what is very unlikely to work */
    bool no_cache; /* test a candidate again even if it has failed before */
    whittle_strings removed_passes;
    WHITTLE_LIST(whittle_outside_pass) outside_passes;
    const char *helper_folder;
} whittle_engine_settings;

typedef struct whittle_engine_job {
    const whittle_engine_settings *settings;
    const whittle_fileset *files; /* accepted by whittle_tester_begin() */
    const whittle_input *input;   /* for its extras, and for how jobs get them */
    whittle_strings named;        /* files that may become empty, but are never dropped */
    whittle_strings frozen;       /* files that only outside passes edit */
    whittle_strings fixed_names;  /* identifiers that are never renamed */
    const whittle_execs *execs;   /* seen by whittle_tester_begin() */
    const char *suspect;          /* see whittle_oracle */
    bool runs;                    /* the test runs the program, even if `execs` does not show it */
    whittle_tester *tester;
    whittle_runner *runner; /* to ask the user's compiler about validity; may be NULL */

    /* Called with each new best, which the test has accepted. After a failed checkpoint that is
     * an earlier, larger one. The files are borrowed. A failure ends the reduction. */
    whittle_status (*on_best)(void *context, const whittle_fileset *best, whittle_error *error);

    /* Called after each answer, and about ten times a second. May be NULL. */
    void (*on_progress)(void *context, const whittle_engine_progress *progress);
    void *context;
} whittle_engine_job;

/* Runs to the fixpoint or until a budget is spent; both are WHITTLE_OK. Whatever the status,
 * `*progress` holds the final figures, in `arena`, and the tester is idle. */
whittle_status whittle_engine_run(whittle_arena *arena, const whittle_engine_job *job,
                                  whittle_engine_progress *progress, whittle_error *error);

/* The built-in passes. Both return NULL past the last one. */
const char *whittle_engine_pass_name(size_t index);
const char *whittle_engine_pass_summary(size_t index);

#endif
