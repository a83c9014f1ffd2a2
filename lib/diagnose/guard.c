/* Most candidates are refused, so the order of the checks decides what a reduction costs. Of the
 * two sides, the one that has lately refused most for its cost goes first. Guards see only
 * candidates that show the failure, and those that have refused most go first. An audit mostly
 * passes, so its guards run side by side. */
#include "diagnose/guard.h"

#include "diagnose/mode.h"
#include "diagnose/spread.h"

enum {
    COST_RATIO = 4, /* of a costly guard to a cheap one */
    MEMORY = 16     /* candidates, over which a side's record is averaged */
};

whittle_guard *whittle_guard_add(whittle_diagnosis *diagnosis, const whittle_probe *probe,
                                 unsigned accepted, bool costly)
{
    whittle_guards *guards = diagnosis->guards;

    if (!probe || !(probe->seen.comparison & accepted))
        return NULL;
    WHITTLE_PUSH(diagnosis->arena, &guards->list,
                 (whittle_guard){ .probe = probe, .accepted = accepted, .costly = costly });
    return &guards->list.items[guards->list.count - 1];
}

whittle_tolerated whittle_guard_tolerates(const whittle_guard *guard,
                                          const whittle_defect_kind *kind)
{
    size_t seen = whittle_defects_count(&guard->probe->seen.defects, kind);
    return (whittle_tolerated){ .least = kind == guard->required,
                                .most = seen > 0 && kind->spreads ? SIZE_MAX : seen };
}

static bool gains_defect(const whittle_guard *guard, const whittle_observation *seen)
{
    WHITTLE_EACH (defect, &seen->defects)
        if (whittle_defects_count(&seen->defects, defect->kind) >
            whittle_guard_tolerates(guard, defect->kind).most)
            return true;
    return false;
}

bool whittle_guard_holds(const whittle_guard *guard, const whittle_observation *seen)
{
    const whittle_defect_kind *required = guard->required;

    return (seen->comparison & guard->accepted) && !gains_defect(guard, seen) &&
           (!required || whittle_defects_count(&seen->defects, required) >=
                             whittle_guard_tolerates(guard, required).least);
}

static whittle_status ask(whittle_subject *subject, const whittle_guard *guard,
                          const whittle_setup *setup, bool *holds, whittle_error *error)
{
    bool wants_failure = guard->required || !(guard->accepted & WHITTLE_WORKS);
    unsigned runs = wants_failure || guard->probe->must_be_sure
                        ? whittle_runs_to_show(&subject->diagnosis->evidence.tally)
                        : 1;
    whittle_observation seen;

    /* A failure that comes and goes has to show in one run, or to stay away in all. */
    do {
        WHITTLE_TRY(whittle_subject_try(subject, setup, &seen, error));
        *holds = whittle_guard_holds(guard, &seen);
    } while (*holds != wants_failure && --runs > 0 && !seen.obstacle &&
             !gains_defect(guard, &seen));
    return WHITTLE_OK;
}

static whittle_setup shortcut_of(whittle_arena *arena, const whittle_probe *probe)
{
    whittle_setup setup = probe->setup;

    setup.override.add = (whittle_strings){ 0 };
    WHITTLE_EACH (flag, &probe->setup.override.add)
        if (!whittle_strings_contain(&probe->shortcut->drop, *flag))
            WHITTLE_PUSH(arena, &setup.override.add, *flag);
    WHITTLE_APPEND(arena, &setup.override.add, &probe->shortcut->add);
    return setup;
}

/* A shortcut's no counts only once it has said yes, as it has to for the original. It is given up
 * if it differs from the probe, there or in an audit. */
static whittle_status check(whittle_subject *subject, whittle_guard *guard, bool *holds,
                            whittle_error *error)
{
    const whittle_probe *probe = guard->probe;
    bool hurries = subject->hurries && probe->shortcut && !atomic_load(&guard->misled);

    if (hurries) {
        whittle_setup shortcut = shortcut_of(subject->arena, probe);
        WHITTLE_TRY(ask(subject, guard, &shortcut, holds, error));
        if (*holds)
            atomic_store(&guard->trusted, true);
    }
    if (!hurries || !atomic_load(&guard->trusted)) {
        WHITTLE_TRY(ask(subject, guard, &probe->setup, holds, error));
        if (hurries ? *holds : !*holds)
            atomic_store(&guard->misled, true);
    }
    if (!*holds)
        atomic_fetch_add(&guard->refusals, 1);
    return WHITTLE_OK;
}

