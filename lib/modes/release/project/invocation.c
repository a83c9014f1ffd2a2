#include "modes/release/project/invocation.h"

#include "base/fs.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "modes/release/state.h"
#include "runner/environment.h"
#include "runner/runner.h"

#include <string.h>

/* Linux takes at most 128 KiB for one argument, such as the line of `sh -c`. */
enum {
    LONGEST_FEED = 100000
};

/* Variables of the shell's, make's and our own, and any that a shell could not set. */
static const char not_the_programs[] =
    "^(?:(?:PWD|OLDPWD|SHLVL|_|TMPDIR|LD_PRELOAD|CCACHE_DISABLE|MFLAGS|MAKE\\w*|WHITTLE_\\w+|"
    "\\w+SAN_OPTIONS)=|(?![A-Za-z_]\\w*=))";

static whittle_invocation begin(whittle_arena *arena, const char *home,
                                const whittle_strings *usual, const whittle_exec *program)
{
    const whittle_pattern *ignored = whittle_pattern_of(arena, not_the_programs);
    whittle_buffer setting = { .arena = arena };

    WHITTLE_EACH (variable, &program->environment) {
        whittle_text name = { *variable, strcspn(*variable, "=\n") + 1 };
        if (!whittle_variable_is_inherited(usual, *variable) &&
            !whittle_pattern_find(arena, ignored, name, NULL))
            whittle_buffer_format(&setting, "export %s && ", whittle_shell_quote(arena, *variable));
    }
    return (whittle_invocation){ .exec = program,
                                 .folder = whittle_path_absolute(arena, home, program->folder),
                                 .setting = whittle_buffer_view(&setting).bytes,
                                 .by_script = program->script };
}

bool whittle_invocation_of_line(whittle_arena *arena, const char *home, const char *line,
                                const whittle_strings *usual, const whittle_exec *program,
                                whittle_invocation *out)
{
    whittle_shell_words words = whittle_shell_scan(arena, line);
    const whittle_shell_word *start, *found = whittle_program_in_line(&words, program, &start);

    if (!found)
        return false;
    *out = begin(arena, home, usual, program);
    out->before = whittle_substring(arena, line, start->begin, found->begin);
    out->program = whittle_substring(arena, line, found->begin, found->end);
    out->after = line + found->end;
    return true;
}

bool whittle_invocation_of_exec(whittle_arena *arena, const char *home,
                                const whittle_strings *usual, const whittle_exec *program,
                                whittle_invocation *out)
{
    whittle_buffer before = { .arena = arena }, after = before;
    const char *input = program->input ? program->input : "/dev/null";

    *out = begin(arena, home, usual, program);
    for (size_t i = 0; i < program->arguments.count; i++) {
        const char *word = program->arguments.items[i];
        /* A program may be given any name for itself. */
        if (i == 0 &&
            strcmp(whittle_path_absolute(arena, out->folder, word), program->program) != 0)
            word = program->program;
        word = whittle_shell_quote(arena, word);
        if (i == program->built_argument)
            out->program = word;
        else
            whittle_buffer_format(i < program->built_argument ? &before : &after,
                                  i < program->built_argument ? "%s " : " %s", word);
    }
    const char *near = whittle_path_below(out->folder, input);
    if (*input == '/' && strcmp(input, "/dev/null") != 0)
        whittle_buffer_format(&after, " <%s", whittle_shell_quote(arena, near ? near : input));
    out->before = whittle_buffer_view(&before).bytes;
    out->after = whittle_buffer_view(&after).bytes;
    return *input == '/';
}

bool whittle_invocation_feed(whittle_arena *arena, whittle_text input, whittle_invocation *run)
{
    whittle_buffer format = { .arena = arena };

    for (size_t i = 0; i < input.size && format.size <= LONGEST_FEED; i++) {
        unsigned char byte = (unsigned char)input.bytes[i];
        if (byte == '\n')
            whittle_buffer_string(&format, "\\n");
        else if (byte < ' ' || byte > '~' || strchr("%\\'", byte) || (byte == '-' && i == 0))
            whittle_buffer_format(&format, "\\%03o", byte);
        else
            whittle_buffer_add(&format, &input.bytes[i], 1);
    }
    run->before =
        whittle_format(arena, "printf '%s' | %s", whittle_buffer_view(&format).bytes, run->before);
    return format.size <= LONGEST_FEED;
}
