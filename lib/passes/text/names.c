/* Deletes all the lines of plain text that mention a name, each with the section that it heads.
 * That takes a declaration together with its uses, in any language.
 *
 *     integer :: n | real :: x | n = 1   ->   real :: x
 */
#include "passes/text/plain.h"

/* A name on more lines than this is taken for a keyword. */
enum {
    MOST_LINES = 8
};

/* The line, what is indented below it, and the line that closes that. */
static void cut_section(whittle_draft *d, const whittle_part *part, uint32_t first)
{
    size_t indent = whittle_indent_of(d, part, first);
    uint32_t line_end = whittle_end_of_line(d, first), end = line_end;
    while (end < part->end && whittle_indent_of(d, part, end) > indent)
        end = whittle_end_of_line(d, end);
    if (end > line_end && end < part->end && whittle_indent_of(d, part, end) == indent)
        end = whittle_end_of_line(d, end);
    whittle_cut(d, first, end);
}

void whittle_pass_names(whittle_draft *d)
{
    const whittle_program *program = d->snapshot->program;
    for (size_t file = 0; file < program->files.count; file++) {
        const whittle_part *part = &program->parts[file];
        if (!whittle_is_plain_text(d, part))
            continue;
        whittle_indices *lines =
            WHITTLE_ARRAY(d->arena, whittle_indices, d->snapshot->symbol_count);
        for (uint32_t i = part->border + 1, line = i; i < part->end; i++) {
            whittle_indices *own = &lines[d->facts[i].symbol];
            line = d->tokens[i].flags & WHITTLE_STARTS_LINE ? i : line;
            if (d->facts[i].symbol && (!own->count || own->items[own->count - 1] != line))
                WHITTLE_PUSH(d->arena, own, line);
        }
        for (uint32_t symbol = 1; symbol < d->snapshot->symbol_count; symbol++) {
            if (lines[symbol].count < 2 || lines[symbol].count > MOST_LINES)
                continue;
            WHITTLE_EACH (line, &lines[symbol])
                cut_section(d, part, *line);
            whittle_offer(d, 1);
        }
    }
}
