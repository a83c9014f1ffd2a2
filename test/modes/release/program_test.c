/* Which word of a line runs the program under test. */
#include "modes/release/state.h"
#include "support/support.h"

static const struct row {
    const char *line, *given, *rest;
} rows[] = {
    { "cc s.c -o sort && ./sort x", "./sort", "./sort x" },
    { "cc s.c -o sort && timeout 9 ./sort tests/sort", "./sort", "./sort tests/sort" },
    { "make && one/gen a && two/gen b", "two/gen", "two/gen b" },
    { "make && N=1 $PWD/sort tests/sort", "/w/sort", "$PWD/sort tests/sort" },
    { "make && strip ./p && cat x | ./p", "./p", "./p" },
    { "cd b && cc p.c -o ./p && make check", "./p", "" },
};

static void check_row(void **state)
{
    const struct row *row = *state;
    const char *given = row->given;
    whittle_exec program = { .arguments = { .items = &given, .count = 1 } };
    whittle_shell_words words = whittle_shell_scan(whittle_test_arena(), row->line);
    const whittle_shell_word *start, *found = whittle_program_in_line(&words, &program, &start);

    assert_string_equal(found ? row->line + found->begin : "", row->rest);
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, line, check_row);
    return whittle_test_run(NULL, NULL);
}
