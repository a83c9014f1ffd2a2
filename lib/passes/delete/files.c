/* Deletes runs of files, with the #include lines and the words in makefiles that name them. */
#include "passes/idiom.h"
#include "passes/project.h"
#include "passes/text/plain.h"

/* A program may have parts that are never linked, so this is no proof that it will not link. */
static bool defines_for_others(const whittle_draft *d, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        const whittle_entity *entity = d->facts[i].entity;
        const whittle_node *function = whittle_function_of(entity);
        if (function && entity->definition->op == i && entity->uses.count &&
            !whittle_node_word(d->snapshot, function->child, "static") &&
            (entity->uses.items[0] < first || entity->uses.items[entity->uses.count - 1] >= end))
            return true;
    }
    return false;
}

static void draft(whittle_draft *d, const whittle_node *const *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        whittle_drop_file(d, whittle_program_file_of(d->snapshot->program, files[i]->first));
    bool missed =
        d->situation->runs && defines_for_others(d, files[0]->first, files[count - 1]->end);
    whittle_offer(d, missed ? 0.01 : whittle_is_in_makefile(d, files[0]->first) ? 0.3 : 1);
}

void whittle_pass_files(whittle_draft *d)
{
    const whittle_program *program = d->snapshot->program;
    whittle_items files = { 0 }, makefiles = { 0 };
    for (size_t file = 0; file < program->files.count && program->files.count > 1; file++) {
        const whittle_part *part = &program->parts[file];
        if (whittle_may_drop_file(d, file))
            whittle_add_range(d, whittle_is_in_makefile(d, part->border) ? &makefiles : &files,
                              part->border, part->end);
    }
    whittle_split(d, &files, draft);
    whittle_split(d, &makefiles, draft);
}
