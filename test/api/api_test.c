/* The public API, used as its header describes it. */
#include "support/sandbox.h"

#include <math.h>
#include <string.h>

static const char program[] = "typedef struct { int x, y; } point;\n"
                              "static int twice(int n) { return 2 * n; }\n"
                              "int area(point p) { return twice(p.x) * p.y; }\n"
                              "int needle(int n) { int spare = 3; return n + spare; }\n";

#define assert_ok(call) assert_int_equal(call, WHITTLE_OK)
#define assert_refused(call) assert_int_equal(call, WHITTLE_ERR_ARGUMENT)

typedef struct witness {
    whittle_reducer *reducer;
    size_t calls, cancel_at, bests, last_size, progress_calls;
} witness;

static whittle_judgement has_needle(void *context, const whittle_files *candidate)
{
    witness *seen = context;
    if (++seen->calls == seen->cancel_at)
        whittle_reducer_cancel(seen->reducer);
    return strstr(whittle_files_text(candidate, 0, NULL), "needle") ? WHITTLE_INTERESTING
                                                                    : WHITTLE_NOT_INTERESTING;
}

static whittle_reducer *prepared(witness *seen, const char *name, const char *text)
{
    *seen = (witness){ 0 };
    assert_ok(whittle_reducer_new(&seen->reducer));
    assert_ok(whittle_reducer_set_string(seen->reducer, WHITTLE_OPTION_HELPER_FOLDER,
                                         whittle_test_helpers()));
    assert_ok(whittle_reducer_add_source(seen->reducer, name, text, strlen(text)));
    assert_ok(whittle_reducer_use_callback(seen->reducer, has_needle, seen));
    return seen->reducer;
}

static const char *best(const whittle_reducer *reducer)
{
    return whittle_files_text(whittle_reducer_best(reducer), 0, NULL);
}

static double figure(const whittle_reducer *reducer, whittle_figure which)
{
    return whittle_reducer_figure(reducer, which, 0);
}

static void on_best(void *context, const whittle_files *files)
{
    witness *seen = context;
    seen->bests++;
    assert_non_null(strstr(whittle_files_text(files, 0, &seen->last_size), "needle"));
}

static void on_progress(void *context, const whittle_reducer *reducer)
{
    witness *seen = context;
    seen->progress_calls++;
    assert_non_null(whittle_reducer_fact(reducer, WHITTLE_FACT_STAGE, 0));
}

static void reduces_with_a_callback(void **state)
{
    (void)state;
    witness seen;
    whittle_reducer *reducer = prepared(&seen, "a.c", program);
    whittle_reducer_on_best(reducer, on_best, &seen);
    whittle_reducer_on_progress(reducer, on_progress, &seen);
    assert_null(whittle_reducer_best(reducer));

    assert_ok(whittle_reducer_run(reducer));
    assert_string_equal(whittle_files_name(whittle_reducer_best(reducer), 0), "a.c");
    assert_null(whittle_files_name(whittle_reducer_best(reducer), 1));
    assert_in_range(figure(reducer, WHITTLE_FIGURE_TOKENS), 3, 8);
    assert_int_equal(figure(reducer, WHITTLE_FIGURE_TOKENS_BEFORE), 63);
    assert_int_equal(figure(reducer, WHITTLE_FIGURE_BYTES), seen.last_size);
    assert_int_equal(figure(reducer, WHITTLE_FIGURE_TESTS), seen.calls);
    assert_int_equal(figure(reducer, WHITTLE_FIGURE_BUDGET_SPENT), 0);
    assert_true(seen.bests > 0 && seen.progress_calls > 0);
    assert_string_equal(whittle_test_list("."), "");

    double wins = 0;
    for (size_t i = 0; whittle_reducer_fact(reducer, WHITTLE_FACT_PASS, i); i++)
        wins += whittle_reducer_figure(reducer, WHITTLE_FIGURE_PASS_WINS, i);
    assert_true(wins > 0);

    const char *first = whittle_format(whittle_test_arena(), "%s", best(reducer));
    assert_ok(whittle_reducer_run(reducer));
    assert_string_equal(best(reducer), first);
    whittle_reducer_free(reducer);
}

