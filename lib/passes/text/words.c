/* Deletes runs of words within a line of plain text.
 *
 *     CFLAGS = -Wall -O2   ->   CFLAGS = -O2
 */
#include "passes/text/plain.h"

void whittle_pass_words(whittle_draft *d)
{
    const whittle_program *program = d->snapshot->program;
    whittle_items words = { 0 };
    for (size_t file = 0; file < program->files.count; file++) {
        const whittle_part *part = &program->parts[file];
        if (!whittle_is_plain_text(d, part))
            continue;
        for (uint32_t first = part->border + 1, end; first < part->end; first = end) {
            end = whittle_end_of_word(d, first);
            whittle_add_range(d, &words, first, end);
            if (!(d->tokens[end].flags & WHITTLE_STARTS_LINE))
                continue;
            if (words.count > 1)
                whittle_split(d, &words, whittle_cut_chunk);
            words.count = 0;
        }
    }
}
