/* Puts candidates to an oracle, several at once, and keeps the books: the time limit, the
 * budgets, and what an unreliable test needs. All calls come from the thread that runs the
 * reduction. */
#ifndef WHITTLE_TESTER_TESTER_H
#define WHITTLE_TESTER_TESTER_H

#include "tester/oracle.h"

#include <stdatomic.h>

typedef struct whittle_tester whittle_tester;

typedef struct whittle_tester_options {
    whittle_oracle *oracle;
    whittle_runner *runner; /* may be shared with other testers; NULL if the oracle needs none */
    unsigned jobs;
    double timeout;               /* seconds; 0 adapts to the runs that were accepted */
    double max_seconds;           /* 0 means no budget */
    size_t max_tests;             /* 0 means no budget */
    const atomic_bool *cancelled; /* may be NULL */

    /* May be NULL. How many of `jobs` to use for now, since other testers use the rest. */
    const atomic_uint *share;
} whittle_tester_options;

/* Its threads are ended and joined when `arena` is freed. */
whittle_status whittle_tester_new(whittle_arena *arena, const whittle_tester_options *options,
                                  whittle_tester **out, whittle_error *error);

/* How many candidates may be under way at once: for now, and at most. */
unsigned whittle_tester_width(const whittle_tester *tester);
unsigned whittle_tester_jobs(const whittle_tester *tester);
size_t whittle_tester_tests(const whittle_tester *tester);

/* Counts runs of the test that another program has made. */
void whittle_tester_charge(whittle_tester *tester, size_t tests);

/* Makes it as if a budget were used up. */
void whittle_tester_stop(whittle_tester *tester);

/* A budget is used up, but for what is under way and a last checkpoint: submit no more. */
bool whittle_tester_spent(const whittle_tester *tester);

/* Whether the tester or its runner has been cancelled. For long work between answers. */
bool whittle_tester_cancelled(const whittle_tester *tester);

/* Judges the original, watched and without a time limit unless one is fixed, and calibrates on
 * it. A no is tried again for a while, in case the test is flaky. `*out` lives in `arena`. */
whittle_status whittle_tester_begin(whittle_tester *tester, whittle_arena *arena,
                                    const whittle_fileset *original, whittle_trial *out,
                                    whittle_error *error);

/* Judges one candidate, while none is under way. */
whittle_status whittle_tester_ask(whittle_tester *tester, const whittle_fileset *files,
                                  whittle_answer *answer, whittle_error *error);

/* Starts on a candidate and returns. `files` stays valid until its ticket, which is not NULL,
 * comes back. */
void whittle_tester_submit(whittle_tester *tester, const whittle_fileset *files, void *ticket);

/* The same for a program that is only to be run, for the values that it notes. */
void whittle_tester_observe(whittle_tester *tester, const whittle_fileset *files, void *ticket);

/* A candidate that is made by the thread that tests it. The order is its ticket. */
typedef struct whittle_order whittle_order;

struct whittle_order {
    /* Sets `files`, unless there is nothing to test. The answer is then unknown. */
    whittle_status (*make)(whittle_order *order, whittle_error *error);
    whittle_status (*review)(whittle_order *order, whittle_error *error); /* after a yes */

    /* For those two. When the order comes back, this is NULL if it was withdrawn before it was
     * made. Else it lasts until the tester is next used, and may be adopted. */
    whittle_arena *arena;
    const whittle_fileset *files;
};

void whittle_tester_order(whittle_tester *tester, whittle_order *order);

/* The ticket still comes back, as WHITTLE_ANSWER_UNKNOWN unless it was already judged. */
void whittle_tester_withdraw(whittle_tester *tester, void *ticket);

/* Waits for an answer, but at most about 0.1 s: then `*ticket` is NULL. Any status but
 * WHITTLE_OK, WHITTLE_ERR_CANCELLED among them, ends the reduction. */
whittle_status whittle_tester_wait(whittle_tester *tester, void **ticket, whittle_answer *answer,
                                   whittle_error *error);

/* Has an answer come? Does not wait. */
bool whittle_tester_has_answer(whittle_tester *tester);

/* Withdraws every candidate and returns once none is in use. No ticket comes back. */
void whittle_tester_drain(whittle_tester *tester);

/* Lengthens the time limit, so that time-outs can be asked again. False if it is fixed, or as
 * long as it gets. */
bool whittle_tester_extend(whittle_tester *tester);

/* A checkpoint, during which other answers wait: does this accepted candidate stand up to the
 * oracle's audit and to repetition? If not, the caller goes back to the last one that did, and
 * the tester takes more care over every later yes. */
whittle_status whittle_tester_confirm(whittle_tester *tester, const whittle_fileset *files,
                                      bool *stands, whittle_error *error);

/* Changes whenever the tester has learnt that earlier answers cannot be trusted. The caller then
 * confirms its best, and forgets the noes. */
unsigned whittle_tester_epoch(const whittle_tester *tester);

/* How often the original showed the failure, and how often the candidate confirmed last did, from
 * 0 to 1. Both are 1 for a test that was never seen to waver, and 0 until the original passes. */
double whittle_tester_rate_before(const whittle_tester *tester);
double whittle_tester_rate(const whittle_tester *tester);

/* The time limit for one more run of files that have been accepted. The second is for an audit, and
 * for any other run that may have more to do. */
double whittle_tester_repetition_limit(const whittle_tester *tester);
double whittle_tester_audit_limit(const whittle_tester *tester);

#endif
