/* Moves the text of source files into the file with main, or else into the first, and drops them.
 * What that file includes already is not included again, since a header may have lost its guard.
 *
 * The failure may need the optimiser not to see into the other files. So their functions are also
 * offered as weak ones. */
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

typedef struct merging {
    whittle_draft *d;
    bool *included; /* by file */
    bool *left_out; /* by token: the first of a directive */
    whittle_buffer text;
} merging;

static void include(merging *self, size_t file)
{
    const whittle_program *program = self->d->snapshot->program;
    self->included[file] = true;
    for (size_t header = 0; header < program->files.count; header++)
        WHITTLE_EACH (line, &whittle_mentions_of(self->d, header)->includes) {
            if (whittle_program_file_of(program, (*line)->first) != file)
                continue;
            self->left_out[(*line)->first] = self->included[header];
            if (!self->included[header])
                include(self, header);
        }
}

static bool can_be_weak(const whittle_draft *d, const whittle_node *function)
{
    for (uint32_t at = function->first; at < function->child->end; at++)
        if (whittle_limits_linkage(&d->tokens[at]))
            return false;
    return function->child->first < function->child->end &&
           !whittle_token_is(&d->tokens[function->first], "__attribute__");
}

/* Returns whether any function was made weak. */
static bool add_file(merging *self, size_t file, bool weak)
{
    const whittle_draft *d = self->d;
    const whittle_part *part = &d->snapshot->program->parts[file];
    whittle_edits edits = { 0 };
    uint32_t copied = part->border + 1;
    bool marked = false;

    include(self, file);
    WHITTLE_EACH_NODE (line, d->snapshot, WHITTLE_NODE_DIRECTIVE)
        if (line->first > part->border && line->first < part->end && self->left_out[line->first])
            WHITTLE_PUSH(d->arena, &edits, (whittle_edit){ line->first, line->end, { "", 0 } });
    WHITTLE_EACH_NODE (function, d->snapshot, WHITTLE_NODE_FUNCTION) {
        if (!weak || function->first <= part->border || function->first >= part->end ||
            !can_be_weak(d, function))
            continue;
        WHITTLE_PUSH(d->arena, &edits,
                     (whittle_edit){ function->first, function->first,
                                     whittle_text_of("__attribute__((weak)) ") });
        marked = true;
    }
    whittle_edits_sort(&edits);
    WHITTLE_EACH (edit, &edits) {
        whittle_buffer_format(&self->text, "\n%s\n%.*s", whittle_spell(d, copied, edit->first),
                              WHITTLE_SHOW(edit->text));
        copied = edit->end;
    }
    whittle_buffer_format(&self->text, "\n%s\n", whittle_spell(d, copied, part->end));
    return marked;
}

/* At the end, they see the home's types. Returns false if `weak` makes no difference. */
static bool draft_at_end(whittle_draft *d, size_t home, const whittle_items *files, bool weak)
{
    const whittle_program *program = d->snapshot->program;
    merging self = { .d = d,
                     .included = WHITTLE_ARRAY(d->arena, bool, program->files.count),
                     .left_out = WHITTLE_ARRAY(d->arena, bool, program->count),
                     .text.arena = d->arena };
    bool marked = false;

    include(&self, home);
    WHITTLE_EACH (each, files)
        marked |= add_file(&self, whittle_program_file_of(program, (*each)->first), weak);
    if (weak && !marked)
        return false;
    whittle_put_text(d, program->parts[home].end, program->parts[home].end,
                     whittle_buffer_view(&self.text));
    WHITTLE_EACH (each, files)
        whittle_drop_file(d, whittle_program_file_of(program, (*each)->first));
    return true;
}

void whittle_pass_amalgamate(whittle_draft *d)
{
    const whittle_program *program = d->snapshot->program;
    size_t home = find_home(d);
    whittle_items files = { 0 };
    for (size_t file = 0; home != WHITTLE_NO_FILE && file < program->files.count; file++)
        if (file != home && is_unit(program, file) && whittle_may_drop_file(d, file) &&
            program->parts[file].language == program->parts[home].language)
            whittle_add_range(d, &files, program->parts[file].border, program->parts[file].end);

    /* One file makes every later test quicker, and lets the other passes see all. */
    for (int weak = 0; weak <= d->situation->runs && files.count > 1; weak++)
        if (draft_at_end(d, home, &files, weak))
            whittle_offer_urgently(d);

    WHITTLE_EACH (each, &files) {
        for (int weak = 0; weak <= d->situation->runs; weak++)
            if (draft_at_end(d, home, &(whittle_items){ .items = each, .count = 1 }, weak))
                whittle_offer(d, weak ? 0.6 : 1);

        /* At the start, it needs no prototypes. */
        uint32_t start = program->parts[home].border + 1;
        whittle_put(d, start, start, "\n%s\n", whittle_spell(d, (*each)->first + 1, (*each)->end));
        whittle_drop_file(d, whittle_program_file_of(program, (*each)->first));
        whittle_offer(d, 0.4);
    }
}
