/* What a running command is using, as /proc and the disk show it. */
#ifndef WHITTLE_RUNNER_PROCESS_USAGE_H
#define WHITTLE_RUNNER_PROCESS_USAGE_H

#include "runner/preload/plan.h"
#include "runner/protocol.h"

typedef struct whittle_usage {
    uint64_t memory, processes;
    double cpu_seconds;      /* of the living, and of all that they have reaped */
    double most_cpu_seconds; /* of any one of the living, by itself */
    double cpu_left;         /* the least that any has until the command's limit for it */
    bool runnable;           /* some process is on a CPU, or waiting for one */
} whittle_usage;

/* What a process that starts now may have at the least. Infinite if there is no limit. */
double whittle_usage_least_limit(const whittle_command *command);

whittle_usage whittle_usage_sample(whittle_arena *arena, const whittle_job_request *request,
                                   const whittle_watch_plan *plan);

/* Bytes in a tree. An empty file counts as a block. */
uint64_t whittle_usage_disk(const char *path);

/* The CPU time of all the children that this process has reaped. */
double whittle_usage_reaped(void);

#endif
