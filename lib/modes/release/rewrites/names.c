/* Rewrites that give a definition another name. */
#include "modes/release/rewrites/rewrites.h"

#include "base/pattern.h"
#include "syntax/definitions.h"

#include <stdlib.h>
#include <string.h>

static int by_name(const void *left, const void *right)
{
    const whittle_definition *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->token > b->token) - (a->token < b->token);
}

/* What the linker sees: the classes of C++, and the functions outside them that are not static. A
 * class goes for its members. */
static whittle_definitions outer_definitions(const whittle_sites *sites)
{
    const whittle_snapshot *snapshot = sites->snapshot;
    whittle_definitions all = { 0 }, functions = whittle_definitions_of(sites->arena, snapshot);
    const whittle_definition *function = functions.items;
    uint32_t done = 0;

    WHITTLE_EACH_SOURCE_TOKEN (at, sites) {
        uint32_t open = at + 1;
        for (; function && function < functions.items + functions.count && function->token <= at;
             function++)
            if (function->token >= done) {
                if (!whittle_definition_says(snapshot, function, "static"))
                    WHITTLE_PUSH(sites->arena, &all, *function);
                done = function->body.end;
            }
        if (at < done || snapshot->tokens[at].kind != WHITTLE_TOKEN_NAME ||
            !whittle_is_in_cxx(sites, at) ||
            !(snapshot->tokens[at - 1].keyword == WHITTLE_KEYWORD_TAG ||
              whittle_word_at(sites, at - 1, "class")))
            continue;
        if (whittle_mark_at(sites->snapshot, open) == ':' || whittle_word_at(sites, open, "final"))
            while (open < part_->end && whittle_mark_at(sites->snapshot, open) != '{')
                open++;
        if (whittle_mark_at(sites->snapshot, open) != '{')
            continue;
        done = whittle_skip(snapshot, open);
        WHITTLE_PUSH(sites->arena, &all,
                     (whittle_definition){ .name = whittle_spelling(sites, at, at + 1),
                                           .attribute = at,
                                           .token = at,
                                           .body = { .first = open, .end = done } });
    }
    return all;
}

static void rename_in(whittle_sites *sites, uint32_t symbol, uint32_t first, uint32_t end)
{
    for (uint32_t at = first; at < end; at++)
        if (sites->snapshot->facts[at].symbol == symbol &&
            whittle_language_is_source(whittle_program_language(sites->snapshot->program, at)))
            whittle_site_replace(
                sites, at, at + 1,
                whittle_format(sites->arena, "%s_%u", whittle_spelling(sites, at, at + 1), first));
}

/* A new name changes nothing, unless the linker took the two for one. */
void whittle_rewrite_twins(whittle_sites *sites)
{
    const whittle_snapshot *snapshot = sites->snapshot;
    const whittle_program *program = snapshot->program;
    whittle_definitions all = outer_definitions(sites);

    if (all.count > 1)
        qsort(all.items, all.count, sizeof *all.items, by_name);
    for (size_t i = 1; i < all.count; i++) {
        const whittle_definition *one = &all.items[i - 1], *other = &all.items[i];
        size_t file = whittle_program_file_of(program, other->token);
        uint32_t symbol = snapshot->facts[other->token].symbol;
        if (strcmp(one->name, other->name) != 0 || strcmp(one->name, "main") == 0 || !symbol ||
            whittle_program_file_of(program, one->token) == file ||
            whittle_ranges_equal(snapshot, one->body, other->body))
            continue;
        whittle_sites_add(sites, other->token)->meaning = whittle_format(
            sites->arena,
            "`%s` has another definition at %s. That breaks the one-definition rule (ODR): the "
            "linker keeps one for both files. Rename one, or put each into an unnamed namespace.",
            one->name, whittle_token_location(sites->arena, program, one->token));
        rename_in(sites, symbol, program->parts[file].border, program->parts[file].end);
    }
}

/* A compiler takes the functions that it knows to do what the standard says. */
void whittle_rewrite_reserved(whittle_sites *sites)
{
    whittle_definitions functions = whittle_definitions_of(sites->arena, sites->snapshot);
    const whittle_pattern *known = whittle_pattern_of(
        sites->arena,
        "^(mem(cpy|move|set|cmp|chr)|str(n?(cpy|cat|cmp|len|dup)|r?chr|str)|bzero|r?index|"
        "[cm]alloc|realloc|free|(f|sn?)?printf|f?puts|putchar|l{0,2}abs|ffs|to(low|upp)er|"
        "is(digit|ascii)|(fabs|sqrt|cbrt|pow|exp|log|sin|cos|tan|floor|ceil|round|trunc|rint|"
        "fmin|fmax|fmod)[fl]?)$");

    WHITTLE_EACH (function, &functions) {
        if (!whittle_pattern_find(sites->arena, known, whittle_text_of(function->name), NULL))
            continue;
        whittle_sites_add(sites, function->token)->meaning = whittle_format(
            sites->arena,
            "The program defines `%s`, a name that belongs to the C library, and works with "
            "another name. The compiler may take it for the library's: rename it, or add "
            "-fno-builtin.",
            function->name);
        rename_in(sites, sites->snapshot->facts[function->token].symbol, 0,
                  sites->snapshot->program->count);
    }
}
