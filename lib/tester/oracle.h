/* An oracle answers one question: does this candidate still show the failure?
 *
 * An implementation embeds whittle_oracle as its first member and is plain sequential code.
 * Threads, time limits and repetition belong to the tester. */
#ifndef WHITTLE_TESTER_ORACLE_H
#define WHITTLE_TESTER_ORACLE_H

#include "runner/runner.h"
#include "tester/advice.h"

typedef enum whittle_answer {
    WHITTLE_ANSWER_NO,
    WHITTLE_ANSWER_YES,
    WHITTLE_ANSWER_TIMED_OUT, /* not a verdict: worth asking again with more time */
    WHITTLE_ANSWER_UNKNOWN    /* interrupted, or the oracle cannot tell */
} whittle_answer;

typedef struct whittle_trial {
    whittle_arena *arena; /* dies with the trial, and belongs to the thread that judges */
    whittle_slot *slot;   /* not yet filled; NULL for an oracle that runs no commands */
    const whittle_fileset *files;
    double time_limit; /* for the whole trial; 0 means none */
    bool watch;        /* asks for `outcome.execs` */
    bool checks;       /* an answer that was given before, so nothing kept from then may serve */
    bool observes; /* the program is to be run for the values that it notes; no answer is needed */

    whittle_answer answer;
    whittle_outcome outcome; /* of the command that decided, with the execs of all commands */
} whittle_trial;

/* The name of the source that `isolate` makes, before its ending. */
#define WHITTLE_REPRODUCER "reproducer"

typedef struct whittle_oracle whittle_oracle;
struct whittle_finding;

struct whittle_oracle {
    /* Called from several threads at once, unless `serial`. */
    whittle_status (*judge)(whittle_oracle *oracle, whittle_trial *trial, whittle_error *error);

    /* Optional. Checks too costly for every candidate, made on one that `judge` accepted. */
    whittle_status (*audit)(whittle_oracle *oracle, whittle_trial *trial, whittle_error *error);

    /* Built-in oracles only, and called in this order from one thread. Opening one has already
     * put the failure and its signature into the finding. `diagnose` adds the verdict, probes
     * and workarounds for the original, and sets the guards that `judge` and `audit` keep.
     * `describe` adds the commands and scripts once the input is final. `conclude` reduces the
     * command for the result and adds all that the report needs. Only `describe` is required. */
    whittle_status (*diagnose)(whittle_oracle *oracle, struct whittle_finding *finding,
                               whittle_error *error);
    whittle_status (*describe)(whittle_oracle *oracle, struct whittle_finding *finding,
                               whittle_error *error);
    whittle_status (*conclude)(whittle_oracle *oracle, const whittle_fileset *result,
                               struct whittle_finding *finding, whittle_error *error);

    /* Optional, built-in oracles only: called after `diagnose`, if there is to be a reduction. May
     * replace the input by a far smaller one with the same cause, whose files have other names. */
    whittle_status (*isolate)(whittle_oracle *oracle, bool may_replace, bool *done,
                              whittle_error *error);

    /* Optional, built-in oracles only: called after `diagnose`, to adjust the reduction. */
    void (*advise)(whittle_oracle *oracle, whittle_advice *advice);

    bool serial;       /* judge on the thread that runs the reduction, one candidate at a time */
    bool in_process;   /* needs no slot */
    bool incremental;  /* a test builds only what changed, so its time says little of the next */
    bool keeps_extras; /* the scripts need some that `judge` does without */
    bool learns;       /* `judge` takes over whichever check an audit has failed */

    /* Set while the conditions are tested: no then means that the failure is gone, and a candidate
     * that a guard refuses, or that does not build, gets WHITTLE_ANSWER_UNKNOWN. */
    bool discerning;

    const char *line;    /* for the shell, if that is all that `judge` runs; or NULL */
    const char *suspect; /* a function that the failure names, or NULL */
};

/* One trial of `judge` or `audit`. It takes a slot of `runner` for that time, or with NULL uses the
 * trial's. A yes is a no if a command tried to change a file of the user's. */
whittle_status whittle_oracle_ask(whittle_oracle *oracle, bool audit, whittle_runner *runner,
                                  whittle_trial *trial, whittle_error *error);

#endif
