/* test.sh and whittle give the same answer to each set of reports. */
#include "diagnose/scripts/script.h"
#include "support/sandbox.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

extern const char whittle_embedded_allow_sh[];

#define OVERFLOW "a.c:1:2: runtime error: signed integer overflow: 1 + 2147483647\n"
#define SHIFT "a.c:2:2: runtime error: shift exponent 32 is too large\n"
#define NOVEL "a.c:3:2: runtime error: something new\n"
#define GARBAGE                                                                                    \
    "==9== Conditional jump or move depends on uninitialised value(s)\n==9==    at 0x4\n"
#define LOADER                                                                                     \
    "==9== Invalid read of size 8\n==9==    at 0x4: strncmp (strcmp.S:1)\n==9==    by 0x5: "       \
    "is_dst (dl-load.c:2)\n"
#define SYMPTOM "==1==ERROR: AddressSanitizer: FPE on unknown address 0\n"

static const struct row {
    const char *name, *original, *candidate;
    const whittle_defect_kind *required;
    bool holds;
} rows[] = {
    { "clean stays clean", "", "uninitialised, says the program\n", NULL, true },
    { "a first defect", "", SHIFT, NULL, false },
    { "a fatal signal is no defect", "", SYMPTOM, NULL, true },
    { "a defect may go", OVERFLOW SHIFT, SHIFT, NULL, true },
    { "the blamed one may not", OVERFLOW SHIFT, SHIFT, &whittle_defect_overflow, false },
    { "the blamed one stays", OVERFLOW OVERFLOW, OVERFLOW, &whittle_defect_overflow, true },
    { "one more of a kind", OVERFLOW, OVERFLOW OVERFLOW, &whittle_defect_overflow, false },
    { "another kind in its place", OVERFLOW, SHIFT, NULL, false },
    { "garbage spreads", GARBAGE, GARBAGE GARBAGE, &whittle_defect_uninitialised, true },
    { "the loader is no part of the program", "", LOADER, NULL, true },
    { "nor does it hide the next report", "", LOADER GARBAGE, NULL, false },
    { "an unnamed kind takes only what is left", NOVEL OVERFLOW, OVERFLOW NOVEL, NULL, true },
};

static whittle_observation run_with(whittle_arena *arena, const char *reports)
{
    return (whittle_observation){
        .comparison = WHITTLE_WORKS,
        .defects = whittle_defects_read(arena, whittle_defect_reader_new(arena),
                                        whittle_text_of(reports), &(whittle_fileset){ 0 }),
    };
}

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_arena *arena = whittle_test_arena();
    static const whittle_checker valgrind = { .launcher = "valgrind" };
    whittle_probe probe = { .seen = run_with(arena, row->original),
                            .setup.checker = strstr(row->candidate, "==9==") ? &valgrind : NULL };
    whittle_guard guard = { .probe = &probe, .accepted = WHITTLE_WORKS, .required = row->required };
    whittle_observation candidate = run_with(arena, row->candidate);
    whittle_buffer script = { .arena = arena };

    assert_int_equal(whittle_guard_holds(&guard, &candidate), row->holds);

    whittle_buffer_string(&script, whittle_embedded_allow_sh);
    whittle_script_allow_reports(&script, &guard, "printed");
    whittle_test_put("printed", row->candidate);
    int status = system(whittle_buffer_view(&script).bytes);
    assert_int_equal(WEXITSTATUS(status), !row->holds);
}

int main(void)
{
    void *folder;

    WHITTLE_ADD_ROWS(rows, name, check_row);
    if (whittle_test_enter_sandbox(&folder) != 0)
        return EXIT_FAILURE;
    int failures = whittle_test_run(NULL, NULL);
    return whittle_test_leave_sandbox(&folder) + failures;
}
