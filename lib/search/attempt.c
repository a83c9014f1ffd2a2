/* Makes the next attempt out of the ranking. Choices that are each likely to work are batched
 * until the batch is about as likely to fail as not, which is when a test tells the most. */
#include "search/state.h"

enum {
    LARGEST_BATCH = 32,
    CHEAP_TO_VET = 1000, /* tokens */
    TRUSTED_AFTER = 64,  /* valid candidates in a row */
    SPOT_CHECK_EVERY = 8
};

static const double LEAST_BATCH_CHANCE = 0.42;

/* How a pass's share of refusals is learnt, and the share above which it joins no batch. */
static const double REFUSAL_RATE = 0.2, MOST_REFUSALS = 0.97, BATCHED_REFUSALS = 0.5;

/* Coarse choices of different passes that are this likely may overlap in a batch. */
static const double OVERLAP_CHANCE = 0.85;

/* A choice joins a batch if it is this sure, or else puts at most so many times its gain at risk.
 */
static const double SAFE_CHANCE = 0.92, RISK_TOLERANCE = 2;

/* A carried win may leave no less than this, relative to the share that it left when tested. */
static const double LEAST_LEFT_RATIO = 0.6;

typedef struct batch {
    whittle_choice *choices[LARGEST_BATCH];
    size_t count;
} batch;

void whittle_search_abandon(whittle_search *s, whittle_attempt *attempt)
{
    if (!attempt)
        return;
    WHITTLE_EACH (member, &attempt->members) {
        whittle_table_row *history = whittle_table_entry(&s->by_edits, member->key);
        if (history->fate == WHITTLE_FATE_UNDER_WAY)
            history->fate = WHITTLE_FATE_OPEN;
    }
    whittle_table_row *text = whittle_table_entry(&s->by_text, attempt->hash);
    if (text->fate == WHITTLE_FATE_UNDER_WAY)
        text->fate = WHITTLE_FATE_OPEN;
    whittle_arena_free(attempt->version.arena);
}

static whittle_attempt *new_attempt(whittle_search *s)
{
    whittle_arena *arena = whittle_arena_new(s->arena);
    whittle_attempt *attempt = WHITTLE_NEW(arena, whittle_attempt);
    *attempt = (whittle_attempt){ .version.arena = arena,
                                  .chance = 1,
                                  .on_trust = whittle_search_is_unverified(s) };
    attempt->lesson = (whittle_lesson){ .reliability = 1, .cost = s->stage.version.program->cost };
    return attempt;
}

static void apply(whittle_search *s, whittle_attempt *attempt)
{
    whittle_arena *arena = attempt->version.arena;
    WHITTLE_EACH (edit, &attempt->edits)
        edit->text = edit->text.size ? whittle_text_copy(arena, edit->text) : edit->text;

    whittle_program parent = *s->stage.version.program;
    parent.next_id = WHITTLE_MAX(parent.next_id, s->next_id);
    attempt->version.program = whittle_program_apply(
        arena, &parent, &attempt->edits, parent.laid_out || attempt->lays_out, &attempt->move);
    attempt->hash = whittle_fileset_hash(&attempt->version.program->files);
}

static void add_choice(whittle_search *s, whittle_attempt *attempt, const whittle_choice *choice,
                       bool alone)
{
    whittle_arena *arena = attempt->version.arena;
    const whittle_proposal *proposal = choice->proposal;
    if (!whittle_edits_merge(arena, &attempt->edits, &proposal->edits, &attempt->edits))
        return;
    WHITTLE_PUSH(arena, &attempt->members,
                 (whittle_member){ .key = choice->key,
                                   .pass = proposal->pass,
                                   .chance = choice->chance,
                                   .gain = proposal->gain });
    attempt->chance *= choice->chance;
    attempt->lays_out |= proposal->lay_out;
    attempt->lesson.reliability *= choice->reliability;
    const whittle_pass_traits *pass = &s->client->passes[proposal->pass];
    if (pass->flags & WHITTLE_KEEPS_MEANING) {
        if (!alone)
            return;
        attempt->lesson.rewriter = pass;
    }

    whittle_edits removed = { 0 };
    WHITTLE_EACH (edit, &proposal->edits)
        if (edit->first < edit->end)
            WHITTLE_PUSH(arena, &removed, (whittle_edit){ .first = edit->first, .end = edit->end });
    whittle_edits_merge(arena, &attempt->lesson.removed, &removed, &attempt->lesson.removed);
}

static bool is_progress(const whittle_search *s, const whittle_attempt *attempt)
{
    const whittle_program *parent = s->stage.version.program, *child = attempt->version.program;
    return whittle_program_smaller(child, parent) ||
           (child->laid_out && !parent->laid_out && child->cost <= parent->cost);
}

static whittle_fate known_fate(const whittle_search *s, const whittle_attempt *attempt)
{
    whittle_fate fate = whittle_table_read(&s->by_text, attempt->hash).fate;
    return fate == WHITTLE_FATE_TIMED_OUT || (s->options.no_cache && fate == WHITTLE_FATE_FAILED)
               ? WHITTLE_FATE_OPEN
               : fate;
}

