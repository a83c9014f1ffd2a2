/* The tester's threads. They carry out tasks and decide nothing: all that a task needs is fixed
 * when it is added, so with one thread the runs do not depend on timing. */
#ifndef WHITTLE_TESTER_TESTER_CREW_H
#define WHITTLE_TESTER_TESTER_CREW_H

#include "tester/tester.h"

typedef struct whittle_crew whittle_crew;

typedef struct whittle_question {
    const whittle_fileset *files;
    double time_limit;
    unsigned yeses;     /* how many it takes for a yes; may be 0 for an audit alone */
    unsigned patience;  /* how many noes in a row it takes for a no */
    size_t most_runs;   /* after which the answer is unknown */
    double audit_limit; /* if not 0, a yes is audited too, within this time */
    bool watch;
} whittle_question;

typedef struct whittle_task {
    whittle_question question;
    void *ticket;

    /* Valid once the task has been collected. */
    whittle_status status;
    whittle_error error;
    whittle_answer answer;
    size_t runs;
    double seconds;      /* of the last run that said yes */
    whittle_trial trial; /* the last run; its arena is a root, which the collector may take */

    /* The crew's own. */
    enum {
        WHITTLE_TASK_SPARE,
        WHITTLE_TASK_QUEUED,
        WHITTLE_TASK_RUNNING,
        WHITTLE_TASK_DONE
    } state;
    uint64_t order; /* of being added, and then of being done */
    double started;
    bool withdrawn;
    whittle_slot *slot;
    struct whittle_task *next;
} whittle_task;

/* `options` lasts as long as `arena`. The threads end before anything older in `arena` goes. */
whittle_status whittle_crew_new(whittle_arena *arena, const whittle_tester_options *options,
                                whittle_crew **out, whittle_error *error);

void whittle_crew_add(whittle_crew *crew, const whittle_question *question, void *ticket);

/* Here and below, a NULL ticket means any. */
void whittle_crew_withdraw(whittle_crew *crew, const void *ticket);

/* The task that was done first, or NULL after about 0.1 s. It is valid until the next call. */
whittle_task *whittle_crew_collect(whittle_crew *crew, const void *ticket);

/* Is a task done, or due within `share` of the time that the last one took? Waits for it, but at
 * most about 0.1 s. */
bool whittle_crew_linger(whittle_crew *crew, double share);

/* Tasks that were added and not yet collected. */
size_t whittle_crew_outstanding(const whittle_crew *crew);

#endif
