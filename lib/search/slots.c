/* Keeps the tester's slots busy.
 *
 * The next attempt is made ready while tests run, on the assumption that they fail. So with one
 * job the order of attempts depends only on the answers, never on the clock. With many, attempts
 * go out in waves, each on the union of the last wave's wins. */
#include "search/state.h"

enum {
    CHECKPOINT_TESTS = 40,      /* between checkpoints, for each two slots, while the cost halves */
    SLOW_CHECKPOINT_FACTOR = 3, /* when it does not */
    LARGE = 50000,              /* tokens; above it, no checkpoints and no working ahead */
    FEW_SLOTS = 4,              /* with more, attempts go in waves */
    FULL_WAVE = 8,              /* attempts, before a wave may end early */
    MOST_DOUBTS = 3,            /* failures on a union before it gets a test of its own */
    MOST_UNCHECKED = 3          /* steps of a wave's union between tests */
};

/* An attempt's chance: with several slots a sure one is not waited for, and while a likely one is
 * under way the next is not prepared. */
static const double SURE = 0.8, LIKELY = 0.7, LONG_SHOT = 0.1;

/* The program is about to change if this share of it is expected to go. */
static const double IN_FLUX = 0.1;

static bool has_room(const whittle_search *s)
{
    return s->in_flight.count < whittle_tester_width(s->tester);
}

static void launch(whittle_search *s, whittle_attempt *attempt)
{
    WHITTLE_PUSH(s->arena, &s->in_flight, attempt);
    s->stage.attempts++;
    s->next_id = WHITTLE_MAX(s->next_id, attempt->version.program->next_id);
    WHITTLE_EACH (member, &attempt->members)
        s->record->passes[member->pass].tries++;
    whittle_tester_submit(s->tester, &attempt->version.program->files, attempt);
}

void whittle_search_launch_check(whittle_search *s)
{
    s->unchecked = 0;
    launch(s, whittle_search_new_check(s));
}

/* A union gets a test of its own if slots are plenty, or once failures have made it suspect. */
static bool is_check_due(const whittle_search *s)
{
    if (!whittle_search_is_unverified(s) || !s->unchecked)
        return false;
    if (whittle_tester_width(s->tester) > FEW_SLOTS)
        return true;
    WHITTLE_EACH (attempt, &s->in_flight)
        if ((*attempt)->is_check && !(*attempt)->orphaned)
            return false;
    return s->doubts >= MOST_DOUBTS;
}

bool whittle_search_is_checkpoint_due(const whittle_search *s)
{
    const whittle_checkpoint *last = &s->checkpoints.items[s->checkpoints.count - 1];
    size_t tests = whittle_tester_tests(s->tester) - last->tests;
    size_t cost = s->stage.version.program->cost;
    size_t interval = CHECKPOINT_TESTS * WHITTLE_MAX(whittle_tester_width(s->tester) / 2, 1);
    return s->epoch != whittle_tester_epoch(s->tester) ||
           (cost < last->cost && cost < LARGE &&
            tests >= (cost * 2 < last->cost ? interval : SLOW_CHECKPOINT_FACTOR * interval));
}

/* Must the attempts under way finish before any other starts? */
static bool must_pause(const whittle_search *s)
{
    WHITTLE_EACH (attempt, &s->in_flight)
        if ((*attempt)->is_instrumented && whittle_tester_width(s->tester) == 1)
            return true;
    return s->lost || whittle_tester_spent(s->tester) || whittle_search_is_checkpoint_due(s);
}

/* Working ahead is wasted if a test under way succeeds, and costly on a large program. */
static bool should_work_ahead(const whittle_search *s)
{
    WHITTLE_EACH (attempt, &s->in_flight)
        if ((*attempt)->chance > LIKELY)
            return false;
    return s->stage.version.program->count < LARGE;
}

/* The share of the program that the attempts under way are expected to remove. */
static double expected_share(const whittle_search *s)
{
    double share = 0;
    WHITTLE_EACH (each, &s->in_flight) {
        const whittle_attempt *attempt = *each;
        if (!attempt->is_instrumented && !attempt->orphaned)
            share += attempt->chance *
                     (1 - (double)attempt->version.program->cost / (double)attempt->lesson.cost);
    }
    return share;
}

/* Making attempts takes time, so a large wave ends early: once its answers start to come, or once
 * it is about to change the program and only long shots are left. */
static bool is_wave_over(whittle_search *s)
{
    if (s->in_flight.count < FULL_WAVE || expected_share(s) <= IN_FLUX)
        return false;
    size_t long_shots = 0;
    WHITTLE_EACH (attempt, &s->in_flight)
        long_shots += (*attempt)->chance < LONG_SHOT;
    return long_shots >= FULL_WAVE / 2 || whittle_tester_has_answer(s->tester);
}

whittle_status whittle_search_fill(whittle_search *s)
{
    while (!must_pause(s)) {
        bool room = has_room(s);
        if (room && is_check_due(s)) {
            whittle_search_launch_check(s);
            continue;
        }
        if (is_wave_over(s))
            break;
        if (!s->ready && (room || should_work_ahead(s)))
            WHITTLE_TRY(whittle_search_prepare(s));
        if (!s->ready && room && s->in_flight.count && whittle_search_forget_old(s))
            continue;
        if (!s->ready || !room)
            break;

        whittle_attempt *attempt = s->ready;
        s->ready = NULL;
        launch(s, attempt);
        if (whittle_tester_width(s->tester) > 1 && attempt->chance >= SURE &&
            !attempt->is_instrumented)
            WHITTLE_TRY(whittle_search_presume(s, attempt));
    }
    return WHITTLE_OK;
}

bool whittle_search_should_wait(whittle_search *s)
{
    unsigned width = whittle_tester_width(s->tester);
    if (width == 1 || !s->in_flight.count)
        return false;
    if (width <= FEW_SLOTS || (s->stage.survey_arena && expected_share(s) <= IN_FLUX))
        return whittle_tester_has_answer(s->tester);

    /* If the wave's union loses the failure, these checks tell how much of it can stay. */
    if (s->unchecked >= MOST_UNCHECKED && has_room(s) && is_check_due(s) && !must_pause(s))
        whittle_search_launch_check(s);
    return whittle_tester_answer_is_near(s->tester);
}
