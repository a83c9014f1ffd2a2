/* Deletes runs of lines. It is the main pass for text that has no tree, and a last resort for
 * source code. A result in plain text has no line left that could go alone. */
#include "passes/idiom.h"
#include "passes/text/plain.h"

static void draft(whittle_draft *d, const whittle_node *const *lines, size_t count)
{
    bool source = whittle_language_is_source(whittle_language_at(d, lines[0]->first));
    whittle_cut(d, lines[0]->first, lines[count - 1]->end);
    if (!source && count == 1)
        whittle_offer_to_the_end(d);
    else
        whittle_offer(d, source ? 0.04 : 1);
}

void whittle_pass_lines(whittle_draft *d)
{
    const whittle_program *program = d->snapshot->program;
    for (size_t file = 0; file < program->files.count; file++) {
        const whittle_part *part = &program->parts[file];
        if (part->language == WHITTLE_LANGUAGE_BINARY || whittle_is_in_makefile(d, part->border))
            continue;
        whittle_items lines = { 0 };
        for (uint32_t first = part->border + 1, end; first < part->end; first = end) {
            end = whittle_end_of_line(d, first);
            whittle_add_range(d, &lines, first, end);
        }
        whittle_split(d, &lines, draft);
    }
}
