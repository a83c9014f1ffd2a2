/* A test is trusted until it contradicts itself, and is given few chances to: one more run at each
 * checkpoint, and a control (the latest yes, run again) after a long streak of noes. Both kinds of
 * fault cause such streaks: a flaky test misses, and after a false yes nothing smaller passes.
 *
 * A contradiction is settled by counting. Files that still pass now and then show a flaky test, so
 * a no comes to need several noes in a row. Files that do not were a false yes, so a yes comes to
 * need several yeses. If the original no longer passes either, the fault is not in the files. */
#include "base/clock.h"
#include "tester/tester_state.h"

#include <math.h>

enum {
    SAMPLE = 20, /* runs that it takes to measure a rate */
    LARGEST_SAMPLE = 100,
    YESES_IN_SAMPLE = 6,
    FEWEST_TRIES = 3,  /* of an original that does not pass */
    CLEAN_SAMPLE = 10, /* yeses in a row that pass for always */
    FEWEST_YESES = 3,  /* fewer in a sample may be false ones */
    MOST_NOES = 60,
    MOST_YESES = 5,
    AUDITS_TO_LEARN = 2,
    FIRST_CONTROL = 25, /* noes in a row; it doubles with each control that passes */
    LIKELY_LAST = 10,   /* noes in a row, after which a checkpoint may be the result */
    RUNS_PER_REPEAT = 20
};

static const double LEAST_RATE = 0.04;

/* A candidate may show the failure this many times less often than the original. A rate that is
 * not clear of that bar gets a larger sample. */
static const double MOST_RATE_LOSS = 3, CLEAR_OF_BAR = 1.5;

/* Runs of the original are the costly ones. */
static const double SECONDS_ON_ORIGINAL = 20;

static bool is_listed(const whittle_hashes *hashes, whittle_hash hash)
{
    WHITTLE_EACH (each, hashes)
        if (whittle_hash_equal(*each, hash))
            return true;
    return false;
}

static void forget(whittle_kept *kept)
{
    whittle_arena_free(kept->arena);
    *kept = (whittle_kept){ 0 };
}

static void keep(whittle_tester *tester, whittle_kept *kept, const whittle_fileset *files)
{
    forget(kept);
    whittle_arena *arena = whittle_arena_new(tester->arena);
    *kept = (whittle_kept){ .arena = arena,
                            .files = whittle_fileset_copy(arena, files),
                            .hash = whittle_fileset_hash(files) };
}

static bool holds(const whittle_kept *kept, whittle_hash hash)
{
    return kept->arena && whittle_hash_equal(kept->hash, hash);
}

static whittle_status sample_once(whittle_tester *tester, const whittle_fileset *files,
                                  whittle_tally *counts, whittle_error *error)
{
    whittle_query query = whittle_tester_repetition(tester, files);
    whittle_query_task *task;
    WHITTLE_TRY(whittle_tester_run(tester, &query, &task, error));
    counts->runs++;
    counts->failures += task->answer == WHITTLE_ANSWER_YES;
    return WHITTLE_OK;
}

/* Enough runs to expect YESES_IN_SAMPLE at the rate known so far. */
static unsigned sample_size(const whittle_tester *tester)
{
    double rate = whittle_tester_rate(tester);
    return rate > 0 ? (unsigned)fmin(fmax(YESES_IN_SAMPLE / rate, SAMPLE), LARGEST_SAMPLE) : SAMPLE;
}

static void set_rate(whittle_tester *tester, whittle_tally counts)
{
    tester->sample = counts;
    unsigned noes = WHITTLE_MAX(whittle_runs_to_show_within(&counts, MOST_NOES),
                                whittle_runs_to_show_within(&tester->first_sample, MOST_NOES));
    /* Noes given after far fewer tries are worth asking again. */
    if (noes >= 2 * tester->noes_needed)
        tester->epoch++;
    tester->noes_needed = noes;
}

/* Adds to `counts` until the rate is known well enough for what the runs cost. */
static whittle_status measure_original(whittle_tester *tester, whittle_tally *counts,
                                       whittle_error *error)
{
    double deadline = whittle_now() + SECONDS_ON_ORIGINAL;
    unsigned size = sample_size(tester);
    for (;;) {
        bool clean = counts->failures == counts->runs && counts->runs >= CLEAN_SAMPLE;
        bool done = clean || counts->runs >= size || whittle_now() > deadline;
        if ((done && counts->failures >= FEWEST_YESES) || counts->runs >= 2 * size)
            return WHITTLE_OK;
        WHITTLE_TRY(sample_once(tester, &tester->original.files, counts, error));
    }
}

/* Going back would only lose work if the compiler has been removed or the licence server is down.
 */
