#include "modes/kernel/options.h"

#include "base/fs.h"
#include "base/shell.h"

#include <string.h>

static const struct {
    const char *prefix;
    whittle_option_kind kind;
} prefixes[] = {
    { "-D", WHITTLE_OPTION_TEXT },
    { "-U", WHITTLE_OPTION_TEXT },
    { "-I", WHITTLE_OPTION_TEXT },
    { "-cl-std=", WHITTLE_OPTION_TEXT },
    { "-w", WHITTLE_OPTION_WARNING },
    { "-W", WHITTLE_OPTION_WARNING },
    { "-cl-denorms-are-zero", WHITTLE_OPTION_MATH },
    { "-cl-fast-relaxed-math", WHITTLE_OPTION_MATH },
    { "-cl-finite-math-only", WHITTLE_OPTION_MATH },
    { "-cl-fp32-correctly-rounded-divide-sqrt", WHITTLE_OPTION_MATH },
    { "-cl-mad-enable", WHITTLE_OPTION_MATH },
    { "-cl-no-signed-zeros", WHITTLE_OPTION_MATH },
    { "-cl-single-precision-constant", WHITTLE_OPTION_MATH },
    { "-cl-unsafe-math-optimizations", WHITTLE_OPTION_MATH },
    { WHITTLE_NO_OPTIMISATION, WHITTLE_OPTION_LEVEL },
    { "-O", WHITTLE_OPTION_LEVEL },
};

static whittle_option_kind kind_of(const char *option)
{
    for (size_t i = 0; i < WHITTLE_COUNT(prefixes); i++)
        if (whittle_starts_with(option, prefixes[i].prefix))
            return prefixes[i].kind;
    return WHITTLE_OPTION_OTHER;
}

const char *whittle_options_origin(whittle_arena *arena, const whittle_input *input)
{
    return input->origin ? input->origin : whittle_path_join(arena, input->root, input->folder);
}

static const char *include_option(whittle_arena *arena, const whittle_input *input,
                                  const char *start, const char *folder)
{
    const char *absolute = whittle_path_absolute(arena, start, folder);
    const char *below = whittle_path_below(input->root, absolute);
    const char *path = !below ? absolute : *below ? below : ".";
    return whittle_format(arena, strchr(path, ' ') ? "-I \"%s\"" : "-I%s", path);
}

whittle_strings whittle_options_parse(whittle_arena *arena, const char *line,
                                      const whittle_input *input, const char *source)
{
    whittle_strings options = { 0 };
    const char *at = line + strspn(line, " \t\r\n");
    while (*at) {
        /* Only spaces and double quotes are special to a driver: -DF(x)=(x<1) is one word. */
        const char *end = at;
        if (at[0] == '-' && at[1] && strchr("DUI", at[1]))
            end += 2 + strspn(at + 2, " \t");
        for (bool quoted = false; *end && (quoted || !strchr(" \t\r\n", *end)); end++)
            quoted ^= *end == '"';
        const char *option = whittle_format(arena, "%.*s", (int)(end - at), at);
        if (whittle_starts_with(option, "-I")) {
            whittle_strings folder = whittle_shell_split(arena, option + 2);
            if (folder.count == 1)
                option = include_option(arena, input, whittle_options_origin(arena, input),
                                        folder.items[0]);
        }
        WHITTLE_PUSH(arena, &options, option);
        at = end + strspn(end, " \t\r\n");
    }

    const char *beside =
        include_option(arena, input, input->root, whittle_path_folder(arena, source));
    if (input->files.count + input->extras.count > 1 && !whittle_strings_contain(&options, beside))
        WHITTLE_PUSH(arena, &options, beside);
    return options;
}

const char *whittle_options_line(whittle_arena *arena, const whittle_strings *options)
{
    whittle_buffer line = { .arena = arena };
    WHITTLE_EACH (option, options)
        whittle_buffer_format(&line, "%s%s", line.size ? " " : "", *option);
    return whittle_buffer_view(&line).bytes;
}

whittle_strings whittle_options_pick(whittle_arena *arena, const whittle_strings *options,
                                     unsigned kinds)
{
    whittle_strings picked = { 0 };
    WHITTLE_EACH (option, options)
        if (kind_of(*option) & kinds)
            WHITTLE_PUSH(arena, &picked, *option);
    return picked;
}

whittle_strings whittle_options_swap(whittle_arena *arena, const whittle_strings *options,
                                     unsigned kinds, const whittle_strings *donor)
{
    whittle_strings result = whittle_options_pick(arena, options, ~kinds);
    WHITTLE_EACH (option, donor)
        if (kind_of(*option) & kinds)
            WHITTLE_PUSH(arena, &result, *option);
    return result;
}

whittle_strings whittle_options_minus(whittle_arena *arena, const whittle_strings *options,
                                      const whittle_strings *others)
{
    whittle_strings rest = { 0 };
    WHITTLE_EACH (option, options)
        if (!whittle_strings_contain(others, *option))
            WHITTLE_PUSH(arena, &rest, *option);
    return rest;
}
