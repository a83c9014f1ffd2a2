#include "diagnose/subject.h"

#include "base/clock.h"
#include "base/shell.h"
#include "diagnose/mode.h"

enum {
    CONFIRMING_FACTOR = 4
};

static const double instant = 0.001; /* a limit of 0 would mean none */

void whittle_setup_add(whittle_arena *arena, whittle_setup *setup, const char *flags)
{
    whittle_strings all = { 0 }, more = whittle_shell_split(arena, flags);

    WHITTLE_APPEND(arena, &all, &setup->override.add);
    WHITTLE_APPEND(arena, &all, &more);
    setup->override.add = all;
}

whittle_setup whittle_setup_of(whittle_arena *arena, whittle_side side, const char *flags)
{
    whittle_setup setup = { .side = side };
    whittle_setup_add(arena, &setup, flags);
    return setup;
}

static double lesser_limit(double limit, double left)
{
    left = WHITTLE_MAX(left, instant);
    return limit > 0 ? WHITTLE_MIN(limit, left) : left;
}

double whittle_subject_time_left(const whittle_subject *subject, double limit)
{
    if (subject->deadline > 0)
        limit = lesser_limit(limit, subject->deadline - whittle_now());
    if (subject->time_limit > 0)
        limit = lesser_limit(limit, subject->time_limit - subject->time_spent);
    return limit;
}

whittle_status whittle_subject_check_time(const whittle_subject *subject, whittle_error *error)
{
    return whittle_subject_time_left(subject, 0) == instant
               ? whittle_fail(error, WHITTLE_ERR_LIMIT, "the time ran out")
               : WHITTLE_OK;
}

static whittle_status run_in_slot(whittle_subject *subject, whittle_slot *slot,
                                  const whittle_command *command, whittle_outcome *out,
                                  whittle_error *error)
{
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    const atomic_bool *cancelled = diagnosis->settings.cancelled;
    whittle_command limited = *command;

    if (cancelled && atomic_load(cancelled))
        return whittle_fail(error, WHITTLE_ERR_CANCELLED, "cancelled");
    limited.watch |= subject->watch;
    limited.repeats = subject->repeats;
    limited.time_limit = whittle_subject_time_left(subject, command->time_limit);
    WHITTLE_TRY(whittle_subject_check_time(subject, error));

    WHITTLE_TRY(whittle_slot_fill(slot, diagnosis->input, subject->files, error));
    WHITTLE_TRY(whittle_slot_run(slot, subject->arena, &limited, out, error));
    subject->time_spent += out->seconds;
    if (out->ending == WHITTLE_INTERRUPTED)
        return whittle_fail(error, WHITTLE_ERR_CANCELLED, "cancelled");
    if (out->ending == WHITTLE_OUT_OF_TIME && limited.time_limit != command->time_limit)
        return whittle_fail(error, WHITTLE_ERR_LIMIT, "the time ran out");
    return WHITTLE_OK;
}

static whittle_slot *slot_for(const whittle_subject *subject, whittle_arena *holding)
{
    return subject->slot ? subject->slot : whittle_slot_hold(holding, subject->diagnosis->runner);
}

whittle_status whittle_subject_execute(whittle_subject *subject, const whittle_command *command,
                                       whittle_outcome *out, whittle_error *error)
{
    whittle_arena *holding = whittle_arena_new(subject->arena);
    whittle_status status = run_in_slot(subject, slot_for(subject, holding), command, out, error);

    whittle_arena_free(holding);
    return status;
}

static whittle_status observe(whittle_subject *subject, const whittle_setup *setup,
                              whittle_observation *out, whittle_error *error)
{
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    whittle_observation seen = { 0 }; /* `out` may be the run that this one is judged against */

    WHITTLE_TRY(diagnosis->mode->run(subject, setup, &seen, error));
    seen.comparison = whittle_observation_compare(&seen, &diagnosis->evidence.failure);
    if (seen.comparison == WHITTLE_INCONCLUSIVE && !seen.obstacle)
        seen.obstacle = whittle_format(subject->arena, "it %s",
                                       whittle_failure_describe(subject->arena, &seen.failure));
    *out = seen;
    return WHITTLE_OK;
}

static whittle_status observe_both(whittle_subject *subject, const whittle_setup *setup,
                                   whittle_observation *out, whittle_error *error)
{
    whittle_observation *working = &subject->sides[WHITTLE_WORKING];
    whittle_setup other = *setup;

    other.side = WHITTLE_WORKING;
    *working = (whittle_observation){ 0 };
    WHITTLE_TRY(observe(subject, &other, working, error));
    if (working->comparison == WHITTLE_WORKS)
        return observe(subject, setup, out, error);
    *out = (whittle_observation){ .obstacle = "the working side no longer works",
                                  .outcome = working->outcome,
                                  .comparison = WHITTLE_INCONCLUSIVE };
    return WHITTLE_OK;
}

whittle_status whittle_subject_try(whittle_subject *subject, const whittle_setup *setup,
                                   whittle_observation *out, whittle_error *error)
{
    whittle_arena *holding = whittle_arena_new(subject->arena);
    whittle_subject changed = *subject;
    whittle_fileset edited;

    if (setup->edit) {
        edited = setup->edit(holding, subject->files, setup->context);
        changed.files = &edited;
    }
    changed.slot = slot_for(subject, holding);
    whittle_status status = setup->both_sides && !subject->diagnosis->one_sided
                                ? observe_both(&changed, setup, out, error)
                                : observe(&changed, setup, out, error);
    subject->time_spent = changed.time_spent;
    whittle_arena_free(holding);
    return status;
}

whittle_status whittle_subject_try_until(whittle_subject *subject, const whittle_setup *setup,
                                         unsigned runs, unsigned enough, whittle_observation *out,
                                         whittle_error *error)
{
    do
        WHITTLE_TRY(whittle_subject_try(subject, setup, out, error));
    while (--runs > 0 && !(out->comparison & enough));
    return WHITTLE_OK;
}

whittle_status whittle_subject_run_side(whittle_subject *subject, whittle_side side,
                                        whittle_error *error)
{
    subject->sides[side] = (whittle_observation){ 0 };
    return whittle_subject_try(subject, &(whittle_setup){ .side = side }, &subject->sides[side],
                               error);
}

double whittle_subject_hang_limit(const whittle_subject *subject)
{
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    const whittle_hang_policy *policy = &diagnosis->hang;
    const whittle_observation *working = &subject->sides[WHITTLE_WORKING];
    double took = diagnosis->evidence.failure.kind == WHITTLE_FAILURE_STALL
                      ? working->outcome.seconds
                      : working->outcome.cpu_seconds;
    double limit = policy->most;

    if (working->comparison)
        limit = WHITTLE_MIN(limit, WHITTLE_MAX(policy->least, policy->factor * took));
    if (subject->confirming)
        return WHITTLE_MIN(CONFIRMING_FACTOR * limit, policy->original);
    return subject->hurries && policy->hurried > 0 ? WHITTLE_MIN(limit, policy->hurried) : limit;
}
