/* Estimates each choice's chance, and learns from how attempts turn out. */
#include "search/state.h"

#include <math.h>
#include <stdlib.h>

/* Removing half of a program is worth more than twice a quarter, since it is the number of
 * halvings that counts. And a smaller candidate is quicker to test, beyond a compiler's start. */
static double worth_of(double gain, double size)
{
    enum {
        START_UP_TOKENS = 10000
    };
    double left = fmax(size - gain, size / 16);
    return size * log(size / left) * sqrt((size + START_UP_TOKENS) / (left + START_UP_TOKENS));
}

/* How much more often than expected the pass has lately won. */
static double odds_of(const whittle_pass_form *form)
{
    return (form->won + 3) / (form->expected + 3);
}

/* A choice comes too late if an attempt under way wins in the same place. */
static double chance_of_use(const whittle_search *s, const whittle_choice *choice)
{
    double chance = 1;
    WHITTLE_EACH (attempt, &s->flying)
        if (!(*attempt)->orphaned &&
            whittle_edits_overlap(&(*attempt)->edits, &choice->proposal->edits))
            chance *= 1 - (*attempt)->chance;
    return chance;
}

static void estimate(const whittle_search *s, const whittle_belief *belief, whittle_choice *choice)
{
    const whittle_proposal *proposal = choice->proposal;
    whittle_history history = whittle_table_read(&s->by_edits, choice->key);
    double prior = choice->reliability, odds = odds_of(&s->forms[proposal->pass]);
    double chance = history.fate == WHITTLE_FATE_OPEN ? prior * (1 - history.discount) : 0;
    const whittle_pass_traits *pass = &s->subject->passes[proposal->pass];
    if (chance > 0)
        chance *= pass->flags & WHITTLE_KEEPS_MEANING
                      ? whittle_belief_allows(belief, &proposal->edits, pass)
                      : whittle_belief_spares(belief, &proposal->edits);
    chance = odds < 1 ? chance * odds
                      : fmin(chance * odds / (1 - chance + chance * odds), WHITTLE_SUREST);

    double worth = worth_of(proposal->gain, (double)belief->cost);
    choice->chance = (float)chance;
    choice->score = (float)(chance * worth * (history.doubted ? 0.02 : 1));
    if (chance > 0 && whittle_tester_width(s->tester) > 1)
        choice->score *= (float)chance_of_use(s, choice);
}

/* The chance below which a choice that removes a few tokens is not worth a test. */
static double least_chance(const whittle_search *s)
{
    return s->options.thorough ? 1e-9 : 0.012;
}

static bool is_wanted(const whittle_search *s, const whittle_choice *choice)
{
    const whittle_proposal *proposal = choice->proposal;
    bool finishes = s->subject->passes[proposal->pass].flags & WHITTLE_FINISHES;
    return !choice->is_futile && (finishes == s->finishing || (!finishes && s->options.thorough));
}

/* Of equal choices the later goes first, since later code tends to use the earlier. */
static int by_score(const void *a, const void *b)
{
    const whittle_choice *left = *(whittle_choice *const *)a, *right = *(whittle_choice *const *)b;
    if (left->score != right->score)
        return left->score > right->score ? -1 : 1;
    return left > right ? -1 : 1;
}

static whittle_belief form_belief(whittle_search *s, whittle_arena *arena)
{
    whittle_lessons lessons = { 0 };
    WHITTLE_EACH (lesson, &s->stage.lessons)
        WHITTLE_PUSH(arena, &lessons, *lesson);
    WHITTLE_EACH (attempt, &s->flying)
        if ((*attempt)->lesson.removed.count && !(*attempt)->orphaned)
            WHITTLE_PUSH(arena, &lessons, (*attempt)->lesson);

    return whittle_belief_form(arena, s->stage.version.program, s->stage.survey.risk, s->needs,
                               &lessons);
}

whittle_status whittle_search_rank(whittle_search *s, whittle_arena *arena, whittle_ranking *out)
{
    whittle_stage *stage = &s->stage;
    double least = least_chance(s);
    for (;;) {
        WHITTLE_TRY(whittle_search_survey(s));
        whittle_belief belief = form_belief(s, arena);
        *out = (whittle_ranking){ 0 };
        float best = 0;
        WHITTLE_EACH (choice, &stage->choices) {
            if (!is_wanted(s, choice))
                continue;
            estimate(s, &belief, choice);
            if (choice->chance * fmax(choice->proposal->gain / 4, 1) >= least) {
                WHITTLE_PUSH(arena, out, choice);
                best = fmaxf(best, choice->score);
            }
        }
        bool used_up = !out->count || best < 0.3 * (double)stage->grain;
        if (!used_up || stage->survey.errand || (!stage->grain && !stage->inherited))
            break;
        if (!stage->inherited)
            stage->grain = stage->grain < 12 ? 0 : stage->grain / 4;
        whittle_stage_drop_survey(stage);
    }
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, by_score);
    return WHITTLE_OK;
}

