/* The program's text, and ways through its entities and expressions. */
#include "base/wordlist.h"
#include "passes/idiom.h"

const whittle_entity *whittle_entity_after(const whittle_draft *d, const whittle_entity *entity,
                                           unsigned kinds)
{
    for (size_t i = entity ? entity->index + 1 : 0; i < d->snapshot->entities.count; i++) {
        entity = d->snapshot->entities.items[i];
        if ((kinds >> entity->kind & 1) && entity->definition)
            return entity;
    }
    return NULL;
}

const whittle_node *whittle_expression_after(const whittle_draft *d, const whittle_node *node)
{
    int kind = node ? node->kind : WHITTLE_NODE_NAME - 1;
    do {
        node = node ? node->next_of_kind : NULL;
        while (!node && kind < WHITTLE_NODE_EXPRESSION)
            node = d->snapshot->first_of_kind[++kind];
    } while (node && !whittle_is_worth(d, node));
    return node;
}

const char *whittle_spell(const whittle_draft *d, uint32_t first, uint32_t end)
{
    return whittle_text_copy(d->arena, whittle_program_text(d->snapshot->program, first, end))
        .bytes;
}

const char *whittle_source(const whittle_draft *d, const whittle_node *node)
{
    return whittle_spell(d, node->first, node->end);
}

bool whittle_is_word(const whittle_draft *d, uint32_t token, const char *words)
{
    return whittle_wordlist_has(words, whittle_token_text(&d->tokens[token]));
}

bool whittle_same_tokens(const whittle_draft *d, const whittle_node *a, const whittle_node *b)
{
    return whittle_ranges_equal(d->snapshot, (whittle_range){ a->first, a->end },
                                (whittle_range){ b->first, b->end });
}

whittle_language whittle_language_at(const whittle_draft *d, uint32_t token)
{
    return whittle_program_language(d->snapshot->program, token);
}

bool whittle_is_directive(const whittle_draft *d, const whittle_node *directive, const char *name)
{
    return whittle_token_is(&d->tokens[directive->op], name);
}

const char *whittle_fresh_name(const whittle_draft *d, unsigned *counter)
{
    for (;;) {
        unsigned number = (*counter)++;
        const char *name = number < 26 ? whittle_format(d->arena, "%c", 'a' + number)
                                       : whittle_format(d->arena, "v%u", number - 26);
        if (!whittle_symbol_named(d->arena, d->snapshot, name))
            return name;
    }
}

const char *whittle_name_for(const whittle_draft *d, const whittle_node *node, unsigned *counter)
{
    while (node && d->tokens[node->op].kind != WHITTLE_TOKEN_NAME)
        node = node->child;
    if (!node || !d->situation->keep_names)
        return whittle_fresh_name(d, counter);

    /* A number from an earlier turn is replaced, not added to. */
    const whittle_token *own = &d->tokens[node->op];
    uint32_t stem = own->size;
    while (stem > 1 && own->at[stem - 1] >= '0' && own->at[stem - 1] <= '9')
        stem--;
    stem = stem > 1 && stem < own->size && own->at[stem - 1] == '_' ? stem - 1 : own->size;
    for (;;) {
        const char *name = whittle_format(d->arena, "%.*s_%u", (int)stem, own->at, ++*counter);
        if (!whittle_symbol_named(d->arena, d->snapshot, name))
            return name;
    }
}
