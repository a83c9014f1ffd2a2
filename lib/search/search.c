/* The main loop: keeps the tester busy, and takes in its answers.
 *
 * The next attempt is made ready while tests run, on the assumption that they fail. So with one
 * job the order of attempts depends only on the answers, never on the clock. */
#include "search/state.h"

enum {
    CHECKPOINT_TESTS = 40,
    LARGE = 50000
};

static void launch(whittle_search *s, whittle_attempt *attempt)
{
    WHITTLE_PUSH(s->arena, &s->flying, attempt);
    s->next_id = WHITTLE_MAX(s->next_id, attempt->version.program->next_id);
    WHITTLE_EACH (member, &attempt->members)
        s->record->passes[member->pass].tries++;
    whittle_tester_submit(s->tester, &attempt->version.program->files, attempt);
}

static void drop_ready(whittle_search *s)
{
    whittle_search_abandon(s, s->ready);
    s->ready = NULL;
}

static void take_no(whittle_search *s, whittle_attempt *attempt, whittle_fate fate)
{
    whittle_search_learn(s, attempt, fate);
    s->doubts += whittle_search_is_unverified(s);

    /* Unless a later success has vouched for it, the union has lost the failure. */
    if (attempt->is_check && s->base.version.arena &&
        whittle_program_smaller(attempt->version.program, s->base.version.program)) {
        drop_ready(s);
        whittle_search_retreat(s);
    }
    whittle_search_abandon(s, attempt);
}

static whittle_status take_yes(whittle_search *s, whittle_attempt *attempt)
{
    whittle_validity validity;
    WHITTLE_TRY(s->subject->vet(s->subject,
                                s->base.version.arena ? &s->base.version : &s->stage.version,
                                &attempt->version, WHITTLE_LAST_WORD, &validity, s->error));
    if (validity != WHITTLE_VALID) {
        take_no(s, attempt, WHITTLE_FATE_REFUSED);
        return WHITTLE_OK;
    }
    whittle_search_credit(s, attempt);
    drop_ready(s);
    return whittle_search_accept(s, attempt);
}

static whittle_status take_answer(whittle_search *s)
{
    void *ticket = NULL;
    whittle_answer answer = WHITTLE_ANSWER_UNKNOWN;
    while (!ticket) {
        WHITTLE_TRY(whittle_tester_wait(s->tester, &ticket, &answer, s->error));
        s->subject->tick(s->subject);
    }
    whittle_attempt *attempt = ticket;
    WHITTLE_EACH (each, &s->flying)
        if (*each == attempt)
            *each = s->flying.items[--s->flying.count];
    s->unanswered |= answer == WHITTLE_ANSWER_UNKNOWN && !attempt->is_errand &&
                     !attempt->orphaned && !attempt->stale;

    if (attempt->is_errand) {
        drop_ready(s);
        whittle_stage_drop_survey(&s->stage);
    }
    if (attempt->is_errand || attempt->orphaned ||
        (answer == WHITTLE_ANSWER_UNKNOWN && attempt->stale))
        whittle_search_abandon(s, attempt);
    else if (answer == WHITTLE_ANSWER_YES)
        return take_yes(s, attempt);
    else
        take_no(s, attempt,
                answer == WHITTLE_ANSWER_NO ? WHITTLE_FATE_FAILED : WHITTLE_FATE_TIMED_OUT);
    return WHITTLE_OK;
}

/* A union gets a test of its own if slots are plenty, or once failures have made it suspect. */
static bool is_check_due(const whittle_search *s)
{
    WHITTLE_EACH (attempt, &s->flying)
        if ((*attempt)->is_check && !(*attempt)->orphaned)
            return false;
    return whittle_search_is_unverified(s) &&
           (s->doubts >= 3 || whittle_tester_width(s->tester) > 4);
}