static void keeps_the_best_when_stopped(void **state)
{
    (void)state;
    witness seen;
    whittle_reducer *reducer = prepared(&seen, "a.c", program);

    whittle_reducer_cancel(reducer);
    assert_int_equal(whittle_reducer_run(reducer), WHITTLE_ERR_CANCELLED);
    assert_int_equal(seen.calls, 0);

    seen.cancel_at = 6;
    assert_int_equal(whittle_reducer_run(reducer), WHITTLE_ERR_CANCELLED);
    assert_int_equal(seen.calls, 6);
    assert_non_null(strstr(best(reducer), "needle"));

    assert_ok(whittle_reducer_set_number(reducer, WHITTLE_OPTION_MAX_TESTS, 5));
    assert_ok(whittle_reducer_run(reducer));
    assert_int_equal(figure(reducer, WHITTLE_FIGURE_BUDGET_SPENT), 1);
    assert_in_range(seen.calls - 6, 3, 8);
    whittle_reducer_free(reducer);
}

static whittle_judgement always(void *judgement, const whittle_files *candidate)
{
    (void)candidate;
    return *(whittle_judgement *)judgement;
}

static void tells_useless_oracles_apart(void **state)
{
    (void)state;
    witness seen;
    whittle_reducer *reducer = prepared(&seen, "a.c", program);
    whittle_judgement judgement = WHITTLE_NOT_INTERESTING;
    assert_ok(whittle_reducer_use_callback(reducer, always, &judgement));

    assert_int_equal(whittle_reducer_run(reducer), WHITTLE_ERR_UNINTERESTING);
    assert_null(whittle_reducer_best(reducer));
    judgement = WHITTLE_CANNOT_TELL;
    assert_int_equal(whittle_reducer_run(reducer), WHITTLE_ERR_UNINTERESTING);
    judgement = WHITTLE_INTERESTING;
    assert_int_equal(whittle_reducer_run(reducer), WHITTLE_ERR_VACUOUS);

    assert_ok(whittle_reducer_set_switch(reducer, WHITTLE_OPTION_SKIP_CHECKS, 1));
    assert_ok(whittle_reducer_run(reducer));
    assert_int_equal(figure(reducer, WHITTLE_FIGURE_TOKENS), 0);
    whittle_reducer_free(reducer);
}

static whittle_judgement is_either(void *context, const whittle_files *candidate)
{
    (void)context;
    const char *text = whittle_files_text(candidate, 0, NULL);
    return strcmp(text, "one plus one\n") == 0 || strcmp(text, "2 x\n") == 0
               ? WHITTLE_INTERESTING
               : WHITTLE_NOT_INTERESTING;
}

static whittle_status offer_sum(void *context, const whittle_files *files, whittle_offers *offers)
{
    if (context)
        return whittle_offers_add(offers, 0, 0, 1000, "", 0);
    if (strcmp(whittle_files_text(files, 0, NULL), "one plus one\n") != 0)
        return WHITTLE_OK;
    assert_refused(whittle_offers_extend(offers, 0, 0, 1, "", 0));
    assert_refused(whittle_offers_add(offers, 1, 0, 0, "", 0));
    assert_ok(whittle_offers_add(offers, 0, 4, 12, "x", 1));
    assert_refused(whittle_offers_extend(offers, 0, 0, 5, "2", 1));
    return whittle_offers_extend(offers, 0, 0, 3, "2", 1);
}

static void runs_a_pass_of_the_callers(void **state)
{
    (void)state;
    witness seen;
    whittle_reducer *reducer = prepared(&seen, "a.txt", "one plus one\n");
    assert_ok(whittle_reducer_use_callback(reducer, is_either, NULL));
    assert_ok(whittle_reducer_add_pass(reducer, "sum", offer_sum, NULL));
    assert_ok(whittle_reducer_run(reducer));
    assert_string_equal(best(reducer), "2 x\n");
    assert_string_equal(whittle_reducer_fact(reducer, WHITTLE_FACT_WINNING_PASS, 0), "sum");

    assert_ok(whittle_reducer_add_pass(reducer, "wild", offer_sum, &seen));
    assert_refused(whittle_reducer_run(reducer));
    assert_non_null(strstr(whittle_reducer_error(reducer), "wild"));
    whittle_reducer_free(reducer);
}

