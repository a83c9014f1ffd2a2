/* Learns from how attempts turn out, and forgets what has grown old. */
#include "search/state.h"

#include <math.h>

/* A failure is old once the program has shrunk by one such part. */
enum {
    OUTDATED_PARTS = 25
};

/* A pass starts as if it had won this often as expected, and each result displaces a share. */
static const double PRIOR_TRIES = 3, FORGETTING_RATE = 0.08;

/* For the number of needed places: the step, the most that one attempt counts, and the ceiling. */
static const double LEARNING_RATE = 0.2, MOST_MASS = 2, TOKENS_PER_NEED = 16;

/* How a pass's share of refusals is learnt. */
static const double REFUSAL_RATE = 0.2, MOST_REFUSALS = 0.97;

double whittle_pass_odds(const whittle_pass_stats *stats)
{
    return (stats->won + PRIOR_TRIES) / (stats->expected + PRIOR_TRIES);
}

static void learn_against_leader(whittle_search *s, const whittle_attempt *attempt)
{
    const whittle_member *leader = attempt->candidate.members.items;
    whittle_table_row *history = whittle_table_entry(&s->by_edits, leader->key);
    bool invalid =
        leader->objection == WHITTLE_FOUND_INVALID || leader->objection == WHITTLE_KNOWN_INVALID;
    if (invalid || leader->objection == WHITTLE_NO_PROGRESS)
        history->futile_in = attempt->candidate.survey_number;
    history->doubted |= leader->objection == WHITTLE_FOUND_DOUBTFUL;

    /* An inherited choice may be invalid only for being out of date. */
    if (invalid && !attempt->parent->agenda.inherited) {
        history->fate = WHITTLE_FATE_REFUSED;
        history->cost = attempt->lesson.cost;
    }
}

void whittle_search_learn_objections(whittle_search *s, whittle_attempt *attempt)
{
    whittle_candidate *candidate = &attempt->candidate;
    s->record->refused += candidate->refusals;
    size_t count = candidate->members.count, kept = 0;
    if (!count)
        return;
    whittle_member leader = candidate->members.items[0];
    if (leader.objection)
        learn_against_leader(s, attempt);
    if (leader.objection >= WHITTLE_FOUND_DOUBTFUL || (!leader.objection && count == 1)) {
        double *refusals = &s->stats[leader.pass].refusals;
        bool counts = leader.objection == WHITTLE_FOUND_INVALID &&
                      (double)attempt->lesson.cost - leader.gain > WHITTLE_CHEAP_TO_VET;
        *refusals += REFUSAL_RATE * ((counts ? MOST_REFUSALS : 0) - *refusals);
    }

    WHITTLE_EACH (member, &candidate->members) {
        if (!member->objection ||
            (member == candidate->members.items && member->objection == WHITTLE_NOT_NEW)) {
            candidate->members.items[kept++] = *member;
            continue;
        }
        whittle_table_row *history = whittle_table_entry(&s->by_edits, member->key);
        if (history->fate == WHITTLE_FATE_UNDER_WAY)
            history->fate = WHITTLE_FATE_OPEN;
        history->alone |= !leader.objection;
        if (member->objection >= WHITTLE_FOUND_DOUBTFUL)
            s->stats[member->pass].valid_run = 0;
    }
    candidate->members.count = kept;
    if (kept < count) {
        whittle_attempt_compose(s, attempt);
        whittle_search_unpresume(s, attempt);
    }
}

bool whittle_search_learn_from_twin(whittle_search *s, const whittle_attempt *attempt)
{
    whittle_fate fate = whittle_fates_read(s->by_text, attempt->candidate.hash);
    if (attempt->parent->standing == WHITTLE_UNTESTED || fate == WHITTLE_FATE_UNDER_WAY)
        return false;
    if (attempt->parent->standing == WHITTLE_STANDS) {
        whittle_table_row *history =
            whittle_table_entry(&s->by_edits, attempt->candidate.members.items[0].key);
        history->fate = fate;
        history->cost = attempt->lesson.cost;
    }
    return true;
}

static void note_outcome(whittle_search *s, const whittle_member *member, double won)
{
    whittle_pass_stats *stats = &s->stats[member->pass];
    double expected = fmin(member->chance / whittle_pass_odds(stats), 1);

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
        fmin(fmax(s->needs, least), least + s->tree.best->version.program->count / TOKENS_PER_NEED);
}

static void keep_lesson(whittle_search *s, const whittle_attempt *attempt)
{
    whittle_arena *scratch = whittle_arena_new(s->arena);
    whittle_lesson lesson = attempt->lesson;
    lesson.timed_out = attempt->fate == WHITTLE_FATE_TIMED_OUT;
    if (s->tree.best == s->tree.head) {
        lesson.removed = attempt->removed_at_head;
    } else if (s->tree.best != attempt->parent) {
        whittle_move move = whittle_program_match(scratch, attempt->parent->version.program,
                                                  s->tree.best->version.program);
        lesson.removed = whittle_edits_move(scratch, &lesson.removed, &move);
    }
    lesson.removed.items = whittle_arena_copy(s->lessons_arena, lesson.removed.items,
                                              lesson.removed.count, sizeof(whittle_edit));
    if (lesson.removed.count)
        WHITTLE_PUSH(s->lessons_arena, &s->lessons, lesson);
    whittle_arena_free(scratch);
}

