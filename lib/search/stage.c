/* Moves from one program to the next.
 *
 * A win on an earlier program is applied to the present one at once, without a test of its own:
 * the next success vouches for it. Until then the best accepted program is kept as the base, to
 * return to if the union turns out not to fail. An attempt that is presumed to win works alike. */
#include "search/state.h"

enum {
    /* The first grain is 0 for a small program, and else one of so many parts of it. */
    SMALL_TOKENS = 400,
    LARGE_TOKENS = 20000,
    MEDIUM_PARTS = 48,
    LARGE_PARTS = 16,
    GRAIN_GROWTH = 2, /* the most by which a success coarsens it */

    /* An attempt is started again if it costs this many times the present program, and more. */
    RESTART_FACTOR = 4,
    RESTART_MARGIN = 2000
};

static size_t grain_for(const whittle_program *program)
{
    return program->count < SMALL_TOKENS
               ? 0
               : program->count / (program->count < LARGE_TOKENS ? MEDIUM_PARTS : LARGE_PARTS);
}

void whittle_search_restart(whittle_search *s, const whittle_fileset *files)
{
    whittle_arena *arena = whittle_arena_new(s->arena);
    whittle_fileset copy = whittle_fileset_copy(arena, files);
    const whittle_program *program = whittle_program_new(arena, &copy, s->options.plain);
    whittle_arena_free(s->stage.version.arena);
    s->stage = (whittle_stage){ .version = { arena, program }, .grain = grain_for(program) };
    whittle_table_clear(&s->by_edits);
    s->insisting = s->finishing = false;
}

static void restate(whittle_attempt *attempt, const whittle_move *move)
{
    whittle_arena *arena = attempt->version.arena;
    attempt->stale = true;
    attempt->edits = whittle_edits_move(arena, &attempt->edits, move);
    attempt->lesson.removed = whittle_edits_move(arena, &attempt->lesson.removed, move);
}

bool whittle_search_is_unverified(const whittle_search *s)
{
    return s->base.version.arena != NULL;
}

whittle_program_version *whittle_search_best(whittle_search *s)
{
    return whittle_search_is_unverified(s) ? &s->base.version : &s->stage.version;
}

/* An attempt is moot once its work is done, or once it would be quicker to start it again. */
static void restate_in_flight(whittle_search *s, const whittle_attempt *step)
{
    WHITTLE_EACH (each, &s->in_flight) {
        whittle_attempt *attempt = *each;
        if (attempt->is_instrumented || attempt->orphaned)
            continue;
        restate(attempt, &step->move);
        if ((!attempt->edits.count && !attempt->lays_out && !attempt->is_check) ||
            attempt->version.program->cost >
                RESTART_FACTOR * step->version.program->cost + RESTART_MARGIN) {
            attempt->withdrawn = true;
            whittle_tester_withdraw(s->tester, attempt);
        }
    }
}

static void record_win(whittle_search *s, const whittle_attempt *winner)
{
    WHITTLE_EACH (member, &winner->members) {
        whittle_pass_record *pass = &s->record->passes[member->pass];
        pass->wins++;
        pass->removed += (size_t)WHITTLE_MAX(member->gain, 0);

        /* It can only come up again after going back. */
        whittle_table_entry(&s->by_edits, member->key)->fate = WHITTLE_FATE_OPEN;
    }
    whittle_table_entry(&s->by_text, winner->hash)->fate = WHITTLE_FATE_OPEN;
    if (winner->members.count)
        s->record->winner = s->client->passes[winner->members.items[0].pass].name;
}

static void move_lessons(const whittle_stage *from, const whittle_move *move, size_t least_cost,
                         whittle_stage *to)
{
    WHITTLE_EACH (old, &from->lessons) {
        whittle_lesson lesson = *old;
        lesson.removed = whittle_edits_move(to->version.arena, &old->removed, move);
        if (lesson.removed.count && lesson.cost >= least_cost)
            WHITTLE_PUSH(to->version.arena, &to->lessons, lesson);
    }
}

/* Makes a child of the present program the present one. */
static void step_to(whittle_search *s, const whittle_attempt *step, bool keep_base)
{
    restate_in_flight(s, step);
    whittle_stage next = { .version = step->version };
    next.grain = WHITTLE_MIN(grain_for(next.version.program), s->stage.grain * GRAIN_GROWTH);
    move_lessons(&s->stage, &step->move, 0, &next);
    whittle_stage_inherit(&s->stage, step, &next);

    if (keep_base && !whittle_search_is_unverified(s))
        s->base = s->stage;
    else
        whittle_arena_free(s->stage.version.arena);
    s->stage = next;
    s->unchecked = keep_base ? s->unchecked + 1 : 0;
}

static whittle_status publish(whittle_search *s, const whittle_program *best)
{
    s->doubts = 0;
    return s->client->publish(s->client, best, s->error);
}

static void drop_base(whittle_search *s)
{
    whittle_arena_free(s->base.version.arena);
    s->base = (whittle_stage){ 0 };
}

static whittle_status accept_child(whittle_search *s, const whittle_attempt *winner)
{
    step_to(s, winner, false);
    drop_base(s);
    return publish(s, s->stage.version.program);
}

