/* Estimates each choice's chance, and learns from how attempts turn out. */
#include "search/state.h"

#include <math.h>
#include <stdlib.h>

enum {
    START_UP_TOKENS = 10000, /* that a compiler gets through in the time that it takes to start */
    MOST_SHRINKAGE = 16,     /* no candidate is valued at more than this division of the program */
    FEW_TOKENS = 4,          /* a larger gain is worth a test at a lower chance */
    GRAIN_STEP = 4,          /* by which a used-up grain is divided */
    LEAST_GRAIN = 12,        /* the next after a smaller one is 0 */
    OUTDATED_PARTS = 25      /* a failure is old once the program has shrunk by one such part */
};

/* Below these, a choice that removes a few tokens is not worth a test. */
static const double LEAST_CHANCE = 0.012, LEAST_CHANCE_IF_THOROUGH = 1e-9;

/* Scales the score of a choice that may not be valid. */
static const double DOUBTED_WEIGHT = 0.02;

/* Of a large program, relative to a test. */
static const double PARSE_COST = 0.4;

/* A pass starts as if it had won this often as expected, and each result displaces a share. */
static const double PRIOR_TRIES = 3, FORGETTING_RATE = 0.08;

/* For the number of needed places: the step, the most that one attempt counts, and the ceiling. */
static const double LEARNING_RATE = 0.2, MOST_MASS = 2, TOKENS_PER_NEED = 16;

/* Removing half of a program is worth more than twice a quarter, since it is the number of
 * halvings that counts. And a smaller candidate is quicker to test, beyond a compiler's start. */
static double worth_of(double gain, double size)
{
    double left = fmax(size - gain, size / MOST_SHRINKAGE);
    return size * log(size / left) * sqrt((size + START_UP_TOKENS) / (left + START_UP_TOKENS));
}

/* How much more often than expected the pass has lately won. */
static double odds_of(const whittle_pass_stats *stats)
{
    return (stats->won + PRIOR_TRIES) / (stats->expected + PRIOR_TRIES);
}

/* A choice comes too late if an attempt under way wins in the same place. */
static double chance_of_use(const whittle_search *s, const whittle_choice *choice)
{
    double chance = 1;
    WHITTLE_EACH (attempt, &s->in_flight)
        if (!(*attempt)->orphaned &&
            whittle_edits_overlap(&(*attempt)->edits, &choice->proposal->edits))
            chance *= 1 - (*attempt)->chance;
    return chance;
}

static void estimate(const whittle_search *s, const whittle_belief *belief, whittle_choice *choice)
{
    const whittle_proposal *proposal = choice->proposal;
    whittle_table_row history = whittle_table_read(&s->by_edits, choice->key);
    double prior = choice->reliability, odds = odds_of(&s->stats[proposal->pass]);
    double chance = history.fate == WHITTLE_FATE_OPEN ? prior * (1 - history.discount) : 0;
    const whittle_pass_traits *pass = &s->client->passes[proposal->pass];
    if (chance > 0)
        chance *= pass->flags & WHITTLE_KEEPS_MEANING
                      ? whittle_belief_allows(belief, &proposal->edits, pass)
                      : whittle_belief_spares(belief, &proposal->edits);
    chance = odds < 1 ? chance * odds
                      : fmin(chance * odds / (1 - chance + chance * odds), WHITTLE_SUREST);

    if (s->insisting && choice->is_due && history.fate == WHITTLE_FATE_OPEN)
        chance = fmax(chance, 2 * LEAST_CHANCE);

    /* A candidate is found only after so many that are not valid, each of which costs a parse. */
    double refusals = s->stats[proposal->pass].refusals;
    double worth = worth_of(proposal->gain, (double)belief->cost) /
                   (1 + PARSE_COST * refusals / (1 - refusals));
    choice->chance = (float)chance;
    choice->score = (float)(chance * worth * (history.doubted ? DOUBTED_WEIGHT : 1));
    if (chance > 0 && whittle_tester_width(s->tester) > 1)
        choice->score *= (float)chance_of_use(s, choice);
}

static double least_chance(const whittle_search *s)
{
    return s->options.thorough ? LEAST_CHANCE_IF_THOROUGH : LEAST_CHANCE;
}

