#include "modes/release/project/suite.h"

#include "base/dictionary.h"
#include "base/fs.h"
#include "base/shell.h"
#include "modes/release/project/invocation.h"

#include <string.h>
#include <unistd.h>

/* The working side's runs with one label. */
typedef struct queue {
    WHITTLE_LIST(const whittle_exec *) execs;
    size_t taken;
} queue;

/* Without the folders that `program` lies in, which may be named after its side. */
static void add_path(whittle_buffer *label, const char *path, const char *program)
{
    for (size_t size; *path; path += size + (path[size] == '/')) {
        size = strcspn(path, "/");
        if (size > 0 && !strstr(program, whittle_format(label->arena, "/%.*s/", (int)size, path)))
            whittle_buffer_format(label, "%.*s/", (int)size, path);
    }
    whittle_buffer_string(label, " ");
}

/* Its name, arguments, folder and input, in a form that is the same for both sides. */
static whittle_text label_of(whittle_arena *arena, const whittle_exec *test)
{
    const char *program = test->built_argument == 0
                              ? test->program
                              : whittle_format(arena, "/%s/%s", test->folder,
                                               test->arguments.items[test->built_argument]);
    whittle_buffer label = { .arena = arena };

    whittle_buffer_format(&label, "%s %zu ", whittle_path_base(program),
                          test->arguments.count - test->built_argument);
    for (size_t i = test->built_argument + 1; i < test->arguments.count; i++)
        add_path(&label, test->arguments.items[i], program);
    add_path(&label, test->folder, program);
    add_path(&label, test->input && *test->input == '/' ? test->input : "", program);
    return whittle_buffer_view(&label);
}

/* Runs with one label may differ in their variables, so they are paired in order. */
static const whittle_exec *take_twin(whittle_arena *arena, const whittle_dictionary *twins,
                                     const whittle_exec *test)
{
    queue *waiting = whittle_dictionary_get(twins, label_of(arena, test));
    return waiting && waiting->taken < waiting->execs.count ? waiting->execs.items[waiting->taken++]
                                                            : NULL;
}

static whittle_dictionary queue_up(whittle_arena *arena, const whittle_execs *execs)
{
    whittle_dictionary twins = { .arena = arena };

    WHITTLE_EACH (exec, execs) {
        if (!whittle_program_is_own(exec))
            continue;
        whittle_text label = label_of(arena, exec);
        whittle_dictionary_put(&twins, label, WHITTLE_NEW(arena, queue));
        queue *waiting = whittle_dictionary_get(&twins, label);
        WHITTLE_PUSH(arena, &waiting->execs, exec);
    }
    return twins;
}

whittle_suite whittle_suite_of(whittle_arena *arena, const whittle_observation first[2],
                               const whittle_strings *usual)
{
    whittle_dictionary twins = queue_up(arena, &first[WHITTLE_WORKING].outcome.execs);
    whittle_suite suite = { 0 };

    WHITTLE_EACH (exec, &first[WHITTLE_FAILING].outcome.execs) {
        const whittle_exec *twin =
            whittle_program_is_own(exec) ? take_twin(arena, &twins, exec) : NULL;
        if (!twin)
            continue;
        whittle_suite_run run = { .execs = { [WHITTLE_FAILING] = exec, [WHITTLE_WORKING] = twin } };
        for (whittle_side side = WHITTLE_FAILING; side <= WHITTLE_WORKING; side++) {
            const whittle_program_run *line = first[side].details;
            run.lacks_input |= !whittle_invocation_of_exec(arena, line->folder, usual,
                                                           run.execs[side], &run.sides[side]);
        }
        WHITTLE_PUSH(arena, &suite, run);
    }
    return suite;
}

/* As a rule, runs with one label differ in their input alone, so the first stands for all. */
whittle_suite whittle_suite_with_input(whittle_arena *arena, const whittle_suite *suite,
                                       const whittle_execs *tapped)
{
    whittle_dictionary lacking = { .arena = arena };
    whittle_suite fed = { 0 };

    WHITTLE_EACH (run, suite)
        if (run->lacks_input)
            whittle_dictionary_put(&lacking, label_of(arena, run->execs[WHITTLE_FAILING]), run);
    WHITTLE_EACH (exec, tapped) {
        const whittle_suite_run *like =
            exec->piped.bytes ? whittle_dictionary_get(&lacking, label_of(arena, exec)) : NULL;
        if (!like)
            continue;
        whittle_suite_run run = *like;
        run.lacks_input = false;
        if (whittle_invocation_feed(arena, exec->piped, &run.sides[WHITTLE_FAILING]) &&
            whittle_invocation_feed(arena, exec->piped, &run.sides[WHITTLE_WORKING]))
            WHITTLE_PUSH(arena, &fed, run);
    }
    return fed;
}

