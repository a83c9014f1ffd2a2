/* A project folder brings along its manuals, data and whatever else lies there. Only what the
 * result needs belongs in an output folder that may be sent to strangers.
 *
 * Extras are dropped by halves. The oracle is asked directly: a tester would take a no for files
 * that it has seen pass as the sign of an unreliable test. */
#include "driver/state.h"

#include "base/bisect.h"

enum {
    MOST_QUESTIONS = 48
};

typedef struct pruning {
    whittle_driver *driver;
    whittle_fileset all;
    size_t questions;
} pruning;

static whittle_status ask(pruning *prune, bool audit, bool *fails, whittle_error *error)
{
    whittle_driver *driver = prune->driver;
    whittle_trial trial = { .arena = whittle_arena_new(driver->arena),
                            .files = &driver->out->best,
                            .time_limit = whittle_tester_audit_limit(driver->tester) };
    whittle_status status =
        whittle_oracle_ask(driver->oracle, audit, driver->request->runner, &trial, error);
    whittle_arena_free(trial.arena);
    prune->questions++;
    driver->other_tests++;
    *fails = status == WHITTLE_OK && trial.answer == WHITTLE_ANSWER_YES;
    return status;
}

static void keep(const pruning *prune, const bool *kept)
{
    whittle_driver *driver = prune->driver;
    driver->input.extras = (whittle_fileset){ 0 };
    WHITTLE_EACH (file, &prune->all)
        if (*kept++)
            WHITTLE_PUSH(driver->arena, &driver->input.extras, *file);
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
    WHITTLE_TRY(ask(prune, false, &fails, error));
    *reply = fails ? WHITTLE_REPLY_YES : WHITTLE_REPLY_NO;
    return WHITTLE_OK;
}

whittle_status whittle_driver_prune(whittle_driver *driver)
{
    pruning prune = { .driver = driver, .all = driver->input.extras };
    if (driver->oracle->keeps_extras)
        return WHITTLE_OK;
    bool *kept = WHITTLE_ARRAY(driver->arena, bool, prune.all.count);
    whittle_status status =
        whittle_minimise(kept, prune.all.count, are_enough, &prune, driver->error);
    keep(&prune, kept);
    bool stands = status == WHITTLE_OK;
    if (stands && driver->oracle->audit && driver->input.extras.count < prune.all.count)
        status = ask(&prune, true, &stands, driver->error);
    if (!stands)
        driver->input.extras = prune.all;
    return status;
}