/* Parsing a candidate can cost as much as testing it, so passes that have long offered only valid
 * ones are spot-checked. A new best is always vetted. */
static whittle_status glance(whittle_search *s, whittle_attempt *attempt, bool doubted,
                             whittle_validity *out)
{
    bool trusted = attempt->version.program->count > CHEAP_TO_VET && !doubted;
    WHITTLE_EACH (member, &attempt->members) {
        size_t run = ++s->stats[member->pass].valid_run;
        trusted &= run > TRUSTED_AFTER && run % SPOT_CHECK_EVERY != 0;
    }
    *out = WHITTLE_VALID;
    if (!trusted)
        WHITTLE_TRY(s->client->vet(s->client, &s->stage.version, &attempt->version,
                                   doubted ? WHITTLE_SECOND_LOOK : WHITTLE_GLANCE, out, s->error));
    WHITTLE_EACH (member, &attempt->members)
        if (*out != WHITTLE_VALID)
            s->stats[member->pass].valid_run = 0;
    if (attempt->members.count == 1) {
        double *refusals = &s->stats[attempt->members.items[0].pass].refusals;
        bool counts = *out == WHITTLE_INVALID && attempt->version.program->count > CHEAP_TO_VET;
        *refusals += REFUSAL_RATE * ((counts ? MOST_REFUSALS : 0) - *refusals);
    }
    return WHITTLE_OK;
}

/* `*out` is NULL unless the batch makes an attempt that is worth a test. What is found against
 * a lone choice is remembered. */
static whittle_status try_batch(whittle_search *s, const batch *b, whittle_attempt **out)
{
    whittle_attempt *attempt = new_attempt(s);
    for (size_t i = 0; i < b->count; i++)
        add_choice(s, attempt, b->choices[i], b->count == 1);
    apply(s, attempt);

    whittle_choice *leader = b->choices[0];
    bool progress = is_progress(s, attempt);
    whittle_fate fate = progress ? known_fate(s, attempt) : WHITTLE_FATE_REFUSED;
    whittle_validity validity = WHITTLE_INVALID;
    if (fate == WHITTLE_FATE_OPEN) {
        bool doubted = b->count == 1 && whittle_table_read(&s->by_edits, leader->key).doubted;
        WHITTLE_TRY(glance(s, attempt, doubted, &validity));
        s->record->refused += validity == WHITTLE_INVALID;
        fate = WHITTLE_FATE_REFUSED;
    }

    *out = validity == WHITTLE_VALID ? attempt : NULL;
    if (*out)
        return WHITTLE_OK;
    if (b->count == 1 && (!progress || (s->stage.inherited && fate == WHITTLE_FATE_REFUSED))) {
        leader->is_futile = true;
    } else if (b->count == 1 && validity == WHITTLE_DOUBTFUL) {
        whittle_table_entry(&s->by_edits, leader->key)->doubted = true;
    } else if (b->count == 1) {
        whittle_table_row *history = whittle_table_entry(&s->by_edits, leader->key);
        history->fate = fate == WHITTLE_FATE_UNDER_WAY ? WHITTLE_FATE_FAILED : fate;
        history->cost = s->stage.version.program->cost;
        history->on_trust = attempt->on_trust;
        if (fate == WHITTLE_FATE_REFUSED)
            whittle_table_entry(&s->by_text, attempt->hash)->fate = fate;
    }
    whittle_arena_free(attempt->version.arena);
    return WHITTLE_OK;
}

static bool fits(const whittle_search *s, const batch *b, const whittle_choice *choice)
{
    whittle_table_row history = whittle_table_read(&s->by_edits, choice->key);
    if (history.alone || history.doubted || choice->is_futile ||
        s->stats[choice->proposal->pass].refusals > BATCHED_REFUSALS)
        return false;
    for (size_t i = 0; i < b->count; i++) {
        const whittle_choice *other = b->choices[i];
        bool both_sure = choice->chance > OVERLAP_CHANCE && other->chance > OVERLAP_CHANCE &&
                         choice->proposal->pass != other->proposal->pass && s->stage.grain;
        if (!both_sure && whittle_edits_overlap(&choice->proposal->edits, &other->proposal->edits))
            return false;
    }
    return true;
}

static batch gather(const whittle_search *s, const whittle_ranking *ranking, size_t leader)
{
    batch b = { .choices = { ranking->items[leader] }, .count = 0 };
    bool open = fits(s, &b, b.choices[0]);
    double chance = b.choices[0]->chance, gain = b.choices[0]->proposal->gain;
    b.count = 1;
    for (size_t i = leader + 1; open && i < ranking->count && b.count < LARGEST_BATCH; i++) {
        whittle_choice *choice = ranking->items[i];
        double more = choice->proposal->gain;

        /* A large gain is not put at risk for a small one. */
        bool pays =
            choice->chance > SAFE_CHANCE || more * RISK_TOLERANCE >= gain * (1 - choice->chance);
        if (chance * choice->chance >= LEAST_BATCH_CHANCE && pays && fits(s, &b, choice)) {
            b.choices[b.count++] = choice;
            chance *= choice->chance;
            gain += more;
        }
    }
    return b;
}

