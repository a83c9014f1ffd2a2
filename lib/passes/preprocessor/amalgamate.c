/* Moves one source file's text into the file with main, or else into the first, and drops it. */
#include "passes/idiom.h"
#include "passes/project.h"

static bool is_unit(const whittle_program *program, size_t file)
{
    return whittle_language_is_source(program->parts[file].language) &&
           !whittle_file_is_header(&program->files.items[file]);
}

static size_t find_home(const whittle_draft *d)
{
    const whittle_program *program = d->snapshot->program;
    WHITTLE_EACH_ENTITY (function, d, WHITTLE_KIND(FUNCTION))
        if (whittle_is_entry(d, function))
            return whittle_program_file_of(program, function->definition->first);
    for (size_t file = 0; file < program->files.count; file++)
        if (is_unit(program, file))
            return file;
    return WHITTLE_NO_FILE;
}

void whittle_pass_amalgamate(whittle_draft *d)
{
    const whittle_program *program = d->snapshot->program;
    size_t home = find_home(d);
    for (size_t file = 0; home != WHITTLE_NO_FILE && file < program->files.count; file++) {
        const whittle_part *part = &program->parts[file];
        if (file == home || !is_unit(program, file) || !whittle_may_drop_file(d, file))
            continue;

        /* At the end it sees the other's types; at the start it needs no prototypes. */
        const uint32_t places[] = { program->parts[home].end, program->parts[home].border + 1 };
        for (size_t i = 0; i < WHITTLE_COUNT(places); i++) {
            whittle_put(d, places[i], places[i], "\n%s\n",
                        whittle_spell(d, part->border + 1, part->end));
            whittle_drop_file(d, file);
            whittle_offer(d, i ? 0.4 : 1);
        }
    }
}