static whittle_status check_original(whittle_tester *tester, whittle_error *error)
{
    if (!tester->original.arena)
        return WHITTLE_OK;
    whittle_tally counts = { 0 };
    if (!tester->original_measured)
        WHITTLE_TRY(measure_original(tester, &counts, error));
    while (counts.failures == 0 && counts.runs < 2 * sample_size(tester))
        WHITTLE_TRY(sample_once(tester, &tester->original.files, &counts, error));
    if (counts.failures == 0)
        return whittle_fail(error, WHITTLE_ERR_SYSTEM,
                            "the test has stopped accepting files that it accepted before, the "
                            "original included: something that it depends on has changed");
    if (!tester->original_measured)
        tester->first_sample = counts;
    tester->original_measured = true;
    return WHITTLE_OK;
}

static void refute(whittle_tester *tester, whittle_hash hash)
{
    WHITTLE_PUSH(tester->arena, &tester->refuted, hash);
    if (holds(&tester->latest, hash))
        forget(&tester->latest);
    /* The caller goes back to larger files, which take longer. */
    whittle_tester_reset_time(tester, tester->original_seconds);
    tester->epoch++;
}

/* Decides by counting whether accepted files do show the failure, and about as often as the
 * original. `counts` holds the runs that raised the doubt. */
static whittle_status settle(whittle_tester *tester, const whittle_fileset *files,
                             whittle_tally counts, bool *stands, whittle_error *error)
{
    bool first_doubt = !tester->original_measured;
    if (first_doubt)
        WHITTLE_TRY(check_original(tester, error));
    double bar = fmax(whittle_tester_rate_before(tester) / MOST_RATE_LOSS, LEAST_RATE);
    unsigned size = sample_size(tester);
    while (counts.runs < size ||
           (counts.runs < 2 * size && counts.failures > 0 &&
            (counts.failures < FEWEST_YESES || whittle_tally_rate(&counts) < CLEAR_OF_BAR * bar)))
        WHITTLE_TRY(sample_once(tester, files, &counts, error));

    *stands = counts.failures >= FEWEST_YESES && whittle_tally_rate(&counts) >= bar;
    if (*stands) {
        set_rate(tester, counts);
        return WHITTLE_OK;
    }
    if (!first_doubt)
        WHITTLE_TRY(check_original(tester, error));
    else if (tester->first_sample.failures > 0)
        set_rate(tester, tester->first_sample);
    tester->yeses_needed = WHITTLE_MIN(tester->yeses_needed + 1, MOST_YESES);
    /* The checkpoints so far were made in good faith. */
    tester->confirmed.count = 0;
    refute(tester, whittle_fileset_hash(files));
    return WHITTLE_OK;
}

whittle_status whittle_tester_begin(whittle_tester *tester, whittle_arena *arena,
                                    const whittle_fileset *original, whittle_trial *out,
                                    whittle_error *error)
{
    whittle_query query = whittle_tester_repetition(tester, original);
    query.watch = true;
    double started = whittle_now();
    whittle_tally counts = { 0 };
    whittle_query_task *task;
    do {
        WHITTLE_TRY(whittle_tester_run(tester, &query, &task, error));
        /* The first no is the one to show. */
        if (++counts.runs == 1 || task->answer == WHITTLE_ANSWER_YES) {
            *out = task->trial;
            whittle_arena_adopt(arena, out->arena);
            out->arena = arena;
            out->slot = NULL;
        }
    } while (task->answer == WHITTLE_ANSWER_NO && counts.runs < SAMPLE &&
             whittle_tester_runs_left(tester) > 0 &&
             (counts.runs < FEWEST_TRIES || whittle_now() - started < SECONDS_ON_ORIGINAL));

    if (out->answer != WHITTLE_ANSWER_YES) {
        whittle_tester_reset_time(tester, out->outcome.seconds);
        return WHITTLE_OK;
    }
    whittle_tester_reset_time(tester, task->seconds);
    keep(tester, &tester->original, original);
    counts.failures = 1;
    if (counts.runs > 1) {
        tester->sample = counts;
        WHITTLE_TRY(measure_original(tester, &counts, error));
        tester->original_measured = true;
        if (counts.failures < FEWEST_YESES) {
            forget(&tester->original);
            tester->sample = (whittle_tally){ 0 };
            out->answer = WHITTLE_ANSWER_NO;
            return WHITTLE_OK;
        }
    }
    tester->first_sample = counts;
    set_rate(tester, tester->first_sample);
    return WHITTLE_OK;
}

whittle_answer whittle_trust_note(whittle_tester *tester, const whittle_fileset *files,
                                  whittle_answer answer)
{
    /* Or the caller could win with the same files, and be sent back, for ever. */
    if (answer == WHITTLE_ANSWER_YES && tester->refuted.count > 0 &&
        is_listed(&tester->refuted, whittle_fileset_hash(files)))
        answer = WHITTLE_ANSWER_NO;
    if (answer == WHITTLE_ANSWER_YES) {
        keep(tester, &tester->latest, files);
        tester->streak = 0;
    }
    tester->streak += answer == WHITTLE_ANSWER_NO;
    return answer;
}

