/* Unreliable tests. A model reduction deletes letters one at a time, and keeps to the tester's
 * contract as the search does. The failure needs every capital letter. */
#include "support/support.h"
#include "tester/callback.h"
#include "tester/tester.h"

#include <string.h>

static const char original[] =
    "aaaaaAaaaaaaaaaAaaaaaaaaaAaaaaAaaaaaaaaaAaaaaaAaaaaaaaAaaaaaaAaaAaA"
    "aaaAaaaaaaaAaaaaaaaAaaAaaaaaaAaaaaaaAaaaaaaAaaaaaaaAaaaaaaAaaaaaaAa";
enum {
    NEEDED = 20,
    SEEDS = 200
};

typedef struct model {
    uint64_t seed;
    uint32_t hits, false_hits; /* percentages */
    size_t shortest_sound;     /* the audit refuses anything shorter */
    size_t breaks_after;       /* runs, if not 0 */

    whittle_arena *arena;
    whittle_tester *tester;
    size_t runs, runs_on_original, questions;
    WHITTLE_LIST(whittle_text) checkpoints;
    whittle_text best;
    whittle_error error;
} model;

static size_t capitals(whittle_text text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.bytes[i] == 'A';
    return count;
}

static whittle_answer judge(void *context, whittle_arena *arena, const whittle_fileset *files)
{
    (void)arena;
    model *self = context;
    whittle_text text = files->items->text;
    self->runs_on_original += whittle_text_is(text, original);
    if (++self->runs > self->breaks_after && self->breaks_after)
        return WHITTLE_ANSWER_NO;
    uint32_t chance = capitals(text) == NEEDED ? self->hits : self->false_hits;
    return whittle_test_random(&self->seed, 100) < chance ? WHITTLE_ANSWER_YES : WHITTLE_ANSWER_NO;
}

static size_t shortest_sound;

static whittle_status audit(whittle_oracle *oracle, whittle_trial *trial, whittle_error *error)
{
    (void)oracle, (void)error;
    if (trial->files->items->text.size < shortest_sound)
        trial->answer = WHITTLE_ANSWER_NO;
    return WHITTLE_OK;
}

#define FILES(content) (&(whittle_fileset){ &(whittle_file){ "input", content }, 1 })

static whittle_status checkpoint(model *self, bool *stood)
{
    *stood = true;
    for (bool stands;; *stood = false) {
        WHITTLE_TRY(whittle_tester_confirm(self->tester, FILES(self->best), &stands, &self->error));
        if (stands)
            break;
        self->best = self->checkpoints.items[--self->checkpoints.count];
    }
    WHITTLE_PUSH(self->arena, &self->checkpoints, self->best);
    return WHITTLE_OK;
}

static whittle_status try_without(model *self, size_t index, bool *won)
{
    const char *bytes = self->best.bytes;
    whittle_text shorter = whittle_text_of(
        whittle_format(self->arena, "%.*s%s", (int)index, bytes, bytes + index + 1));
    const whittle_fileset *files = FILES(shorter);
    void *ticket = NULL;
    whittle_answer answer;
    self->questions++;
    whittle_tester_submit(self->tester, files, self);
    while (!ticket)
        WHITTLE_TRY(whittle_tester_wait(self->tester, &ticket, &answer, &self->error));
    if (answer == WHITTLE_ANSWER_YES) {
        self->best = shorter;
        *won = true;
    }
    return WHITTLE_OK;
}

