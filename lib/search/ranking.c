/* Estimates each choice's chance, and what a test of it is worth. */
#include "search/state.h"

#include <math.h>
#include <stdlib.h>

enum {
    START_UP_TOKENS = 10000, /* that a compiler gets through in the time that it takes to start */
    MOST_SHRINKAGE = 16,     /* no candidate is valued at more than this division of the program */
    FEW_TOKENS = 4,          /* a larger gain is worth a test at a lower chance */
    GRAIN_STEP = 4,          /* by which a used-up grain is divided */
    LEAST_GRAIN = 12         /* the next after a smaller one is 0 */
};

/* Below these, a choice that removes a few tokens is not worth a test. */
static const double LEAST_CHANCE = 0.012, LEAST_CHANCE_IF_THOROUGH = 1e-9;

/* Scales the score of a choice that may not be valid. */
static const double DOUBTED_WEIGHT = 0.02;

/* Of a large program, relative to a test. */
static const double PARSE_COST = 0.4;

/* The program is about to change if this share of it is expected to go. */
static const double IN_FLUX = 0.1;

/* Removing half of a program is worth more than twice a quarter, since it is the number of
 * halvings that counts. And a smaller candidate is quicker to test, beyond a compiler's start. */
static double worth_of(double gain, double size)
{
    double left = fmax(size - gain, size / MOST_SHRINKAGE);
    return size * log(size / left) * sqrt((size + START_UP_TOKENS) / (left + START_UP_TOKENS));
}

/* If an attempt under way wins in the same place, a choice adds only what it gains beyond that. */
static double share_of_use(const whittle_search *s, const whittle_choice *choice)
{
    double share = 1;
    WHITTLE_EACH (attempt, &s->attempts)
        if (whittle_attempt_is_pending(*attempt) &&
            whittle_edits_overlap(&(*attempt)->edits_at_head, &choice->proposal->edits))
            share *= 1 - (*attempt)->chance * fmin((*attempt)->gain / choice->proposal->gain, 1);
    return share;
}

static void estimate(const whittle_search *s, const whittle_belief *belief, whittle_choice *choice)
{
    const whittle_proposal *proposal = choice->proposal;
    whittle_table_row history = whittle_table_read(&s->by_edits, choice->key);
    double prior = choice->reliability, odds = whittle_pass_odds(&s->stats[proposal->pass]);
    bool is_open = history.fate == WHITTLE_FATE_OPEN &&
                   history.futile_in != s->tree.head->agenda.survey_number;
    double chance = is_open ? prior * (1 - history.discount) : 0;
    const whittle_pass_traits *pass = &s->client->passes[proposal->pass];
    if (chance > 0)
        chance *= pass->flags & WHITTLE_KEEPS_MEANING
                      ? whittle_belief_allows(belief, &proposal->edits, pass)
                      : whittle_belief_spares(belief, &proposal->edits);
    chance = odds < 1 ? chance * odds
                      : fmin(chance * odds / (1 - chance + chance * odds), WHITTLE_SUREST);

    if (s->insisting && choice->is_due && is_open)
        chance = fmax(chance, 2 * LEAST_CHANCE);

    /* A candidate is found only after so many that are not valid, each of which costs a parse. */
    double refusals = s->stats[proposal->pass].refusals;
    double worth = worth_of(proposal->gain, (double)belief->cost) /
                   (1 + PARSE_COST * refusals / (1 - refusals));
    choice->chance = (float)chance;
    choice->score = (float)(chance * worth * (history.doubted ? DOUBTED_WEIGHT : 1));
}

static double least_chance(const whittle_search *s)
{
    return s->options.thorough ? LEAST_CHANCE_IF_THOROUGH : LEAST_CHANCE;
}

static bool is_wanted(const whittle_search *s, const whittle_choice *choice)
{
    const whittle_proposal *proposal = choice->proposal;
    bool finishes = s->client->passes[proposal->pass].flags & WHITTLE_FINISHES;
    return finishes == s->finishing || (!finishes && s->options.thorough);
}

