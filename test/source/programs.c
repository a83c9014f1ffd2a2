#include "source/programs.h"

#include "base/shell.h"

#include <string.h>

whittle_program *whittle_test_program(whittle_arena *arena, const char *name, const char *text)
{
    whittle_fileset files = { 0 };
    if (!whittle_starts_with(text, "== "))
        WHITTLE_PUSH(arena, &files, (whittle_file){ name ? name : "a.c", whittle_text_of(text) });
    while (whittle_starts_with(text, "== ")) {
        const char *line_end = strchr(text, '\n'), *next = strstr(line_end, "\n== ");
        next = next ? next + 1 : strchr(text, '\0');
        whittle_file file = { whittle_format(arena, "%.*s", (int)(line_end - text - 3), text + 3),
                              { line_end + 1, (size_t)(next - line_end - 1) } };
        WHITTLE_PUSH(arena, &files, file);
        text = next;
    }
    return whittle_program_new(arena, &files, false);
}

static void spell_file(whittle_buffer *out, const whittle_program *program, size_t file)
{
    const whittle_part *part = &program->parts[file];
    for (uint32_t i = part->border + 1; i < part->end; i++) {
        const whittle_token *token = &program->tokens[i], *before = token - 1;
        bool line_matters = !whittle_language_is_source(part->language) ||
                            ((token->flags | before->flags) & WHITTLE_IN_DIRECTIVE) ||
                            (before->kind == WHITTLE_TOKEN_COMMENT && before->at[1] != '*');
        if (i > part->border + 1 && line_matters && (token->flags & WHITTLE_STARTS_LINE))
            whittle_buffer_string(out, "\n");
        else if (i > part->border + 1 && (!line_matters || (token->flags & WHITTLE_FOLLOWS_SPACE)))
            whittle_buffer_string(out, " ");
        whittle_buffer_text(out, whittle_token_text(token));
    }
}

const char *whittle_test_spelling(whittle_arena *arena, const whittle_program *program, bool named)
{
    whittle_buffer out = { .arena = arena };
    for (size_t file = 0; file < program->files.count; file++) {
        if (named)
            whittle_buffer_format(&out, "%s== %s\n", file ? "\n" : "",
                                  program->files.items[file].name);
        spell_file(&out, program, file);
    }
    return whittle_buffer_view(&out).bytes;
}

whittle_parser *whittle_test_parser(void)
{
    static whittle_parser *parser;
    if (!parser)
        parser = whittle_parser_new(whittle_test_arena(), whittle_test_helpers(), NULL);
    return parser;
}

whittle_units whittle_test_units(whittle_arena *arena, const whittle_program *program,
                                 const char *flags)
{
    static const char *const options[] = { "-xc", "-xcl", "-xc++", "-xc++" };
    whittle_units units = { 0 };
    for (size_t file = 0; file < program->files.count; file++) {
        whittle_language language = program->parts[file].language;
        if (!whittle_language_is_source(language) ||
            whittle_file_is_header(&program->files.items[file]))
            continue;
        const char *line = whittle_format(arena, "%s -ferror-limit=0 -fno-spell-checking %s",
                                          options[language], flags ? flags : "");
        whittle_unit unit = { program->files.items[file].name, whittle_shell_split(arena, line) };
        WHITTLE_PUSH(arena, &units, unit);
    }
    return units;
}

whittle_snapshot *whittle_test_exact(whittle_arena *arena, const whittle_program *program,
                                     const char *flags)
{
    whittle_units units = whittle_test_units(arena, program, flags);
    whittle_snapshot *snapshot;
    whittle_error error;
    if ((whittle_program_has_cxx(program) ? whittle_parser_snapshot_cxx : whittle_parser_snapshot)(
            whittle_test_parser(), arena, program, &units, &snapshot, &error))
        fail_msg("%s", error.message);
    return snapshot;
}
