/* Finds out, once for each draft, which #include lines and which words name each file. */
#include "passes/project.h"

#include "base/fs.h"
#include "passes/idiom.h"
#include "passes/text/plain.h"

#include <stdlib.h>
#include <string.h>

/* A file under its own name, or under that of its object file. */
typedef struct alias {
    const char *path, *base;
    size_t file;
} alias;

typedef WHITTLE_LIST(alias) alias_list;

static int by_base(const void *a, const void *b)
{
    const alias *left = a, *right = b;
    int order = strcmp(left->base, right->base);
    return order ? order : (left->file > right->file) - (left->file < right->file);
}

static alias_list list_aliases(const whittle_draft *d)
{
    const whittle_program *program = d->snapshot->program;
    alias_list aliases = { 0 };
    for (size_t file = 0; file < program->files.count; file++) {
        const char *path = program->files.items[file].name, *dot = strrchr(path, '.');
        WHITTLE_PUSH(d->arena, &aliases,
                     (alias){ .path = path, .base = whittle_path_base(path), .file = file });
        if (!dot || !whittle_language_is_source(program->parts[file].language) ||
            whittle_file_is_header(&program->files.items[file]))
            continue;
        path = whittle_format(d->arena, "%.*s.o", (int)(dot - path), path);
        WHITTLE_PUSH(d->arena, &aliases,
                     (alias){ .path = path, .base = whittle_path_base(path), .file = file });
    }
    if (aliases.count)
        qsort(aliases.items, aliases.count, sizeof(alias), by_base);
    return aliases;
}

/* The file that `name` means in the file of `token`: the one beside it, or else the first whose
 * path ends that way. */
static size_t resolve(const whittle_draft *d, const alias_list *aliases, uint32_t token,
                      const char *name)
{
    const char *base = whittle_path_base(name), *beside = NULL;
    size_t low = 0, found = WHITTLE_NO_FILE;
    for (size_t high = aliases->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcmp(aliases->items[middle].base, base) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < aliases->count && strcmp(aliases->items[low].base, base) == 0; low++) {
        const whittle_program *program = d->snapshot->program;
        const alias *each = &aliases->items[low];
        const char *holder = program->files.items[whittle_program_file_of(program, token)].name;
        if (!beside)
            beside =
                whittle_path_absolute(d->arena, whittle_format(d->arena, "/%s/..", holder), name);
        if (strcmp(each->path, beside + 1) == 0)
            return each->file;
        if (found == WHITTLE_NO_FILE && whittle_path_has_tail(each->path, name))
            found = each->file;
    }
    return found;
}

static void find_includes(whittle_draft *d, const alias_list *aliases)
{
    const whittle_program *program = d->snapshot->program;
    WHITTLE_EACH_NODE (directive, d->snapshot, WHITTLE_NODE_DIRECTIVE) {
        if (!whittle_is_directive(d, directive, "include") || directive->op + 1 >= directive->end)
            continue;
        const char *name = whittle_spell(d, directive->op + 1, directive->end) + 1;
        name = whittle_format(d->arena, "%.*s", (int)strcspn(name, "\">"), name);
        size_t file = resolve(d, aliases, directive->first, name);
        WHITTLE_PUSH(d->arena, &d->mentions[WHITTLE_MIN(file, program->files.count)].includes,
                     directive);
    }
}

static void find_words(whittle_draft *d, const alias_list *aliases, const whittle_part *part)
{
    for (uint32_t first = part->border + 1, end; first < part->end; first = end) {
        end = whittle_end_of_word(d, first);
        if (end - first < 3)
            continue;
        size_t file = resolve(d, aliases, first, whittle_spell(d, first, end));
        if (file != WHITTLE_NO_FILE)
            whittle_add_range(d, &d->mentions[file].words, first, end);
    }
}

const whittle_mentions *whittle_mentions_of(whittle_draft *d, size_t file)
{
    const whittle_program *program = d->snapshot->program;
    if (!d->mentions) {
        d->mentions = WHITTLE_ARRAY(d->arena, whittle_mentions, program->files.count + 1);
        alias_list aliases = list_aliases(d);
        find_includes(d, &aliases);
        for (size_t each = 0; program->files.count > 1 && each < program->files.count; each++)
            if (program->parts[each].language == WHITTLE_LANGUAGE_TEXT)
                find_words(d, &aliases, &program->parts[each]);
    }
    return &d->mentions[WHITTLE_MIN(file, program->files.count)];
}

bool whittle_may_drop_file(const whittle_draft *d, size_t file)
{
    return !whittle_strings_contain(&d->situation->named,
                                    d->snapshot->program->files.items[file].name);
}

void whittle_drop_file(whittle_draft *d, size_t file)
{
    const whittle_part *part = &d->snapshot->program->parts[file];
    const whittle_mentions *mentions = whittle_mentions_of(d, file);
    bool goes = whittle_may_drop_file(d, file);
    whittle_cut(d, part->border + !goes, part->end);
    WHITTLE_EACH (directive, &mentions->includes)
        whittle_drop(d, *directive);
    WHITTLE_EACH (word, &mentions->words)
        if (goes)
            whittle_cut(d, (*word)->first, (*word)->end);
}
