/* What a round tries depends only on the rounds before it, and its probes are recorded in the order
 * in which they were planned. So the verdict does not depend on the number of jobs. */
#include "diagnose/rounds.h"

#include "base/pool.h"

typedef struct probing {
    whittle_task task;
    whittle_subject subject;
    const whittle_tally *original;
    whittle_probe *probe;
    bool found, finished;
} probing;

whittle_probe *whittle_plan_add(whittle_plan *plan, const whittle_probe *probe)
{
    whittle_probe *copy = whittle_arena_copy(plan->arena, probe, 1, sizeof *probe);
    WHITTLE_PUSH(plan->arena, &plan->probes, copy);
    return copy;
}

static whittle_status run_probe(whittle_task *task)
{
    probing *self = (probing *)task;
    self->subject.arena = task->arena;
    return whittle_probe_run(&self->subject, self->original, self->probe, &self->found,
                             &task->error);
}

/* Names the first probe that is under way. */
static void tell(const whittle_diagnosis *diagnosis, const probing *tasks, const char **names,
                 size_t count)
{
    size_t first = 0;
    while (first < count && tasks[first].finished)
        first++;
    whittle_diagnosis_tell(diagnosis, first < count ? names[first] : NULL);
}

static whittle_status run_round(const whittle_subject *subject, const whittle_probes *probes,
                                whittle_evidence *evidence, whittle_error *error)
{
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    whittle_arena *arena = whittle_arena_new(subject->arena);
    probing *tasks = WHITTLE_ARRAY(arena, probing, probes->count);
    const char **names = WHITTLE_ARRAY(arena, const char *, probes->count);
    whittle_status status = WHITTLE_OK;
    whittle_pool *pool;

    WHITTLE_TRY(whittle_pool_new(arena, WHITTLE_MAX(diagnosis->settings.jobs, 1U), &pool, error));
    for (size_t i = 0; i < probes->count; i++) {
        names[i] = probes->items[i]->name;
        tasks[i] = (probing){ .task.run = run_probe,
                              .subject = *subject,
                              .original = &evidence->tally,
                              .probe = probes->items[i] };
        whittle_pool_add(pool, &tasks[i].task);
    }
    while (whittle_pool_outstanding(pool) > 0) {
        tell(diagnosis, tasks, names, probes->count);
        probing *done = (probing *)whittle_pool_collect(pool, NULL);
        if (!done)
            continue;
        done->finished = true;
        if (done->task.status != WHITTLE_OK && status == WHITTLE_OK) {
            status = done->task.status;
            *error = done->task.error;
            whittle_pool_cancel(pool, NULL);
        }
    }
    tell(diagnosis, tasks, names, probes->count);

    for (size_t i = 0; i < probes->count; i++) {
        /* What a failed task had allocated is gone. */
        if (tasks[i].task.status != WHITTLE_OK)
            *tasks[i].probe = (whittle_probe){ .name = names[i],
                                               .topic = -1,
                                               .detail = "the diagnosis was stopped first" };
        else
            whittle_arena_adopt(subject->arena, tasks[i].task.arena);
        if (tasks[i].found || tasks[i].task.status != WHITTLE_OK)
            WHITTLE_PUSH(subject->arena, &evidence->probes, tasks[i].probe);
    }
    whittle_arena_free(arena);
    return status;
}

static unsigned last_round(const whittle_mode *mode)
{
    unsigned last = mode->planner_count ? mode->planners[mode->planner_count - 1].round : 0;
    for (size_t i = 0; mode->rules[i].apply; i++)
        last = WHITTLE_MAX(last, mode->rules[i].round);
    return last;
}

whittle_status whittle_rounds_run(whittle_subject *subject, whittle_evidence *evidence,
                                  whittle_verdict *verdict, whittle_error *error)
{
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    const whittle_mode *mode = diagnosis->mode;
    bool is_original = subject == &diagnosis->original;
    whittle_rule decided[2] = { 0 };
    const void *facts = NULL;

    *verdict = (whittle_verdict){ .arena = subject->arena };
    if (mode->inspect)
        WHITTLE_TRY(mode->inspect(subject, evidence, &facts, error));
    for (unsigned round = 0; round <= last_round(mode) && (is_original || !decided[0].apply);
         round++) {
        whittle_plan plan = { .arena = subject->arena,
                              .subject = subject,
                              .evidence = evidence,
                              .verdict = decided[0].apply ? verdict : NULL,
                              .facts = facts };
        for (size_t i = 0; i < mode->planner_count; i++)
            if (mode->planners[i].round == round)
                mode->planners[i].add(&plan);
        if (plan.probes.count > 0)
            WHITTLE_TRY(run_round(subject, &plan.probes, evidence, error));

        /* A rule that has applied stays, and may have more to say after later rounds. */
        whittle_verdict next;
        const whittle_rule *rule = whittle_rules_apply(
            subject->arena, decided[0].apply ? decided : mode->rules, round, evidence, &next);
        if (!rule)
            continue;
        decided[0] = *rule;
        *verdict = next;
        if (is_original && verdict->cause != WHITTLE_CAUSE_UNKNOWN) {
            diagnosis->finding->cause = verdict->cause;
            diagnosis->finding->decided = true;
            tell(diagnosis, NULL, NULL, 0);
        }
    }
    return WHITTLE_OK;
}
