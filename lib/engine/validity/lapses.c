#include "engine/validity/lapses.h"

#include "passes/idiom.h"

static bool is_c(const whittle_draft *d, uint32_t token)
{
    return whittle_language_is_c(whittle_language_at(d, token));
}

/* The function that the list belongs to; NULL if it is a pointer's or a type's. */
static const whittle_entity *owner_of(const whittle_node *list)
{
    const whittle_entity *entity = list->parent->entity;
    return entity && entity->kind == WHITTLE_ENTITY_FUNCTION &&
                   list == whittle_parameters(list->parent)
               ? entity
               : NULL;
}

/* Might a function get arguments that no call of its name shows? */
static bool passes_indirectly(const whittle_draft *d)
{
    WHITTLE_EACH_NODE (directive, d->snapshot, WHITTLE_NODE_DIRECTIVE)
        if (whittle_is_directive(d, directive, "include") ||
            whittle_is_directive(d, directive, "define"))
            return true;
    WHITTLE_EACH_NODE (list, d->snapshot, WHITTLE_NODE_PARAMETERS)
        if (list->child && (!owner_of(list) || !whittle_is_only_called(d, owner_of(list))))
            return true;
    WHITTLE_EACH_NODE (call, d->snapshot, WHITTLE_NODE_CALL) {
        const whittle_node *callee = whittle_inner(call->child);
        if (call->child->next &&
            (callee->kind != WHITTLE_NODE_NAME ||
             (callee->entity && callee->entity->kind <= WHITTLE_ENTITY_PARAMETER)))
            return true;
    }
    return false;
}

static bool lacks_prototype(const whittle_draft *d, const whittle_node *list, bool indirect)
{
    const whittle_entity *function = owner_of(list);
    if (list->child)
        return function && list->parent->parent->kind == WHITTLE_NODE_FUNCTION &&
               list->parent->next->kind == WHITTLE_NODE_DECLARATION;
    if (list->end - list->first > 2)
        return false;
    if (!function)
        return indirect;
    return whittle_takes_arguments(d, function) ||
           (indirect && !whittle_is_only_called(d, function));
}

static bool reads_itself(const whittle_draft *d, const whittle_node *initializer)
{
    const whittle_node *declarator = initializer->parent;
    if (!declarator->entity || declarator->derived == '[')
        return false;
    WHITTLE_EACH_INSIDE (node, initializer) {
        if (node->kind != WHITTLE_NODE_NAME || node->entity != declarator->entity)
            continue;
        const whittle_node *above = node->parent;
        while (above != initializer && above->kind != WHITTLE_NODE_SIZEOF &&
               above->kind != WHITTLE_NODE_SPECIFIERS &&
               !whittle_is_operator(d, above, WHITTLE_NODE_PREFIX, "&"))
            above = above->parent;
        if (above == initializer)
            return true;
    }
    return false;
}

/* Expanding a macro must not count as making what it held. */
static void allow_for_macros(const whittle_draft *d, whittle_lapses *lapses)
{
    WHITTLE_EACH_NODE (directive, d->snapshot, WHITTLE_NODE_DIRECTIVE) {
        if (!whittle_is_directive(d, directive, "define"))
            continue;
        for (uint32_t i = directive->op + 3; i + 1 < directive->end; i++) {
            uint32_t mark = whittle_token_mark(&d->tokens[i]);
            if (mark == '(' && d->facts[i].partner == i + 1)
                lapses->unprototyped = SIZE_MAX;
            if (mark == '=' && d->facts[i - 1].symbol &&
                d->facts[i - 1].symbol == d->facts[i + 1].symbol)
                lapses->self_initialised = SIZE_MAX;
        }
    }
}

whittle_lapses whittle_lapses_find(whittle_arena *arena, const whittle_snapshot *snapshot)
{
    const whittle_draft d = whittle_draft_reader(arena, snapshot);
    whittle_lapses lapses = { 0 };
    bool indirect = passes_indirectly(&d);
    WHITTLE_EACH_NODE (list, snapshot, WHITTLE_NODE_PARAMETERS) {
        if (!is_c(&d, list->first))
            continue;
        lapses.unprototyped += lacks_prototype(&d, list, indirect);
        const whittle_entity *function = owner_of(list);
        if (function && function->uses.count && !whittle_function_of(function))
            WHITTLE_PUSH(arena, whittle_is_variadic(&d, list) ? &lapses.variadic : &lapses.fixed,
                         whittle_spell(&d, list->parent->op, list->parent->op + 1));
    }
    WHITTLE_EACH_NODE (initializer, snapshot, WHITTLE_NODE_INITIALIZER)
        lapses.self_initialised += is_c(&d, initializer->first) && reads_itself(&d, initializer);
    allow_for_macros(&d, &lapses);
    whittle_strings_sort(&lapses.variadic);
    whittle_strings_sort(&lapses.fixed);
    return lapses;
}

bool whittle_lapses_grew(const whittle_lapses *parent, const whittle_lapses *child, bool by_name)
{
    WHITTLE_EACH (name, &parent->variadic)
        if (by_name && whittle_strings_sorted_contain(&child->fixed, *name) &&
            !whittle_strings_sorted_contain(&parent->fixed, *name))
            return true;
    return child->unprototyped > parent->unprototyped ||
           child->self_initialised > parent->self_initialised;
}