static void average_in(atomic_uint *average, double value)
{
    double old = atomic_load(average);
    atomic_store(average, (unsigned)(old + (1e6 * WHITTLE_MIN(value, 1e3) - old) / MEMORY));
}

/* The side that goes first gets the credit where both would refuse, so the order is slow to change.
 */
static whittle_side first_side(const whittle_subject *subject)
{
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    whittle_guards *guards = diagnosis->guards;
    bool may_choose = subject->hurries && diagnosis->mode->shows_alone &&
                      diagnosis->mode->shows_alone(diagnosis->evidence.failure.kind);
    double worth[2];

    for (whittle_side side = WHITTLE_FAILING; side <= WHITTLE_WORKING; side++)
        worth[side] = (double)atomic_load(&guards->refusal_rates[side]) *
                      (1.0 + atomic_load(&guards->costs[!side]));
    return may_choose && worth[WHITTLE_FAILING] > worth[WHITTLE_WORKING] ? WHITTLE_FAILING
                                                                         : WHITTLE_WORKING;
}

static whittle_status ask_side(whittle_subject *subject, whittle_side side, bool *passes,
                               whittle_error *error)
{
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    whittle_observation *seen = &subject->sides[side];
    unsigned runs = whittle_runs_to_show(&diagnosis->evidence.tally);
    double before = subject->time_spent;

    if (side == WHITTLE_WORKING)
        WHITTLE_TRY(whittle_subject_run_side(subject, side, error));
    else
        WHITTLE_TRY(whittle_subject_try_until(subject, &diagnosis->guards->failing, runs,
                                              WHITTLE_SAME_FAILURE | WHITTLE_INCONCLUSIVE, seen,
                                              error));
    *passes = seen->comparison == (side == WHITTLE_WORKING ? WHITTLE_WORKS : WHITTLE_SAME_FAILURE);
    if (subject->hurries)
        average_in(&diagnosis->guards->costs[side], subject->time_spent - before);
    return WHITTLE_OK;
}

whittle_status whittle_subject_shows(whittle_subject *subject, whittle_comparison *out,
                                     whittle_error *error)
{
    bool one_sided = subject->diagnosis->one_sided, passes;
    whittle_side last = one_sided ? WHITTLE_FAILING : first_side(subject);

    *out = WHITTLE_INCONCLUSIVE;
    WHITTLE_TRY(ask_side(subject, last, &passes, error));
    if (passes && !one_sided) {
        last = !last;
        WHITTLE_TRY(ask_side(subject, last, &passes, error));
    }
    for (whittle_side side = WHITTLE_FAILING; subject->hurries && side <= WHITTLE_WORKING; side++)
        average_in(&subject->diagnosis->guards->refusal_rates[side], !passes && side == last);
    if (passes || last == WHITTLE_FAILING)
        *out = subject->sides[WHITTLE_FAILING].comparison;
    return WHITTLE_OK;
}

typedef enum scope {
    EVERY_CANDIDATE = 1, /* the guards that are cheap, or have refused one */
    AUDIT_ONLY = 2       /* the others, and those for which a shortcut has stood in */
} scope;

typedef struct review {
    WHITTLE_LIST(whittle_guard *) guards;
    atomic_bool refused;
} review;

static unsigned rank_of(whittle_guard *guard)
{
    return (atomic_load(&guard->refusals) + 1) * (guard->costly ? 1 : COST_RATIO);
}

static review *list_guards(const whittle_subject *subject, unsigned scopes)
{
    review *out = WHITTLE_NEW(subject->arena, review);

    WHITTLE_EACH (guard, &subject->diagnosis->guards->list) {
        bool deferred = guard->costly || guard->seldom_refuses;
        bool always = !deferred || atomic_load(&guard->refusals) > 0;
        if (!((scopes & EVERY_CANDIDATE) && always) &&
            !((scopes & AUDIT_ONLY) && (deferred || guard->probe->shortcut)))
            continue;
        WHITTLE_PUSH(subject->arena, &out->guards, guard);
        for (whittle_guard **at = &out->guards.items[out->guards.count - 1];
             at > out->guards.items && rank_of(at[-1]) < rank_of(guard); at--) {
            at[0] = at[-1];
            at[-1] = guard;
        }
    }
    return out;
}

static whittle_status check_listed(whittle_subject *subject, size_t index, void *context,
                                   bool *refused, whittle_error *error)
{
    review *self = context;
    bool holds;

    WHITTLE_TRY(check(subject, self->guards.items[index], &holds, error));
    *refused = !holds;
    if (*refused)
        atomic_store(&self->refused, true);
    return WHITTLE_OK;
}

