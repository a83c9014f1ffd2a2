/* Most candidates are refused, so the order of the checks decides what a reduction costs. The
 * working side goes first, since it is the cheaper build and refuses whatever does not compile. The
 * failing side refuses most of the rest. Guards see only candidates that show the failure. */
#include "modes/release/guards.h"

#include <assert.h>

void whittle_guards_add(whittle_guards *guards, const whittle_guard *guard)
{
    assert(guards->count < WHITTLE_MOST_GUARDS);
    guards->items[guards->count++] = *guard;
}

static bool holds(const whittle_guard *guard, const whittle_sight *sight)
{
    if (sight->obstacle || !(sight->behaviour & guard->behaviours))
        return false;
    if (guard->required && whittle_defects_count(&sight->defects, guard->required) == 0)
        return false;

    WHITTLE_EACH (defect, &sight->defects) {
        size_t allowed = whittle_defects_count(&guard->allowed, defect->kind);

        /* One uninitialised value is reported wherever it flows. */
        if (allowed > 0 && defect->kind == &whittle_defect_uninitialised)
            continue;
        if (whittle_defects_count(&sight->defects, defect->kind) > allowed)
            return false;
    }
    return true;
}

static whittle_status shows_failure(const whittle_guards *guards, whittle_session *session,
                                    bool *shows, whittle_error *error)
{
    const whittle_pair *pair = session->pair;

    WHITTLE_TRY(whittle_session_begin(session, shows, error));
    if (!*shows)
        return WHITTLE_OK;

    whittle_run_request request = { .line = pair->lines[pair->failing],
                                    .override = &guards->strict,
                                    .cpu_limit = whittle_session_cpu_limit(session) };
    int runs = pair->unreliable ? WHITTLE_UNRELIABLE_RUNS : 1;
    do
        WHITTLE_TRY(whittle_session_run(session, &request, &session->actual, error));
    while (--runs > 0 && whittle_behaviour_of(session, &session->actual) == WHITTLE_AGREES);

    /* With one working run before the failing one and one after, a clock that ticks during the
     * three has ticked between those two. */
    if (pair->noisy && whittle_behaviour_of(session, &session->actual) != WHITTLE_AGREES)
        WHITTLE_TRY(whittle_session_run_side(session, pair->working, &session->again, error));
    *shows = whittle_run_succeeded(&session->again) &&
             whittle_behaviour_of(session, &session->actual) == WHITTLE_FAILS;
    return WHITTLE_OK;
}

/* The guard to check next, or `count`. */
static size_t choose(whittle_guards *guards, const bool *done, whittle_rigour rigour)
{
    size_t best = guards->count;
    unsigned best_rank = 0;

    for (size_t i = 0; i < guards->count; i++) {
        unsigned refusals = atomic_load(&guards->refusals[i]);
        bool costly = guards->items[i].costly;
        if (done[i] || (costly && refusals == 0 && rigour == WHITTLE_RIGOUR_CHEAP))
            continue;

        unsigned rank = costly ? refusals + 1 : 4 * (refusals + 1);
        if (rank > best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

whittle_status whittle_guards_judge(whittle_guards *guards, whittle_session *session,
                                    whittle_rigour rigour, bool *accepted, whittle_error *error)
{
    bool done[WHITTLE_MOST_GUARDS] = { 0 };

    session->patient = rigour == WHITTLE_RIGOUR_ALL || atomic_load(&guards->patient);
    WHITTLE_TRY(shows_failure(guards, session, accepted, error));
    if (rigour == WHITTLE_RIGOUR_ALL && !*accepted)
        atomic_store(&guards->patient, true);
    session->patient = false;

    for (size_t i; *accepted && (i = choose(guards, done, rigour)) < guards->count;) {
        whittle_sight sight;
        WHITTLE_TRY(
            whittle_variant_try(session, guards->reader, &guards->items[i].variant, &sight, error));
        done[i] = true;
        *accepted = holds(&guards->items[i], &sight);
        if (!*accepted && !session->timed_out)
            atomic_fetch_add(&guards->refusals[i], 1);
    }
    return WHITTLE_OK;
}