/* Where the whole batch will not do, takes its choices one at a time. */
static whittle_status try_leader(whittle_search *s, const batch *whole, whittle_attempt **out)
{
    WHITTLE_TRY(try_batch(s, whole, out));
    if (*out || whole->count == 1)
        return WHITTLE_OK;

    batch part = { .choices = { whole->choices[0] }, .count = 1 };
    WHITTLE_TRY(try_batch(s, &part, out));
    for (size_t i = 1; *out && i < whole->count; i++) {
        whittle_attempt *larger;
        part.choices[part.count++] = whole->choices[i];
        WHITTLE_TRY(try_batch(s, &part, &larger));
        if (larger) {
            whittle_arena_free((*out)->version.arena);
            *out = larger;
        } else {
            whittle_table_entry(&s->by_edits, part.choices[--part.count]->key)->alone = true;
        }
    }
    return WHITTLE_OK;
}

/* Two wins that each keep a different copy of the trigger would together keep none. The sign of
 * it is that the later now takes a far larger share of the program than it did. */
static bool takes_too_much(const whittle_search *s, const whittle_attempt *win,
                           const whittle_attempt *carried)
{
    double left_then = (double)win->version.program->cost / (double)win->lesson.cost;
    double left_now =
        (double)carried->version.program->cost / (double)s->stage.version.program->cost;
    return left_now < LEAST_LEFT_RATIO * left_then;
}

whittle_status whittle_search_carry_over(whittle_search *s, const whittle_attempt *win,
                                         whittle_attempt **out)
{
    whittle_attempt *attempt = new_attempt(s);
    whittle_edits_merge(attempt->version.arena, &attempt->edits, &win->edits, &attempt->edits);
    attempt->lays_out = win->lays_out;
    apply(s, attempt);

    whittle_validity validity = WHITTLE_INVALID;
    if (is_progress(s, attempt) &&
        whittle_program_smaller(attempt->version.program, whittle_search_best(s)->program) &&
        known_fate(s, attempt) <= WHITTLE_FATE_UNDER_WAY && !takes_too_much(s, win, attempt))
        WHITTLE_TRY(s->client->vet(s->client, &s->stage.version, &attempt->version,
                                   WHITTLE_SECOND_LOOK, &validity, s->error));
    *out = validity == WHITTLE_VALID ? attempt : NULL;
    if (*out)
        s->next_id = attempt->version.program->next_id;
    else
        whittle_arena_free(attempt->version.arena);
    return WHITTLE_OK;
}

whittle_attempt *whittle_search_new_check(whittle_search *s)
{
    whittle_attempt *attempt = new_attempt(s);
    attempt->is_check = true;
    apply(s, attempt);
    return attempt;
}

static void take_instrumented(whittle_search *s)
{
    whittle_attempt *attempt = s->ready = new_attempt(s);
    whittle_program *files = WHITTLE_NEW(attempt->version.arena, whittle_program);
    files->files = whittle_fileset_copy(attempt->version.arena, s->stage.survey.instrumented);
    attempt->version.program = files;
    attempt->is_instrumented = true;
    s->stage.survey.instrumented = NULL;
}

/* Goes down the ranking. `*more` says that it ran dry where a finer grain may not. */
static whittle_status choose(whittle_search *s, whittle_arena *scratch, bool *more)
{
    whittle_ranking ranking;
    WHITTLE_TRY(whittle_search_rank(s, scratch, &ranking));
    if (s->stage.survey.instrumented)
        take_instrumented(s);
    for (size_t i = 0; !s->ready && i < ranking.count; i++) {
        whittle_choice *leader = ranking.items[i];
        if (i && leader->score < WHITTLE_LEAST_SCORE_PER_GRAIN * (double)s->stage.grain)
            break;
        if (whittle_table_read(&s->by_edits, leader->key).fate != WHITTLE_FATE_OPEN)
            continue;
        batch b = gather(s, &ranking, i);
        WHITTLE_TRY(try_leader(s, &b, &s->ready));
    }
    *more = !s->ready && ranking.count;
    return WHITTLE_OK;
}

whittle_status whittle_search_prepare(whittle_search *s)
{
    for (bool more = !s->ready; more;) {
        whittle_arena *scratch = whittle_arena_new(s->arena);
        WHITTLE_TRY(choose(s, scratch, &more));
        whittle_arena_free(scratch);
    }
    if (!s->ready || s->ready->is_instrumented)
        return WHITTLE_OK;
    whittle_table_entry(&s->by_text, s->ready->hash)->fate = WHITTLE_FATE_UNDER_WAY;
    WHITTLE_EACH (member, &s->ready->members)
        whittle_table_entry(&s->by_edits, member->key)->fate = WHITTLE_FATE_UNDER_WAY;
    return WHITTLE_OK;
}