/* Between two programs that are not parent and child, tokens are matched by their ids. */
static whittle_move match_tokens(whittle_arena *arena, const whittle_program *from,
                                 const whittle_program *to)
{
    uint32_t *places = WHITTLE_ARRAY(arena, uint32_t, WHITTLE_MAX(from->next_id, to->next_id));
    for (uint32_t i = 0; i < to->count; i++)
        places[to->tokens[i].id] = i + 1;
    whittle_move move = { .to = WHITTLE_ARRAY(arena, uint32_t, from->count + 1),
                          .kept = WHITTLE_ARRAY(arena, bool, from->count + 1) };
    move.to[from->count] = to->count;
    for (uint32_t i = from->count; i-- > 0;) {
        uint32_t place = places[from->tokens[i].id];
        move.kept[i] = place && place <= move.to[i + 1];
        move.to[i] = move.kept[i] ? place - 1 : move.to[i + 1];
    }
    return move;
}

/* Only what was learnt on programs no smaller than its parent is known to be sound. */
static void make_base(whittle_search *s, const whittle_attempt *winner)
{
    whittle_arena *scratch = whittle_arena_new(s->arena);
    whittle_move move = match_tokens(scratch, s->stage.version.program, winner->version.program);
    drop_base(s);
    s->base = (whittle_stage){ .version = winner->version };
    s->base.grain = WHITTLE_MIN(grain_for(winner->version.program), s->stage.grain * GRAIN_GROWTH);
    move_lessons(&s->stage, &move, winner->lesson.cost, &s->base);
    whittle_arena_free(scratch);
}

static whittle_status accept_late(whittle_search *s, whittle_attempt *winner)
{
    whittle_attempt *carried = NULL;
    if (winner->edits.count || (winner->lays_out && !s->stage.version.program->laid_out))
        WHITTLE_TRY(whittle_search_carry_over(s, winner, &carried));
    if (carried)
        step_to(s, carried, true);

    const whittle_program *accepted = winner->version.program;
    if (!whittle_program_smaller(accepted, whittle_search_best(s)->program)) {
        whittle_arena_free(winner->version.arena);
        return WHITTLE_OK;
    }

    make_base(s, winner);
    WHITTLE_TRY(publish(s, accepted));
    whittle_hash present = whittle_fileset_hash(&s->stage.version.program->files);
    if (present.low == winner->hash.low && present.high == winner->hash.high)
        drop_base(s);
    else if (!whittle_program_smaller(s->stage.version.program, accepted))
        whittle_search_retreat(s);
    return WHITTLE_OK;
}

whittle_status whittle_search_accept(whittle_search *s, whittle_attempt *winner)
{
    record_win(s, winner);
    return winner->stale || winner->is_check ? accept_late(s, winner) : accept_child(s, winner);
}

whittle_status whittle_search_presume(whittle_search *s, whittle_attempt *attempt)
{
    whittle_attempt *copy;
    WHITTLE_TRY(whittle_search_carry_over(s, attempt, &copy));
    if (!copy)
        return WHITTLE_OK;
    attempt->is_check = true;
    step_to(s, copy, true);
    attempt->edits.count = s->unchecked = 0;
    return WHITTLE_OK;
}

void whittle_search_retreat(whittle_search *s)
{
    WHITTLE_EACH (each, &s->in_flight) {
        (*each)->orphaned = !(*each)->is_instrumented;
        if ((*each)->orphaned)
            whittle_tester_withdraw(s->tester, *each);
    }
    whittle_search_reopen(s, s->base.version.program->cost);
    whittle_arena_free(s->stage.version.arena);
    s->stage = s->base;
    s->base = (whittle_stage){ 0 };
    s->doubts = 0;
    s->lost = false;
}

/* The first checkpoint is the original, which always stands. */
static whittle_status go_back(whittle_search *s)
{
    whittle_checkpoint *last = &s->checkpoints.items[s->checkpoints.count - 1];
    for (bool stands = false; s->checkpoints.count > 1; last--, s->checkpoints.count--) {
        WHITTLE_TRY(whittle_tester_confirm(s->tester, &last->files, &stands, s->error));
        if (stands)
            break;
        whittle_arena_free(last->arena);
    }
    last->tests = whittle_tester_tests(s->tester);
    whittle_search_restart(s, &last->files);
    return s->client->publish(s->client, s->stage.version.program, s->error);
}

whittle_status whittle_search_checkpoint(whittle_search *s, bool *stood)
{
    const whittle_program *best = s->stage.version.program;
    whittle_hash hash = whittle_fileset_hash(&best->files);
    whittle_hash original = whittle_fileset_hash(&s->checkpoints.items[0].files);
    *stood = hash.low == original.low && hash.high == original.high;
    if (!*stood)
        WHITTLE_TRY(whittle_tester_confirm(s->tester, &best->files, stood, s->error));

    if (s->epoch != whittle_tester_epoch(s->tester)) {
        s->epoch = whittle_tester_epoch(s->tester);
        whittle_table_clear(&s->by_text);
        whittle_search_forget(s, 0);
    }
    if (!*stood) {
        whittle_table_entry(&s->by_text, hash)->fate = WHITTLE_FATE_FAILED;
        return go_back(s);
    }
    whittle_arena *arena = whittle_arena_new(s->arena);
    WHITTLE_PUSH(s->arena, &s->checkpoints,
                 (whittle_checkpoint){ .arena = arena,
                                       .files = whittle_fileset_copy(arena, &best->files),
                                       .cost = best->cost,
                                       .tests = whittle_tester_tests(s->tester) });
    return WHITTLE_OK;
}