static bool can_afford(const whittle_tester *tester, size_t repeats)
{
    return (tester->repeats + repeats) * RUNS_PER_REPEAT <= tester->tests;
}

static whittle_kept *latest_yes(whittle_tester *tester)
{
    return tester->latest.arena ? &tester->latest : &tester->original;
}

/* One repeat is always kept back for the result. */
void whittle_trust_control(whittle_tester *tester)
{
    const whittle_kept *latest = latest_yes(tester);
    if (!latest->arena || tester->control.arena ||
        tester->streak >> WHITTLE_MIN(latest->repeats, 30) < FIRST_CONTROL ||
        !can_afford(tester, 2) || whittle_tester_runs_left(tester) < 4 * tester->noes_needed)
        return;
    keep(tester, &tester->control, &latest->files);
    whittle_query query = whittle_tester_repetition(tester, &tester->control.files);
    query.noes_needed = 2 * tester->noes_needed - 1;
    tester->repeats++;
    whittle_tester_start(tester, &query, &tester->control);
}

whittle_status whittle_trust_control_done(whittle_tester *tester, whittle_answer answer,
                                          whittle_error *error)
{
    whittle_kept control = tester->control, *latest = latest_yes(tester);
    tester->control = (whittle_kept){ 0 };
    whittle_status status = WHITTLE_OK;
    bool stands = answer == WHITTLE_ANSWER_YES;
    if (answer == WHITTLE_ANSWER_NO && holds(&tester->original, control.hash)) {
        status = check_original(tester, error);
        set_rate(tester, tester->first_sample);
        stands = true;
    } else if (answer == WHITTLE_ANSWER_NO) {
        status = settle(tester, &control.files, (whittle_tally){ .runs = 1 }, &stands, error);
    }
    if (stands && holds(latest, control.hash))
        latest->repeats++;
    forget(&control);
    return status;
}

static whittle_status repeat(whittle_tester *tester, const whittle_fileset *files,
                             whittle_hash hash, bool known, bool *stands, whittle_error *error)
{
    if (tester->noes_needed > 1 && !whittle_tester_spent(tester))
        return known ? WHITTLE_OK : settle(tester, files, (whittle_tally){ 0 }, stands, error);

    bool is_latest = holds(&tester->latest, hash);
    unsigned done = WHITTLE_MAX(is_latest ? tester->latest.repeats : 0, known);
    whittle_query query = whittle_tester_repetition(tester, files);
    query.noes_needed = 2 * tester->noes_needed - 1;

    /* One run lets through one false yes in a hundred, which is too many for a result. */
    bool twice = tester->yeses_needed > 1 || (is_latest && tester->streak >= LIKELY_LAST);
    while (whittle_tester_runs_left(tester) > (done > 0) &&
           (done == 0 || (done == 1 && twice && can_afford(tester, 1)))) {
        whittle_query_task *task;
        tester->repeats++;
        WHITTLE_TRY(whittle_tester_run(tester, &query, &task, error));
        if (task->answer == WHITTLE_ANSWER_NO || task->answer == WHITTLE_ANSWER_TIMED_OUT)
            return settle(tester, files, (whittle_tally){ .runs = 1 }, stands, error);
        done++;
        if (is_latest)
            tester->latest.repeats = done;
    }
    return WHITTLE_OK;
}

static whittle_status audit(whittle_tester *tester, const whittle_fileset *files, whittle_hash hash,
                            bool *stands, whittle_error *error)
{
    const whittle_oracle *oracle = tester->options.oracle;
    whittle_query query = { .files = files, .audit_limit = whittle_tester_audit_limit(tester) };
    whittle_query_task *task;
    WHITTLE_TRY(whittle_tester_run(tester, &query, &task, error));
    *stands = task->answer == WHITTLE_ANSWER_YES;
    if (!*stands) {
        tester->audit_all = ++tester->failed_audits > AUDITS_TO_LEARN || !oracle->learns;
        refute(tester, hash);
    }
    return WHITTLE_OK;
}

whittle_status whittle_tester_confirm(whittle_tester *tester, const whittle_fileset *files,
                                      bool *stands, whittle_error *error)
{
    /* With several jobs, a control may still be under way. */
    if (tester->control.arena) {
        whittle_query_task *task;
        WHITTLE_TRY(whittle_tester_await(tester, &tester->control, &task, error));
        WHITTLE_TRY(whittle_trust_control_done(tester, task->answer, error));
    }

    whittle_hash hash = whittle_fileset_hash(files);
    *stands = !is_listed(&tester->refuted, hash);
    if (!*stands || holds(&tester->original, hash))
        return WHITTLE_OK;
    bool known = is_listed(&tester->confirmed, hash);
    WHITTLE_TRY(repeat(tester, files, hash, known, stands, error));
    if (*stands && !known && tester->options.oracle->audit)
        WHITTLE_TRY(audit(tester, files, hash, stands, error));
    if (*stands && !known)
        WHITTLE_PUSH(tester->arena, &tester->confirmed, hash);
    return WHITTLE_OK;
}
