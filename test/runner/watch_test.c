/* Watching, with real compilers. */
#include "jobs.h"
#include "runner/compilers.h"

#include <signal.h>
#include <string.h>

static const char hello[] = "#include <stdio.h>\n"
                            "#ifndef WORD\n#define WORD 1\n#endif\n"
                            "int main(void) { printf(\"%d\\n\", WORD); }\n";

static void need(const char *program)
{
    if (!whittle_path_search(whittle_test_arena(), program))
        skip();
}

static whittle_execs only(const whittle_outcome *outcome, bool compiler)
{
    whittle_execs chosen = { 0 };
    WHITTLE_EACH (exec, &outcome->execs)
        if (compiler ? exec->compiler : exec->built)
            WHITTLE_PUSH(whittle_test_arena(), &chosen, *exec);
    return chosen;
}

static whittle_outcome quietly(whittle_jobs *jobs, whittle_command command)
{
    command.watch = true;
    whittle_outcome outcome = whittle_jobs_run(jobs, command);
    assert_string_equal(outcome.err.bytes, "");
    assert_int_equal(outcome.err.size, 0);
    assert_int_equal(outcome.ending, WHITTLE_EXITED);
    assert_int_equal(outcome.code, 0);
    return outcome;
}

static void knows_compilers_by_name(void **state)
{
    (void)state;
    static const char *const compilers[] = {
        "cc",       "/opt/gcc/bin/gcc",
        "./xgcc",   "aarch64-linux-gnu-gcc-12",
        "clang-14", "clang++-3.9",
        "gcc12",    "x86_64-w64-mingw32-gcc-posix",
        "pcc",      "i386-tcc",
        "nvcc",     "gfortran-12",
        "avr-g++",  "c99",
        "gcc-mp-9", "x86_64-pc-solaris2.11-gcc",
    };
    static const char *const others[] = {
        "cc1",         "cc1plus",  "gcc-ar-12", "clang-format-14", "clang-tidy", "ccache",
        "test-gcc.sh", "/gcc/run", "main.cc",   "collect2",        "accc",       "",
    };
    for (size_t i = 0; i < WHITTLE_COUNT(compilers); i++)
        if (!whittle_program_is_compiler(compilers[i]))
            fail_msg("%s is a compiler", compilers[i]);
    for (size_t i = 0; i < WHITTLE_COUNT(others); i++)
        if (whittle_program_is_compiler(others[i]))
            fail_msg("%s is no compiler", others[i]);
}

static void sees_a_compiler_however_it_is_called(void **state)
{
    need("make"), need("ccache"), need("python3");
    whittle_jobs_write(*state, "src/a.c", "");
    whittle_jobs_write(*state, "src/Makefile", "all:\n\t@cc -E a.c\n");
    whittle_jobs_write(*state, "check-gcc", "#!/bin/sh\ncd src; cc -E a.c\n");
    static const char *const lines[] = {
        "cd src && $(command -v cc) -E a.c",
        "make -s -C src",
        "./check-gcc",
        "cd src; env -i PATH=\"$PATH\" timeout 60 cc -E a.c",
        "cd src; ccache cc -E a.c",
        "cd src; python3 -c 'import subprocess; subprocess.run([\"cc\", \"-E\", \"a.c\"])'",
        "cd src; python3 -c 'import os; os.system(\"cc -E a.c\")'",
    };
    for (size_t i = 0; i < WHITTLE_COUNT(lines); i++) {
        whittle_outcome outcome = quietly(*state, (whittle_command){ lines[i] });
        whittle_execs calls = only(&outcome, true);
        if (calls.count != 1)
            fail_msg("%zu compiler calls in: %s", calls.count, lines[i]);
        assert_int_equal(calls.items->program[0], '/');
        assert_string_equal(calls.items->folder, "src");
        assert_int_equal(calls.items->arguments.count, 3);
        assert_string_equal(calls.items->arguments.items[2], "a.c");
    }
}

