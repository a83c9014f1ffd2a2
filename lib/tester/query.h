/* One query to the oracle, as a task for a thread. All that it needs is fixed when it is asked,
 * so with one thread the runs do not depend on timing. */
#ifndef WHITTLE_TESTER_QUERY_H
#define WHITTLE_TESTER_QUERY_H

#include "base/pool.h"
#include "tester/tester.h"

typedef struct whittle_query {
    const whittle_fileset *files;
    whittle_order *order; /* makes the files, or NULL */
    double time_limit;
    unsigned yeses_needed;        /* for a yes; may be 0 for an audit alone */
    unsigned noes_needed;         /* in a row, for a no */
    size_t most_runs;             /* after which the answer is unknown */
    double audit_limit;           /* if not 0, a yes is audited too, within this time */
    bool watch, checks, observes; /* see whittle_trial */
} whittle_query;

typedef struct whittle_query_task {
    whittle_task task;
    whittle_arena *home; /* holds this struct */
    const whittle_tester_options *options;
    whittle_query query;

    whittle_answer answer;
    size_t runs;
    double seconds;      /* of the last run that said yes */
    whittle_trial trial; /* the last run, if it was watched; lives in the task's arena */
} whittle_query_task;

/* The `run` of such a task. */
whittle_status whittle_query_run(whittle_task *task);

#endif
