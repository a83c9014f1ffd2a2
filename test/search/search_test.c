/* The search, through the engine, against tests that are functions. */

#include "engine/engine.h"
#include "source/soup.h"

#include <string.h>
#include <unistd.h>

typedef struct reduction {
    whittle_arena *arena;
    whittle_strings needed; /* the test: all of these are in the first file */
    size_t spare;           /* or all but this many */
    const char *slow;       /* with several jobs, what makes a test take longer, or NULL */
    const char *audited;    /* what the audit alone needs, or NULL */
    size_t hesitations;     /* times that it cannot tell, for each candidate but the original */
    whittle_engine_settings settings;
    unsigned jobs;
    size_t max_tests;

    const whittle_program *best;
    size_t setbacks, tests;
    WHITTLE_LIST(whittle_hash) asked; /* with one job */
} reduction;

typedef struct audited_oracle {
    whittle_oracle oracle;
    reduction *reduction;
} audited_oracle;

static bool passes(const reduction *r, const whittle_fileset *files)
{
    size_t missing = 0;
    WHITTLE_EACH (word, &r->needed)
        missing += !files->count || !whittle_text_contains(files->items[0].text, *word);
    return files->count && missing <= r->spare;
}

static whittle_status judge(whittle_oracle *oracle, whittle_trial *trial, whittle_error *error)
{
    (void)error;
    reduction *r = ((audited_oracle *)oracle)->reduction;
    if (r->jobs == 1)
        WHITTLE_PUSH(r->arena, &r->asked, whittle_fileset_hash(trial->files));
    else
        usleep(r->slow && whittle_text_contains(trial->files->items[0].text, r->slow) ? 30000
                                                                                      : 1000);
    trial->answer = passes(r, trial->files) ? WHITTLE_ANSWER_YES : WHITTLE_ANSWER_NO;

    size_t times = 0;
    WHITTLE_EACH (hash, &r->asked)
        times += hash->low == r->asked.items[r->asked.count - 1].low;
    if (times && times <= r->hesitations && r->asked.count > times)
        trial->answer = WHITTLE_ANSWER_UNKNOWN;
    return WHITTLE_OK;
}

static whittle_status audit(whittle_oracle *oracle, whittle_trial *trial, whittle_error *error)
{
    (void)error;
    const reduction *r = ((audited_oracle *)oracle)->reduction;
    if (!whittle_text_contains(trial->files->items[0].text, r->audited))
        trial->answer = WHITTLE_ANSWER_NO;
    return WHITTLE_OK;
}

/* The one step that need not shrink the program is the first to give it our layout. */
static whittle_status on_best(void *context, const whittle_fileset *files, whittle_error *error)
{
    (void)error;
    reduction *r = context;
    assert_true(passes(r, files));
    whittle_fileset copy = whittle_fileset_copy(r->arena, files);
    const whittle_program *best = whittle_program_new(r->arena, &copy, false);
    r->setbacks += !whittle_program_smaller(best, r->best);
    assert_true(r->audited || best->cost <= r->best->cost);
    r->best = best;
    return WHITTLE_OK;
}

static void reduce(reduction *r, const char *name, whittle_text text)
{
    r->arena = whittle_arena_new(whittle_test_arena());
    r->best = whittle_test_file(r->arena, name, text);
    r->settings.helper_folder = whittle_test_helpers();
    audited_oracle oracle = {
        { judge, r->audited ? audit : NULL, .serial = r->jobs == 1, .in_process = true }, r
    };
    whittle_arena *arena = whittle_arena_new(r->arena);
    whittle_tester_options options = { &oracle.oracle, .jobs = r->jobs, .timeout = 600,
                                       .max_tests = r->max_tests };
    whittle_engine_job job = { .settings = &r->settings,
                               .files = &r->best->files,
                               .input = &(whittle_input){ 0 },
                               .on_best = on_best,
                               .context = r };
    whittle_trial trial;
    whittle_engine_progress progress = { 0 };
    whittle_error error;
    if (whittle_tester_new(arena, &options, &job.tester, &error) ||
        whittle_tester_begin(job.tester, arena, job.files, &trial, &error) ||
        whittle_engine_run(arena, &job, &progress, &error))
        fail_msg("%s", error.message);
    assert_int_equal(progress.tokens, whittle_program_tokens(r->best));
    r->tests = whittle_tester_tests(job.tester);
    whittle_arena_free(arena);
}