static bool is_wanted(const whittle_search *s, const whittle_choice *choice)
{
    const whittle_proposal *proposal = choice->proposal;
    bool finishes = s->client->passes[proposal->pass].flags & WHITTLE_FINISHES;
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
    WHITTLE_EACH (attempt, &s->in_flight)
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
            if (choice->chance * fmax(choice->proposal->gain / FEW_TOKENS, 1) >= least) {
                WHITTLE_PUSH(arena, out, choice);
                best = fmaxf(best, choice->score);
            }
        }
        bool used_up = !out->count || best < WHITTLE_LEAST_SCORE_PER_GRAIN * (double)stage->grain;
        if (!used_up || stage->survey.instrumented || (!stage->grain && !stage->inherited))
            break;
        if (!stage->inherited)
            stage->grain = stage->grain < LEAST_GRAIN ? 0 : stage->grain / GRAIN_STEP;
        whittle_stage_drop_survey(stage);
    }
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, by_score);
    return WHITTLE_OK;
}

static void note_outcome(whittle_search *s, const whittle_member *member, double won)
{
    whittle_pass_stats *stats = &s->stats[member->pass];
    double expected = fmin(member->chance / odds_of(stats), 1);

    /* A long shot that misses tells little, so it displaces little of the record. */
    double kept = 1 - FORGETTING_RATE * fmax(expected, won);
    stats->expected = kept * stats->expected + expected;
    stats->won = kept * stats->won + won;
}

/* Moves the expected number of needed places up the gradient of the outcome's likelihood. */
static void calibrate(whittle_search *s, const whittle_attempt *attempt, bool won)
{
    if (!attempt->lesson.removed.count || attempt->lesson.rewriter)
        return;
    double chance = attempt->chance, least = s->client->needs;
    double mass = fmin(fmax(log(attempt->lesson.reliability / chance), 0), MOST_MASS);
    s->needs *= exp(LEARNING_RATE * (won ? -mass : mass * chance / (1 - chance)));
    s->needs =
        fmin(fmax(s->needs, least), least + s->stage.version.program->count / TOKENS_PER_NEED);
}

void whittle_search_learn(whittle_search *s, const whittle_attempt *attempt, whittle_fate fate)
{
    size_t cost = attempt->lesson.cost;
    whittle_table_entry(&s->by_text, attempt->hash)->fate = fate;
    WHITTLE_EACH (member, &attempt->members) {
        whittle_table_row *history = whittle_table_entry(&s->by_edits, member->key);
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
            s->stats[member->pass].valid_run = 0;
        else
            note_outcome(s, member, innocent);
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
        note_outcome(s, member, 1);
    calibrate(s, attempt, true);
}

static bool forget(whittle_search *s, size_t cost, bool timeouts)
{
    bool any = false;
    for (size_t i = 0; i < s->by_edits.capacity; i++) {
        whittle_table_row *history = &s->by_edits.slots[i];
        if (history->fate <= WHITTLE_FATE_UNDER_WAY ||
            (timeouts ? history->fate != WHITTLE_FATE_TIMED_OUT : history->cost <= cost))
            continue;
        *history = (whittle_table_row){ .key = history->key, .used = true };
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
    return !s->finishing &&
           forget(s, cost + (s->options.thorough ? 0 : cost / OUTDATED_PARTS), false);
}

bool whittle_search_forget_timeouts(whittle_search *s)
{
    return forget(s, 0, true);
}

bool whittle_search_insist(whittle_search *s)
{
    bool any = false;
    WHITTLE_EACH (choice, &s->stage.choices) {
        if (!choice->is_due || choice->is_futile)
            continue;
        whittle_table_row *history = whittle_table_entry(&s->by_edits, choice->key);
        bool is_open = history->fate == WHITTLE_FATE_OPEN;
        if (is_open ? !s->insisting : history->cost > s->stage.version.program->cost) {
            *history = (whittle_table_row){ .key = history->key, .used = true };
            any = true;
        }
    }
    s->insisting |= any;
    return any;
}

void whittle_search_reopen(whittle_search *s, size_t cost)
{
    for (size_t i = 0; i < s->by_edits.capacity; i++) {
        whittle_table_row *history = &s->by_edits.slots[i];
        if (history->fate > WHITTLE_FATE_UNDER_WAY && history->on_trust && history->cost <= cost)
            history->fate = WHITTLE_FATE_OPEN;
    }
}