static void leaves_a_path_alone_unless_asked(void **state)
{
    (void)state;
    whittle_reducer *reducer;
    whittle_test_put("a.c", program);
    whittle_test_put("wanted", "needle\n");
    assert_ok(whittle_reducer_new(&reducer));
    assert_ok(
        whittle_reducer_set_string(reducer, WHITTLE_OPTION_HELPER_FOLDER, whittle_test_helpers()));
    assert_ok(whittle_reducer_add_path(reducer, "a.c"));
    assert_ok(whittle_reducer_add_extra(reducer, "wanted"));
    assert_ok(whittle_reducer_use_command(reducer, "grep -qf wanted a.c"));
    assert_ok(whittle_reducer_run(reducer));
    assert_in_range(figure(reducer, WHITTLE_FIGURE_TOKENS), 3, 8);
    assert_string_equal(whittle_test_get("a.c"), program);
    assert_string_equal(whittle_test_list("."), "a.c wanted ");
    whittle_reducer_free(reducer);
}

static void gives_the_verdict_of_a_built_in_oracle(void **state)
{
    (void)state;
    witness seen;
    whittle_reducer *reducer =
        prepared(&seen, "p.c", whittle_test_get(whittle_test_fixture("demo/archive.c")));
    assert_ok(
        whittle_reducer_use_release(reducer, "gcc -O0 p.c -o d && ./d", "gcc -O2 p.c -o r && ./r"));
    assert_ok(whittle_reducer_set_switch(reducer, WHITTLE_OPTION_DIAGNOSE_ONLY, 1));
    assert_ok(whittle_reducer_set_string(reducer, WHITTLE_OPTION_OUTPUT, "out"));
    assert_ok(whittle_reducer_run(reducer));

    assert_string_equal(whittle_reducer_fact(reducer, WHITTLE_FACT_VERDICT, 0),
                        "undefined-behaviour");
    assert_string_equal(whittle_reducer_fact(reducer, WHITTLE_FACT_LOCATION, 0), "p.c:62");
    assert_string_equal(whittle_reducer_fact(reducer, WHITTLE_FACT_WORKAROUND, 0), "-fwrapv");
    assert_string_equal(whittle_reducer_fact(reducer, WHITTLE_FACT_OUTPUT, 0), "out");
    assert_non_null(strstr(whittle_test_get("out/report.md"), "-fwrapv"));
    whittle_reducer_free(reducer);
}

static const char *fact(const whittle_reducer *reducer, whittle_fact which)
{
    const char *text = whittle_reducer_fact(reducer, which, 0);
    return text ? text : "none";
}

