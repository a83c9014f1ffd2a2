#include "base/shell.h"
#include "diagnose/symptoms/compare.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>

static const char *labels[] = { "./debug", "./release" };

static const struct row {
    const char *name;
    whittle_leeway leeway;
    const char *expected, *again, *actual;
    size_t line; /* of the first difference, or 0 */
} rows[] = {
    { "equal", { 0 }, "a 1\n", NULL, "a 1\n", 0 },
    { "a number", { 0 }, "a\nb 1\n", NULL, "a\nb 2\n", 2 },
    { "a missing line", { 0 }, "a\nb\n", NULL, "a\n", 2 },
    { "an extra line", { 0 }, "", NULL, "a\n", 1 },
    { "a missing newline", { 0 }, "a\n", NULL, "a", 1 },
    { "white space alone", { 0 }, "a 1\n", NULL, "a  1\n", 1 },
    { "the sign of zero", { 0 }, "0.0\n", NULL, "-0.0\n", 1 },
    { "within the tolerance", { 1e-3 }, "x=1.0000, 2e3kg\n", NULL, "x=1.0005, 2001kg\n", 0 },
    { "past the tolerance", { 1e-3 }, "x=1.0000\n", NULL, "x=1.002\n", 1 },
    { "another unit", { 1e-3 }, "2kg\n", NULL, "2g\n", 1 },
    { "NaN is past any tolerance", { 10 }, "1\n", NULL, "nan\n", 1 },
    { "noise", { 0 }, "t=  9,sum=5\n", "t= 11,sum=5\n", "t=100,sum=5\n", 0 },
    { "a difference beside noise", { 0 }, "t=9,sum=5\n", "t=11,sum=5\n", "t=3,sum=6\n", 1 },
    { "another shape beside noise", { 0 }, "t=9 ok\n", "t= 11 ok\n", "t=3 not ok\n", 1 },
    { "lines in another order", { 0 }, "a\nb\nc\n", "b\na\nc\n", "c\na\nb\n", 0 },
    { "a wrong line among those", { 0 }, "a\nb\nc\n", "b\na\nc\n", "a\nb\nd\n", 3 },
    { "progress lines", { 0 }, "10%\n70%\nok\n", "40%\nok\n", "ok\n", 0 },
    { "durations", { .durations = true }, "12 ms, 1.5s.\n", NULL, "3 ms, 0.2s.\n", 0 },
    { "a count is no duration", { .durations = true }, "12 steps\n", NULL, "3 steps\n", 1 },
    { "addresses", { .addresses = true }, "0x7ffc01ca3d80\n", NULL, "0x7ffc01ca3d10\n", 0 },
    { "a padded checksum", { .addresses = true }, "0x00000046\n", NULL, "0x00000047\n", 1 },
    { "labels", { .labels = { labels, 2, 2 } }, "./debug: 1\n", NULL, "./release: 1\n", 0 },
    { "one label", { .labels = { labels, 2, 2 } }, "./debug: 1\n", NULL, "oops: 1\n", 1 },
};

/* What the pipeline picks out of an output. */
static const char *pick(const char *filter, const char *output)
{
    whittle_arena *arena = whittle_test_arena();
    char *picked = WHITTLE_ARRAY(arena, char, 256);
    FILE *pipe = popen(
        whittle_format(arena, "printf %%s %s | %s", whittle_shell_quote(arena, output), filter),
        "r");

    assert_non_null(pipe);
    assert_true(fread(picked, 1, 255, pipe) < 255);
    pclose(pipe);
    return picked;
}

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_difference first = { 0 };
    bool differ =
        whittle_outputs_differ(whittle_test_arena(), &row->leeway, whittle_text_of(row->expected),
                               whittle_text_of(row->again ? row->again : row->expected),
                               whittle_text_of(row->actual), &first);

    assert_int_equal(differ, row->line != 0);
    assert_int_equal(first.line, row->line);

    /* Where a script cannot compare bytes, its filter sees the difference and not the noise. */
    if (differ && (row->again || row->leeway.tolerance > 0 || row->leeway.durations)) {
        const char *filter = whittle_difference_filter(whittle_test_arena(), &row->leeway, &first);
        assert_string_not_equal(pick(filter, row->expected), pick(filter, row->actual));
        if (row->again)
            assert_string_equal(pick(filter, row->expected), pick(filter, row->again));
    }
}

static void finds_special_values(void **state)
{
    (void)state;
    assert_true(whittle_output_has_nan(whittle_text_of("depth=-nan, done\n")));
    assert_false(whittle_output_has_nan(whittle_text_of("banana nano -\n")));
    assert_true(whittle_output_has_infinity(whittle_text_of("(+Inf)")));
    assert_false(whittle_output_has_infinity(whittle_text_of("info")));
    assert_true(whittle_numbers_close(NAN, NAN, 0));
    assert_false(whittle_numbers_close(INFINITY, 1e308, 1));
}

int main(void)
{
    WHITTLE_ADD_TEST(finds_special_values);
    WHITTLE_ADD_ROWS(rows, name, check_row);
    return whittle_test_run(NULL, NULL);
}
