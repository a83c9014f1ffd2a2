/* Deletes runs of files, with the #include lines and the words in makefiles that name them. */
#include "passes/project.h"

static void draft(whittle_draft *d, const whittle_node *const *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        whittle_drop_file(d, whittle_program_file_of(d->snapshot->program, files[i]->first));
    whittle_offer(d, 1);
}

void whittle_pass_files(whittle_draft *d)
{
    const whittle_program *program = d->snapshot->program;
    whittle_items files = { 0 };
    for (size_t file = 0; file < program->files.count && program->files.count > 1; file++)
        if (whittle_may_drop_file(d, file))
            whittle_add_range(d, &files, program->parts[file].border, program->parts[file].end);
    whittle_split(d, &files, draft);
}