/* Of equal choices the later goes first, since later code tends to use the earlier. */
static int by_score(const void *a, const void *b)
{
    const whittle_choice *left = *(whittle_choice *const *)a, *right = *(whittle_choice *const *)b;
    if (left->score != right->score)
        return left->score > right->score ? -1 : 1;
    return left > right ? -1 : 1;
}

static void add_lesson(whittle_arena *arena, whittle_lessons *lessons, whittle_lesson lesson,
                       whittle_edits removed)
{
    lesson.removed = removed;
    if (removed.count)
        WHITTLE_PUSH(arena, lessons, lesson);
}

static whittle_belief form_belief(whittle_search *s, whittle_arena *arena)
{
    whittle_tree *tree = &s->tree;
    const whittle_move *move =
        tree->head == tree->best ? NULL : whittle_tree_match_head(tree, tree->best);
    whittle_lessons lessons = { 0 };
    WHITTLE_EACH (lesson, &s->lessons)
        add_lesson(arena, &lessons, *lesson,
                   move ? whittle_edits_move(arena, &lesson->removed, move) : lesson->removed);
    WHITTLE_EACH (attempt, &s->attempts)
        if (whittle_attempt_is_pending(*attempt) || (*attempt)->phase == WHITTLE_FAILED)
            add_lesson(arena, &lessons, (*attempt)->lesson, (*attempt)->removed_at_head);
    return whittle_belief_form(arena, tree->head->version.program, tree->head->agenda.survey.risk,
                               s->needs, &lessons);
}

static bool is_in_flux(const whittle_search *s)
{
    double share = 0;
    WHITTLE_EACH (each, &s->attempts)
        if (whittle_attempt_is_pending(*each) && (*each)->edits_at_head.count)
            share += (*each)->chance * (*each)->gain / (double)(*each)->lesson.cost;
    return share > IN_FLUX;
}

/* Returns the best score. */
static float list_choices(whittle_search *s, whittle_arena *arena, whittle_ranking *out)
{
    whittle_belief belief = form_belief(s, arena);
    double least = least_chance(s);
    bool shares = whittle_tester_width(s->tester) > 1;
    float best = 0;
    *out = (whittle_ranking){ 0 };
    WHITTLE_EACH (choice, &s->tree.head->agenda.choices) {
        if (!is_wanted(s, choice))
            continue;
        estimate(s, &belief, choice);
        if (choice->chance * fmax(choice->proposal->gain / FEW_TOKENS, 1) < least)
            continue;
        if (shares)
            choice->score *= (float)share_of_use(s, choice);
        WHITTLE_PUSH(arena, &out->choices, choice);
        best = fmaxf(best, choice->score);
    }
    return best;
}

whittle_status whittle_search_rank(whittle_search *s, whittle_arena *arena, whittle_ranking *out)
{
    whittle_agenda *agenda = &s->tree.head->agenda;
    for (;;) {
        WHITTLE_TRY(whittle_search_survey(s));
        float best = list_choices(s, arena, out);
        bool used_up =
            !out->choices.count || best < WHITTLE_LEAST_SCORE_PER_GRAIN * (double)agenda->grain;
        if (!used_up || agenda->survey.instrumented || (!agenda->grain && !agenda->inherited))
            break;
        if (is_in_flux(s)) {
            *out = (whittle_ranking){ .is_deferred = true };
            break;
        }
        if (!agenda->inherited)
            agenda->grain = agenda->grain < LEAST_GRAIN ? 0 : agenda->grain / GRAIN_STEP;
        whittle_agenda_drop_survey(agenda);
    }
    if (out->choices.count)
        qsort(out->choices.items, out->choices.count, sizeof *out->choices.items, by_score);
    return WHITTLE_OK;
}