static whittle_status reduce(model *self)
{
    self->arena = whittle_arena_new(whittle_test_arena());
    whittle_tester_options options = { whittle_callback_open(self->arena, judge, self, false) };
    shortest_sound = self->shortest_sound;
    options.oracle->audit = shortest_sound ? audit : NULL;
    WHITTLE_TRY(whittle_tester_new(self->arena, &options, &self->tester, &self->error));
    whittle_trial trial;
    self->best = whittle_text_of(original);
    WHITTLE_TRY(
        whittle_tester_begin(self->tester, self->arena, FILES(self->best), &trial, &self->error));
    if (trial.answer != WHITTLE_ANSWER_YES)
        return WHITTLE_ERR_UNINTERESTING;
    WHITTLE_PUSH(self->arena, &self->checkpoints, self->best);

    for (bool won = true, stood; won;) {
        unsigned epoch = whittle_tester_epoch(self->tester);
        won = false;
        for (size_t i = self->best.size; i-- > 0 && epoch == whittle_tester_epoch(self->tester);)
            WHITTLE_TRY(try_without(self, i, &won));
        WHITTLE_TRY(checkpoint(self, &stood));
        won |= !stood || epoch != whittle_tester_epoch(self->tester);
    }
    return WHITTLE_OK;
}

static void a_deterministic_test_pays_little(void **state)
{
    (void)state;
    model run = { .hits = 100 };
    assert_int_equal(reduce(&run), WHITTLE_OK);
    assert_int_equal(run.best.size, NEEDED);
    assert_int_equal(whittle_tester_tests(run.tester), run.runs);
    assert_in_range(run.runs - 1, run.questions, run.questions * 103 / 100);
    assert_int_equal(run.runs_on_original, 1);
    assert_true(whittle_tester_rate_before(run.tester) == 1 &&
                whittle_tester_rate(run.tester) == 1);
}

/* Returns how many runs were refused or ended on a text that is not the smallest right one. */
static size_t count_misses(uint32_t hits, uint32_t false_hits, double *before, double *after)
{
    size_t misses = 0;
    *before = *after = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        model run = { seed * 7919, hits, false_hits };
        misses += reduce(&run) != WHITTLE_OK || capitals(run.best) != NEEDED ||
                  run.best.size > NEEDED + 3;
        *before += whittle_tester_rate_before(run.tester) / SEEDS;
        *after += whittle_tester_rate(run.tester) / SEEDS;
        whittle_arena_free(run.arena);
    }
    print_message("%u%% hits, %u%% false: %zu of %d missed, rates %.2f and %.2f\n", hits,
                  false_hits, misses, SEEDS, *before, *after);
    return misses;
}

static void a_flaky_test_reaches_a_small_result_and_is_measured(void **state)
{
    (void)state;
    double before, after;
    assert_in_range(count_misses(30, 0, &before, &after), 0, SEEDS / 50);
    assert_float_equal(before, 0.3, 0.05);
    assert_float_equal(after, 0.3, 0.05);
}

static void false_positives_do_not_reach_the_result(void **state)
{
    (void)state;
    double before, after;
    assert_int_equal(count_misses(100, 1, &before, &after), 0);
    assert_float_equal(after, 1, 0.001);
    assert_in_range(count_misses(50, 1, &before, &after), 0, SEEDS / 20);
}

static void a_failed_audit_has_every_later_yes_audited(void **state)
{
    (void)state;
    model run = { .hits = 100, .shortest_sound = 40 };
    assert_int_equal(reduce(&run), WHITTLE_OK);
    assert_int_equal(run.best.size, 40);
}

static void a_test_that_breaks_stops_the_run_and_loses_nothing(void **state)
{
    (void)state;
    model run = { .hits = 100, .breaks_after = 60 };
    assert_int_equal(reduce(&run), WHITTLE_ERR_SYSTEM);
    assert_non_null(strstr(run.error.message, "stopped accepting"));
    assert_in_range(run.best.size, NEEDED, strlen(original) - 40);
}

static void an_original_that_never_fails_is_refused(void **state)
{
    (void)state;
    model run = { .hits = 0 };
    assert_int_equal(reduce(&run), WHITTLE_ERR_UNINTERESTING);
    assert_in_range(run.runs, 1, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_deterministic_test_pays_little),
        cmocka_unit_test(a_flaky_test_reaches_a_small_result_and_is_measured),
        cmocka_unit_test(false_positives_do_not_reach_the_result),
        cmocka_unit_test(a_failed_audit_has_every_later_yes_audited),
        cmocka_unit_test(a_test_that_breaks_stops_the_run_and_loses_nothing),
        cmocka_unit_test(an_original_that_never_fails_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
