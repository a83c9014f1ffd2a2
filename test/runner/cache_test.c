/* The cache of compiler calls, with real compilers. */
#include "jobs.h"

#include <string.h>

static const char program[] = "#include \"word.h\"\n"
                              "int printf(const char *, ...);\n"
                              "int main(void) { printf(\"%d\\n\", WORD); }\n";

typedef struct result {
    whittle_outcome outcome;
    size_t compiled; /* calls of the compiler proper */
} result;

static result build(whittle_jobs *jobs, const char *line, whittle_caching caching)
{
    result out = { whittle_jobs_run(jobs, (whittle_command){ line, .caching = caching }) };

    WHITTLE_EACH (exec, &out.outcome.execs)
        out.compiled += whittle_ends_with(exec->program, "/cc1");
    return out;
}

static void expect(whittle_jobs *jobs, const char *line, const char *printed, size_t compiled)
{
    result got = build(jobs, line, WHITTLE_CACHE_REUSE);

    assert_string_equal(got.outcome.out.bytes, printed);
    assert_int_equal(got.compiled, compiled);
}

static void a_call_runs_again_only_if_what_it_read_has_changed(void **state)
{
    static const char line[] = "rm -f a.o p; gcc -Inear -Ifar -c a.c && gcc a.o -o p && ./p";

    whittle_jobs_write(*state, "a.c", program);
    whittle_jobs_write(*state, "far/word.h", "#define WORD 1\n");
    expect(*state, line, "1\n", 1);
    whittle_jobs_write(*state, "near/other.h", "");
    expect(*state, line, "1\n", 1);
    expect(*state, line, "1\n", 0);
    whittle_jobs_write(*state, "near/other.h", "unread\n");
    expect(*state, line, "1\n", 0);
    whittle_jobs_write(*state, "far/word.h", "#define WORD 2\n");
    expect(*state, line, "2\n", 1);
    whittle_jobs_write(*state, "far/word.h", "#define WORD 1\n");
    expect(*state, line, "1\n", 0);

    /* A header that was looked for and missed counts too. */
    whittle_jobs_write(*state, "near/word.h", "#define WORD 3\n");
    expect(*state, line, "3\n", 1);
    assert_int_equal(build(*state, line, WHITTLE_CACHE_RECORD).compiled, 1);
}

static void options_variables_and_embedded_files_count(void **state)
{
    whittle_jobs_write(*state, "a.c",
                       "#include <word.h>\n"
                       "__asm__(\".data\\ntext: .incbin \\\"text\\\"\\n.byte 0\\n.text\");\n"
                       "extern char text[];\nint printf(const char *, ...);\n"
                       "int main(void) { printf(\"%s%d\", text, WORD + MORE); }\n");
    whittle_jobs_write(*state, "one/word.h", "#define WORD 1\n");
    whittle_jobs_write(*state, "two/word.h", "#define WORD 2\n");
    whittle_jobs_write(*state, "text", "a");
    expect(*state, "CPATH=one gcc -DMORE=0 a.c && ./a.out", "a1", 1);
    expect(*state, "CPATH=one gcc -DMORE=4 a.c && ./a.out", "a5", 1);
    expect(*state, "CPATH=two gcc -DMORE=0 a.c && ./a.out", "a2", 1);
    expect(*state, "CPATH=one gcc -DMORE=0 a.c && ./a.out", "a1", 0);
    whittle_jobs_write(*state, "text", "b");
    expect(*state, "CPATH=one gcc -DMORE=0 a.c && ./a.out", "b1", 1);
}

static void messages_and_side_outputs_come_back(void **state)
{
    static const char line[] = "rm -f a.d a.o; gcc -MD -c a.c && cat a.d >/dev/null && echo both";

    whittle_jobs_write(*state, "a.c", "#warning look\n");
    for (size_t compiled = 2; compiled-- > 0;) {
        result got = build(*state, line, WHITTLE_CACHE_REUSE);
        assert_int_equal(got.compiled, compiled);
        assert_string_equal(got.outcome.out.bytes, "both\n");
        assert_true(whittle_text_contains(got.outcome.err, "look"));
        WHITTLE_EACH (exec, &got.outcome.execs) {
            assert_int_equal(exec->reads.count, exec->compiler);
            assert_int_equal(exec->writes.count, 2 * exec->compiler);
        }
    }
}

static void failures_scripts_and_standard_input_are_not_kept(void **state)
{
    whittle_jobs_write(*state, "bad.c", "int a = ;\n");
    whittle_jobs_write(*state, "a.c", "int a;\n");
    whittle_jobs_shell(*state, "cd \"$OUTSIDE\"; printf '#!/bin/sh\\nexec gcc \"$@\"\\n' >my-gcc; "
                               "chmod +x my-gcc");
    for (int i = 0; i < 2; i++) {
        expect(*state, "gcc -c bad.c; echo $?", "1\n", 1);
        expect(*state, "\"$OUTSIDE/my-gcc\" -c a.c", "", 1);
        expect(*state, "echo '#include \"a.c\"' | gcc -xc -c - -o a.o", "", 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WHITTLE_JOBS_TEST(a_call_runs_again_only_if_what_it_read_has_changed),
        WHITTLE_JOBS_TEST(options_variables_and_embedded_files_count),
        WHITTLE_JOBS_TEST(messages_and_side_outputs_come_back),
        WHITTLE_JOBS_TEST(failures_scripts_and_standard_input_are_not_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
