#include "base/shell.h"
#include "support/support.h"
#include "toolchain/call.h"

#include <stdio.h>

static whittle_call parse(const char *line)
{
    whittle_strings words = whittle_shell_split(whittle_test_arena(), line);
    return whittle_call_parse(whittle_test_arena(), &words);
}

static void assert_line(whittle_call call, const char *line)
{
    assert_string_equal(whittle_call_line(whittle_test_arena(), &call), line);
}

static const struct row {
    const char *text, *name, *value;
    unsigned has, lacks;
} rows[] = {
    { "a.c", "", "a.c", WHITTLE_ROLE_INPUT },
    { "-", "", "-", WHITTLE_ROLE_INPUT },
    { "-oa.out", "-o", "a.out", WHITTLE_ROLE_OUTPUT },
    { "--output a.out", "-o", "a.out", WHITTLE_ROLE_OUTPUT },
    { "-o", "-o", "", WHITTLE_ROLE_OUTPUT },
    { "--define-macro X=1", "-D", "X=1", WHITTLE_ROLE_MACRO | WHITTLE_ROLE_PORTABLE },
    { "-include a.h", "-include", "a.h", WHITTLE_ROLE_INCLUDE },
    { "-include-pch a.pch", "-include-pch", "a.pch", WHITTLE_ROLE_TOOL, WHITTLE_ROLE_INCLUDE },
    { "-march=native", "-m", "arch=native", WHITTLE_ROLE_LANGUAGE, WHITTLE_ROLE_PORTABLE },
    { "-mllvm -O2", "-mllvm", "-O2", WHITTLE_ROLE_OTHER, WHITTLE_ROLE_LANGUAGE },
    { "-triple riscv64", "--target=", "riscv64", WHITTLE_ROLE_TARGET },
    { "-Wp,-MD,a.d", "-Wp,-MD,", "a.d", WHITTLE_ROLE_SIDE_OUTPUT | WHITTLE_ROLE_DEPENDENCY },
    { "-MMD", "-M", "MD", WHITTLE_ROLE_DEPENDENCY, WHITTLE_ROLES_PATH },
    { "-Wl,-z,now", "-Wl,", "-z,now", WHITTLE_ROLE_LINK, WHITTLE_ROLE_WARNING },
    { "-fsyntax-only", "-fsyntax-only", "", WHITTLE_ROLE_STAGE, WHITTLE_ROLE_CODE },
    { "-undef", "-undef", "", WHITTLE_ROLE_OTHER },
    { "-Xarch_arm64 -O2", "-Xarch_", "-O2", WHITTLE_ROLE_OTHER },
    { "-sectcreate a b c", "-sectcreate", "c", WHITTLE_ROLE_OTHER },
};

static void check_row(void **state)
{
    const struct row *row = *state;
    const char *line = whittle_format(whittle_test_arena(), "cc %s", row->text);
    whittle_call call = parse(line);
    assert_int_equal(call.arguments.count, 1);
    const whittle_argument *option = call.arguments.items;
    assert_string_equal(option->name, row->name);
    assert_string_equal(option->value, row->value);
    assert_int_equal(option->roles & (row->has | row->lacks), row->has);
    assert_line(call, line);
}