static void reduce_tour(reduction *r, uint64_t seed, uint32_t changes)
{
    whittle_arena *arena = whittle_test_arena();
    whittle_text text = whittle_test_mutant(arena, &seed, changes);
    const whittle_program *program = whittle_test_file(arena, "a.c", text);
    while (r->needed.count < 2) {
        const whittle_token *token = &program->tokens[whittle_test_random(&seed, program->count)];
        if (token->keyword)
            WHITTLE_PUSH(arena, &r->needed,
                         whittle_text_copy(arena, whittle_token_text(token)).bytes);
    }
    reduce(r, "a.c", text);
}

/* `count` lines, of which `needed` at random places make up the test. */
static void reduce_lines(reduction *r, uint32_t count, uint32_t needed)
{
    whittle_arena *arena = whittle_test_arena();
    whittle_buffer text = { .arena = arena };
    uint64_t seed = count;
    for (uint32_t i = 0; i < count; i++) {
        const char *line = whittle_format(arena, "line%uend", i);
        whittle_buffer_format(&text, "%s\n", line);
        if (whittle_test_random(&seed, count - i) < needed - r->needed.count)
            WHITTLE_PUSH(arena, &r->needed, line);
    }
    reduce(r, "a.txt", whittle_buffer_view(&text));
}

static void every_best_passes_its_test_and_is_smaller(void **state)
{
    (void)state;
    static const unsigned jobs[] = { 1, 2, 16, 3, 6 };
    for (uint64_t round = 0; round < whittle_test_rounds(6); round++) {
        reduction r = { .jobs = jobs[round % WHITTLE_COUNT(jobs)], .max_tests = 3000 };
        reduce_tour(&r, round, round % 4 < 2 ? 0 : 6);
        assert_in_range(r.tests, 1, 2000);
        assert_true(r.jobs > 1 || r.setbacks <= 1);
        assert_in_range(whittle_program_tokens(r.best), 1, 30);
    }
}

static void one_job_is_deterministic(void **state)
{
    (void)state;
    reduction first = { .jobs = 1 }, second = { .jobs = 1 };
    reduce_tour(&first, 7, 0);
    reduce_tour(&second, 7, 0);
    assert_int_equal(first.asked.count, second.asked.count);
    assert_memory_equal(first.asked.items, second.asked.items,
                        first.asked.count * sizeof(whittle_hash));
}

static void one_job_asks_nothing_twice_but_to_confirm(void **state)
{
    (void)state;
    reduction r = { .jobs = 1 };
    reduce_lines(&r, 200, 20);
    size_t repeats = 0;
    WHITTLE_EACH (hash, &r.asked) {
        const whittle_hash *earlier = r.asked.items;
        while (earlier->low != hash->low)
            earlier++;
        repeats += earlier < hash;
    }
    assert_in_range(repeats, 0, 2 + r.tests / 20);
}

static void many_jobs_reach_the_same_result(void **state)
{
    (void)state;
    reduction r = { .jobs = 8 };
    reduce_lines(&r, 600, 30);
    assert_int_equal(whittle_program_tokens(r.best), 30);
}

/* Each of two wins may take the last line to spare, and then their union fails. */
static void gives_up_a_union_that_loses_the_failure(void **state)
{
    (void)state;
    for (unsigned jobs = 2; jobs <= 32; jobs *= 2) {
        reduction r = { .jobs = jobs, .spare = 20 };
        reduce_lines(&r, 200, 30);
        assert_int_equal(whittle_program_tokens(r.best), 10);
        assert_int_equal(r.setbacks, 0);
    }
}

static void goes_back_when_a_checkpoint_fails(void **state)
{
    (void)state;
    for (unsigned jobs = 1; jobs <= 16; jobs *= 4) {
        reduction r = { .jobs = jobs, .audited = "line77end" };
        reduce_lines(&r, 100, 5);
        assert_false(whittle_strings_contain(&r.needed, r.audited));
        assert_true(r.setbacks > 0);
        assert_true(whittle_text_contains(r.best->files.items[0].text, r.audited));
        assert_int_equal(whittle_program_tokens(r.best), 6);
    }
}

