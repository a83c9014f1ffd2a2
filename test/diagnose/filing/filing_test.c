/* The range of versions in words, and programs that check themselves. */
#include "diagnose/filing/parts.h"

#include "base/shell.h"
#include "support/support.h"

#include <string.h>

/* The first of `failing` is the user's own. */
static const struct range {
    const char *range, *failing, *working, *regression, *fixed_in;
} ranges[] = {
    { "works in 11, fails from 12 to 15, fixed in 16", "13.1 15.2 12.3 14.2", "16.1 11.4",
      "12/13/14/15", "gcc 16.1" },
    { "works in 9 and 10, fails in 12 and 14", "12.2 14.1", "10.5 9.5", "12/13/14" },
    { "fails in 7, 9 and 11, fixed in 12", "11.3 9.5 7.5", "16.1 12.2", NULL, "gcc 16.1" },
    { "works in 12.1, fails in 12.2", "12.2", "12.1", "12" },
    { "fails in 9, works in 10, fails in 11", "11.3 9.5", "10.5", "11" },
    { "fails in 11, works in 12, fails in 13", "11.3 13.1", "12.2" },
};

static whittle_strings names_of(const char *numbers)
{
    whittle_strings names = whittle_shell_split(whittle_test_arena(), numbers);
    WHITTLE_EACH (name, &names)
        *name = whittle_format(whittle_test_arena(), "gcc %s", *name);
    return names;
}

static void assert_same(const char *got, const char *wanted)
{
    assert_string_equal(got ? got : "none", wanted ? wanted : "none");
}

static void check_range(void **state)
{
    const struct range *row = *state;
    whittle_finding finding = { .failing_versions = names_of(row->failing),
                                .working_versions = names_of(row->working) };
    whittle_versions_sum_up(whittle_test_arena(), finding.failing_versions.items[0], &finding);
    assert_same(finding.range, row->range);
    assert_same(finding.regression, row->regression);
    assert_same(finding.fixed_in, row->fixed_in);
}

/* `first` is how the plainest form ends. */
static const struct program {
    const char *name, *source, *printed;
    size_t forms;
    const char *first;
} programs[] = {
    { "numbers are compared in place",
      "int printf(const char *, ...); int a, b;\n"
      "int main() { printf(\"a=%d %02x\\n\", a & 1, b); __builtin_printf(\"%lu\", -1ul); }",
      "a=-1 0f\n18446744073709551615", 2,
      "{ if ((a & 1) != -1 || b != 0x0f) __builtin_abort(); "
      "if (-1ul != 18446744073709551615u) __builtin_abort(); }" },
    { "a call in a loop goes to a function",
      "int main() { for (int i = 0; i < 2; i++) printf(\"%d \", i); }", "0 1 ", 1,
      "i++) check_output(\"%d \", i); }" },
    { "so does text", "int main() { puts(\"a?\"); putchar('\"'); }", "a?\n\"", 1,
      "{ check_output(\"%s\\n\", \"a?\"); check_output(\"%c\", '\"'); }" },
    { "output by other means gives no test", "int main() { write(1, \"a\", 1); }", "a", 0 },
    { "a status becomes abort",
      "int f() { return 1; } int main() { if (f()) return 2; if (f()) return f(); return f(); }",
      NULL, 2,
      "return 1; } int main() { if (f()) __builtin_abort(); if (f()) { if (f()) "
      "__builtin_abort(); return 0; } if (f()) __builtin_abort(); }" },
};

static void check_program(void **state)
{
    const struct program *row = *state;
    whittle_texts texts =
        whittle_selfchecks(whittle_test_arena(),
                           &(whittle_file){ .name = "a.c", .text = whittle_text_of(row->source) },
                           row->printed ? WHITTLE_FAILURE_OUTPUT : WHITTLE_FAILURE_STATUS,
                           whittle_text_of(row->printed ? row->printed : ""));
    assert_int_equal(texts.count, row->forms);
    if (texts.count)
        assert_string_equal(texts.items[0].bytes + texts.items[0].size - strlen(row->first),
                            row->first);
}

int main(void)
{
    WHITTLE_ADD_ROWS(ranges, range, check_range);
    WHITTLE_ADD_ROWS(programs, name, check_program);
    return whittle_test_run(NULL, NULL);
}
