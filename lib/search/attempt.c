/* Makes attempts out of the ranking. Choices that are each likely to work are batched until the
 * batch is about as likely to fail as not, which is when a test tells the most. */
#include "search/state.h"

enum {
    LARGEST_BATCH = 32,
    TRUSTED_AFTER = 64, /* valid candidates in a row */
    SPOT_CHECK_EVERY = 8
};

static const double LEAST_BATCH_CHANCE = 0.42;

/* A pass with a larger share of refusals joins no batch. */
static const double BATCHED_REFUSALS = 0.5;

/* Coarse choices of different passes that are this likely may overlap in a batch. */
static const double OVERLAP_CHANCE = 0.85;

/* A choice joins a batch if it is this sure, or else puts at most so many times its gain at risk.
 */
static const double SAFE_CHANCE = 0.92, RISK_TOLERANCE = 2;

whittle_attempt *whittle_attempt_new(whittle_search *s, whittle_purpose purpose)
{
    whittle_arena *arena = whittle_arena_new(s->arena);
    whittle_attempt *attempt = WHITTLE_NEW(arena, whittle_attempt);
    *attempt = (whittle_attempt){
        .arena = arena, .purpose = purpose, .chance = 1, .is_finishing = s->finishing
    };
    whittle_tree_hold(&attempt->parent, s->tree.head);
    whittle_tree_hold(&attempt->standard, s->tree.best);
    attempt->candidate = (whittle_candidate){
        .order = { .make = whittle_candidate_make, .review = whittle_candidate_review },
        .client = s->client,
        .fates = s->by_text,
        .parent = &attempt->parent->version,
        .standard = &attempt->standard->version,
        .first_id = s->next_id,
        .survey_number = attempt->parent->agenda.survey_number,
    };
    return attempt;
}

void whittle_attempt_drop(whittle_search *s, whittle_attempt *attempt)
{
    if (!attempt)
        return;
    const whittle_candidate *candidate = &attempt->candidate;
    s->finishing &= attempt->is_finishing || attempt->purpose == WHITTLE_TO_CHECK;
    WHITTLE_EACH (member, &candidate->members) {
        whittle_table_row *history = whittle_table_entry(&s->by_edits, member->key);
        if (history->fate == WHITTLE_FATE_UNDER_WAY)
            history->fate = WHITTLE_FATE_OPEN;
    }
    if (candidate->is_made &&
        whittle_fates_read(s->by_text, candidate->hash) == WHITTLE_FATE_UNDER_WAY)
        whittle_fates_write(s->by_text, s->arena, candidate->hash, WHITTLE_FATE_OPEN);
    whittle_tree_hold(&attempt->parent, NULL);
    whittle_tree_hold(&attempt->standard, NULL);
    whittle_tree_hold(&attempt->carrier, NULL);
    whittle_tree_hold(&attempt->result, NULL);
    whittle_arena_free(attempt->arena);
}

void whittle_search_drop_ready(whittle_search *s)
{
    whittle_attempt_drop(s, s->ready);
    s->ready = NULL;
}

bool whittle_attempt_is_pending(const whittle_attempt *attempt)
{
    return attempt->phase == WHITTLE_UNDER_WAY && attempt->purpose == WHITTLE_TO_REDUCE &&
           !attempt->carrier;
}

void whittle_attempt_restate(whittle_search *s, whittle_attempt *attempt)
{
    attempt->edits_at_head = attempt->edits;
    attempt->removed_at_head = attempt->lesson.removed;
    if (attempt->parent == s->tree.head || !attempt->edits.count)
        return;
    const whittle_move *move = whittle_tree_match_head(&s->tree, attempt->parent);
    attempt->edits_at_head = whittle_edits_move(s->tree.view, &attempt->edits, move);
    attempt->removed_at_head = whittle_edits_move(s->tree.view, &attempt->lesson.removed, move);
}

static void add_to_lesson(const whittle_search *s, whittle_attempt *attempt,
                          const whittle_member *member)
{
    whittle_lesson *lesson = &attempt->lesson;
    lesson->reliability *= member->reliability;
    const whittle_pass_traits *pass = &s->client->passes[member->pass];
    if (pass->flags & WHITTLE_KEEPS_MEANING) {
        if (attempt->candidate.members.count > 1)
            return;
        lesson->rewriter = pass;
    }
    whittle_edits removed = { 0 };
    WHITTLE_EACH (edit, &member->edits)
        if (edit->first < edit->end)
            WHITTLE_PUSH(attempt->arena, &removed,
                         (whittle_edit){ .first = edit->first, .end = edit->end });
    whittle_edits_merge(attempt->arena, &lesson->removed, &removed, &lesson->removed);
}

