#include "support/support.h"

#include "base/shell.h"
#include "modes/release/project/build.h"

/* The build makes a shared library, and a program whose link does not name it. */
static const struct row {
    const char *name, *source;
    bool needs_library;
} rows[] = {
    { "a call of dlopen", "int main() { dlopen(\"./p.so\", 1); }", true },
    { "a call through libltdl", "int main() { lt_dlopenext(\"p\"); }", true },
    { "a call through GLib, in a macro", "#define LOAD g_module_open_full\n", true },
    { "no call", "int main() {}", false },
    { "a comment", "/* No dlopen() here. */ int main() {} // nor g_module_open()", false },
    { "a string", "int main() { puts(\"built without dlopen\"); }", false },
};

static whittle_exec compiler_call(const char *line, const char *output)
{
    whittle_arena *arena = whittle_test_arena();
    return (whittle_exec){ .program = "/bin/cc",
                           .arguments = whittle_shell_split(arena, line),
                           .folder = "",
                           .compiler = true,
                           .writes = whittle_shell_split(arena, output) };
}

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_arena *arena = whittle_test_arena();
    whittle_exec seen[] = { compiler_call("cc -shared p.c -o p.so", "/job/p.so"),
                            compiler_call("cc a.c", "/job/a.out"),
                            { .program = "/job/a.out", .folder = "", .built = true } };
    whittle_execs execs = { .items = seen, .count = WHITTLE_COUNT(seen) };
    whittle_input input = { .root = "/input" };
    whittle_build build = { .home = "/job",
                            .leftovers.products =
                                whittle_shell_split(arena, "/job/a.out /job/p.so") };

    WHITTLE_PUSH(arena, &input.files,
                 (whittle_file){ .name = "a.c", .text = whittle_text_of(row->source) });
    assert_true(whittle_build_learn(arena, &input, &execs, &seen[2], &seen[2], &build));
    assert_int_equal(build.links.count, 1 + row->needs_library);
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, name, check_row);
    return whittle_test_run(NULL, NULL);
}
