/* Runs a batch: sorts many inputs by how they fail, reduces one of each kind, and summarises. */
#ifndef WHITTLE_BATCH_REQUEST_H
#define WHITTLE_BATCH_REQUEST_H

#include "driver/driver.h"

/* The public options of the same names. */
typedef struct whittle_batch_options {
    bool reduce_all;
    double shard, shards;
    const char *baseline, *file_name, *slurm;
    whittle_strings slurm_task;
} whittle_batch_options;

typedef struct whittle_batch_progress {
    const char *stage;
    size_t files, files_sorted, files_failing;
    size_t bugs, new_bugs;
    size_t reductions, reductions_done, running;
} whittle_batch_progress;

/* What the summary says, in lines for people. */
typedef struct whittle_batch_result {
    const char *folder;
    whittle_strings tallies, bugs;
} whittle_batch_result;

typedef struct whittle_batch_request {
    whittle_batch_step step;
    whittle_batch_options options;

    /* The job for each file, with {} where the file goes. Its paths are the corpus, or the folders
     * to merge, and its output is the batch's. Merging needs nothing else of it. */
    whittle_driver_request model;
    bool jobs_given; /* so that they limit Slurm's tasks too */

    /* On the calling thread. What they are given is borrowed. */
    void (*on_progress)(void *context, const whittle_batch_progress *progress);
    void (*on_summary)(void *context, const whittle_batch_result *result);
    void (*on_note)(void *context, const char *note);
    void *context;
} whittle_batch_request;

/* Call it under a guard. `request` and `progress`, which is kept up to date, last as long as
 * `arena`. */
whittle_status whittle_batch_run(whittle_arena *arena, const whittle_batch_request *request,
                                 whittle_batch_progress *progress, whittle_error *error);

#endif
