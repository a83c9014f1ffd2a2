#include "search/belief.h"

#include <math.h>
#include <stdlib.h>

/* A lesson's weight is its candidate's reliability and a bonus. Age takes up to LESSON_DECAY of it.
 */
static const double LESSON_BONUS = 0.1, MOST_LESSON_WEIGHT = 0.93, LESSON_DECAY = 0.25;

/* Chances below which further lessons, or any, are not looked at. */
static const double RULED_OUT = 1e-4, NEGLIGIBLE = 1e-5;

/* These keep a divisor, and the chance of deleting everything, above zero. */
static const double LEAST_TOTAL_RISK = 1e-9, LEAST_MASS_LEFT = 0.01;

static size_t size_of(const whittle_edits *edits)
{
    size_t size = 0;
    WHITTLE_EACH (edit, edits)
        size += edit->end - edit->first;
    return size;
}

static bool covers(const whittle_edits *outer, const whittle_edit *from, const whittle_edits *inner)
{
    const whittle_edit *end = outer->items + outer->count;
    WHITTLE_EACH (edit, inner) {
        for (uint32_t next = edit->first; next < edit->end; next = from->end) {
            while (from < end && from->end <= next)
                from++;
            if (from == end || from->first > next)
                return false;
        }
    }
    return true;
}

static size_t first_from(const whittle_lessons *by_position, uint32_t token)
{
    size_t low = 0, high = by_position->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (by_position->items[middle].removed.items[0].first < token)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The chance that every lesson whose tokens these edits all remove was misleading. Code that
 * was needed may stop being so as the code around it goes, so an old lesson counts for less. */
static double despite_lessons(const whittle_belief *belief, const whittle_edits *edits,
                              const whittle_pass_traits *rewriter, const whittle_lesson *except)
{
    const whittle_lessons *lessons = &belief->by_position;
    size_t own_size = except ? size_of(edits) : 0;
    double chance = 1;
    WHITTLE_EACH (edit, edits) {
        for (size_t i = first_from(lessons, edit->first); i < lessons->count && chance > RULED_OUT;
             i++) {
            const whittle_lesson *lesson = &lessons->items[i];
            if (lesson->removed.items[0].first >= edit->end)
                break;
            if (lesson == except || lesson->rewriter != rewriter ||
                !covers(edits, edit, &lesson->removed) ||
                (except && lesson > except && size_of(&lesson->removed) == own_size))
                continue;
            double freshness = fmin((double)belief->cost / (double)lesson->cost, 1);
            chance *= 1 - fmin(lesson->reliability + LESSON_BONUS, MOST_LESSON_WEIGHT) *
                              (1 - LESSON_DECAY + LESSON_DECAY * freshness);
        }
    }
    return chance;
}

static int by_first_token(const void *a, const void *b)
{
    const whittle_lesson *left = a, *right = b;
    uint32_t first = left->removed.items[0].first, other = right->removed.items[0].first;
    if (first != other)
        return first < other ? -1 : 1;
    if (left->reliability != right->reliability)
        return left->reliability > right->reliability ? -1 : 1;
    size_t size = size_of(&left->removed), other_size = size_of(&right->removed);
    return (size > other_size) - (size < other_size);
}

typedef struct sized {
    size_t size;
    const whittle_lesson *lesson;
} sized;

static int by_size(const void *a, const void *b)
{
    const sized *left = a, *right = b;
    if (left->size != right->size)
        return left->size < right->size ? -1 : 1;
    return (left->lesson > right->lesson) - (left->lesson < right->lesson);
}

/* Bayes' rule. A smaller lesson within this one may explain the failure already. */
static void learn(const whittle_belief *belief, double *density, const whittle_lesson *lesson)
{
    double mass = 0;
    WHITTLE_EACH (edit, &lesson->removed)
        for (uint32_t i = edit->first; i < edit->end; i++)
            mass += density[i];
    double chance =
        lesson->reliability * exp(-mass) * despite_lessons(belief, &lesson->removed, NULL, lesson);
    WHITTLE_EACH (edit, &lesson->removed)
        for (uint32_t i = edit->first; i < edit->end; i++)
            density[i] /= 1 - chance;
}

whittle_belief whittle_belief_form(whittle_arena *arena, const whittle_program *program,
                                   const float *risk, double needs, const whittle_lessons *lessons)
{
    size_t count = lessons->count;
    whittle_belief belief = { .before = WHITTLE_ARRAY(arena, double, program->count + 1),
                              .by_position = { whittle_arena_copy(arena, lessons->items, count,
                                                                  sizeof(whittle_lesson)),
                                               count, count },
                              .cost = program->cost };
    qsort(belief.by_position.items, count, sizeof(whittle_lesson), by_first_token);
    sized *order = WHITTLE_ARRAY(arena, sized, count);
    for (size_t i = 0; i < count; i++) {
        const whittle_lesson *lesson = &belief.by_position.items[i];
        order[i] = (sized){ .size = size_of(&lesson->removed), .lesson = lesson };
    }
    qsort(order, count, sizeof *order, by_size);

    double total = LEAST_TOTAL_RISK, *density = belief.before + 1;
    for (uint32_t i = 0; i < program->count; i++)
        total += risk[i];
    for (uint32_t i = 0; i < program->count; i++)
        density[i] = risk[i] * needs / total;
    for (size_t i = 0; i < count; i++)
        if (!order[i].lesson->rewriter)
            learn(&belief, density, order[i].lesson);
    for (uint32_t i = 0; i < program->count; i++)
        belief.before[i + 1] += belief.before[i];
    belief.total = belief.before[program->count];
    return belief;
}

double whittle_belief_spares(const whittle_belief *belief, const whittle_edits *edits)
{
    double mass = 0;
    WHITTLE_EACH (edit, edits)
        mass += belief->before[edit->end] - belief->before[edit->first];

    /* Something is needed, so it has to lie in what is left. */
    double chance =
        exp(-mass) * expm1(fmin(mass - belief->total, -LEAST_MASS_LEFT)) / expm1(-belief->total);
    return chance < NEGLIGIBLE ? chance : chance * despite_lessons(belief, edits, NULL, NULL);
}

double whittle_belief_allows(const whittle_belief *belief, const whittle_edits *edits,
                             const whittle_pass_traits *rewriter)
{
    return despite_lessons(belief, edits, rewriter, NULL);
}
