/* Deletes or unwraps an indented section of plain text, which is how a block looks in Fortran,
 * Pascal, Python or a makefile.
 *
 *     do i = 1, n
 *       call f(i)      ->   nothing,   or   call f(i)
 *     end do
 *
 * That one of these lines cannot go alone says nothing about the lines together, so the pass counts
 * as keeping the meaning. For the same reason a short text also loses lines in twos and threes. */
#include "passes/text/plain.h"

enum {
    FEW_LINES = 16
};

typedef struct line {
    uint32_t first;
    size_t indent;
} line;

typedef WHITTLE_LIST(line) line_list;

static void offer_section(whittle_draft *d, const line *head, const line *after, const line *end)
{
    if (after->first - head->first < d->situation->grain)
        return;
    whittle_cut(d, head->first, after->first);
    whittle_offer(d, 0.5);
    if (after == end || after->indent != head->indent)
        return;
    whittle_cut(d, head->first, after[1].first);
    whittle_offer(d, 1);
    whittle_cut(d, head->first, head[1].first);
    whittle_cut(d, after->first, after[1].first);
    whittle_offer(d, 0.6);
}

void whittle_pass_sections(whittle_draft *d)
{
    const whittle_program *program = d->snapshot->program;
    for (size_t file = 0; file < program->files.count; file++) {
        const whittle_part *part = &program->parts[file];
        if (!whittle_is_plain_text(d, part))
            continue;
        line_list lines = { 0 };
        for (uint32_t i = part->border + 1; i < part->end; i++)
            if (d->tokens[i].flags & WHITTLE_STARTS_LINE)
                WHITTLE_PUSH(d->arena, &lines,
                             (line){ .first = i, .indent = whittle_indent_of(d, part, i) });
        WHITTLE_PUSH(d->arena, &lines, (line){ .first = part->end, .indent = 0 });

        const line *end = &lines.items[lines.count - 1];
        for (const line *head = lines.items; head < end; head++) {
            const line *after = head + 1;
            while (after->indent > head->indent)
                after++;
            if (after > head + 1)
                offer_section(d, head, after, end);
            for (int run = 2; lines.count <= FEW_LINES && run <= 3 && head + run <= end; run++) {
                whittle_cut(d, head->first, head[run].first);
                whittle_offer(d, 0.15);
            }
        }
    }
}
