/* Moves from one program to the next: forward after a success, and back after an exploration
 * that did not pay or a checkpoint that did not stand. */
#include "search/state.h"

enum {
    EXPLORATION_TESTS = 12
};

static size_t grain_for(const whittle_program *program)
{
    return program->count < 400 ? 0 : program->count / (program->count < 20000 ? 48 : 16);
}

void whittle_search_restart(whittle_search *s, const whittle_fileset *files)
{
    whittle_arena *arena = whittle_arena_new(s->arena);
    whittle_fileset copy = whittle_fileset_copy(arena, files);
    const whittle_program *program = whittle_program_new(arena, &copy, s->options.plain);
    whittle_arena_free(s->stage.version.arena);
    s->stage = (whittle_stage){ .version = { arena, program }, .grain = grain_for(program) };
    whittle_table_clear(&s->by_edits);
    s->finishing = s->may_grow = false;
}

static void restate(whittle_attempt *attempt, const whittle_move *move)
{
    whittle_arena *arena = attempt->version.arena;
    attempt->stale = true;
    attempt->edits = whittle_edits_move(arena, &attempt->edits, move);
    attempt->lesson.removed = whittle_edits_move(arena, &attempt->lesson.removed, move);
}

/* An attempt is moot once its work is done, or once it would be quicker to start it again. */
static void restate_others(whittle_search *s, const whittle_attempt *winner)
{
    WHITTLE_EACH (each, &s->late_wins)
        restate(*each, &winner->move);
    WHITTLE_EACH (each, &s->flying) {
        whittle_attempt *attempt = *each;
        if (attempt->is_errand)
            continue;
        restate(attempt, &winner->move);
        if ((!attempt->edits.count && !attempt->lays_out) ||
            attempt->version.program->cost > 4 * winner->version.program->cost + 2000)
            whittle_tester_withdraw(s->tester, attempt);
    }
}

static void record_win(whittle_search *s, const whittle_attempt *winner)
{
    WHITTLE_EACH (member, &winner->members) {
        whittle_pass_record *pass = &s->record->passes[member->pass];
        pass->wins++;
        pass->removed += (size_t)WHITTLE_MAX(member->gain, 0);

        /* The same edit could only come up again after going back. */
        whittle_history *history = whittle_table_entry(&s->by_edits, member->key);
        history->fate = winner->grows ? WHITTLE_FATE_FAILED : WHITTLE_FATE_OPEN;
        history->cost = s->stage.version.program->cost;
    }
    whittle_table_entry(&s->by_text, winner->hash)->fate = WHITTLE_FATE_OPEN;
    s->record->winner = s->subject->passes[winner->members.items[0].pass].name;
}

whittle_status whittle_search_advance(whittle_search *s, whittle_attempt *winner)
{
    record_win(s, winner);
    restate_others(s, winner);

    whittle_stage next = { .version = winner->version };
    whittle_arena *arena = next.version.arena;
    next.grain = WHITTLE_MIN(grain_for(next.version.program), s->stage.grain * 2);
    WHITTLE_EACH (old, &s->stage.lessons) {
        whittle_lesson lesson = *old;
        lesson.removed = whittle_edits_move(arena, &old->removed, &winner->move);
        if (lesson.removed.count)
            WHITTLE_PUSH(arena, &next.lessons, lesson);
    }

    if (winner->grows) {
        s->base = s->stage;
        s->exploring_until = whittle_tester_tests(s->tester) + EXPLORATION_TESTS;
        whittle_hash way_back = whittle_fileset_hash(&s->base.version.program->files);
        whittle_table_entry(&s->by_text, way_back)->fate = WHITTLE_FATE_REFUSED;
    } else {
        whittle_arena_free(s->stage.version.arena);
    }
    s->stage = next;

    if (s->base.version.arena) {
        if (!whittle_program_smaller(next.version.program, s->base.version.program))
            return WHITTLE_OK;
        whittle_arena_free(s->base.version.arena);
        s->base = (whittle_stage){ 0 };
        s->explorations = 0;
    }
    return s->subject->publish(s->subject, next.version.program, s->error);
}

void whittle_search_retreat(whittle_search *s)
{
    WHITTLE_EACH (each, &s->late_wins)
        whittle_search_abandon(s, *each);
    s->late_wins.count = 0;
    whittle_arena_free(s->stage.version.arena);
    s->stage = s->base;
    s->base = (whittle_stage){ 0 };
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
    WHITTLE_EACH (each, &s->late_wins)
        whittle_search_abandon(s, *each);
    s->late_wins.count = 0;
    last->tests = whittle_tester_tests(s->tester);
    whittle_search_restart(s, &last->files);
    return s->subject->publish(s->subject, s->stage.version.program, s->error);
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
                 (whittle_checkpoint){ arena, whittle_fileset_copy(arena, &best->files), best->cost,
                                       whittle_tester_tests(s->tester) });
    return WHITTLE_OK;
}
