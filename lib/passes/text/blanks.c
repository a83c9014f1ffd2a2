/* Deletes the blank lines of plain text, which keeps its layout otherwise. */
#include "passes/pass.h"

static bool follows_blank_line(const whittle_program *program, size_t file, uint32_t token)
{
    whittle_text text = program->files.items[file].text;
    const whittle_token *before = &program->tokens[token - 1];
    const char *at = before->kind == WHITTLE_TOKEN_BORDER ? text.bytes : before->at + before->size;
    const char *end = token < program->parts[file].end ? before[1].at : text.bytes + text.size;
    size_t line_ends = before->kind == WHITTLE_TOKEN_BORDER;
    for (; at < end; at++)
        line_ends += *at == '\n';
    return line_ends > 1;
}

static void draft(whittle_draft *d, const whittle_node *const *tokens, size_t count)
{
    for (size_t i = 0; i < count; i++)
        whittle_cut_blank_lines(d, tokens[i]->first);
    whittle_offer(d, 1);
}

void whittle_pass_blanks(whittle_draft *d)
{
    const whittle_program *program = d->snapshot->program;
    whittle_items tokens = { 0 };
    for (size_t file = 0; file < program->files.count; file++) {
        const whittle_part *part = &program->parts[file];
        if (part->language != WHITTLE_LANGUAGE_TEXT || !program->files.items[file].text.size ||
            whittle_is_locked(d, part->border, part->border + 1))
            continue;
        for (uint32_t i = part->border + 1; i <= part->end; i++)
            if (follows_blank_line(program, file, i))
                whittle_add_range(d, &tokens, i, i);
    }
    whittle_split(d, &tokens, draft);
}