static void an_unwatched_command_has_no_library(void **state)
{
    assert_string_equal(whittle_jobs_shell(*state, "grep -c whittle-watch /proc/$$/maps; true"),
                        "0\n");
}

static void changes_every_compiler_call(void **state)
{
    need("tcc");
    whittle_jobs_write(*state, "a.c", hello);
    const char *add[] = { "-DWORD=7" }, *drop[] = { "--no-such-flag" };
    whittle_override override = { { add, 1 }, { drop, 1 } };
    whittle_command command = { "cc --no-such-flag a.c && ./a.out", .override = &override };
    assert_string_equal(quietly(*state, command).out.bytes, "7\n");

    override.compiler = "tcc";
    const char *direct[] = { "cc", "-w", "--no-such-flag", "-xc", "-E", "-P", "a.c" };
    whittle_outcome outcome =
        quietly(*state, (whittle_command){ .arguments = { direct, 7 }, .override = &override });
    assert_true(whittle_text_contains(outcome.out, ", 7)"));
    assert_true(whittle_ends_with(only(&outcome, true).items->program, "/tcc"));

    override.compiler = "no-such-compiler";
    assert_int_not_equal(whittle_jobs_run(*state, command).code, 0);
}

static void tells_the_programs_output_from_the_builds(void **state)
{
    whittle_jobs *jobs = *state;
    whittle_file tool = { "tool", whittle_text_of("#!/bin/sh\necho build\n"), 0755 };
    whittle_input input = { .files = { &tool, 1 } };
    whittle_slot_fill(jobs->slot, &input, &input.files, &jobs->error);
    whittle_jobs_write(jobs, "a.c", hello);
    whittle_command command = { "./tool; echo warn >&2; cc a.c; ./a.out | cat; ./a.out",
                                .watch = true };
    whittle_outcome outcome = whittle_jobs_run(jobs, command);
    assert_true(whittle_text_is(outcome.out, "build\n1\n1\n"));
    assert_true(whittle_text_is(outcome.err, "warn\n"));
    whittle_execs built = only(&outcome, false);
    assert_int_equal(built.count, 2);
    assert_int_equal(built.items[0].out_offset, 6);
    assert_int_equal(built.items[0].err_offset, 5);
    assert_int_equal(built.items[1].out_offset, 8);
}

static void leaves_sanitized_and_static_programs_alone(void **state)
{
    whittle_jobs_write(*state, "a.c", hello);
    whittle_command command = { "cc -fsanitize=address a.c && cp a.out $OUTSIDE && "
                                "export ASAN_OPTIONS=detect_leaks=0 && ./a.out && $OUTSIDE/a.out "
                                "&& cc -static a.c && ./a.out" };
    assert_string_equal(quietly(*state, command).out.bytes, "1\n1\n1\n");
}

#ifndef WHITTLE_SANITIZED
static void follows_a_program_into_an_emulator(void **state)
{
    need("aarch64-linux-gnu-gcc"), need("qemu-aarch64");
    whittle_jobs_write(*state, "a.c", hello);
    whittle_outcome outcome =
        quietly(*state, (whittle_command){ "aarch64-linux-gnu-gcc a.c && "
                                           "qemu-aarch64 -L /usr/aarch64-linux-gnu ./a.out" });
    assert_string_equal(outcome.out.bytes, "1\n");
    whittle_execs built = only(&outcome, false);
    assert_int_equal(built.count, 1);
    assert_int_equal(built.items->built_argument, 3);
}
#endif

static void limits_the_cpu_of_built_programs_only(void **state)
{
    whittle_jobs_write(*state, "a.c",
                       "#include <time.h>\n"
                       "int main(void) { while (clock() < CLOCKS_PER_SEC / 3); }");
    whittle_command command = { "cc a.c && cp a.out $OUTSIDE && $OUTSIDE/a.out",
                                .built_cpu_limit = 0.02 };
    quietly(*state, command);
    command.shell = "./a.out; true";
    assert_int_equal(whittle_jobs_run(*state, command).ending, WHITTLE_OUT_OF_CPU);
    command = (whittle_command){ "$OUTSIDE/a.out; true", .cpu_limit = 0.02 };
    assert_int_equal(whittle_jobs_run(*state, command).ending, WHITTLE_OUT_OF_CPU);
}

