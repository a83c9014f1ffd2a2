#include "modes/release/probes/features.h"

#include "base/fs.h"
#include "support/support.h"
#include "toolchain/symbols.h"

static const struct row {
    const char *name, *source;
    unsigned features;
    const char *import;
} rows[] = {
    { "a thread", "void f(void) { pthread_create(&t, 0, g, 0); }", WHITTLE_HAS_THREADS },
    { "in a macro", "#define START thrd_create(&t, g, 0)\n", WHITTLE_HAS_THREADS },
    { "a declaration, a comment and a string",
      "int pthread_create(int); /* clock() */ char s[] = \"signal(SIGINT, f)\";" },
    { "OpenMP, by its symbols", "", WHITTLE_HAS_THREADS | WHITTLE_HAS_OPENMP, "GOMP_parallel" },
    { "a clock", "long clock(void); long f(void) { return clock(); }", WHITTLE_HAS_CLOCK },
    { "the program's own clock", "int clock(void) { return 1; } int f(void) { return clock(); }" },
    { "a variable named clock", "int f(int clock) { return clock + (1); }" },
    { "an address", "char s[] = \"at %-16p\";", WHITTLE_HAS_ADDRESS_FORMAT },
    { "a remainder", "int f(int p) { return 1234u%p; }" },
    { "a cast", "int f(long *p) { return *(int *)p; }", WHITTLE_HAS_PUNNING },
    { "a pointer to void", "void const *p;", WHITTLE_HAS_PUNNING },
    { "plain and null pointers", "int f(int *p) { return p == (void *)0 ? 0 : *p * 2; }" },
    { "a percentage", "char s[] = \"5%%p\";" },
};

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_arena *arena = whittle_test_arena();
    whittle_fileset files = { 0 };
    whittle_strings imports = { 0 };

    WHITTLE_PUSH(arena, &files,
                 (whittle_file){ .name = "p.c", .text = whittle_text_of(row->source) });
    if (row->import)
        WHITTLE_PUSH(arena, &imports, row->import);
    assert_int_equal(
        whittle_features_of(
            whittle_snapshot_build(arena, whittle_program_new(arena, &files, false)), &imports),
        row->features);
}

static void reads_the_imports_of_a_program(void **state)
{
    whittle_arena *arena = whittle_test_arena();
    whittle_strings imports = { 0 }, none = { 0 };
    whittle_error error;
    whittle_text file;

    (void)state;
    if (sizeof(void *) != 8)
        skip();
    assert_int_equal(whittle_file_read(arena, "/proc/self/exe", &file, &error), WHITTLE_OK);
    whittle_symbols_imported(arena, file, &imports);
    assert_true(whittle_strings_contain(&imports, "_cmocka_run_group_tests"));
    assert_false(whittle_strings_contain(&imports, "main"));

    /* The table of sections is at the end. */
    for (file.size /= 2; file.size > 0; file.size /= 2)
        whittle_symbols_imported(arena, file, &none);
    assert_int_equal(none.count, 0);
}

int main(void)
{
    WHITTLE_ADD_TEST(reads_the_imports_of_a_program);
    WHITTLE_ADD_ROWS(rows, name, check_row);
    return whittle_test_run(NULL, NULL);
}
