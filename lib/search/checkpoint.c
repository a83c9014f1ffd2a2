/* Has the tester confirm the best now and then, and goes back if it does not stand. */
#include "search/state.h"

enum {
    CHECKPOINT_TESTS = 40,      /* between checkpoints, for each two slots, while the cost halves */
    SLOW_CHECKPOINT_FACTOR = 3, /* when it does not */
    LARGEST_CHECKED = 50000     /* tokens */
};

void whittle_search_restart(whittle_search *s, const whittle_fileset *files)
{
    whittle_program_version version = { .arena = whittle_arena_new(s->arena) };
    whittle_fileset copy = whittle_fileset_copy(version.arena, files);
    version.program = whittle_program_new(version.arena, &copy, s->options.plain);
    whittle_tree_hold(&s->tree.best, NULL);
    s->tree.best = whittle_tree_add(&s->tree, &version, whittle_fileset_hash(&copy), NULL);
    whittle_agenda_begin(s->tree.best);
    whittle_tree_move_head(&s->tree, s->tree.best);
    whittle_table_clear(&s->by_edits);
    s->next_id = version.program->next_id;
    s->lessons = (whittle_lessons){ 0 };
    s->insisting = s->finishing = false;
}

bool whittle_search_is_checkpoint_due(const whittle_search *s)
{
    const whittle_checkpoint *last = &s->checkpoints.items[s->checkpoints.count - 1];
    size_t tests = whittle_tester_tests(s->tester) - last->tests;
    size_t cost = s->tree.best->version.program->cost;
    size_t interval = CHECKPOINT_TESTS * WHITTLE_MAX(whittle_tester_width(s->tester) / 2, 1);
    if (whittle_tester_spent(s->tester))
        return false;
    return s->epoch != whittle_tester_epoch(s->tester) ||
           (cost < last->cost && cost < LARGEST_CHECKED &&
            tests >= (cost * 2 < last->cost ? interval : SLOW_CHECKPOINT_FACTOR * interval));
}

static void drop_attempts(whittle_search *s)
{
    whittle_tester_drain(s->tester);
    WHITTLE_EACH (attempt, &s->attempts)
        whittle_attempt_drop(s, *attempt);
    s->attempts.count = 0;
    whittle_search_retreat(s);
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
    return s->client->publish(s->client, s->tree.best->version.program, s->error);
}

whittle_status whittle_search_checkpoint(whittle_search *s, bool *stood)
{
    const whittle_program *best = s->tree.best->version.program;
    whittle_hash hash = s->tree.best->hash;
    *stood = whittle_hash_equal(hash, whittle_fileset_hash(&s->checkpoints.items[0].files));
    whittle_search_drop_ready(s);
    if (!*stood)
        WHITTLE_TRY(whittle_tester_confirm(s->tester, &best->files, stood, s->error));

    if (!*stood || s->epoch != whittle_tester_epoch(s->tester))
        drop_attempts(s);
    if (s->epoch != whittle_tester_epoch(s->tester)) {
        s->epoch = whittle_tester_epoch(s->tester);
        whittle_fates_clear(s->by_text);
        whittle_search_forget(s, 0);
    }
    if (!*stood) {
        whittle_fates_write(s->by_text, s->arena, hash, WHITTLE_FATE_FAILED);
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
