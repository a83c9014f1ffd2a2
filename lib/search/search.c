/* The main loop: takes in the tester's answers, and decides when the search is over. */
#include "search/state.h"

static whittle_status take_yes(whittle_search *s, whittle_attempt *attempt)
{
    whittle_candidate *candidate = &attempt->candidate;
    if (!candidate->is_reviewed)
        WHITTLE_TRY(whittle_candidate_review(&candidate->order, s->error));
    if (candidate->last_word == WHITTLE_VALID)
        return whittle_search_win(s, attempt);
    whittle_search_fail(s, attempt, WHITTLE_FATE_REFUSED);
    return WHITTLE_OK;
}

static whittle_status take_answer(whittle_search *s, whittle_attempt *attempt,
                                  whittle_answer answer)
{
    whittle_candidate *candidate = &attempt->candidate;
    if (candidate->lane && candidate->order.arena) {
        whittle_arena_adopt(attempt->arena, candidate->order.arena);
        whittle_search_learn_objections(s, attempt);
    }
    WHITTLE_EACH (member, &candidate->members)
        s->record->passes[member->pass].tries += candidate->is_made;
    attempt->parent->agenda.attempts += candidate->is_made;
    if (attempt->purpose == WHITTLE_TO_OBSERVE) {
        whittle_search_drop_ready(s);
        whittle_agenda_drop_survey(&s->tree.head->agenda);
    }

    bool is_moot = attempt->phase == WHITTLE_WITHDRAWN && answer == WHITTLE_ANSWER_UNKNOWN;
    if (attempt->purpose == WHITTLE_TO_OBSERVE || is_moot ||
        (attempt->purpose == WHITTLE_TO_REDUCE && !candidate->order.files)) {
        whittle_search_dismiss(s, attempt);
        return WHITTLE_OK;
    }
    if (answer == WHITTLE_ANSWER_YES)
        return take_yes(s, attempt);
    s->unanswered |= answer == WHITTLE_ANSWER_UNKNOWN;
    whittle_search_fail(s, attempt,
                        answer == WHITTLE_ANSWER_NO ? WHITTLE_FATE_FAILED : WHITTLE_FATE_TIMED_OUT);
    return WHITTLE_OK;
}

/* Waits for one, and takes all that have come. */
static whittle_status take_answers(whittle_search *s)
{
    for (bool any = false; !any || whittle_tester_has_answer(s->tester);) {
        void *ticket;
        whittle_answer answer;
        WHITTLE_TRY(whittle_tester_wait(s->tester, &ticket, &answer, s->error));
        s->client->tick(s->client);
        if (ticket)
            WHITTLE_TRY(take_answer(s, ticket, answer));
        any |= ticket != NULL;
    }
    return whittle_search_settle(s);
}

/* With nothing under way, decides how to go on. */
static whittle_status regroup(whittle_search *s, bool *done)
{
    whittle_search_drop_ready(s);
    bool spent = whittle_tester_spent(s->tester), stood;
    if (s->tree.head != s->tree.best) {
        spent ? whittle_search_retreat(s) : whittle_search_check_head(s);
        return WHITTLE_OK;
    }
    if (!spent && whittle_search_widen(s))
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
    s->by_text = whittle_fates_new(s->arena, !s->options.no_cache);
    s->lessons_arena = whittle_arena_new(s->arena);
    whittle_search_restart(s, from->files);
    WHITTLE_PUSH(s->arena, &s->checkpoints,
                 (whittle_checkpoint){ .arena = NULL,
                                       .files = *from->files,
                                       .cost = s->tree.best->version.program->cost,
                                       .tests = 0 });

    for (bool done = false; !done;) {
        WHITTLE_TRY(whittle_search_fill(s));
        size_t running = whittle_search_running(s);
        if (whittle_search_is_checkpoint_due(s) && running < whittle_tester_width(s->tester))
            WHITTLE_TRY(whittle_search_checkpoint(s, &(bool){ false }));
        else
            WHITTLE_TRY(running ? take_answers(s) : regroup(s, &done));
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
                         .tree.arena = own,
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
