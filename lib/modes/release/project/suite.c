#include "modes/release/project/suite.h"

#include "base/dictionary.h"
#include "base/fs.h"
#include "base/shell.h"
#include "modes/release/project/invocation.h"

#include <string.h>
#include <unistd.h>

enum {
    MOST_AT_ONCE = 16 /* tests that a runner may have started in another order */
};

typedef struct entry {
    const whittle_exec *exec;
    const whittle_suite_run *run; /* may be NULL */
} entry;

/* The runs with one label. */
typedef struct queue {
    WHITTLE_LIST(entry) entries;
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

static void queue_up(whittle_dictionary *queues, entry next)
{
    whittle_text label = label_of(queues->arena, next.exec);

    whittle_dictionary_put(queues, label, WHITTLE_NEW(queues->arena, queue));
    queue *waiting = whittle_dictionary_get(queues, label);
    WHITTLE_PUSH(queues->arena, &waiting->entries, next);
}

static size_t shared_variables(const whittle_exec *one, const whittle_exec *other)
{
    size_t count = 0;

    WHITTLE_EACH (variable, &one->environment)
        count += whittle_strings_contain(&other->environment, *variable);
    return count;
}

/* The next with the same label and the most of its variables; zeroed if none is left. */
static entry take_like(const whittle_dictionary *queues, const whittle_exec *test)
{
    queue *waiting = whittle_dictionary_get(queues, label_of(queues->arena, test));

    if (!waiting || waiting->taken == waiting->entries.count)
        return (entry){ 0 };
    entry *first = &waiting->entries.items[waiting->taken];
    size_t count = WHITTLE_MIN(waiting->entries.count - waiting->taken, (size_t)MOST_AT_ONCE);
    size_t best = 0, most = 0;
    for (size_t i = 0; i < count; i++) {
        size_t shared = shared_variables(test, first[i].exec);
        best = shared > most ? i : best;
        most = WHITTLE_MAX(most, shared);
    }
    entry taken = first[best];
    waiting->taken++;
    memmove(first + 1, first, best * sizeof *first);
    return taken;
}

whittle_suite whittle_suite_of(whittle_arena *arena, const whittle_observation first[2],
                               const whittle_strings *usual)
{
    whittle_dictionary twins = { .arena = arena }, piped = twins;
    whittle_suite suite = { 0 };

    WHITTLE_EACH (exec, &first[WHITTLE_WORKING].outcome.execs)
        if (whittle_program_is_own(exec))
            queue_up(&twins, (entry){ .exec = exec });
    WHITTLE_EACH (exec, &first[WHITTLE_FAILING].outcome.execs) {
        const whittle_exec *twin =
            whittle_program_is_own(exec) ? take_like(&twins, exec).exec : NULL;
        if (!twin)
            continue;
        whittle_suite_run run = { .execs = { [WHITTLE_FAILING] = exec, [WHITTLE_WORKING] = twin } };
        for (whittle_side side = WHITTLE_FAILING; side <= WHITTLE_WORKING; side++) {
            const whittle_program_run *line = first[side].details;
            run.lacks_input |= !whittle_invocation_of_exec(arena, line->folder, usual,
                                                           run.execs[side], &run.sides[side]);
        }
        if (run.lacks_input) {
            const char *whole = whittle_format(arena, "%s%s", run.sides[WHITTLE_FAILING].setting,
                                               label_of(arena, exec).bytes);
            run.repeats = !whittle_dictionary_add(&piped, whittle_text_of(whole));
        }
        WHITTLE_PUSH(arena, &suite, run);
    }
    return suite;
}

static whittle_suite_run untried(const whittle_suite_run *run)
{
    return (whittle_suite_run){ .execs = { run->execs[0], run->execs[1] },
                                .sides = { run->sides[0], run->sides[1] } };
}

whittle_suite whittle_suite_with_input(whittle_arena *arena, const whittle_suite *suite,
                                       const whittle_execs *tapped)
{
    whittle_dictionary lacking = { .arena = arena };
    whittle_suite fed = { 0 };

    WHITTLE_EACH (run, suite)
        if (run->lacks_input)
            queue_up(&lacking, (entry){ run->execs[WHITTLE_FAILING], run });
    WHITTLE_EACH (exec, tapped) {
        const whittle_suite_run *like = exec->piped.bytes ? take_like(&lacking, exec).run : NULL;
        if (!like)
            continue;
        whittle_suite_run run = untried(like);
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
        if (run->repeats)
            continue;
        for (size_t i = 1; test->built_argument + i < test->arguments.count; i++) {
            const char *files[] = { file_in(run->execs[0], i), file_in(run->execs[1], i) };
            if (!files[0] || !files[1] ||
                !may_be_output(arena, input, line,
                               whittle_path_absolute(arena, run->sides[WHITTLE_FAILING].folder,
                                                     files[WHITTLE_FAILING])))
                continue;
            whittle_suite_run with = untried(run);
            for (size_t side = 0; side < WHITTLE_COUNT(files); side++)
                with.sides[side].after =
                    whittle_format(arena, "%s && cat %s", with.sides[side].after,
                                   whittle_shell_quote(arena, files[side]));
            WHITTLE_PUSH(arena, &printing, with);
        }
    }
    return printing;
}

bool whittle_suite_prints_alike(whittle_arena *arena, const whittle_suite_run *run,
                                whittle_text one, whittle_text other)
{
    const char *folders[] = { run->execs[0]->program, run->execs[1]->program };

    whittle_build_folders(arena, &folders[0], &folders[1]);
    for (size_t side = 0; side < WHITTLE_COUNT(folders) && *whittle_path_base(folders[side]);
         side++) {
        const char *name = whittle_format(arena, "%s/", whittle_path_base(folders[side]));
        one = whittle_text_replace(arena, one, name, "/");
        other = whittle_text_replace(arena, other, name, "/");
    }
    return whittle_text_equal(one, other);
}
