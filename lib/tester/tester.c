/* Turns candidates into queries for the oracle, and keeps the budgets and the time limit.
 *
 * The limit follows the runs that were accepted, since a script rejects early. It falls as the
 * files shrink, and never rises far above the original's, so that slower and slower candidates
 * cannot ratchet it up. */
#include "base/clock.h"
#include "tester/tester_state.h"

#include <math.h>

/* With these, a run 100 times as long as one of 20 ms is past even the extended limit. */
static const double LEAST_SECONDS = 0.25, MOST_RISE = 1.5, EXTENSION = 3;

/* The limit is a multiple of a short run, and a smaller multiple of a long one, with a margin. */
static const double SHORT_FACTOR = 10, LONG_FACTOR = 1.5, LONG_MARGIN = 0.3;

static const double AUDIT_SECONDS = 60, AUDIT_FACTOR = 10;

static double limit_for(double seconds)
{
    return LEAST_SECONDS + fmin(SHORT_FACTOR * seconds, LONG_FACTOR * seconds + LONG_MARGIN);
}

void whittle_tester_reset_time(whittle_tester *tester, double original_seconds)
{
    tester->timed = true;
    tester->original_seconds = original_seconds;
    for (size_t i = 0; i < WHITTLE_COUNT(tester->recent_seconds); i++)
        tester->recent_seconds[i] = original_seconds;
}

static void note_time(whittle_tester *tester, double seconds)
{
    if (!tester->timed)
        whittle_tester_reset_time(tester, seconds);
    tester->recent_seconds[tester->next_recent++ % WHITTLE_COUNT(tester->recent_seconds)] =
        fmin(seconds, MOST_RISE * tester->original_seconds);
}

static double time_limit(const whittle_tester *tester)
{
    if (tester->options.timeout > 0 || !tester->timed)
        return tester->options.timeout;
    double longest = tester->options.oracle->incremental ? tester->original_seconds : 0;
    for (size_t i = 0; i < WHITTLE_COUNT(tester->recent_seconds); i++)
        longest = fmax(longest, tester->recent_seconds[i]);
    return limit_for(longest) * (tester->extended ? EXTENSION : 1);
}

bool whittle_tester_extend(whittle_tester *tester)
{
    if (tester->options.timeout > 0 || tester->extended || tester->options.oracle->in_process)
        return false;
    tester->extended = true;
    return true;
}

size_t whittle_tester_runs_left(const whittle_tester *tester)
{
    size_t used = tester->tests + whittle_pool_outstanding(tester->pool);
    size_t most = tester->options.max_tests ? tester->options.max_tests : SIZE_MAX;
    return most - WHITTLE_MIN(used, most);
}

static bool out_of_time(const whittle_tester *tester)
{
    double most = tester->options.max_seconds;
    return most > 0 && whittle_now() - tester->started >= most;
}

void whittle_tester_stop(whittle_tester *tester)
{
    tester->stopped = true;
}

bool whittle_tester_spent(const whittle_tester *tester)
{
    size_t for_last_checkpoint = tester->options.oracle->audit ? 2 : 1;
    return tester->stopped || out_of_time(tester) ||
           whittle_tester_runs_left(tester) <= for_last_checkpoint;
}

double whittle_tester_repetition_limit(const whittle_tester *tester)
{
    if (tester->options.timeout > 0 || !tester->timed)
        return tester->options.timeout;
    return EXTENSION * limit_for(2 * MOST_RISE * tester->original_seconds);
}

whittle_query whittle_tester_repetition(const whittle_tester *tester, const whittle_fileset *files)
{
    return (whittle_query){ .files = files,
                            .time_limit = whittle_tester_repetition_limit(tester),
                            .yeses_needed = 1,
                            .noes_needed = 1,
                            .most_runs = SIZE_MAX,
                            .checks = true };
}

