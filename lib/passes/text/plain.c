#include "passes/text/plain.h"

#include "base/fs.h"
#include "base/wordlist.h"

bool whittle_is_in_makefile(const whittle_draft *d, uint32_t token)
{
    static const char names[] =
        "Makefile makefile GNUmakefile CMakeLists.txt meson.build configure "
        "build.ninja SConstruct .mk .mak .make .cmake .am .in .ac";
    const whittle_program *program = d->snapshot->program;
    size_t file = whittle_program_file_of(program, token);
    if (program->parts[file].language != WHITTLE_LANGUAGE_TEXT)
        return false;

    const char *name = whittle_path_base(program->files.items[file].name),
               *dot = strrchr(name, '.');
    if (whittle_wordlist_has(names, whittle_text_of(name)) ||
        (dot && whittle_wordlist_has(names, whittle_text_of(dot))))
        for (size_t other = 0; other < program->files.count; other++)
            if (whittle_language_is_source(program->parts[other].language))
                return true;
    return false;
}

bool whittle_is_plain_text(const whittle_draft *d, const whittle_part *part)
{
    return part->language == WHITTLE_LANGUAGE_TEXT && !whittle_is_in_makefile(d, part->border);
}

uint32_t whittle_end_of_word(const whittle_draft *d, uint32_t token)
{
    do
        token++;
    while (!(d->tokens[token].flags & (WHITTLE_FOLLOWS_SPACE | WHITTLE_STARTS_LINE)));
    return token;
}

uint32_t whittle_end_of_line(const whittle_draft *d, uint32_t token)
{
    do
        token++;
    while (!(d->tokens[token].flags & WHITTLE_STARTS_LINE));
    return token;
}

size_t whittle_indent_of(const whittle_draft *d, const whittle_part *part, uint32_t token)
{
    const char *at = d->tokens[token].at;
    while (at > d->tokens[part->border].at && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    return (size_t)(d->tokens[token].at - at);
}