static void one_job_asks_again_where_the_test_could_not_tell(void **state)
{
    (void)state;
    reduction once = { .jobs = 1, .hesitations = 1 }, always = { .jobs = 1, .hesitations = 1000 };
    reduce_lines(&once, 20, 2);
    assert_int_equal(whittle_program_tokens(once.best), 2);
    reduce_lines(&always, 20, 2);
    assert_int_equal(whittle_program_tokens(always.best), 20);
}

/* Our layout is a step forward that need not make the program smaller. */
static void ends_where_only_the_layout_can_change(void **state)
{
    (void)state;
    static const char *const texts[] = { "int a;\n", "int a;", "int a=1;\n", "int  a;\n" };
    for (size_t i = 0; i < WHITTLE_COUNT(texts); i++) {
        for (unsigned jobs = 2; jobs <= 8; jobs *= 4) {
            reduction r = { .jobs = jobs, .max_tests = 100 };
            WHITTLE_PUSH(whittle_test_arena(), &r.needed, " a");
            reduce(&r, "a.c", whittle_text_of(texts[i]));
            assert_in_range(r.tests, 1, 50);
        }
    }
}

/* Deleting the comment is presumed to win. Deleting b fails on top of it, and sooner. */
static void tries_again_what_failed_on_a_wrong_presumption(void **state)
{
    (void)state;
    for (unsigned jobs = 2; jobs <= 8; jobs *= 2) {
        reduction r = { .jobs = jobs, .slow = "int b" };
        WHITTLE_PUSH(whittle_test_arena(), &r.needed, "keep");
        WHITTLE_PUSH(whittle_test_arena(), &r.needed, "int a");
        reduce(&r, "a.c", whittle_text_of("/* keep */ int a; int b;\n"));
        assert_int_equal(whittle_program_tokens(r.best), 3);
    }
}

/* libclang 22 refuses the call, and with no compiler to ask, nothing would then count as invalid.
 */
static void a_mismatch_of_pointers_does_not_end_the_checks(void **state)
{
    (void)state;
    reduction r = { .jobs = 4 };
    WHITTLE_PUSH(whittle_test_arena(), &r.needed, "take(&number)");
    reduce(&r, "a.c",
           whittle_text_of("void take(char *);\nfloat number;\nvoid f(void) { take(&number); }\n"));
    assert_true(whittle_text_contains(r.best->files.items[0].text, "{"));
    assert_in_range(whittle_program_tokens(r.best), 18, 22);
}

static void keeps_to_a_budget(void **state)
{
    (void)state;
    reduction r = { .jobs = 4, .max_tests = 25 };
    reduce_lines(&r, 1000, 20);
    assert_in_range(r.tests, 20, 25);
}

/* Finding k of n lines takes about k log2(n / k) tests at best, and k more to be sure. */
static void one_job_finds_scattered_needs_in_near_linear_tests(void **state)
{
    (void)state;
    reduction few = { .jobs = 1 }, many = { .jobs = 1 };
    reduce_lines(&few, 250, 50);
    reduce_lines(&many, 1000, 200);
    assert_int_equal(whittle_program_tokens(many.best), 200);
    assert_in_range(many.tests, 200, 12 * 200);
    assert_in_range(many.tests, 200, 5 * few.tests);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_best_passes_its_test_and_is_smaller),
        cmocka_unit_test(one_job_is_deterministic),
        cmocka_unit_test(one_job_asks_nothing_twice_but_to_confirm),
        cmocka_unit_test(many_jobs_reach_the_same_result),
        cmocka_unit_test(gives_up_a_union_that_loses_the_failure),
        cmocka_unit_test(goes_back_when_a_checkpoint_fails),
        cmocka_unit_test(one_job_asks_again_where_the_test_could_not_tell),
        cmocka_unit_test(ends_where_only_the_layout_can_change),
        cmocka_unit_test(tries_again_what_failed_on_a_wrong_presumption),
        cmocka_unit_test(a_mismatch_of_pointers_does_not_end_the_checks),
        cmocka_unit_test(keeps_to_a_budget),
        cmocka_unit_test(one_job_finds_scattered_needs_in_near_linear_tests),
    };
#ifdef WHITTLE_THREAD_SANITIZED
    cmocka_set_skip_filter("one_job_*"); /* they start no thread */
#endif
    return cmocka_run_group_tests(tests, NULL, NULL);
}
