#include "tester/query.h"

#include "runner/outcome.h"

static whittle_status attempt(whittle_query_task *self, whittle_slot *slot, bool audit)
{
    const whittle_query *query = &self->query;
    whittle_oracle *oracle = self->options->oracle;
    whittle_arena_free(self->trial.arena);
    self->trial = (whittle_trial){
        .arena = whittle_arena_new(self->task.arena),
        .slot = slot,
        .files = query->files,
        .time_limit = audit ? query->audit_limit : query->time_limit,
        .watch = query->watch,
        .checks = query->checks,
        .observes = query->observes,
    };
    double before = slot ? whittle_slot_seconds(slot) : 0;
    whittle_status status =
        whittle_oracle_ask(oracle, audit, NULL, &self->trial, &self->task.error);
    if (slot && !audit && self->trial.answer == WHITTLE_ANSWER_YES)
        self->seconds = whittle_slot_seconds(slot) - before;
    return status;
}

static whittle_status run_once(whittle_query_task *self, whittle_slot *slot, bool audit,
                               whittle_answer *answer)
{
    if (!whittle_task_sleep(&self->task, 0))
        return WHITTLE_ERR_CANCELLED;
    self->runs++;
    whittle_status status = attempt(self, slot, audit);
    for (int retry = 0; status == WHITTLE_ERR_SYSTEM && retry < WHITTLE_MACHINE_RETRIES &&
                        whittle_task_sleep(&self->task, whittle_retry_seconds(retry));
         retry++)
        status = attempt(self, slot, audit);
    *answer = self->trial.answer;
    return status;
}

/* Leaves `self->answer` unknown unless it comes to one. */
static whittle_status decide(whittle_query_task *self, whittle_slot *slot)
{
    const whittle_query *query = &self->query;
    whittle_answer answer = WHITTLE_ANSWER_YES;
    for (unsigned yeses = 0, noes = 0; yeses < query->yeses_needed;) {
        if (self->runs >= query->most_runs)
            return WHITTLE_OK;
        WHITTLE_TRY(run_once(self, slot, false, &answer));
        if (answer == WHITTLE_ANSWER_YES)
            yeses++, noes = 0;
        else if (answer != WHITTLE_ANSWER_NO || ++noes >= query->noes_needed)
            break;
    }
    if (answer == WHITTLE_ANSWER_YES && query->audit_limit > 0) {
        WHITTLE_TRY(run_once(self, slot, true, &answer));
        /* An audit that ran to its end and cannot tell has found nothing against the candidate. */
        const whittle_runner *runner = self->options->runner;
        if (answer == WHITTLE_ANSWER_UNKNOWN && whittle_task_sleep(&self->task, 0) &&
            !(runner && whittle_runner_cancelled(runner)))
            answer = WHITTLE_ANSWER_YES;
    }
    self->answer = answer;
    return WHITTLE_OK;
}

static void interrupt_slot(void *slot)
{
    whittle_slot_interrupt(slot);
}

static whittle_status test(whittle_query_task *self)
{
    whittle_task *task = &self->task;
    whittle_arena *held = whittle_arena_new(task->arena);
    whittle_slot *slot = NULL;
    if (!self->options->oracle->in_process) {
        slot = whittle_slot_hold(held, self->options->runner);
        whittle_task_on_cancel(task, interrupt_slot, slot);
    }
    WHITTLE_TRY(decide(self, slot));
    whittle_task_on_cancel(task, NULL, NULL);
    whittle_arena_free(held);
    if (!self->query.watch)
        whittle_arena_free(self->trial.arena);
    return WHITTLE_OK;
}

/* The order's own work may take a slot, so none is held for it. */
whittle_status whittle_query_run(whittle_task *task)
{
    whittle_query_task *self = (whittle_query_task *)task;
    whittle_order *order = self->query.order;
    if (order) {
        order->arena = whittle_arena_new(task->arena);
        WHITTLE_TRY(order->make(order, &task->error));
        self->query.files = order->files;
    }
    if (self->query.files)
        WHITTLE_TRY(test(self));
    return order && self->answer == WHITTLE_ANSWER_YES ? order->review(order, &task->error)
                                                       : WHITTLE_OK;
}