static bool is_checkpoint_due(const whittle_search *s)
{
    const whittle_checkpoint *last = &s->checkpoints.items[s->checkpoints.count - 1];
    size_t tests = whittle_tester_tests(s->tester) - last->tests;
    size_t cost = s->stage.version.program->cost;
    size_t interval = CHECKPOINT_TESTS * WHITTLE_MAX(whittle_tester_width(s->tester) / 2, 1);
    return s->epoch != whittle_tester_epoch(s->tester) ||
           (cost < last->cost && cost < LARGE &&
            tests >= (cost * 2 < last->cost ? interval : 3 * interval));
}

/* Must the attempts under way finish before any other starts? */
static bool must_pause(const whittle_search *s)
{
    WHITTLE_EACH (attempt, &s->flying)
        if ((*attempt)->is_errand && whittle_tester_width(s->tester) == 1)
            return true;
    return whittle_tester_spent(s->tester) || is_checkpoint_due(s);
}

/* Working ahead is wasted if a test under way succeeds, and costly on a large program. */
static bool should_work_ahead(const whittle_search *s)
{
    WHITTLE_EACH (attempt, &s->flying)
        if ((*attempt)->chance > 0.7)
            return false;
    return s->stage.version.program->count < LARGE;
}

static whittle_status fill(whittle_search *s)
{
    while (!must_pause(s)) {
        bool room = s->flying.count < whittle_tester_width(s->tester);
        if (room && is_check_due(s)) {
            launch(s, whittle_search_new_check(s));
            continue;
        }
        if (!s->ready && (room || should_work_ahead(s)))
            WHITTLE_TRY(whittle_search_prepare(s));
        if (!s->ready || !room)
            break;
        launch(s, s->ready);
        s->ready = NULL;
    }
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
    size_t cost = s->stage.version.program->cost;

    /* What failed on a larger program may work on this one. */
    size_t slack = s->options.thorough ? 0 : cost / 25;
    if (!s->finishing && whittle_search_forget(s, cost + slack))
        return true;
    if (!s->finishing) {
        s->finishing = !ask_again(s);
        return true;
    }
    return s->options.thorough && whittle_search_forget(s, cost);
}

/* With nothing under way, decides how to go on. */
static whittle_status regroup(whittle_search *s, bool *done)
{
    drop_ready(s);
    bool spent = whittle_tester_spent(s->tester), stood;
    if (!spent && whittle_search_is_unverified(s)) {
        launch(s, whittle_search_new_check(s));
        return WHITTLE_OK;
    }
    if (s->base.version.arena) {
        whittle_search_retreat(s);
        return WHITTLE_OK;
    }
    if (!spent && is_checkpoint_due(s))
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
    s->forms = WHITTLE_ARRAY(s->arena, whittle_pass_form, s->subject->pass_count);
    whittle_search_restart(s, from->files);
    WHITTLE_PUSH(s->arena, &s->checkpoints,
                 (whittle_checkpoint){ NULL, *from->files, s->stage.version.program->cost, 0 });

    for (bool done = false; !done;) {
        WHITTLE_TRY(fill(s));
        WHITTLE_TRY(s->flying.count ? take_answer(s) : regroup(s, &done));
    }
    return WHITTLE_OK;
}

whittle_status whittle_search_run(whittle_arena *arena, const whittle_fileset *files,
                                  const whittle_search_options *options, whittle_subject *subject,
                                  whittle_tester *tester, whittle_search_record *record,
                                  whittle_error *error)
{
    whittle_arena *own = whittle_arena_new(arena);
    whittle_search s = { .arena = own,
                         .options = *options,
                         .subject = subject,
                         .tester = tester,
                         .record = record,
                         .error = error,
                         .by_edits.arena = own,
                         .by_text.arena = own,
                         .needs = subject->needs,
                         .asked_again_at = SIZE_MAX,
                         .epoch = whittle_tester_epoch(tester) };

    /* The tester's threads read our memory, so they are stopped even if that runs out. */
    whittle_status status = whittle_arena_guard(own, run, &(start){ &s, files }, error);
    whittle_tester_drain(tester);
    whittle_arena_free(own);
    return status;
}
