/* The uses of a declaration, and the text around a name. */
#include "passes/cxx/idiom.h"

const whittle_decl *whittle_meant_by(const whittle_draft *d, uint32_t token)
{
    const whittle_lookup *means = whittle_cxx_at_token(d, token)->means;
    return means ? means->decls.items[0] : NULL;
}

const whittle_decl *whittle_declared_by(const whittle_draft *d, uint32_t token)
{
    const whittle_decl *decl = whittle_cxx_at_token(d, token)->within;
    while (decl && decl->name != token)
        decl = decl->next;
    return decl;
}

whittle_decls whittle_with_twins(const whittle_draft *d, const whittle_decl *decl)
{
    whittle_decls all = { 0 };
    WHITTLE_PUSH(d->arena, &all, d->snapshot->cxx->decls.items[decl->index]);
    WHITTLE_APPEND(d->arena, &all, &decl->twins);
    return all;
}

bool whittle_is_principal(const whittle_decl *function)
{
    return function->kind == WHITTLE_DECL_FUNCTION && (function->brace || !function->twins.count) &&
           whittle_decl_is_alone(function) && function->name &&
           !(function->flags & WHITTLE_DECL_INSTANTIATION);
}

static void add_once(const whittle_draft *d, whittle_indices *list, uint32_t token)
{
    WHITTLE_EACH (known, list)
        if (*known == token)
            return;
    WHITTLE_PUSH(d->arena, list, token);
}

whittle_indices whittle_uses_of(const whittle_draft *d, const whittle_decl *decl)
{
    whittle_indices uses = { 0 };
    if (decl->kind != WHITTLE_DECL_FUNCTION) {
        const whittle_lookup *names = decl->namesakes || !decl->twins.count
                                          ? decl->namesakes
                                          : decl->twins.items[0]->namesakes;
        return names ? names->uses : uses;
    }
    whittle_decls all = whittle_with_twins(d, decl);
    WHITTLE_EACH (each, &all) {
        WHITTLE_EACH (token, &(*each)->callers)
            if (*token)
                add_once(d, &uses, *token);
        const whittle_lookup *names = (*each)->namesakes;
        for (size_t i = 0; names && names->decls.count <= all.count && i < names->uses.count; i++)
            if (!whittle_declared_by(d, names->uses.items[i]))
                add_once(d, &uses, names->uses.items[i]);
    }
    return uses;
}

uint32_t whittle_after_name(const whittle_draft *d, uint32_t name)
{
    return whittle_opens_angles(d->snapshot, name + 1) ? whittle_skip(d->snapshot, name + 1)
                                                       : name + 1;
}

whittle_range whittle_phrase_of(const whittle_draft *d, uint32_t name)
{
    whittle_range phrase = { name, whittle_after_name(d, name) };
    for (uint32_t qualifier; (qualifier = whittle_qualifier_of(d->snapshot, phrase.first));)
        phrase.first = qualifier;
    phrase.first -= whittle_mark_at(d->snapshot, phrase.first - 1) == WHITTLE_SCOPE &&
                    whittle_mark_at(d->snapshot, phrase.first - 2) != ')';
    phrase.first -= whittle_token_is(&d->tokens[phrase.first - 1], "typename");
    return phrase;
}

const whittle_node *whittle_node_at(const whittle_draft *d, uint32_t token)
{
    const whittle_node *node = whittle_cxx_at_token(d, token)->within->node;
    for (const whittle_node *child = node->child; child;) {
        if (whittle_node_holds(child, token))
            node = child;
        child = node == child ? node->child : child->next;
    }
    return node;
}

bool whittle_mentions_local(const whittle_draft *d, whittle_range range)
{
    for (uint32_t i = range.first; i < range.end; i++) {
        const whittle_decl *decl = whittle_meant_by(d, i);
        if ((decl && (decl->flags & WHITTLE_DECL_LOCAL) && decl->name < range.first) ||
            whittle_token_is(&d->tokens[i], "this"))
            return true;
    }
    return false;
}
