/* Estimates each choice's chance, and learns from how attempts turn out. */
#include "search/state.h"

#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

#define SUREST 0.98

static whittle_hash key_of(const whittle_program *program, const whittle_proposal *proposal)
{
    XXH128_hash_t hash = { proposal->lay_out, 0 };
    WHITTLE_EACH (edit, &proposal->edits) {
        const uint64_t parts[] = { hash.low64,
                                   hash.high64,
                                   program->tokens[edit->first].id,
                                   edit->first < edit->end ? program->tokens[edit->end - 1].id : 0,
                                   edit->end - edit->first,
                                   XXH3_64bits(edit->text.bytes, edit->text.size) };
        hash = XXH3_128bits(parts, sizeof parts);
    }
    return (whittle_hash){ hash.low64, hash.high64 };
}

static double prior_of(const whittle_search *s, const whittle_proposal *proposal)
{
    return fmin(s->subject->passes[proposal->pass].rate * proposal->chance, SUREST);
}

static whittle_status survey(whittle_search *s)
{
    whittle_stage *stage = &s->stage;
    whittle_arena *arena = stage->survey_arena = whittle_arena_new(stage->version.arena);
    stage->survey = (whittle_survey){ 0 };
    stage->choices.count = stage->choices.capacity = 0;
    WHITTLE_TRY(s->subject->survey(s->subject, arena, &stage->version, stage->grain, &stage->survey,
                                   s->error));

    /* Of proposals with the same edits, the most promising stands for all. */
    whittle_table places = { .arena = whittle_arena_new(arena) };
    WHITTLE_EACH (proposal, &stage->survey.proposals) {
        if (proposal->gain < 0)
            continue;
        whittle_choice choice = { proposal, key_of(stage->version.program, proposal) };
        size_t *place = &whittle_table_entry(&places, choice.key)->cost;
        if (proposal->identity)
            choice.key = (whittle_hash){ proposal->identity, 0 };
        if (!*place) {
            WHITTLE_PUSH(arena, &stage->choices, choice);
            *place = stage->choices.count;
        } else if (prior_of(s, proposal) > prior_of(s, stage->choices.items[*place - 1].proposal)) {
            stage->choices.items[*place - 1] = choice;
        }
    }
    whittle_arena_free(places.arena);
    return WHITTLE_OK;
}

/* What is left of a choice's chance after it met its fate on a larger program. */
static double second_chance(const whittle_history *history, size_t cost)
{
    double shrunk = fmax(1 - (double)cost / (double)WHITTLE_MAX(history->cost, 1), 0);
    switch (history->fate) {
    case WHITTLE_FATE_OPEN:
        return 1 - history->discount;
    case WHITTLE_FATE_UNDER_WAY:
        return 0;
    case WHITTLE_FATE_REFUSED:
        return shrunk > 0.2 ? 0.5 * shrunk : 0;
    default:
        return shrunk > 0.3 ? 0.3 * shrunk * shrunk : 0;
    }
}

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

static void estimate(const whittle_search *s, const whittle_belief *belief, whittle_choice *choice)
{
    const whittle_proposal *proposal = choice->proposal;
    whittle_history history = whittle_table_read(&s->by_edits, choice->key);
    double prior = prior_of(s, proposal), odds = odds_of(&s->forms[proposal->pass]);
    double chance = prior * second_chance(&history, belief->cost);
    const whittle_pass_traits *pass = &s->subject->passes[proposal->pass];
    if (chance > 0)
        chance *= pass->flags & WHITTLE_KEEPS_MEANING
                      ? whittle_belief_allows(belief, &proposal->edits, pass)
                      : whittle_belief_spares(belief, &proposal->edits);
    chance = odds < 1 ? chance * odds : fmin(chance * odds / (1 - chance + chance * odds), SUREST);

    double worth = worth_of(proposal->gain, (double)belief->cost);
    choice->reliability = (float)prior;
    choice->chance = (float)chance;
    choice->score = (float)(chance * worth * (history.doubted ? 0.02 : 1));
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
        if (!stage->survey_arena)
            WHITTLE_TRY(survey(s));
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
        if (!stage->grain || best >= 0.3 * (double)stage->grain || stage->survey.errand)
            break;
        stage->grain = stage->grain < 12 ? 0 : stage->grain / 4;
        whittle_arena_free(stage->survey_arena);
        stage->survey_arena = NULL;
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
        } else {
            history->fate = WHITTLE_FATE_OPEN;
            history->alone |= fate == WHITTLE_FATE_REFUSED;
            history->discount = (float)(1 - (1 - history->discount) * innocent / member->chance);
        }
        if (fate != WHITTLE_FATE_REFUSED)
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
        if (history->fate == WHITTLE_FATE_OPEN ||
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

bool whittle_search_forget_timeouts(whittle_search *s)
{
    return forget(s, 0, true);
}

void whittle_search_pardon(whittle_search *s, size_t cost)
{
    for (size_t i = 0; i < s->by_edits.capacity; i++) {
        whittle_history *history = &s->by_edits.slots[i];
        if (history->fate > WHITTLE_FATE_UNDER_WAY && history->cost < cost)
            history->fate = WHITTLE_FATE_OPEN;
    }
}