static whittle_status judge(whittle_subject *subject, unsigned scopes, whittle_comparison *out,
                            whittle_error *error)
{
    const whittle_mode *mode = subject->diagnosis->mode;
    whittle_guards *guards = subject->diagnosis->guards;
    bool audit = scopes & AUDIT_ONLY, refused = false;

    subject->confirming = audit || atomic_load(&guards->confirms_hangs);
    WHITTLE_TRY(
        (mode->screen && !audit ? mode->screen : whittle_subject_shows)(subject, out, error));
    subject->confirming = false;
    if (audit && *out != WHITTLE_SAME_FAILURE)
        atomic_store(&guards->confirms_hangs, true);
    if (*out != WHITTLE_SAME_FAILURE)
        return WHITTLE_OK;

    review *listed = list_guards(subject, scopes);
    if (audit)
        WHITTLE_TRY(
            whittle_subject_spread(subject, listed->guards.count, check_listed, listed, error));
    for (size_t i = 0; !audit && !refused && i < listed->guards.count; i++)
        WHITTLE_TRY(check_listed(subject, i, listed, &refused, error));
    if (atomic_load(&listed->refused))
        *out = WHITTLE_INCONCLUSIVE;
    return WHITTLE_OK;
}

whittle_status whittle_subject_judge(whittle_subject *subject, bool audit, whittle_comparison *out,
                                     whittle_error *error)
{
    return judge(subject, EVERY_CANDIDATE | (audit ? AUDIT_ONLY : 0), out, error);
}

/* The failing side's calls come last: they are the ones whose flags the parser should use. */
static void record_outcome(const whittle_subject *subject, whittle_trial *trial)
{
    const whittle_observation *failing = &subject->sides[WHITTLE_FAILING];
    const whittle_observation *working = &subject->sides[WHITTLE_WORKING];

    trial->outcome = failing->comparison ? failing->outcome : working->outcome;
    trial->outcome.seconds = subject->time_spent;
    trial->outcome.execs = working->outcome.execs;
    WHITTLE_APPEND(trial->arena, &trial->outcome.execs, &failing->outcome.execs);
}

static whittle_status answer(const whittle_diagnosis *diagnosis, whittle_trial *trial, bool audit,
                             whittle_error *error)
{
    /* A time limit that was learnt from the cheap checks says nothing of an audit, or of a hang.
     * There each run has its own. */
    bool limited = !audit && !diagnosis->oracle.incremental &&
                   !whittle_failure_is_hang(diagnosis->evidence.failure.kind);
    whittle_subject subject = { .diagnosis = diagnosis,
                                .arena = trial->arena,
                                .files = trial->files,
                                .commands = diagnosis->original.commands,
                                .slot = trial->slot,
                                .watch = trial->watch,
                                .hurries = !audit && !diagnosis->oracle.discerning,
                                .time_limit = limited ? trial->time_limit : 0 };
    whittle_comparison comparison = WHITTLE_INCONCLUSIVE;
    whittle_status status =
        trial->observes && !diagnosis->one_sided
            ? whittle_subject_run_side(&subject, WHITTLE_WORKING, error)
            : judge(&subject, audit ? AUDIT_ONLY : EVERY_CANDIDATE, &comparison, error);

    record_outcome(&subject, trial);
    if (status == WHITTLE_ERR_CANCELLED) {
        trial->answer = WHITTLE_ANSWER_UNKNOWN;
        trial->outcome.ending = WHITTLE_INTERRUPTED;
    } else if (status == WHITTLE_ERR_LIMIT) {
        trial->answer = WHITTLE_ANSWER_TIMED_OUT;
        trial->outcome.ending = WHITTLE_OUT_OF_TIME;
    } else if (status != WHITTLE_OK) {
        return status;
    } else if (comparison == WHITTLE_SAME_FAILURE) {
        trial->answer = WHITTLE_ANSWER_YES;
    } else {
        bool unsure =
            trial->observes || (diagnosis->oracle.discerning && comparison != WHITTLE_WORKS);
        trial->answer = unsure ? WHITTLE_ANSWER_UNKNOWN : WHITTLE_ANSWER_NO;
    }
    return WHITTLE_OK;
}

whittle_status whittle_guards_judge_trial(whittle_oracle *oracle, whittle_trial *trial,
                                          whittle_error *error)
{
    return answer((const whittle_diagnosis *)oracle, trial, false, error);
}

whittle_status whittle_guards_audit_trial(whittle_oracle *oracle, whittle_trial *trial,
                                          whittle_error *error)
{
    return answer((const whittle_diagnosis *)oracle, trial, true, error);
}