whittle_query whittle_tester_query(const whittle_tester *tester, const whittle_fileset *files)
{
    return (whittle_query){
        .files = files,
        .time_limit = time_limit(tester),
        .yeses_needed = tester->yeses_needed,
        .noes_needed = tester->noes_needed,
        .most_runs = WHITTLE_MAX(whittle_tester_runs_left(tester), 1),
        .audit_limit = tester->audit_all ? whittle_tester_audit_limit(tester) : 0,
    };
}

double whittle_tester_audit_limit(const whittle_tester *tester)
{
    /* An audit builds with sanitizers or runs a simulator, which the test's time says little of. */
    return AUDIT_SECONDS + AUDIT_FACTOR * whittle_tester_repetition_limit(tester);
}

whittle_status whittle_tester_new(whittle_arena *arena, const whittle_tester_options *options,
                                  whittle_tester **out, whittle_error *error)
{
    whittle_tester *tester = *out = WHITTLE_NEW(arena, whittle_tester);
    *tester = (whittle_tester){ .options = *options,
                                .arena = whittle_arena_new(arena),
                                .started = whittle_now(),
                                .noes_needed = 1,
                                .yeses_needed = 1 };
    if (options->oracle->serial || options->jobs == 0)
        tester->options.jobs = 1;
    return whittle_pool_new(arena, options->oracle->serial ? 0 : tester->options.jobs,
                            &tester->pool, error);
}

unsigned whittle_tester_width(const whittle_tester *tester)
{
    unsigned share = tester->options.share ? *tester->options.share : tester->options.jobs;
    return WHITTLE_MIN(WHITTLE_MAX(share, 1), tester->options.jobs);
}

unsigned whittle_tester_jobs(const whittle_tester *tester)
{
    return tester->options.jobs;
}

size_t whittle_tester_tests(const whittle_tester *tester)
{
    return tester->tests;
}

void whittle_tester_charge(whittle_tester *tester, size_t tests)
{
    tester->tests += tests;
}

void whittle_tester_start(whittle_tester *tester, const whittle_query *query, void *ticket)
{
    whittle_arena *home = whittle_arena_new(tester->arena);
    whittle_query_task *task = WHITTLE_NEW(home, whittle_query_task);
    *task = (whittle_query_task){ .task = { .run = whittle_query_run, .ticket = ticket },
                                  .home = home,
                                  .options = &tester->options,
                                  .query = *query,
                                  .answer = WHITTLE_ANSWER_UNKNOWN };
    whittle_pool_add(tester->pool, &task->task);
}

static whittle_query_task *collect(whittle_tester *tester, const void *ticket)
{
    if (tester->collected) {
        whittle_arena_free(tester->collected->task.arena);
        whittle_arena_free(tester->collected->home);
    }
    whittle_query_task *task = tester->collected =
        (whittle_query_task *)whittle_pool_collect(tester->pool, ticket);
    if (!task)
        return NULL;
    tester->tests += task->runs;
    if (task->query.order && !task->task.arena) {
        task->query.order->arena = NULL;
        task->query.order->files = NULL;
    }
    /* An oracle may take our own interruption for a failure. */
    if (task->task.cancelled) {
        task->task.status = WHITTLE_OK;
        task->answer = WHITTLE_ANSWER_UNKNOWN;
    }
    return task;
}

void whittle_tester_drain(whittle_tester *tester)
{
    whittle_pool_cancel(tester->pool, NULL);
    while (whittle_pool_outstanding(tester->pool) > 0)
        collect(tester, NULL);
    whittle_trust_control_done(tester, WHITTLE_ANSWER_UNKNOWN, NULL);
}

bool whittle_tester_cancelled(const whittle_tester *tester)
{
    const whittle_tester_options *options = &tester->options;
    return (options->cancelled && *options->cancelled) ||
           (options->runner && whittle_runner_cancelled(options->runner));
}

/* `task` may be NULL. */
static whittle_status check(whittle_tester *tester, const whittle_query_task *task,
                            whittle_error *error)
{
    whittle_status status = WHITTLE_OK;
    if (whittle_tester_cancelled(tester))
        status = whittle_fail(error, WHITTLE_ERR_CANCELLED, "cancelled");
    else if (task && task->task.status != WHITTLE_OK)
        status = whittle_fail(error, task->task.status, "%s", task->task.error.message);
    if (status != WHITTLE_OK)
        whittle_tester_drain(tester);
    return status;
}