static void changes_make_new_calls(void **state)
{
    (void)state;
    whittle_arena *arena = whittle_test_arena();
    const char *line = "cc -O1 -I inc -Ilib -c a.c -O2 -o a.o";
    whittle_call call = parse(line), other = parse("cc -Iinc -O2 -g");
    assert_line(whittle_call_append(arena, &call, "-D 'a b'"),
                "cc -O1 -I inc -Ilib -c a.c -O2 -o a.o -D 'a b'");
    assert_line(whittle_call_replace(arena, &call, WHITTLE_ROLE_LEVEL, "-Os"),
                "cc -I inc -Ilib -c -Os a.c -o a.o");
    assert_line(whittle_call_only(arena, &call, WHITTLE_ROLE_HEADERS), "cc -I inc -Ilib");
    assert_line(whittle_call_minus(arena, &call, &other), "cc -O1 -Ilib -c a.c -o a.o");
    assert_line(whittle_call_plus(arena, &other, &other), "cc -Iinc -O2 -g -Iinc -O2 -g");
    assert_string_equal(whittle_call_last(&call, WHITTLE_ROLE_LEVEL)->value, "2");
    assert_string_equal(whittle_call_find(&call, "-I")->value, "lib");
    assert_null(whittle_call_last(&call, WHITTLE_ROLE_LINK));

    whittle_call moved = whittle_call_only(arena, &call, WHITTLE_ROLES_PATH);
    WHITTLE_EACH (option, &moved.arguments)
        *option = whittle_argument_with_value(arena, option, "x");
    assert_line(moved, "cc -I x -Ix x -o x");
    assert_line(call, line);
}

/* Each line prints "1 OPTION" if the option's value is the next word, and else "0 OPTION". clang's
 * help shows that. gcc's lists cc1's options too, so its driver is asked about each. */
#define EACH(name)                                                                                 \
    "for cc in $(IFS=:; find $PATH -maxdepth 1 -name " name " -o -name '" name "-[0-9]*' "         \
    "2>/dev/null | grep -v ccache | xargs realpath | sort -u); do "
#define CLANG_HELP(help)                                                                           \
    EACH("clang")                                                                                  \
    "$cc " help "; done | sed -nE "                                                                \
    "'s/^  (-[^ <]+) <.*/1 \\1/p; s/^  (-[^ <=]+)( {2,}.*)?$/0 \\1/p'"

static const struct list {
    const char *name, *line;
} lists[] = {
    { "clang", CLANG_HELP("--help-hidden") " | grep '^1'" },
    { "clang -cc1", CLANG_HELP("-cc1 --help") },
    { "gcc", EACH("gcc") "for o in $({ $cc --help=separate; $cc --help; } | grep -oE '^  "
                         "-[[:alpha:]_-]+[ <]' "
                         "| tr -d '<' | grep -vE '^  (--help|--target-help|-std)'); do "
                         "LC_ALL=C $cc '-###' $o 2>&1 | grep -q 'error: .*missing' && echo 1 $o || "
                         "echo 0 $o; "
                         "done; done" },
};

static void agrees_with_the_compiler(void **state)
{
    const struct list *list = *state;
    FILE *output = popen(list->line, "r");
    assert_non_null(output);
    size_t separate = 0, wrong = 0;
    for (char takes, option[200]; fscanf(output, " %c %199s", &takes, option) == 2;) {
        separate += takes == '1';
        whittle_strings words = { .items = (const char *[]){ option, "value" }, .count = 2 };
        if (whittle_argument_read(whittle_test_arena(), &words, 0).words.count !=
            1U + (takes == '1')) {
            print_error("%s %s\n", option, takes == '1' ? "takes a value" : "takes no value");
            wrong++;
        }
    }
    pclose(output);
    assert_int_equal(wrong, 0);
    assert_true(separate >= 30);
}

static void knows_the_level_in_force(void **state)
{
    static const char *const calls[][2] = {
        { "cc a.c", "-O0" },
        { "cc -O3 a.c -Os", "-Os" },
        { "clang -c k.cl", "-O2" },
        { "clang -x cl k", "-O2" },
        { "clang -O1 k.cl", "-O1" },
        { "clang -cl-opt-disable k.cl", "-O0" },
        { "cc -D cl a.c -o k.cl", "-O0" },
    };
    (void)state;
    for (size_t i = 0; i < WHITTLE_COUNT(calls); i++) {
        whittle_call call = parse(calls[i][0]);
        assert_string_equal(whittle_call_level(&call), calls[i][1]);
    }
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, text, check_row);
    WHITTLE_ADD_TEST(changes_make_new_calls);
    WHITTLE_ADD_TEST(knows_the_level_in_force);
    WHITTLE_ADD_ROWS(lists, name, agrees_with_the_compiler);
    return whittle_test_run(NULL, NULL);
}
