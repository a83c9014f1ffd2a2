/* The lists of a pool's tasks. Private to the pool. */
#ifndef WHITTLE_BASE_TASK_LIST_H
#define WHITTLE_BASE_TASK_LIST_H

#include "base/pool.h"

static inline void whittle_tasks_append(whittle_task **list, whittle_task *task)
{
    while (*list)
        list = &(*list)->next;
    task->next = NULL;
    *list = task;
}

/* The first with this ticket, or with any if that is NULL. */
static inline whittle_task *whittle_tasks_take(whittle_task **list, const void *ticket)
{
    while (*list && ticket && (*list)->ticket != ticket)
        list = &(*list)->next;
    whittle_task *task = *list;
    if (task)
        *list = task->next;
    return task;
}

/* Moves those with this ticket, or all if that is NULL, to `done` without running them. */
static inline void whittle_tasks_cancel(whittle_task **queued, const void *ticket,
                                        whittle_task **done)
{
    for (whittle_task *task; (task = whittle_tasks_take(queued, ticket));) {
        task->cancelled = true;
        task->status = whittle_fail(&task->error, WHITTLE_ERR_CANCELLED, "cancelled");
        whittle_tasks_append(done, task);
    }
}

#endif
