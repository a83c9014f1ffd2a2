/* Each variant below still has a working debug build and a release build that fails alike, so only
 * a guard can refuse it. The test checks that too: it asks before the diagnosis, and after. */
#include "modes/release/release.h"
#include "support/sandbox.h"

#include "base/fs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HEAD "int printf(const char *, ...);\nvoid *malloc(unsigned long);\nvolatile int one = 1;\n"

/* Prints 0 at -O0 and 1 at -O2. */
#define OVERFLOW                                                                                   \
    HEAD "__attribute__((noinline)) int fits(int a, int b) {\n"                                    \
         "  if (a < 0 || b < 0) return 2;\n  int c = a + b;\n  return c >= 0;\n}\n"
#define PRINT_FITS "  printf(\"%d\\n\", fits(2147483647, one));\n}\n"

#define PUNNING                                                                                    \
    HEAD "__attribute__((noinline)) int set(int *a, short *b) { *a = 1; *b = 2; return *a; }\n"    \
         "int main(void) {\n  int x;\n  void *volatile p = &x;\n  printf(\"%d\\n\", set(&x, "      \
         "p));\n}\n"

/* Keeps what the optimiser knows from the sanitizers and from -O0. */
#define KNOWS(variable) "__builtin_constant_p(" #variable ")"

typedef struct variant {
    const char *name, *source;
    bool accepted;
} variant;

static const struct row {
    const char *name, *original;
    whittle_cause cause;
    variant variants[6];
} rows[] = {
    { "a program with a fault keeps it and gains no other",
      OVERFLOW "int main(void) {\n  one = one;\n" PRINT_FITS,
      WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR,
      { { "smaller", OVERFLOW "int main(void) {\n" PRINT_FITS, true },
        { "out of bounds", OVERFLOW
          "int main(void) {\n  int *p = malloc(4);\n  volatile int x = p[one];\n" PRINT_FITS },
        { "uninitialised", OVERFLOW "int main(void) {\n  int *volatile p = malloc(4);\n"
                                    "  if (*p == 77) one = 1;\n" PRINT_FITS },
        { "a second overflow",
          OVERFLOW "int main(void) {\n  volatile int x = one + 2147483647;\n" PRINT_FITS },
        { "another cause", PUNNING } } },
    { "a hang does not become an endless loop",
      HEAD "int main(void) {\n  int n = 0;\n  for (int i = 1; i > 0; i += i) n += one;\n"
           "  return n != 31;\n}\n",
      WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR,
      { { "smaller", HEAD "int main(void) {\n  for (int i = 1; i > 0; i += i) one;\n}\n", true },
        { "endless in release",
          HEAD "int main(void) {\n  int k = 1;\n  if (" KNOWS(k) ") for (;;);\n}\n" } } },
    { "a program that no checker objects to stays so",
      HEAD "int main(void) {\n  int k = 1;\n  printf(\"%d\\n\", " KNOWS(k) ");\n}\n",
      WHITTLE_CAUSE_UNKNOWN,
      { { "aliasing", PUNNING },
        { "out of bounds", HEAD "int main(void) {\n  int k = 1, a[1] = { 0 }, b[4] = { 0 };\n"
                                "  volatile int x = a[one] + b[one];\n"
                                "  printf(\"%d\\n\", " KNOWS(k) ");\n}\n" },
        { "uninitialised", HEAD "int main(void) {\n  int k = 1, u, *volatile p = &u;\n"
                                "  printf(\"%d %d\\n\", *p == -16843010, " KNOWS(k) ");\n}\n" } } },
};

typedef struct subject {
    whittle_arena *arena;
    whittle_runner *runner;
    whittle_oracle *oracle;
    whittle_input input;
    whittle_finding finding;
} subject;

static whittle_fileset single(whittle_arena *arena, const char *source)
{
    whittle_fileset files = { 0 };
    WHITTLE_PUSH(arena, &files, (whittle_file){ "p.c", whittle_text_of(source), 0644 });
    return files;
}

static void succeed(whittle_status status, const whittle_error *error)
{
    if (status != WHITTLE_OK)
        fail_msg("%s", error->message);
}

static void open_subject(subject *self, const char *source)
{
    whittle_runner_options options = { .slots = 1, .helper_folder = whittle_test_helpers() };
    whittle_oracle_settings settings = { .debug = "gcc -O0 p.c -o d && ./d",
                                         .release = "gcc -O2 p.c -o r && ./r" };
    whittle_error error;

    *self = (subject){ whittle_arena_new(whittle_test_arena()) };
    self->input = (whittle_input){ "/nonexistent", "", single(self->arena, source) };
    succeed(whittle_runner_start(self->arena, &options, &self->runner, &error), &error);
    succeed(whittle_mode_open(&whittle_release_mode, self->arena, self->runner, &settings,
                              &self->input, &self->finding, &self->oracle, &error),
            &error);
}

static bool accepts(subject *self, const char *source, bool audits)
{
    whittle_fileset files = single(self->arena, source);
    whittle_trial trial = { self->arena, whittle_slot_take(self->runner), &files };
    whittle_error error;

    succeed(self->oracle->judge(self->oracle, &trial, &error), &error);
    if (audits && trial.answer == WHITTLE_ANSWER_YES)
        succeed(self->oracle->audit(self->oracle, &trial, &error), &error);
    whittle_slot_give(trial.slot);
    return trial.answer == WHITTLE_ANSWER_YES;
}

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_error error;
    subject self;

    open_subject(&self, row->original);
    for (const variant *each = row->variants; each->name; each++)
        if (!each->accepted && !accepts(&self, each->source, false))
            fail_msg("\"%s\" does not show the failure", each->name);
    assert_false(accepts(&self, "int main(void) { for (;;); }\n", false));

    succeed(self.oracle->diagnose(self.oracle, &self.finding, &error), &error);
    assert_int_equal(self.finding.cause, row->cause);
    for (const variant *each = row->variants; each->name; each++) {
        if (accepts(&self, each->source, true) != each->accepted)
            fail_msg("\"%s\" is wrongly %s", each->name, each->accepted ? "refused" : "accepted");

        /* What the audit has refused once, the cheap checks refuse from then on. */
        if (!each->accepted)
            assert_false(accepts(&self, each->source, false));
    }
    whittle_arena_free(self.arena);
}

/* Every compiler in PATH would be asked, and Valgrind. */
static bool hide_other_tools(void)
{
    static const char *const kept[] = { "gcc", "clang", "as", "ld" };
    whittle_arena *arena = whittle_test_arena();

    for (size_t i = 0; i < WHITTLE_COUNT(kept); i++) {
        const char *path = whittle_path_search(arena, kept[i]);
        if (path && symlink(path, kept[i]) != 0)
            return false;
    }
    return setenv("PATH", whittle_path_real(arena, "."), 1) == 0;
}

int main(void)
{
    void *folder;

    WHITTLE_ADD_ROWS(rows, name, check_row);
    if (whittle_test_enter_sandbox(&folder) != 0 || !hide_other_tools())
        return EXIT_FAILURE;
    int failures = whittle_test_run(NULL, NULL);
    return whittle_test_leave_sandbox(&folder) + failures;
}
