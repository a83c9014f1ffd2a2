/* What tester.c, which keeps the books, shares with tester_trust.c, which doubts the answers. */
#ifndef WHITTLE_TESTER_TESTER_STATE_H
#define WHITTLE_TESTER_TESTER_STATE_H

#include "tester/chance.h"
#include "tester/query.h"

typedef WHITTLE_LIST(whittle_hash) whittle_hashes;

/* A copy of files that the test accepted. */
typedef struct whittle_kept {
    whittle_arena *arena; /* NULL if there are none */
    whittle_fileset files;
    whittle_hash hash;
    unsigned repeats; /* further yeses since */
} whittle_kept;

struct whittle_tester {
    whittle_tester_options options;
    whittle_arena *arena;
    whittle_pool *pool;
    whittle_query_task *collected; /* the latest, or NULL */
    double started;
    size_t tests;
    bool stopped;

    bool timed, extended;
    double original_seconds, recent_seconds[4];
    size_t next_recent;

    whittle_kept original, latest;
    whittle_kept control; /* being run again, while candidates are under way */
    size_t streak;        /* noes since the latest yes */
    size_t repeats;       /* runs spent on doubt alone */
    whittle_hashes confirmed, refuted;

    unsigned noes_needed, yeses_needed; /* see whittle_query */
    unsigned failed_audits;
    bool audit_all;
    bool original_measured;
    whittle_tally first_sample, sample; /* of the original, and the latest of any files */
    unsigned epoch;
};

void whittle_tester_start(whittle_tester *tester, const whittle_query *query, void *ticket);

/* These wait for the answer: to a query that has been started, and to a new one. `*task` is valid
 * until the tester is next used. */
whittle_status whittle_tester_await(whittle_tester *tester, const void *ticket,
                                    whittle_query_task **task, whittle_error *error);
whittle_status whittle_tester_run(whittle_tester *tester, const whittle_query *query,
                                  whittle_query_task **task, whittle_error *error);

/* The query for a candidate, and for one run of files that have been accepted before. */
whittle_query whittle_tester_query(const whittle_tester *tester, const whittle_fileset *files);
whittle_query whittle_tester_repetition(const whittle_tester *tester, const whittle_fileset *files);

/* Runs that the budget has left, beyond those under way. */
size_t whittle_tester_runs_left(const whittle_tester *tester);
void whittle_tester_reset_time(whittle_tester *tester, double original_seconds);

/* Takes note of the answer for a candidate, and returns the one to pass on. */
whittle_answer whittle_trust_note(whittle_tester *tester, const whittle_fileset *files,
                                  whittle_answer answer);

/* Starts a control if one is due. Its ticket is `&tester->control`. */
void whittle_trust_control(whittle_tester *tester);
whittle_status whittle_trust_control_done(whittle_tester *tester, whittle_answer answer,
                                          whittle_error *error);

#endif
