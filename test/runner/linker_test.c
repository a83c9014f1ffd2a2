/* A watched link gives the program, and the messages, of one that is not watched. */
#include "jobs.h"

static const struct row {
    const char *name, *source, *options;
    const char *quick; /* "yes\n" if the trimmed libraries are enough; NULL if nothing links */
} rows[] = {
    { "a variable with several names",
      "#include <stdio.h>\n#include <stdlib.h>\nextern char **environ;\n"
      "int main(void) { clearenv(); setenv(\"A\", \"b\", 1); fputs(*environ, stdout); }",
      "", "yes\n" },
    { "a function of the C library, overridden",
      "#include <stdio.h>\n#include <string.h>\nchar heap[1 << 16], *next = heap;\n"
      "void *malloc(size_t size) { return (next += size) - size; }\n"
      "int main(void) { printf(\"%d\", strdup(\"a\") == heap); }",
      "-fno-builtin", "yes\n" },
    { "a function with several versions",
      "#include <math.h>\n#include <stdio.h>\n"
      "int main(int count, char **words) { printf(\"%g\", pow(count + 1, 0.5)); }",
      "-lm", "yes\n" },
    { "a weak import",
      "int puts(const char *) __attribute__((weak));\nint main(void) { puts(\"a\"); }", "",
      "yes\n" },
    { "a library that comes before the objects", "int a[2];\nint main(int n) { return a[n]; }",
      "-w -fsanitize=address", "yes\n" },
    { "what a member of an archive imports",
      "#include <stdio.h>\n#include <stdlib.h>\nvoid end(void) { puts(\"a\"); }\n"
      "int main(void) { atexit(end); }",
      "", "no\n" },
    { "a warning", "#include <stdio.h>\nint main(void) { return !tmpnam(0); }", "", "no\n" },
    { "optimisation at the link", "int main(void) { return 0; }", "-flto", "no\n" },
    { "a missing function", "int f(void);\nint main(void) { return f(); }", "", NULL },
};

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_outcome outcomes[2];
    void *jobs;

    assert_int_equal(whittle_jobs_setup(&jobs), 0);
    whittle_jobs_write(jobs, "a.c", row->source);
    whittle_jobs_shell(jobs, whittle_format(whittle_test_arena(), "gcc -c a.c %s", row->options));

    /* A linker script is the only way to see a symbol that no object names. */
    const char *line = whittle_format(
        whittle_test_arena(),
        "gcc a.o %s '-Wl,--defsym,whole=DEFINED(qsort)' && ./a.out && nm -D a.out | cut -c 18-",
        row->options);
    for (size_t watch = 0; watch < 2; watch++)
        outcomes[watch] = whittle_jobs_run(jobs, (whittle_command){ line, .watch = watch });
    assert_int_equal(outcomes[0].code == 0, row->quick != NULL);
    assert_int_equal(outcomes[1].code, outcomes[0].code);
    assert_string_equal(outcomes[1].out.bytes, outcomes[0].out.bytes);
    assert_string_equal(outcomes[1].err.bytes, outcomes[0].err.bytes);
    if (row->quick)
        assert_string_equal(
            whittle_jobs_shell(jobs, "nm a.out | grep -q '0 A whole' && echo yes || echo no"),
            row->quick);
    whittle_jobs_teardown(&jobs);
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, name, check_row);
    return whittle_test_run(NULL, NULL);
}
