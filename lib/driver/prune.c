/* Drops extras by halves. The oracle is asked directly: a tester would take a no for files that it
 * has seen pass as the sign of an unreliable test. */
#include "driver/prune.h"

enum {
    MOST_QUESTIONS = 48
};

typedef whittle_status question(whittle_oracle *, whittle_trial *, whittle_error *);

typedef struct pruning {
    whittle_arena *arena;
    whittle_runner *runner;
    whittle_oracle *oracle;
    whittle_trial trial;
    whittle_fileset all, *extras;
    bool *dropped;
    size_t questions;
} pruning;

static whittle_status ask(pruning *prune, question *put, bool *fails, whittle_error *error)
{
    whittle_trial trial = prune->trial;
    trial.arena = whittle_arena_new(prune->arena);
    trial.slot = whittle_slot_hold(trial.arena, prune->runner);
    whittle_status status = put(prune->oracle, &trial, error);
    whittle_arena_free(trial.arena);
    prune->questions++;
    *fails = status == WHITTLE_OK && trial.answer == WHITTLE_ANSWER_YES;
    return status;
}

static void set_range(pruning *prune, size_t begin, size_t end, bool dropped)
{
    for (size_t i = begin; i < end; i++)
        prune->dropped[i] = dropped;
    prune->extras->count = 0;
    for (size_t i = 0; i < prune->all.count; i++)
        if (!prune->dropped[i])
            WHITTLE_PUSH(prune->arena, prune->extras, prune->all.items[i]);
}

static whittle_status drop_range(pruning *prune, size_t begin, size_t end, whittle_error *error)
{
    if (begin == end || prune->questions >= MOST_QUESTIONS)
        return WHITTLE_OK;
    bool fails;
    set_range(prune, begin, end, true);
    WHITTLE_TRY(ask(prune, prune->oracle->judge, &fails, error));
    if (fails)
        return WHITTLE_OK;
    set_range(prune, begin, end, false);
    if (end - begin == 1)
        return WHITTLE_OK;
    WHITTLE_TRY(drop_range(prune, begin, (begin + end) / 2, error));
    return drop_range(prune, (begin + end) / 2, end, error);
}

whittle_status whittle_extras_prune(whittle_arena *arena, whittle_runner *runner,
                                    whittle_oracle *oracle, const whittle_fileset *result,
                                    double time_limit, whittle_input *input, size_t *tests,
                                    whittle_error *error)
{
    pruning prune = { arena,
                      runner,
                      oracle,
                      { .files = result, .time_limit = time_limit },
                      input->extras,
                      &input->extras,
                      WHITTLE_ARRAY(arena, bool, input->extras.count) };
    input->extras = (whittle_fileset){ 0 };
    whittle_status status = drop_range(&prune, 0, prune.all.count, error);
    bool stands = status == WHITTLE_OK;
    if (stands && oracle->audit && input->extras.count < prune.all.count)
        status = ask(&prune, oracle->audit, &stands, error);
    if (!stands)
        input->extras = prune.all;
    *tests += prune.questions;
    return status;
}
