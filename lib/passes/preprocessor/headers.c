/* Inlines a header of the program where only one file includes it, and drops the header.
 *
 *     #include "a.h"   ->   the text of a.h
 */
#include "passes/idiom.h"
#include "passes/project.h"

static void offer_inlined(whittle_draft *d, size_t header, const whittle_items *includes)
{
    const whittle_program *program = d->snapshot->program;
    const whittle_part *part = &program->parts[header];
    whittle_text text = whittle_program_text(program, part->border + 1, part->end);
    if (whittle_program_file_of(program, includes->items[0]->first) !=
        whittle_program_file_of(program, includes->items[includes->count - 1]->first))
        return;

    /* As a rule the first line is enough, but an X-macro needs the text at each. */
    for (int again = 0; again <= (includes->count > 1); again++) {
        WHITTLE_EACH (include, includes)
            whittle_put_text(d, (*include)->first, (*include)->end,
                             again || include == includes->items ? text : whittle_text_of(""));
        whittle_cut(d, part->border + !whittle_may_drop_file(d, header), part->end);
        whittle_offer(d, again ? 0.5 : 1);
    }
}

void whittle_pass_headers(whittle_draft *d)
{
    const whittle_program *program = d->snapshot->program;
    for (size_t header = 0; header < program->files.count; header++) {
        const whittle_items *includes = &whittle_mentions_of(d, header)->includes;
        if (includes->count &&
            header != whittle_program_file_of(program, includes->items[0]->first))
            offer_inlined(d, header, includes);
    }
}
