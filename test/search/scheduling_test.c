/* The search alone, on a list of words and with two made-up passes. */

#include "search/search.h"
#include "source/soup.h"

#include <stdatomic.h>
#include <unistd.h>

enum {
    DELETE,
    REWRITE
};

typedef struct words words;

typedef struct words_oracle {
    whittle_oracle oracle;
    words *words;
} words_oracle;

/* The test needs the word "keep", which the second pass offers to rewrite. */
struct words {
    whittle_search_client client;
    float rates[2];
    unsigned jobs;
    whittle_answer refusal;
    const char *invalid; /* a candidate without this word is not valid; may be NULL */
    const char *spare;   /* what every spare word is; NULL numbers them */
    unsigned fixed;      /* more words, which no pass offers to change */

    size_t left, surveys, tests;
    atomic_size_t vetted, vetted_aside; /* the second: on the tester's threads */
    atomic_size_t invalid_tests;
    atomic_size_t rewrites; /* that reached the test */
};

static whittle_status judge(whittle_oracle *oracle, whittle_trial *trial, whittle_error *error)
{
    (void)error;
    words *w = ((words_oracle *)oracle)->words;
    whittle_text text = trial->files->items[0].text;
    if (w->jobs > 1)
        usleep(1000);
    w->invalid_tests += w->invalid && !whittle_text_contains(text, w->invalid);
    w->rewrites += whittle_text_contains(text, "new");
    trial->answer = whittle_text_contains(text, "keep") ? WHITTLE_ANSWER_YES : w->refusal;
    return WHITTLE_OK;
}

/* The rewrite has another text on every program, as one that makes up a name has. */
static whittle_status survey(whittle_search_client *client, whittle_arena *arena,
                             whittle_program_version *version, size_t grain, whittle_survey *out,
                             whittle_error *error)
{
    (void)grain, (void)error;
    words *w = (words *)client;
    const whittle_program *program = version->program;
    w->surveys++;
    out->risk = WHITTLE_ARRAY(arena, float, program->count);
    for (uint32_t i = 1; i < program->count; i++) {
        whittle_proposal proposal = { .pass = DELETE, .gain = 1, .chance = 1 };
        whittle_edit edit = { i, i + 1 };
        if (whittle_token_is(&program->tokens[i], "fixed"))
            continue;
        if (whittle_token_is(&program->tokens[i], "keep")) {
            proposal = (whittle_proposal){ .pass = REWRITE, .gain = 3, .chance = 1 };
            edit.end = i + 4;
            edit.text = whittle_text_of(whittle_format(arena, "new%u", program->count));
            i += 3;
        }
        WHITTLE_PUSH(arena, &proposal.edits, edit);
        WHITTLE_PUSH(arena, &out->proposals, proposal);
    }
    return WHITTLE_OK;
}

static whittle_status vet(whittle_search_client *client, const whittle_vetting *vetting,
                          whittle_validity *out, whittle_error *error)
{
    (void)error;
    words *w = (words *)client;
    w->vetted += vetting->scrutiny == WHITTLE_GLANCE;
    w->vetted_aside += vetting->scrutiny == WHITTLE_GLANCE && vetting->lane;
    whittle_text text = vetting->candidate->program->files.items[0].text;
    bool valid =
        vetting->lane <= w->jobs && (!w->invalid || whittle_text_contains(text, w->invalid));
    *out = valid ? WHITTLE_VALID : WHITTLE_INVALID;
    return WHITTLE_OK;
}

static whittle_status publish(whittle_search_client *client, const whittle_program *best,
                              whittle_error *error)
{
    (void)error;
    assert_true(whittle_text_contains(best->files.items[0].text, "keep"));
    ((words *)client)->left = whittle_program_tokens(best);
    return WHITTLE_OK;
}

static void tick(whittle_search_client *client)
{
    (void)client;
}