void whittle_search_learn_failure(whittle_search *s, const whittle_attempt *attempt)
{
    whittle_fate fate = attempt->fate;
    WHITTLE_EACH (member, &attempt->candidate.members) {
        whittle_table_row *history = whittle_table_entry(&s->by_edits, member->key);
        double innocent = fmax(member->chance - attempt->chance, 0) / (1 - attempt->chance);
        if (attempt->candidate.members.count == 1) {
            history->fate = fate;
            history->cost = attempt->lesson.cost;
        } else {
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
    keep_lesson(s, attempt);
}

void whittle_search_learn_win(whittle_search *s, const whittle_attempt *attempt)
{
    WHITTLE_EACH (member, &attempt->candidate.members) {
        whittle_pass_record *pass = &s->record->passes[member->pass];
        pass->wins++;
        pass->tokens_removed += (size_t)WHITTLE_MAX(member->gain, 0);
        note_outcome(s, member, 1);
    }
    s->finishing &= attempt->is_finishing || attempt->purpose == WHITTLE_TO_CHECK;
    if (attempt->candidate.members.count)
        s->record->winner = s->client->passes[attempt->candidate.members.items[0].pass].name;
    calibrate(s, attempt, true);
}

void whittle_search_move_lessons(whittle_search *s, whittle_version_node *best)
{
    if (!s->lessons.count)
        return;
    whittle_arena *arena = whittle_arena_new(s->arena);
    whittle_move move = whittle_program_match(s->lessons_arena, s->tree.best->version.program,
                                              best->version.program);
    whittle_lessons moved = { 0 };
    WHITTLE_EACH (lesson, &s->lessons) {
        lesson->removed = whittle_edits_move(arena, &lesson->removed, &move);
        if (lesson->removed.count)
            WHITTLE_PUSH(arena, &moved, *lesson);
    }
    whittle_arena_free(s->lessons_arena);
    s->lessons_arena = arena;
    s->lessons = moved;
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
    whittle_lessons *lessons = &s->lessons;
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

/* Any win may have made an invalid choice valid, and to see that costs no test. */
static bool forget_refusals(whittle_search *s)
{
    const whittle_agenda *agenda = &s->tree.head->agenda;
    bool any = false;
    WHITTLE_EACH (choice, &agenda->choices) {
        whittle_table_row history = whittle_table_read(&s->by_edits, choice->key);
        if (history.fate == WHITTLE_FATE_REFUSED && history.futile_in != agenda->survey_number) {
            whittle_table_entry(&s->by_edits, choice->key)->fate = WHITTLE_FATE_OPEN;
            any = true;
        }
    }
    return any;
}

bool whittle_search_forget_old(whittle_search *s)
{
    size_t cost = s->tree.best->version.program->cost;
    return !s->finishing &&
           (forget(s, cost + (s->options.thorough ? 0 : cost / OUTDATED_PARTS), false) ||
            forget_refusals(s));
}

/* Reopens the choices that are due and have not failed on the head. True if any are. */
static bool insist(whittle_search *s)
{
    bool any = false;
    const whittle_agenda *agenda = &s->tree.head->agenda;
    WHITTLE_EACH (choice, &agenda->choices) {
        if (!choice->is_due)
            continue;
        whittle_table_row *history = whittle_table_entry(&s->by_edits, choice->key);
        if (history->futile_in == agenda->survey_number)
            continue;
        bool is_open = history->fate == WHITTLE_FATE_OPEN;
        if (is_open ? !s->insisting : history->cost > s->tree.best->version.program->cost) {
            *history = (whittle_table_row){ .key = history->key, .used = true };
            any = true;
        }
    }
    s->insisting |= any;
    return any;
}

/* Time-outs are asked again with a longer limit. What got no answer is, for as long as it pays. */
static bool ask_again(whittle_search *s)
{
    size_t cost = s->tree.best->version.program->cost;
    if (!forget(s, 0, true))
        return false;
    if (!s->unanswered || cost >= s->asked_again_at)
        return whittle_tester_extend(s->tester);
    s->unanswered = false;
    s->asked_again_at = cost;
    return true;
}

bool whittle_search_widen(whittle_search *s)
{
    if (whittle_search_forget_old(s) || (!s->finishing && insist(s)))
        return true;
    if (!s->finishing) {
        s->finishing = !ask_again(s);
        return true;
    }
    return s->options.thorough && whittle_search_forget(s, s->tree.best->version.program->cost);
}

void whittle_search_forget_below(whittle_search *s)
{
    s->finishing = false;
    size_t cost = s->tree.head->version.program->cost;
    for (size_t i = 0; i < s->by_edits.capacity; i++) {
        whittle_table_row *history = &s->by_edits.slots[i];
        if (history->fate > WHITTLE_FATE_UNDER_WAY && history->cost < cost)
            history->fate = WHITTLE_FATE_OPEN;
    }
}