static whittle_fault fault_of(whittle_jobs *jobs, const char *how, int signal)
{
    whittle_command command = { whittle_format(jobs->arena, "./a.out %s; exit $?", how),
                                .locate_faults = true };
    whittle_outcome outcome = whittle_jobs_run(jobs, command);
    assert_int_equal(outcome.code, 128 + signal);
    assert_int_equal(outcome.faults.count, 1);
    whittle_fault fault = outcome.faults.items[0];
    assert_int_equal(fault.signal, signal);
    assert_true(whittle_ends_with(fault.program, "/work/a.out"));
    assert_string_equal(fault.module, fault.program);
    return fault;
}

static void locates_a_bare_signal(void **state)
{
    whittle_jobs_write(*state, "a.c",
                       "#include <stdlib.h>\n#include <string.h>\n"
                       "char *volatile null;\n"
                       "int deep(int n) { return n < 0 ? 0 : deep(n + 1) + 1; }\n"
                       "int main(int count, char **words) { switch (*words[1]) {\n"
                       "case 'w': *null = 1; case 's': return strlen(null);\n"
                       "case 'a': abort(); case 'b': abort(); default: return deep(0); } }\n");
    whittle_jobs_shell(*state, "cc -O0 a.c");
    whittle_fault write = fault_of(*state, "w", SIGSEGV);
    assert_false(write.stack_overflow);
    assert_int_equal(write.offset, fault_of(*state, "w", SIGSEGV).offset);
    assert_int_not_equal(write.offset, fault_of(*state, "s", SIGSEGV).offset);
    assert_int_not_equal(fault_of(*state, "a", SIGABRT).offset,
                         fault_of(*state, "b", SIGABRT).offset);
    assert_true(fault_of(*state, "d", SIGSEGV).stack_overflow);
}

static void works_from_a_folder_with_a_space_in_its_name(void **state)
{
    whittle_jobs *jobs = *state;
    whittle_jobs_shell(jobs,
                       "mkdir \"$OUTSIDE/my tools\"; "
                       "cp \"$WHITTLE_TEST_HELPERS/whittle-watch.so\" \"$OUTSIDE/my tools\"; "
                       "cd \"$OUTSIDE/my tools\"; ln -s \"$WHITTLE_TEST_HELPERS/whittle-runner\" "
                       "\"$WHITTLE_TEST_HELPERS/whittle-cache\" .");
    whittle_runner_options options = { .helper_folder = whittle_path_join(
                                           jobs->arena, jobs->outside, "my tools") };
    assert_int_equal(whittle_runner_start(jobs->arena, &options, &jobs->runner, &jobs->error),
                     WHITTLE_OK);
    jobs->slot = whittle_slot_take(jobs->runner);
    whittle_outcome outcome = quietly(jobs, (whittle_command){ "cc -dumpmachine; true" });
    assert_int_equal(only(&outcome, true).count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knows_compilers_by_name),
        WHITTLE_JOBS_TEST(sees_a_compiler_however_it_is_called),
        WHITTLE_JOBS_TEST(an_unwatched_command_has_no_library),
        WHITTLE_JOBS_TEST(changes_every_compiler_call),
        WHITTLE_JOBS_TEST(tells_the_programs_output_from_the_builds),
        WHITTLE_JOBS_TEST(leaves_sanitized_and_static_programs_alone),
#ifndef WHITTLE_SANITIZED
        WHITTLE_JOBS_TEST(follows_a_program_into_an_emulator),
#endif
        WHITTLE_JOBS_TEST(limits_the_cpu_of_built_programs_only),
        WHITTLE_JOBS_TEST(locates_a_bare_signal),
        WHITTLE_JOBS_TEST(works_from_a_folder_with_a_space_in_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
