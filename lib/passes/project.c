#include "passes/project.h"

#include "base/fs.h"
#include "passes/idiom.h"

#include <string.h>

static bool is_tail(const char *path, const char *tail)
{
    while (whittle_starts_with(tail, "../") || whittle_starts_with(tail, "./"))
        tail = strchr(tail, '/') + 1;
    size_t before = strlen(path) - strlen(tail);
    return whittle_ends_with(path, tail) && (before == 0 || path[before - 1] == '/');
}

size_t whittle_included_file(const whittle_draft *d, const whittle_node *directive)
{
    const whittle_program *program = d->snapshot->program;
    if (!whittle_is_directive(d, directive, "include") || directive->op + 1 >= directive->end)
        return WHITTLE_NO_FILE;
    const char *quoted = whittle_spell(d, directive->op + 1, directive->end);
    const char *name =
        whittle_format(d->arena, "%.*s", (int)strcspn(quoted + 1, "\">"), quoted + 1);

    const char *includer =
        program->files.items[whittle_program_file_of(program, directive->first)].name;
    const char *beside =
        whittle_path_absolute(d->arena, whittle_format(d->arena, "/%s/..", includer), name);
    const whittle_file *found = whittle_fileset_find(&program->files, beside + 1);
    WHITTLE_EACH (file, &program->files)
        if (!found && is_tail(file->name, name))
            found = file;
    return found ? (size_t)(found - program->files.items) : WHITTLE_NO_FILE;
}

bool whittle_may_drop_file(const whittle_draft *d, size_t file)
{
    return !whittle_strings_contain(&d->situation->named,
                                    d->snapshot->program->files.items[file].name);
}

uint32_t whittle_end_of_word(const whittle_draft *d, uint32_t token)
{
    do
        token++;
    while (!(d->tokens[token].flags & (WHITTLE_FOLLOWS_SPACE | WHITTLE_STARTS_LINE)));
    return token;
}

static void cut_mentions(whittle_draft *d, const whittle_part *part, const char *name)
{
    const char *dot = strrchr(name, '.');
    const char *object =
        whittle_format(d->arena, "%.*s.o", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
    for (uint32_t first = part->border + 1, end; first < part->end; first = end) {
        end = whittle_end_of_word(d, first);
        const char *word = whittle_spell(d, first, end);
        if (is_tail(name, word) || is_tail(object, word))
            whittle_cut(d, first, end);
    }
}

void whittle_drop_file(whittle_draft *d, size_t file)
{
    const whittle_program *program = d->snapshot->program;
    bool goes = whittle_may_drop_file(d, file);
    whittle_cut(d, program->parts[file].border + !goes, program->parts[file].end);
    WHITTLE_EACH_NODE (directive, d->snapshot, WHITTLE_NODE_DIRECTIVE)
        if (whittle_included_file(d, directive) == file)
            whittle_drop(d, directive);
    for (size_t other = 0; goes && other < program->files.count; other++)
        if (program->parts[other].language == WHITTLE_LANGUAGE_TEXT)
            cut_mentions(d, &program->parts[other], program->files.items[file].name);
}
