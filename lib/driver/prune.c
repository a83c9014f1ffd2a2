/* Drops extras by halves. The oracle is asked directly: a tester would take a no for files that it
 * has seen pass as the sign of an unreliable test. */
#include "driver/prune.h"

#include "base/bisect.h"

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

static void keep(pruning *prune, const bool *kept)
{
    *prune->extras = (whittle_fileset){ 0 };
    WHITTLE_EACH (file, &prune->all)
        if (*kept++)
            WHITTLE_PUSH(prune->arena, prune->extras, *file);
}

static whittle_status are_enough(void *context, const bool *kept, whittle_reply *reply,
                                 whittle_error *error)
{
    pruning *prune = context;
    bool fails;
    *reply = WHITTLE_REPLY_STOP;
    if (prune->questions >= MOST_QUESTIONS)
        return WHITTLE_OK;
    keep(prune, kept);
    WHITTLE_TRY(ask(prune, prune->oracle->judge, &fails, error));
    *reply = fails ? WHITTLE_REPLY_YES : WHITTLE_REPLY_NO;
    return WHITTLE_OK;
}

whittle_status whittle_extras_prune(whittle_arena *arena, whittle_runner *runner,
                                    whittle_oracle *oracle, const whittle_fileset *result,
                                    double time_limit, whittle_input *input, size_t *tests,
                                    whittle_error *error)
{
    pruning prune = { .arena = arena,
                      .runner = runner,
                      .oracle = oracle,
                      .trial = { .files = result, .time_limit = time_limit },
                      .all = input->extras,
                      .extras = &input->extras };
    bool *kept = WHITTLE_ARRAY(arena, bool, prune.all.count);
    whittle_status status = whittle_minimise(kept, prune.all.count, are_enough, &prune, error);
    keep(&prune, kept);
    bool stands = status == WHITTLE_OK;
    if (stands && oracle->audit && input->extras.count < prune.all.count)
        status = ask(&prune, oracle->audit, &stands, error);
    if (!stands)
        input->extras = prune.all;
    *tests += prune.questions;
    return status;
}
