/* Gives everything that the program declares a short name, in order of appearance, so that equal
 * programs read the same and nothing of the original is given away. If the test minds, the long
 * names are offered in runs.
 *
 *     int total(int count)   ->   int a(int b)
 */
#include "passes/cxx/idiom.h"

static bool may_rename(const whittle_draft *d, const whittle_entity *entity)
{
    const whittle_node *definition = entity->definition;
    if (!definition)
        return entity->kind == WHITTLE_ENTITY_TAG;
    uint32_t token = definition->op + (entity->kind == WHITTLE_ENTITY_MACRO);
    const char *name = whittle_spell(d, token, token + 1);
    if (whittle_token_is(&d->tokens[token], "main") || whittle_starts_with(name, "__builtin") ||
        whittle_strings_contain(&d->situation->fixed_names, name))
        return false;

    /* The linker looks for these in a library. */
    bool external =
        entity->kind == WHITTLE_ENTITY_FUNCTION
            ? !whittle_function_of(entity)
            : entity->kind == WHITTLE_ENTITY_VARIABLE &&
                  whittle_node_word(d->snapshot, whittle_specifiers(definition), "extern");
    return !(external && d->situation->runs);
}

static bool may_rename_cxx(const whittle_draft *d, uint32_t token)
{
    const whittle_decl *decl = whittle_meant_by(d, token);
    decl = decl ? decl : whittle_declared_by(d, token);
    unsigned word = d->snapshot->cxx->words[d->facts[token].symbol];
    const char *name = whittle_spell(d, token, token + 1);
    if (!decl || !(word & WHITTLE_WORD_DECLARED) || whittle_is_magic(&d->tokens[token]) ||
        whittle_is_word(d, token, "main begin end") ||
        whittle_strings_contain(&d->situation->fixed_names, name))
        return false;

    /* The linker looks for these in a library. */
    bool external = decl->kind == WHITTLE_DECL_FUNCTION ? !decl->brace && !decl->twins.count
                                                        : decl->flags & WHITTLE_DECL_EXTERN;
    return !(external && d->situation->runs && !decl->owner);
}

/* Names are changed by symbol, so that a use bound to the wrong namesake does no harm. */
static bool is_ours(const whittle_draft *d, uint32_t token)
{
    const whittle_token_facts *facts = &d->facts[token];
    if (facts->entity)
        return may_rename(d, facts->entity);
    if (d->graph && facts->symbol && may_rename_cxx(d, token))
        return true;
    return facts->symbol && facts->node && facts->node->kind == WHITTLE_NODE_DIRECTIVE &&
           facts->node->entity && token > facts->node->op;
}

static const char *next_name(const whittle_draft *d, const bool *taken, unsigned *counter)
{
    for (;;) {
        unsigned number = (*counter)++;
        const char *name = whittle_format(d->arena, number < 26 ? "%c" : "%c%u", 'a' + number % 26,
                                          number / 26 + 1);
        if (!taken[whittle_symbol_named(d->arena, d->snapshot, name)])
            return name;
    }
}

/* Each item is the first token of a symbol. */
static void rename_symbols(whittle_draft *d, const whittle_node *const *items, size_t count)
{
    const whittle_snapshot *s = d->snapshot;
    bool *chosen = WHITTLE_ARRAY(d->arena, bool, s->symbol_count);
    bool *taken = WHITTLE_ARRAY(d->arena, bool, s->symbol_count);
    const char **names = WHITTLE_ARRAY(d->arena, const char *, s->symbol_count);
    for (size_t i = 0; i < count; i++)
        chosen[d->facts[items[i]->first].symbol] = true;

    /* A swizzle such as `.x` is in nobody's way. */
    for (uint32_t i = 1; i < s->program->count; i++)
        if (d->facts[i].symbol && !(chosen[d->facts[i].symbol] && is_ours(d, i)) &&
            (d->facts[i].entity || !whittle_node_is(d->facts[i].node, WHITTLE_NODE_MEMBER)))
            taken[d->facts[i].symbol] = true;

    unsigned counter = 0;
    for (uint32_t i = 1; i < s->program->count; i++) {
        uint32_t symbol = d->facts[i].symbol;
        if (!chosen[symbol] || !is_ours(d, i))
            continue;
        names[symbol] = names[symbol] ? names[symbol] : next_name(d, taken, &counter);
        if (!whittle_token_is(&d->tokens[i], names[symbol]))
            whittle_put(d, i, i + 1, "%s", names[symbol]);
    }
}

static void draft(whittle_draft *d, const whittle_node *const *items, size_t count)
{
    rename_symbols(d, items, count);
    whittle_offer(d, 0.6);
}

void whittle_pass_rename(whittle_draft *d)
{
    const whittle_snapshot *s = d->snapshot;
    if (d->situation->keep_names || d->situation->grain)
        return;
    bool *seen = WHITTLE_ARRAY(d->arena, bool, s->symbol_count);
    for (uint32_t i = 1; i < s->program->count; i++)
        seen[d->facts[i].symbol] |= whittle_is_locked(d, i, i + 1);

    whittle_items all = { 0 }, long_ones = { 0 };
    for (uint32_t i = 1; i < s->program->count; i++) {
        if (seen[d->facts[i].symbol] || !is_ours(d, i))
            continue;
        seen[d->facts[i].symbol] = true;
        whittle_add_range(d, &all, i, i + 1);
        if (d->tokens[i].size > 2)
            whittle_add_range(d, &long_ones, i, i + 1);
    }
    rename_symbols(d, all.items, all.count);
    whittle_offer(d, 1);

    /* Each run costs a walk over the program. */
    enum {
        MOST_RUNS = 64
    };
    long_ones.count = WHITTLE_MIN(long_ones.count, MOST_RUNS);
    whittle_split(d, &long_ones, draft);
}
