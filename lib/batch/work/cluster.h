/* Slurm's commands, for the jobs of one batch. Those are named after its folder. So a run that
 * follows a killed one waits for its jobs instead of doubling them, and Ctrl-C reaches them all. */
#ifndef WHITTLE_BATCH_WORK_CLUSTER_H
#define WHITTLE_BATCH_WORK_CLUSTER_H

#include "batch/batch.h"

typedef struct whittle_cluster {
    whittle_batch *batch;
    whittle_runner *runner; /* not the batch's, since scancel has to run after that is cancelled */
    const char *selection;  /* the options of squeue and scancel that pick our jobs */
    const char *name;
    whittle_strings places; /* for each cluster that sbatch may choose, the option; or just "" */
    size_t most_tasks;      /* in one array */
    const char *last_job;
} whittle_cluster;

whittle_status whittle_cluster_open(whittle_batch *batch, whittle_cluster *self);

/* Runs a shell line in the user's folder. Unless it succeeds, that is an error. */
whittle_status whittle_cluster_ask(const whittle_cluster *self, whittle_arena *arena,
                                   const char *line, whittle_text *answer);

/* Looks at the queue, and counts the tasks that run in the batch's progress. */
whittle_status whittle_cluster_poll(const whittle_cluster *self, whittle_arena *arena, bool *empty);

whittle_status whittle_cluster_cancel(const whittle_cluster *self, whittle_arena *arena);

#endif