/* Of `file` or `--option=file`; NULL of any other option. */
static const char *file_in(const whittle_exec *test, size_t argument)
{
    const char *word = test->arguments.items[test->built_argument + argument];
    const char *value = *word != '-' ? word : strchr(word, '=') ? strchr(word, '=') + 1 : "";
    return *value && *value != '-' ? value : NULL;
}

/* The suite may have removed it again. */
static bool may_be_output(whittle_arena *arena, const whittle_input *input,
                          const whittle_program_run *line, const char *path)
{
    const whittle_build build = { .home = line->folder, .leftovers = line->leftovers };
    const char *name = whittle_path_below(line->folder, path);

    WHITTLE_EACH (file, &line->leftovers.late)
        if (strcmp(file->path, path) == 0)
            return true;
    return access(name ? whittle_path_join(arena, input->root, name) : path, F_OK) != 0 &&
           !whittle_leftovers_find(arena, &build, path);
}

whittle_suite whittle_suite_with_outputs(whittle_arena *arena, const whittle_suite *suite,
                                         const whittle_input *input,
                                         const whittle_program_run *line)
{
    whittle_suite printing = { 0 };

    WHITTLE_EACH (run, suite) {
        const whittle_exec *test = run->execs[WHITTLE_FAILING];
        for (size_t i = 1; !run->lacks_input && test->built_argument + i < test->arguments.count;
             i++) {
            const char *files[] = { file_in(run->execs[0], i), file_in(run->execs[1], i) };
            if (!files[0] || !files[1] ||
                !may_be_output(arena, input, line,
                               whittle_path_absolute(arena, run->sides[WHITTLE_FAILING].folder,
                                                     files[WHITTLE_FAILING])))
                continue;
            whittle_suite_run with = { .execs = { run->execs[0], run->execs[1] },
                                       .sides = { run->sides[0], run->sides[1] } };
            for (size_t side = 0; side < WHITTLE_COUNT(files); side++)
                with.sides[side].after =
                    whittle_format(arena, "%s && cat %s", with.sides[side].after,
                                   whittle_shell_quote(arena, files[side]));
            WHITTLE_PUSH(arena, &printing, with);
        }
    }
    return printing;
}

whittle_screening whittle_screening_of(whittle_arena *arena, const whittle_suite *suite,
                                       const whittle_suite_run *run)
{
    whittle_screening screening = { 0 };

    WHITTLE_EACH (other, suite)
        if (!other->lacks_input && !other->screened &&
            strcmp(other->execs[WHITTLE_FAILING]->program, run->execs[WHITTLE_FAILING]->program) ==
                0)
            WHITTLE_PUSH(arena, &screening, other);
    return screening;
}

whittle_invocation whittle_screening_invocation(whittle_arena *arena,
                                                const whittle_screening *screening,
                                                whittle_side side, const char *home)
{
    whittle_buffer all = { .arena = arena };

    WHITTLE_EACH (run, screening) {
        whittle_build alone = { .home = home, .run = (*run)->sides[side] };
        whittle_buffer_format(&all, "(%s) 2>/dev/null; echo \" $?\"\n",
                              whittle_invocation_line(arena, &alone, home, NULL));
    }
    return (whittle_invocation){ .folder = home,
                                 .setting = "",
                                 .before = "",
                                 .program = whittle_buffer_view(&all).bytes,
                                 .after = "" };
}

/* Of each run that came to its end, with its status. */
static whittle_texts outputs_of(whittle_arena *arena, const whittle_observation *seen)
{
    const char *folder = ((const whittle_program_run *)seen->details)->folder;
    whittle_text out = seen->outcome.out;
    whittle_texts all = { 0 };
    size_t end = out.size;

    WHITTLE_EACH (exec, &seen->outcome.execs)
        if (exec->built)
            WHITTLE_PUSH(arena, &all, (whittle_text){ out.bytes + exec->out_offset, 0 });
    for (size_t i = all.count; i-- > 0;) {
        size_t begin = WHITTLE_MIN((size_t)(all.items[i].bytes - out.bytes), end);
        all.items[i] = whittle_text_replace(arena, (whittle_text){ out.bytes + begin, end - begin },
                                            folder, ".");
        end = begin;
    }
    all.count -= all.count > 0 && !whittle_outcome_succeeded(&seen->outcome);
    return all;
}

void whittle_screening_read(whittle_arena *arena, const whittle_screening *screening,
                            const whittle_observation seen[2])
{
    whittle_texts actual = outputs_of(arena, &seen[WHITTLE_FAILING]);
    whittle_texts expected = outputs_of(arena, &seen[WHITTLE_WORKING]);

    for (size_t i = 0; i < screening->count; i++) {
        whittle_suite_run *run = screening->items[i];
        run->screened = true;
        if (i >= actual.count || i >= expected.count)
            continue;
        whittle_text output = actual.items[i];
        run->succeeds = output.size >= 3 && memcmp(output.bytes + output.size - 3, " 0\n", 3) == 0;
        run->agrees = whittle_text_equal(output, expected.items[i]);
    }
}
