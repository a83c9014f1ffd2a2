/* The main loop: takes in the tester's answers, and decides when the search is over. */
#include "search/state.h"

static void drop_ready(whittle_search *s)
{
    whittle_search_abandon(s, s->ready);
    s->ready = NULL;
}

static void take_no(whittle_search *s, whittle_attempt *attempt, whittle_fate fate)
{
    whittle_search_learn(s, attempt, fate);
    s->doubts += whittle_search_is_unverified(s);

    if (attempt->is_check) {
        size_t cost = attempt->version.program->cost;
        whittle_search_reopen(s, cost);
        s->lost_at = s->lost ? WHITTLE_MAX(s->lost_at, cost) : cost;
        s->lost = true;
    }
    whittle_search_abandon(s, attempt);
}

/* Goes back after a failed check, unless something smaller has been accepted. Checks of earlier
 * steps are waited for, since each that passes leaves less to give up. */
static void settle_loss(whittle_search *s)
{
    s->lost &= whittle_search_is_unverified(s) && s->base.version.program->cost >= s->lost_at;
    if (!s->lost)
        return;
    WHITTLE_EACH (each, &s->in_flight) {
        size_t cost = (*each)->version.program->cost;
        if ((*each)->is_check && !(*each)->orphaned && cost > s->lost_at &&
            cost < s->base.version.program->cost)
            return;
    }
    drop_ready(s);
    whittle_search_retreat(s);
}

static whittle_status take_yes(whittle_search *s, whittle_attempt *attempt)
{
    /* Of a late winner that is not the best, only the edits are taken. */
    whittle_program_version *best = whittle_search_best(s);
    whittle_validity validity = WHITTLE_VALID;
    if (!attempt->stale || whittle_program_smaller(attempt->version.program, best->program))
        WHITTLE_TRY(s->client->vet(s->client, best, &attempt->version, WHITTLE_LAST_WORD, &validity,
                                   s->error));
    if (validity != WHITTLE_VALID) {
        take_no(s, attempt, WHITTLE_FATE_REFUSED);
        return WHITTLE_OK;
    }
    whittle_search_credit(s, attempt);
    drop_ready(s);
    return whittle_search_accept(s, attempt);
}

/* Unless `insists`, returns soon even if none has come. */
static whittle_status take_answer(whittle_search *s, bool insists)
{
    void *ticket;
    whittle_answer answer;
    do {
        WHITTLE_TRY(whittle_tester_wait(s->tester, &ticket, &answer, s->error));
        s->client->tick(s->client);
    } while (!ticket && insists);
    if (!ticket)
        return WHITTLE_OK;
    whittle_attempt *attempt = ticket;
    WHITTLE_EACH (each, &s->in_flight)
        if (*each == attempt)
            *each = s->in_flight.items[--s->in_flight.count];
    bool moot = attempt->is_instrumented || attempt->orphaned ||
                (attempt->withdrawn && answer == WHITTLE_ANSWER_UNKNOWN);
    s->unanswered |= answer == WHITTLE_ANSWER_UNKNOWN && !moot;

    if (attempt->is_instrumented) {
        drop_ready(s);
        whittle_stage_drop_survey(&s->stage);
    }
    if (moot)
        whittle_search_abandon(s, attempt);
    else if (answer == WHITTLE_ANSWER_YES)
        WHITTLE_TRY(take_yes(s, attempt));
    else
        take_no(s, attempt,
                answer == WHITTLE_ANSWER_NO ? WHITTLE_FATE_FAILED : WHITTLE_FATE_TIMED_OUT);
    settle_loss(s);
    return WHITTLE_OK;
}

/* Time-outs are asked again with a longer limit. What got no answer is, for as long as it pays. */
static bool ask_again(whittle_search *s)
{
    size_t cost = s->stage.version.program->cost;
    if (!whittle_search_forget_timeouts(s))
        return false;
    if (!s->unanswered || cost >= s->asked_again_at)
        return whittle_tester_extend(s->tester);
    s->unanswered = false;
    s->asked_again_at = cost;
    return true;
}

/* Nothing is worth a test. Widens the search by the next step, or says that there is none. */
static bool widen(whittle_search *s)
{
    if (whittle_search_forget_old(s) || (!s->finishing && whittle_search_insist(s)))
        return true;
    if (!s->finishing) {
        s->finishing = !ask_again(s);
        return true;
    }
    return s->options.thorough && whittle_search_forget(s, s->stage.version.program->cost);
}

/* With nothing under way, decides how to go on. */
static whittle_status regroup(whittle_search *s, bool *done)
{
    drop_ready(s);
    bool spent = whittle_tester_spent(s->tester), stood;
    if (!spent && whittle_search_is_unverified(s)) {
        whittle_search_launch_check(s);
        return WHITTLE_OK;
    }
    if (whittle_search_is_unverified(s)) {
        whittle_search_retreat(s);
        return WHITTLE_OK;
    }
    if (!spent && whittle_search_is_checkpoint_due(s))
        return whittle_search_checkpoint(s, &stood);
    if (!spent && widen(s))
        return WHITTLE_OK;

    unsigned epoch = s->epoch;
    WHITTLE_TRY(whittle_search_checkpoint(s, &stood));
    *done = spent || (stood && epoch == s->epoch);
    return WHITTLE_OK;
}

typedef struct start {
    whittle_search *search;
    const whittle_fileset *files;
} start;

static whittle_status run(void *context)
{
    const start *from = context;
    whittle_search *s = from->search;
    s->stats = WHITTLE_ARRAY(s->arena, whittle_pass_stats, s->client->pass_count);
    whittle_search_restart(s, from->files);
    WHITTLE_PUSH(s->arena, &s->checkpoints,
                 (whittle_checkpoint){ .arena = NULL,
                                       .files = *from->files,
                                       .cost = s->stage.version.program->cost,
                                       .tests = 0 });

    for (bool done = false; !done;) {
        bool waits = whittle_search_should_wait(s);
        if (!waits)
            WHITTLE_TRY(whittle_search_fill(s));
        WHITTLE_TRY(s->in_flight.count ? take_answer(s, !waits) : regroup(s, &done));
    }
    return WHITTLE_OK;
}

whittle_status whittle_search_run(whittle_arena *arena, const whittle_fileset *files,
                                  const whittle_search_options *options,
                                  whittle_search_client *client, whittle_tester *tester,
                                  whittle_search_record *record, whittle_error *error)
{
    whittle_arena *own = whittle_arena_new(arena);
    whittle_search s = { .arena = own,
                         .options = *options,
                         .client = client,
                         .tester = tester,
                         .record = record,
                         .error = error,
                         .by_edits.arena = own,
                         .by_text.arena = own,
                         .needs = client->needs,
                         .asked_again_at = SIZE_MAX,
                         .epoch = whittle_tester_epoch(tester) };

    /* The tester's threads read our memory, so they are stopped even if that runs out. */
    whittle_status status =
        whittle_arena_guard(own, run, &(start){ .search = &s, .files = files }, error);
    whittle_tester_drain(tester);
    whittle_arena_free(own);
    return status;
}
