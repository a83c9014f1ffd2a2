/* Collects the traits, and says in words what their variants showed. */
#include "diagnose/conditions/census.h"
#include "passes/ledger.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_QUOTE = 48
};

void whittle_census_open(whittle_census *census, const char *format, ...)
{
    whittle_buffer subject = { .arena = census->d->arena };
    va_list arguments;
    va_start(arguments, format);
    whittle_buffer_vformat(&subject, format, arguments);
    va_end(arguments);
    WHITTLE_PUSH(census->d->arena, &census->traits,
                 (whittle_trait){ whittle_buffer_view(&subject).bytes });
}

void whittle_census_put(whittle_census *census, uint32_t first, uint32_t end, const char *text)
{
    WHITTLE_PUSH(census->d->arena, &census->edits,
                 (whittle_edit){ first, end, whittle_text_of(text) });
}

static int outer_first(const void *left, const void *right)
{
    const whittle_edit *a = left, *b = right;
    return a->first != b->first ? (a->first > b->first) - (a->first < b->first)
                                : (a->end < b->end) - (a->end > b->end);
}

void whittle_census_add(whittle_census *census, const char *format, ...)
{
    whittle_arena *arena = census->d->arena;
    whittle_edits asked = census->edits, edits = { 0 };
    census->edits = (whittle_edits){ 0 };
    if (!asked.count)
        return;
    qsort(asked.items, asked.count, sizeof *asked.items, outer_first);
    WHITTLE_EACH (edit, &asked) {
        if (whittle_is_locked(census->d, edit->first, edit->end))
            return;
        if (!edits.count || edit->first >= edits.items[edits.count - 1].end)
            WHITTLE_PUSH(arena, &edits, *edit);
    }

    whittle_buffer label = { .arena = arena };
    va_list arguments;
    va_start(arguments, format);
    whittle_buffer_vformat(&label, format, arguments);
    va_end(arguments);
    whittle_trait *trait = &census->traits.items[census->traits.count - 1];
    WHITTLE_EACH (other, &trait->variants)
        if (whittle_text_is(whittle_buffer_view(&label), other->label))
            return;
    WHITTLE_PUSH(
        arena, &trait->variants,
        (whittle_variant){ whittle_buffer_view(&label).bytes, edits, WHITTLE_ANSWER_UNKNOWN });
}

const char *whittle_census_quote(const whittle_census *census, const whittle_node *node)
{
    const whittle_draft *d = census->d;
    whittle_buffer text = { .arena = d->arena };
    for (uint32_t i = node->first; i < node->end && text.size <= LONGEST_QUOTE; i++) {
        bool spaced = d->tokens[i].flags & (WHITTLE_FOLLOWS_SPACE | WHITTLE_STARTS_LINE);
        whittle_buffer_format(&text, "%s%.*s", spaced && text.size ? " " : "",
                              WHITTLE_SHOW(whittle_token_text(&d->tokens[i])));
    }
    whittle_text line = whittle_buffer_view(&text);
    if (line.size <= LONGEST_QUOTE && !strpbrk(line.bytes, "`\n"))
        return whittle_format(d->arena, "`%s`", line.bytes);

    const whittle_program *program = d->snapshot->program;
    const whittle_file *file = &program->files.items[whittle_program_file_of(program, node->first)];
    return whittle_format(d->arena, "line %zu of %s", whittle_program_line_of(program, node->op),
                          file->name);
}

whittle_traits whittle_traits_find(whittle_arena *arena, const whittle_snapshot *snapshot,
                                   const whittle_situation *situation)
{
    whittle_census census = { whittle_draft_new(arena, snapshot, situation, arena, NULL) };
    whittle_census_swizzles(&census);
    whittle_census_qualifiers(&census);
    whittle_census_vectors(&census);
    whittle_census_built_ins(&census);
    whittle_census_subscripts(&census);
    whittle_census_calls(&census);
    whittle_census_scalars(&census);
    whittle_census_operators(&census);
    return census.traits;
}

static void phrase(whittle_arena *arena, const whittle_trait *trait, whittle_finding *finding)
{
    whittle_strings failing = { 0 }, working = { 0 };
    WHITTLE_EACH (variant, &trait->variants) {
        if (variant->answer == WHITTLE_ANSWER_YES)
            WHITTLE_PUSH(arena, &failing, variant->label);
        if (variant->answer == WHITTLE_ANSWER_NO)
            WHITTLE_PUSH(arena, &working, variant->label);
    }
    if (working.count)
        whittle_strings_add_once(arena, &finding->needed,
                                 whittle_format(arena, "%s (not with %s)", trait->subject,
                                                whittle_strings_phrase(arena, &working, " or ")));
    if (failing.count)
        whittle_strings_add_once(arena, &finding->also_fails,
                                 whittle_format(arena, "%s in place of %s",
                                                whittle_strings_phrase(arena, &failing, " or "),
                                                trait->subject));
}

static const char *quote_level(whittle_arena *arena, const char *level)
{
    return *level == '-' ? whittle_format(arena, "`%s`", level)
                         : whittle_format(arena, "the %s level", level);
}

void whittle_traits_phrase(whittle_arena *arena, const whittle_traits *traits,
                           whittle_finding *finding)
{
    const whittle_strings *failing = &finding->failing_levels;
    if (failing->count) {
        const char *own = failing->items[0];
        whittle_trait level = { whittle_format(
            arena, *own == '-' ? "the optimisation level `%s`" : "the %s optimisation level",
            own) };
        for (size_t i = 1; i < failing->count; i++)
            WHITTLE_PUSH(arena, &level.variants,
                         (whittle_variant){ quote_level(arena, failing->items[i]),
                                            .answer = WHITTLE_ANSWER_YES });
        WHITTLE_EACH (each, &finding->working_levels)
            WHITTLE_PUSH(
                arena, &level.variants,
                (whittle_variant){ quote_level(arena, *each), .answer = WHITTLE_ANSWER_NO });
        phrase(arena, &level, finding);
    }
    WHITTLE_EACH (trait, traits)
        phrase(arena, trait, finding);
}
