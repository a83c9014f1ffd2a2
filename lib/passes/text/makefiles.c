/* Deletes lines and options of the build files that lie beside the sources. Few of their edits can
 * succeed, and each costs a whole build, so the passes for text leave them to this one, which comes
 * last.
 *
 *     CFLAGS = -Wall -O2   ->   CFLAGS = -O2
 */
#include "passes/project.h"

void whittle_pass_makefiles(whittle_draft *d)
{
    const whittle_program *program = d->snapshot->program;
    for (size_t file = 0; file < program->files.count; file++) {
        const whittle_part *part = &program->parts[file];
        whittle_items statements = { 0 }, options = { 0 };
        if (!whittle_is_in_makefile(d, part->border))
            continue;

        /* An indented line belongs to the one before it. */
        uint32_t start = part->border + 1;
        for (uint32_t first = start, end; first < part->end; first = end) {
            end = whittle_end_of_word(d, first);
            if (end - first > 1 && *d->tokens[first].at == '-')
                whittle_add_range(d, &options, first, end);
            if (end == part->end || d->tokens[end].at[-1] == '\n') {
                whittle_add_range(d, &statements, start, end);
                start = end;
            }
        }
        whittle_split(d, &statements, whittle_cut_chunk);
        whittle_split(d, &options, whittle_cut_chunk);
    }
}