static void note_form(whittle_search *s, const whittle_member *member, double won)
{
    whittle_pass_form *form = &s->forms[member->pass];
    double expected = fmin(member->chance / odds_of(form), 1);

    /* A long shot that misses tells little, so it displaces little of the record. */
    double kept = 1 - 0.08 * fmax(expected, won);
    form->expected = kept * form->expected + expected;
    form->won = kept * form->won + won;
}

/* Moves the expected number of needed places up the gradient of the outcome's likelihood. */
static void calibrate(whittle_search *s, const whittle_attempt *attempt, bool won)
{
    if (!attempt->lesson.removed.count || attempt->lesson.rewriter)
        return;
    double chance = attempt->chance, least = s->subject->needs;
    double mass = fmin(fmax(log(attempt->lesson.reliability / chance), 0), 2);
    s->needs *= exp(0.2 * (won ? -mass : mass * chance / (1 - chance)));
    s->needs = fmin(fmax(s->needs, least), least + s->stage.version.program->count / 16.0);
}

void whittle_search_learn(whittle_search *s, const whittle_attempt *attempt, whittle_fate fate)
{
    size_t cost = attempt->lesson.cost;
    whittle_table_entry(&s->by_text, attempt->hash)->fate = fate;
    WHITTLE_EACH (member, &attempt->members) {
        whittle_history *history = whittle_table_entry(&s->by_edits, member->key);
        double innocent = fmax(member->chance - attempt->chance, 0) / (1 - attempt->chance);
        if (attempt->members.count == 1) {
            history->fate = fate;
            history->cost = cost;
            history->on_trust = attempt->on_trust;
        } else {
            history->fate = WHITTLE_FATE_OPEN;
            history->alone |= fate == WHITTLE_FATE_REFUSED;
            history->discount = (float)(1 - (1 - history->discount) * innocent / member->chance);
        }
        if (fate == WHITTLE_FATE_REFUSED)
            s->forms[member->pass].valid_run = 0;
        else
            note_form(s, member, innocent);
    }

    if (fate == WHITTLE_FATE_REFUSED || !attempt->lesson.removed.count)
        return;
    calibrate(s, attempt, false);
    whittle_arena *arena = s->stage.version.arena;
    whittle_lesson lesson = attempt->lesson;
    lesson.timed_out = fate == WHITTLE_FATE_TIMED_OUT;
    lesson.removed.items =
        whittle_arena_copy(arena, lesson.removed.items, lesson.removed.count, sizeof(whittle_edit));
    WHITTLE_PUSH(arena, &s->stage.lessons, lesson);
}

void whittle_search_credit(whittle_search *s, const whittle_attempt *attempt)
{
    WHITTLE_EACH (member, &attempt->members)
        note_form(s, member, 1);
    calibrate(s, attempt, true);
}

static bool forget(whittle_search *s, size_t cost, bool timeouts)
{
    bool any = false;
    for (size_t i = 0; i < s->by_edits.capacity; i++) {
        whittle_history *history = &s->by_edits.slots[i];
        if (history->fate <= WHITTLE_FATE_UNDER_WAY ||
            (timeouts ? history->fate != WHITTLE_FATE_TIMED_OUT : history->cost <= cost))
            continue;
        *history = (whittle_history){ .key = history->key, .used = true };
        any = true;
    }
    whittle_lessons *lessons = &s->stage.lessons;
    size_t kept = 0;
    WHITTLE_EACH (lesson, lessons)
        if (timeouts ? !lesson->timed_out : lesson->cost <= cost)
            lessons->items[kept++] = *lesson;
    lessons->count = kept;
    return any;
}

bool whittle_search_forget(whittle_search *s, size_t cost)
{
    return forget(s, cost, false);
}

bool whittle_search_forget_old(whittle_search *s)
{
    size_t cost = whittle_search_best(s)->program->cost;
    return !s->finishing && forget(s, cost + (s->options.thorough ? 0 : cost / 25), false);
}

bool whittle_search_forget_timeouts(whittle_search *s)
{
    return forget(s, 0, true);
}

void whittle_search_pardon(whittle_search *s, size_t cost)
{
    for (size_t i = 0; i < s->by_edits.capacity; i++) {
        whittle_history *history = &s->by_edits.slots[i];
        if (history->fate > WHITTLE_FATE_UNDER_WAY && history->on_trust && history->cost <= cost)
            history->fate = WHITTLE_FATE_OPEN;
    }
}