static void tells_all_with_no_output_folder(void **state)
{
    (void)state;
    witness seen;
    whittle_reducer *reducer =
        prepared(&seen, "p.c", "int puts(const char *);\nint main(void) { puts(WORD); }\n");
    assert_ok(whittle_reducer_use_release(reducer, "gcc -DWORD='\"yes\"' p.c && ./a.out",
                                          "gcc -DWORD='\"no\"' p.c && ./a.out"));
    assert_ok(whittle_reducer_set_switch(reducer, WHITTLE_OPTION_DIAGNOSE_ONLY, 1));
    assert_ok(whittle_reducer_set_switch(reducer, WHITTLE_OPTION_NO_OUTPUT, 1));
    assert_ok(whittle_reducer_run(reducer));

    assert_string_equal(whittle_test_list("."), "");
    assert_string_equal(fact(reducer, WHITTLE_FACT_OUTPUT), "none");
    assert_string_equal(fact(reducer, WHITTLE_FACT_FAILURE), "output");
    assert_string_equal(fact(reducer, WHITTLE_FACT_EXPECTED), "yes\n");
    assert_string_equal(fact(reducer, WHITTLE_FACT_ACTUAL), "no\n");
    assert_non_null(
        strstr(fact(reducer, WHITTLE_FACT_REPORT), fact(reducer, WHITTLE_FACT_PROBE_NAME)));
    assert_non_null(strstr(fact(reducer, WHITTLE_FACT_JSON), "\"verdict\": \"configuration\""));
    assert_string_equal(whittle_files_name(whittle_reducer_attachments(reducer), 0),
                        "reproduce.sh");

    const char *const words[] = { "sh", "-c",
                                  "grep -q WORD p.c && echo 'internal error: 1'; exit 1" };
    assert_ok(whittle_reducer_use_crash(reducer, words, WHITTLE_COUNT(words)));
    assert_ok(whittle_reducer_set_switch(reducer, WHITTLE_OPTION_DIAGNOSE_ONLY, 0));
    assert_ok(whittle_reducer_run(reducer));
    assert_string_equal(whittle_test_list("."), "");
    assert_true(figure(reducer, WHITTLE_FIGURE_WEAK) == 1);
    assert_in_range(figure(reducer, WHITTLE_FIGURE_TOKENS), 1, 3);
    whittle_reducer_free(reducer);
}

static void refuses_mistakes(void **state)
{
    (void)state;
    whittle_reducer *reducer;
    assert_ok(whittle_reducer_new(&reducer));
    assert_refused(whittle_reducer_run(reducer));
    assert_ok(whittle_reducer_use_command(reducer, "true"));
    assert_refused(whittle_reducer_run(reducer));

    const char *names[] = { NULL, "", "/a.c", "../a.c", "a/../../b.c", "a//b.c", "./a.c", "a/" };
    for (size_t i = 0; i < WHITTLE_COUNT(names); i++)
        assert_refused(whittle_reducer_add_source(reducer, names[i], "x", 1));
    assert_ok(whittle_reducer_add_source(reducer, "a/..b.c", "x", 1));
    assert_refused(whittle_reducer_add_source(reducer, "a/..b.c", "x", 1));
    assert_refused(whittle_reducer_add_path(reducer, "a.c"));

    assert_refused(whittle_reducer_set_switch(reducer, WHITTLE_OPTION_JOBS, 1));
    assert_refused(whittle_reducer_set_number(reducer, WHITTLE_OPTION_OUTPUT, 1));
    assert_refused(whittle_reducer_set_string(reducer, WHITTLE_OPTION_NOT_C, "yes"));
    assert_refused(whittle_reducer_set_number(reducer, WHITTLE_OPTION_JOBS, 1.5));
    assert_refused(whittle_reducer_set_number(reducer, WHITTLE_OPTION_TIMEOUT, -1));
    assert_refused(whittle_reducer_set_number(reducer, WHITTLE_OPTION_TIMEOUT, NAN));
    assert_refused(whittle_reducer_set_string(reducer, WHITTLE_OPTION_REMOVE_PASS, "no-such"));
    assert_ok(whittle_reducer_set_string(reducer, WHITTLE_OPTION_REMOVE_PASS,
                                         whittle_builtin_pass_name(0)));

    assert_ok(whittle_reducer_set_switch(reducer, WHITTLE_OPTION_IN_PLACE, 1));
    assert_refused(whittle_reducer_run(reducer));
    whittle_reducer_free(reducer);
    whittle_reducer_free(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WHITTLE_SANDBOXED(reduces_with_a_callback),
        WHITTLE_SANDBOXED(keeps_the_best_when_stopped),
        WHITTLE_SANDBOXED(tells_useless_oracles_apart),
        WHITTLE_SANDBOXED(runs_a_pass_of_the_callers),
        WHITTLE_SANDBOXED(leaves_a_path_alone_unless_asked),
        WHITTLE_SANDBOXED(gives_the_verdict_of_a_built_in_oracle),
        WHITTLE_SANDBOXED(tells_all_with_no_output_folder),
        WHITTLE_SANDBOXED(refuses_mistakes),
    };
    return cmocka_run_group_tests_name("api", tests, NULL, NULL);
}