whittle_status whittle_tester_await(whittle_tester *tester, const void *ticket,
                                    whittle_query_task **task, whittle_error *error)
{
    do {
        *task = collect(tester, ticket);
        WHITTLE_TRY(check(tester, *task, error));
    } while (!*task);
    return WHITTLE_OK;
}

whittle_status whittle_tester_run(whittle_tester *tester, const whittle_query *query,
                                  whittle_query_task **task, whittle_error *error)
{
    WHITTLE_TRY(check(tester, NULL, error));
    whittle_tester_start(tester, query, tester);
    return whittle_tester_await(tester, tester, task, error);
}

static whittle_answer take_answer(whittle_tester *tester, const whittle_query_task *task)
{
    if (task->answer == WHITTLE_ANSWER_YES)
        note_time(tester, task->seconds);
    return whittle_trust_note(tester, task->query.files, task->answer);
}

whittle_status whittle_tester_ask(whittle_tester *tester, const whittle_fileset *files,
                                  whittle_answer *answer, whittle_error *error)
{
    *answer = WHITTLE_ANSWER_UNKNOWN;
    whittle_query query = whittle_tester_query(tester, files);
    /* A yes to empty files ends the run with no checkpoint to follow, so it must not be a fluke. */
    if (whittle_fileset_bytes(files) == 0) {
        query.yeses_needed += tester->noes_needed > 1 ? 2 : 1;
        query.most_runs = SIZE_MAX;
    }
    whittle_query_task *task;
    WHITTLE_TRY(whittle_tester_run(tester, &query, &task, error));
    *answer = take_answer(tester, task);
    return WHITTLE_OK;
}

void whittle_tester_submit(whittle_tester *tester, const whittle_fileset *files, void *ticket)
{
    whittle_trust_control(tester);
    whittle_query query = whittle_tester_query(tester, files);
    whittle_tester_start(tester, &query, ticket);
}

void whittle_tester_observe(whittle_tester *tester, const whittle_fileset *files, void *ticket)
{
    whittle_query query = whittle_tester_query(tester, files);
    query.observes = true;
    whittle_tester_start(tester, &query, ticket);
}

void whittle_tester_order(whittle_tester *tester, whittle_order *order)
{
    whittle_trust_control(tester);
    whittle_query query = whittle_tester_query(tester, NULL);
    query.order = order;
    whittle_tester_start(tester, &query, order);
}

void whittle_tester_withdraw(whittle_tester *tester, void *ticket)
{
    whittle_pool_cancel(tester->pool, ticket);
}

whittle_status whittle_tester_wait(whittle_tester *tester, void **ticket, whittle_answer *answer,
                                   whittle_error *error)
{
    *ticket = NULL;
    *answer = WHITTLE_ANSWER_UNKNOWN;
    WHITTLE_TRY(check(tester, NULL, error));
    if (out_of_time(tester))
        whittle_pool_cancel(tester->pool, NULL);
    whittle_query_task *task =
        whittle_pool_outstanding(tester->pool) ? collect(tester, NULL) : NULL;
    WHITTLE_TRY(check(tester, task, error));
    if (!task)
        return WHITTLE_OK;
    if (task->task.ticket == &tester->control)
        return whittle_trust_control_done(tester, task->answer, error);
    *ticket = task->task.ticket;
    *answer = take_answer(tester, task);
    return WHITTLE_OK;
}

bool whittle_tester_has_answer(whittle_tester *tester)
{
    return whittle_pool_has_finished(tester->pool);
}

unsigned whittle_tester_epoch(const whittle_tester *tester)
{
    return tester->epoch;
}

double whittle_tester_rate_before(const whittle_tester *tester)
{
    return whittle_tally_rate(&tester->first_sample);
}

double whittle_tester_rate(const whittle_tester *tester)
{
    return whittle_tally_rate(&tester->sample);
}
