#include "support/support.h"

#include "base/shell.h"
#include "modes/release/recipe.h"

/* `make check` has made the calls in /job, and has then run the last of them in `folder`. */
static const struct row {
    const char *name, *calls[4], *folder, *input, *line;
} rows[] = {
    { "a library of the build's own gives way to its sources",
      { "cc -shared b.c -o libb.so", "cc a.c -lb -lm -o t", "./t" },
      "",
      "/dev/null",
      "cc b.c a.c -lm && ./a.out" },
    { "also if its name is joined to -o",
      { "cc -shared b.c -olibb.so", "cc a.c -lb -lm -ot", "./t" },
      "",
      "/dev/null",
      "cc b.c a.c -lm && ./a.out" },
    { "and so does an archive",
      { "cc -c b.c", "ar rc libb.a b.o", "cc a.c -lb -o t", "./t" },
      "",
      "/dev/null",
      "cc b.c a.c && ./a.out" },
    { "the run keeps its input",
      { "cc a.c -o t", "./t 'x y'" },
      "",
      "/job/in.txt",
      "cc a.c && ./a.out 'x y' <in.txt" },
    { "paths into the job become relative",
      { "cc a.c -o out/t", "./t /job/x" },
      "out",
      "/job/in.txt",
      "cc a.c && mkdir -p out && cd out && ../a.out ../x <../in.txt" },
    { "a pipe is left out", { "cc a.c -o t", "./t" }, "", "pipe:[7]", "cc a.c && ./a.out" },
};

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_arena *arena = whittle_test_arena();
    whittle_file sources[] = { { .name = "a.c" }, { .name = "b.c" } };
    whittle_input input = { .files = { .items = sources, .count = WHITTLE_COUNT(sources) } };
    whittle_release release = { .diagnosis.input = &input, .builds.lines = { "make check" } };
    whittle_subject subject = { .diagnosis = &release.diagnosis,
                                .arena = arena,
                                .files = &input.files,
                                .commands = &release.builds };
    whittle_execs *execs = &subject.sides[WHITTLE_FAILING].outcome.execs;

    for (size_t i = 0; i == 0 || (i < WHITTLE_COUNT(row->calls) && row->calls[i]); i++)
        WHITTLE_PUSH(arena, execs,
                     (whittle_exec){ .arguments = whittle_shell_split(arena, row->calls[i]),
                                     .folder = "",
                                     .compiler = whittle_starts_with(row->calls[i], "cc ") });
    whittle_exec *program = &execs->items[execs->count - 1];
    program->program = "/job/t";
    program->folder = row->folder;
    program->input = row->input;
    whittle_program_run run = { .folder = "/job", .program = program };
    subject.sides[WHITTLE_FAILING].details = &run;

    whittle_recipe recipe = whittle_recipe_of(&subject, WHITTLE_FAILING);
    assert_string_equal(whittle_recipe_line(arena, &recipe, NULL), row->line);
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, name, check_row);
    return whittle_test_run(NULL, NULL);
}
