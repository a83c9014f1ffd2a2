/* The second step: which reductions the sorted files call for, and how far each has come. */
#ifndef WHITTLE_BATCH_WORK_PLAN_H
#define WHITTLE_BATCH_WORK_PLAN_H

#include "batch/batch.h"
#include "batch/state/reduction.h"

enum {
    WHITTLE_MOST_STAND_INS = 3
};

typedef struct whittle_reduction {
    whittle_id id;

    /* The file to reduce, then those to try if it will not fail again. NULL after the last. */
    const whittle_record *files[WHITTLE_MOST_STAND_INS + 1];
    size_t rank; /* how many reductions of the same signature come before it */
} whittle_reduction;

typedef WHITTLE_LIST(whittle_reduction) whittle_reductions;

/* In the order of work: one file of each signature first, small files first. Those that are done
 * stay in it, so that a place in the list means the same to every shard. */
whittle_reductions whittle_batch_plan(const whittle_batch *batch, whittle_arena *arena);

/* Finished, or stopped by the budget that the batch has now. With `or_hopeless`, also if it was
 * tried and could not be done. */
bool whittle_reduction_is_done(const whittle_batch *batch, whittle_arena *arena, whittle_id id,
                               bool or_hopeless);

/* Stands for the limits on time and tests. Never 0. */
whittle_id whittle_batch_budget(const whittle_batch *batch);

/* reduce.c. Carries the reduction out, while the caller holds its lock. `*news` is a sentence for
 * the user. A failure means that the batch cannot go on. Any thread; `arena` is its own. */
whittle_status whittle_reduction_run(const whittle_batch *batch, whittle_arena *arena,
                                     const whittle_reduction *reduction, const char **news,
                                     whittle_error *error);

#endif