void whittle_attempt_compose(whittle_search *s, whittle_attempt *attempt)
{
    attempt->edits = (whittle_edits){ 0 };
    attempt->lesson =
        (whittle_lesson){ .reliability = 1, .cost = attempt->parent->version.program->cost };
    attempt->chance = 1;
    attempt->gain = 0;
    attempt->lays_out = false;
    WHITTLE_EACH (member, &attempt->candidate.members) {
        whittle_edits_merge(attempt->arena, &attempt->edits, &member->edits, &attempt->edits);
        attempt->chance *= member->chance;
        attempt->gain += member->gain;
        attempt->lays_out |= member->lays_out;
        add_to_lesson(s, attempt, member);
    }
    whittle_attempt_restate(s, attempt);
}

static bool fits(const whittle_search *s, const whittle_attempt *attempt,
                 const whittle_choice *choice)
{
    whittle_table_row history = whittle_table_read(&s->by_edits, choice->key);
    const whittle_agenda *agenda = &s->tree.head->agenda;
    if (history.fate != WHITTLE_FATE_OPEN || history.alone || history.doubted ||
        history.futile_in == agenda->survey_number ||
        s->stats[choice->proposal->pass].refusals > BATCHED_REFUSALS)
        return false;
    WHITTLE_EACH (other, &attempt->candidate.members) {
        bool both_sure = choice->chance > OVERLAP_CHANCE && other->chance > OVERLAP_CHANCE &&
                         choice->proposal->pass != other->pass && agenda->grain;
        if (!both_sure && whittle_edits_overlap(&choice->proposal->edits, &other->edits))
            return false;
    }
    return true;
}

/* Parsing a candidate can cost as much as testing it, so passes that have long offered only valid
 * ones are spot-checked. A new best is always vetted. */
static bool is_trusted(whittle_pass_stats *stats)
{
    return ++stats->valid_run > TRUSTED_AFTER && stats->valid_run % SPOT_CHECK_EVERY != 0;
}

static void add_member(whittle_search *s, whittle_attempt *attempt, const whittle_choice *choice)
{
    whittle_arena *arena = attempt->arena;
    const whittle_proposal *proposal = choice->proposal;
    if (!whittle_edits_merge(arena, &attempt->edits, &proposal->edits, &attempt->edits))
        return;
    whittle_member member = { .key = choice->key,
                              .pass = proposal->pass,
                              .chance = choice->chance,
                              .reliability = choice->reliability,
                              .gain = proposal->gain,
                              .lays_out = proposal->lay_out };
    WHITTLE_EACH (each, &proposal->edits) {
        whittle_edit edit = *each;
        edit.text = edit.text.size ? whittle_text_copy(arena, edit.text) : edit.text;
        WHITTLE_PUSH(arena, &member.edits, edit);
        s->next_id += (uint32_t)edit.text.size;
    }
    WHITTLE_PUSH(arena, &attempt->candidate.members, member);
    attempt->candidate.is_trusted &= is_trusted(&s->stats[member.pass]);
    attempt->chance *= member.chance;
    attempt->gain += member.gain;
    attempt->score += choice->score / choice->chance;
    whittle_table_entry(&s->by_edits, member.key)->fate = WHITTLE_FATE_UNDER_WAY;
}

whittle_attempt *whittle_attempt_gather(whittle_search *s, const whittle_ranking *ranking,
                                        size_t leader)
{
    whittle_attempt *attempt = whittle_attempt_new(s, WHITTLE_TO_REDUCE);
    whittle_candidate *candidate = &attempt->candidate;
    const whittle_choice *first = ranking->choices.items[leader];
    bool open = fits(s, attempt, first);
    candidate->is_doubted = whittle_table_read(&s->by_edits, first->key).doubted;
    candidate->is_trusted = !candidate->is_doubted;
    add_member(s, attempt, first);

    for (size_t i = leader + 1;
         open && i < ranking->choices.count && candidate->members.count < LARGEST_BATCH; i++) {
        const whittle_choice *choice = ranking->choices.items[i];

        /* A large gain is not put at risk for a small one. */
        bool pays = choice->chance > SAFE_CHANCE ||
                    choice->proposal->gain * RISK_TOLERANCE >= attempt->gain * (1 - choice->chance);
        if (attempt->chance * choice->chance >= LEAST_BATCH_CHANCE && pays &&
            fits(s, attempt, choice))
            add_member(s, attempt, choice);
    }
    attempt->score *= attempt->chance;
    attempt->is_presumable = true;
    whittle_attempt_compose(s, attempt);
    return attempt;
}
