#include "modes/kernel/device/options.h"

#include "base/fs.h"
#include "base/shell.h"

#include <string.h>

whittle_call whittle_cl_options_split(whittle_arena *arena, const char *line)
{
    whittle_shell_words scanned = whittle_quoted_scan(arena, line, &whittle_build_options);
    whittle_strings words = { 0 };
    WHITTLE_EACH (word, &scanned)
        WHITTLE_PUSH(arena, &words, whittle_substring(arena, line, word->begin, word->end));
    return whittle_call_of_options(arena, &words);
}

static whittle_argument include_option(whittle_arena *arena, const whittle_input *input,
                                       const char *start, const char *folder)
{
    const char *absolute = whittle_path_absolute(arena, start, folder);
    const char *below = whittle_path_below(input->root, absolute);
    const char *path = !below ? absolute : *below ? below : ".";
    const char *line = whittle_format(arena, strchr(path, ' ') ? "-I \"%s\"" : "-I%s", path);
    return whittle_cl_options_split(arena, line).arguments.items[0];
}

whittle_call whittle_cl_options_parse(whittle_arena *arena, const char *line,
                                      const whittle_input *input, const char *source)
{
    whittle_call options = whittle_cl_options_split(arena, line);
    WHITTLE_EACH (option, &options.arguments)
        if (strcmp(option->name, "-I") == 0 && *option->value)
            *option = include_option(arena, input, whittle_input_origin(arena, input),
                                     whittle_cl_option_value(arena, option));

    whittle_argument beside =
        include_option(arena, input, input->root, whittle_path_folder(arena, source));
    if (input->files.count + input->extras.count > 1 && !whittle_call_has(&options, &beside))
        WHITTLE_PUSH(arena, &options.arguments, beside);
    return options;
}

const char *whittle_cl_options_line(whittle_arena *arena, const whittle_call *options)
{
    whittle_strings words = whittle_call_words(arena, options);
    whittle_buffer line = { .arena = arena };
    WHITTLE_EACH (word, &words)
        whittle_buffer_format(&line, "%s%s", line.size ? " " : "", *word);
    return whittle_buffer_view(&line).bytes;
}

bool whittle_cl_options_equal(whittle_arena *arena, const whittle_call *a, const whittle_call *b)
{
    return !whittle_call_minus(arena, a, b).arguments.count &&
           !whittle_call_minus(arena, b, a).arguments.count;
}

const char *whittle_cl_option_value(whittle_arena *arena, const whittle_argument *option)
{
    if (*option->value != '"')
        return option->value;
    return whittle_quoted_scan(arena, option->value, &whittle_build_options).items[0].text;
}

whittle_call whittle_cl_options_plain(whittle_arena *arena, const whittle_call *options)
{
    whittle_call needed = whittle_call_only(arena, options, WHITTLE_ROLE_LANGUAGE);
    return whittle_call_append(arena, &needed, WHITTLE_NO_OPTIMISATION);
}

whittle_call whittle_cl_options_other_level(whittle_arena *arena, const whittle_call *options)
{
    bool disabled = whittle_call_find(options, WHITTLE_NO_OPTIMISATION) != NULL;
    return whittle_call_replace(arena, options, WHITTLE_ROLE_LEVEL,
                                disabled ? "" : WHITTLE_NO_OPTIMISATION);
}