/* Checks that the `spare` words go, and that the four of the rewrite stay. */
static void reduce(words *w, unsigned spare)
{
    whittle_arena *arena = whittle_arena_new(whittle_test_arena());
    whittle_buffer text = { .arena = arena };
    whittle_buffer_string(&text, "keep these four words");
    for (unsigned i = 0; i < spare; i++)
        whittle_buffer_format(&text, " %s",
                              w->spare ? w->spare : whittle_format(arena, "word%u", i));
    for (unsigned i = 0; i < w->fixed; i++)
        whittle_buffer_string(&text, " fixed");
    const whittle_program *program = whittle_test_file(arena, "a.txt", whittle_buffer_view(&text));

    whittle_pass_traits passes[] = { { "delete", w->rates[DELETE], WHITTLE_KEEPS_MEANING },
                                     { "rewrite", w->rates[REWRITE], WHITTLE_KEEPS_MEANING } };
    whittle_pass_record records[WHITTLE_COUNT(passes)] = { 0 };
    w->client =
        (whittle_search_client){ passes, WHITTLE_COUNT(passes), 1, survey, vet, publish, tick };
    words_oracle oracle = { { judge, .serial = w->jobs == 1, .in_process = true }, w };
    whittle_tester_options options = { &oracle.oracle, .jobs = w->jobs, .timeout = 600,
                                       .max_tests = 5000 };
    whittle_tester *tester;
    whittle_error error;
    if (whittle_tester_new(arena, &options, &tester, &error) ||
        whittle_tester_begin(tester, arena, &program->files, &(whittle_trial){ 0 }, &error) ||
        whittle_search_run(arena, &program->files, &(whittle_search_options){ 0 }, &w->client,
                           tester, &(whittle_search_record){ records }, &error))
        fail_msg("%s", error.message);
    assert_false(whittle_tester_spent(tester));
    assert_int_equal(w->left, 4 + w->fixed + (w->invalid != NULL));
    w->tests = whittle_tester_tests(tester);
    whittle_arena_free(arena);
}

/* Taking one win of each round and testing the others again would need 16 * 16 / 2 tests. */
static void merges_parallel_wins(void **state)
{
    (void)state;
    words w = { .rates = { 0.1F, 0 }, .jobs = 16, .refusal = WHITTLE_ANSWER_NO };
    reduce(&w, 16);
    assert_in_range(w.tests, 16, 4 * 16);
}

/* Deleting either of two equal words gives one text. So much stays that no failure grows old. */
static void a_text_under_test_is_not_taken_for_one_that_failed(void **state)
{
    (void)state;
    for (unsigned jobs = 1; jobs <= 4; jobs *= 2)
        reduce(&(words){ .rates = { 0.3F, 0 },
                         .jobs = jobs,
                         .refusal = WHITTLE_ANSWER_NO,
                         .spare = "same",
                         .fixed = 200 },
               3);
}

static void remembers_where_a_rewrite_failed(void **state)
{
    (void)state;
    words w = { .rates = { 0.3F, 0.9F }, .jobs = 1, .refusal = WHITTLE_ANSWER_NO };
    reduce(&w, 100);
    assert_in_range(w.rewrites, 1, 4);
}

static void returns_from_a_sure_attempt_that_does_not_win(void **state)
{
    (void)state;
    static const whittle_answer refusals[] = { WHITTLE_ANSWER_NO, WHITTLE_ANSWER_TIMED_OUT,
                                               WHITTLE_ANSWER_UNKNOWN };
    for (size_t i = 0; i < WHITTLE_COUNT(refusals); i++) {
        for (unsigned jobs = 2; jobs <= 8; jobs *= 4) {
            words w = { .rates = { 0.3F, 0.98F }, .jobs = jobs, .refusal = refusals[i] };
            reduce(&w, 20);
            assert_true(w.rewrites > 0);
        }
    }
}

static void small_wins_need_neither_a_survey_nor_a_glance_each(void **state)
{
    (void)state;
    words w = { .rates = { 0.7F, 0 }, .jobs = 1, .refusal = WHITTLE_ANSWER_NO };
    reduce(&w, 4000);
    assert_in_range(w.surveys, 1, w.tests / 2);
    assert_in_range(w.vetted, 1, w.tests * 3 / 2); /* else two: one for the attempt made ahead */
}

/* The likely deletions are batched, so most of them meet the invalid one in a batch. */
static void workers_vet_their_candidates_and_test_only_valid_ones(void **state)
{
    (void)state;
    for (unsigned jobs = 1; jobs <= 16; jobs *= 4) {
        words w = {
            .rates = { 0.95F, 0 }, .jobs = jobs, .refusal = WHITTLE_ANSWER_NO, .invalid = "word7"
        };
        reduce(&w, 60);
        assert_int_equal(w.invalid_tests, 0);
        assert_int_equal(w.vetted_aside, jobs == 1 ? 0 : w.vetted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merges_parallel_wins),
        cmocka_unit_test(workers_vet_their_candidates_and_test_only_valid_ones),
        cmocka_unit_test(a_text_under_test_is_not_taken_for_one_that_failed),
        cmocka_unit_test(remembers_where_a_rewrite_failed),
        cmocka_unit_test(returns_from_a_sure_attempt_that_does_not_win),
        cmocka_unit_test(small_wins_need_neither_a_survey_nor_a_glance_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
