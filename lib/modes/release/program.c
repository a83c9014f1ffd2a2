/* Which of the programs that a line builds and runs is the one under test. As a rule it is the
 * first after the last compiler call: those before are generators, and the little tests of a
 * configure step. But a script may build and run one test after another. */
#include "modes/release/state.h"

#include "base/fs.h"

#include <string.h>

typedef WHITTLE_LIST(const whittle_exec *) programs;

static const char *name_of(const whittle_exec *program)
{
    return whittle_path_base(program->arguments.items[program->built_argument]);
}

const whittle_exec *whittle_program_under_test(const whittle_release *release,
                                               const whittle_execs *execs)
{
    const whittle_exec *program = NULL;

    WHITTLE_EACH (exec, execs) {
        if (exec->built && whittle_strings_contain(&release->programs, name_of(exec)))
            return exec;
        if (exec->compiler)
            program = NULL;
        else if (exec->built && !program)
            program = exec;
    }
    return program;
}

static bool is_check(const whittle_exec *program)
{
    return strcmp(name_of(program), "conftest") == 0 ||
           whittle_starts_with(name_of(program), "cmTC_") ||
           strstr(program->program, "meson-private");
}

bool whittle_program_is_own(const whittle_exec *exec)
{
    return exec->built && !exec->script && !is_check(exec);
}

/* Those that run up to the one under test. */
static programs programs_of(const whittle_subject *subject, whittle_side side)
{
    const whittle_exec *last = whittle_run_of(subject, side)->program;
    programs all = { 0 };

    WHITTLE_EACH (exec, &subject->sides[side].outcome.execs)
        if (last && exec <= last && exec->built && !is_check(exec))
            WHITTLE_PUSH(subject->arena, &all, exec);
    return all;
}

static whittle_text printed_by(const whittle_subject *subject, whittle_side side,
                               const whittle_exec *const *program)
{
    size_t first = program[0]->out_offset, end = WHITTLE_MAX(first, program[1]->out_offset);
    return (whittle_text){ subject->sides[side].outcome.out.bytes + first, end - first };
}

bool whittle_program_choose(whittle_release *release)
{
    const whittle_subject *original = &release->diagnosis.original;
    programs failing = programs_of(original, WHITTLE_FAILING);
    programs working = programs_of(original, WHITTLE_WORKING);
    size_t chosen = 0;

    if (failing.count == 0 || release->programs.count > 0)
        return false;
    if (original->sides[WHITTLE_FAILING].failure.kind != WHITTLE_FAILURE_NONE) {
        /* The script stopped at the test that failed. */
        chosen = failing.count - 1;
        if (failing.count >= working.count ||
            strcmp(name_of(failing.items[chosen]), name_of(working.items[chosen])) != 0)
            return false;
    } else {
        while (failing.count == working.count && chosen + 1 < failing.count &&
               whittle_text_equal(printed_by(original, WHITTLE_FAILING, &failing.items[chosen]),
                                  printed_by(original, WHITTLE_WORKING, &working.items[chosen])))
            chosen++;
        if (failing.count != working.count || chosen + 1 == failing.count)
            return false;
    }
    WHITTLE_PUSH(original->arena, &release->programs, name_of(failing.items[chosen]));
    WHITTLE_PUSH(original->arena, &release->programs, name_of(working.items[chosen]));
    return true;
}

static const whittle_shell_word *find_word(const whittle_shell_words *words, const char *given,
                                           bool by_base, const whittle_shell_word **start)
{
    const whittle_shell_word *command = words->items, *found = NULL;

    WHITTLE_EACH (word, words) {
        if (whittle_shell_ends_command(word))
            command = word + 1;
        bool names = by_base ? strchr(word->text, '/') && strcmp(whittle_path_base(word->text),
                                                                 whittle_path_base(given)) == 0
                             : strcmp(word->text, given) == 0;
        if (!names || command == words->items || (found && *start == command) ||
            strcmp(word[-1].text, "-o") == 0)
            continue;
        *start = command;
        found = word;
        if (word == command || strcmp(word[-1].text, "|") == 0)
            break;
    }
    return found;
}

const whittle_shell_word *whittle_program_in_line(const whittle_shell_words *words,
                                                  const whittle_exec *program,
                                                  const whittle_shell_word **start)
{
    const char *given = program->arguments.items[program->built_argument];
    const whittle_shell_word *exact = find_word(words, given, false, start);

    /* The shell may have expanded a variable in its path. */
    return exact ? exact : find_word(words, given, true, start);
}
