/* Drops a dimension of an array, with its subscripts; or halves its bound and initialiser. In a
 * program that runs, the bound also becomes 1 or 2 together with every number that equals it.
 *
 *     int a[2][3]; ... a[i][j]   ->   int a[3]; ... a[j]
 */
#include "passes/idiom.h"

#include <stdlib.h>

/* Shortens the lists `depth` levels inside an initialiser. Keeping none unwraps the first. */
static void keep_elements(whittle_draft *d, const whittle_node *list, size_t depth, size_t kept)
{
    if (!whittle_node_is(list, WHITTLE_NODE_LIST) || !list->child)
        return;
    if (depth) {
        WHITTLE_EACH_CHILD (element, list)
            keep_elements(d, element, depth - 1, kept);
    } else if (!kept) {
        whittle_keep_only(d, list, list->child);
    } else if (whittle_node_child(list, kept)) {
        whittle_cut(d, whittle_node_child(list, kept - 1)->end, list->end - 1);
    }
}

static size_t size_of(const whittle_node *bound)
{
    return bound->child && bound->child->value ? strtoul(bound->child->value, NULL, 10) : 0;
}

/* Without braces of its own, the array has the elements from `first` on. */
static void keep_bare_elements(whittle_draft *d, const whittle_node *first, size_t size,
                               size_t kept)
{
    for (size_t i = 0; first && i < size; i++, first = first->next)
        if (i >= kept)
            whittle_drop(d, first);
}

static void trim_values(whittle_draft *d, const whittle_entity *array, size_t depth, size_t kept)
{
    keep_elements(d, whittle_initial_value(array->definition), depth, kept);
    if (array->kind != WHITTLE_ENTITY_FIELD)
        return;
    const whittle_nodes *values = whittle_values_of_field(d, array);
    WHITTLE_EACH (value, values) {
        if ((*value)->kind == WHITTLE_NODE_LITERAL && whittle_node_count(array->definition) == 1 &&
            d->tokens[(*value)->first].kind != WHITTLE_TOKEN_STRING)
            keep_bare_elements(d, *value, size_of(array->definition->child), WHITTLE_MAX(kept, 1));
        else
            keep_elements(d, *value, depth, kept);
    }
}

/* The subscript of dimension `depth` on this use, or NULL. */
static const whittle_node *subscript(const whittle_node *node, size_t depth)
{
    for (size_t i = 0; node && i <= depth; i++) {
        node = whittle_outer(node);
        node = node->parent->kind == WHITTLE_NODE_INDEX && node->next ? node->parent : NULL;
    }
    return node;
}

static void offer_without(whittle_draft *d, const whittle_entity *array, size_t depth)
{
    WHITTLE_EACH (each, &array->declarations) {
        const whittle_node *bound = whittle_node_child(*each, depth);
        if (bound)
            whittle_cut(d, bound->first, bound->end);
    }
    WHITTLE_EACH (use, &array->uses) {
        const whittle_node *name = d->facts[*use].node, *index = subscript(name, depth);
        if (index)
            whittle_cut(d, index->op, index->end);
        else if (name && !depth && whittle_is_operator(d, name->parent, WHITTLE_NODE_PREFIX, "*"))
            whittle_cut(d, name->parent->op, name->parent->op + 1);
        else if (name && !depth && name->parent->kind == WHITTLE_NODE_MEMBER)
            whittle_put(d, name->parent->op - 1, name->parent->op, ".");
        else if (name && !depth && whittle_is_read(d, name) &&
                 name->parent->kind != WHITTLE_NODE_SIZEOF)
            whittle_put(d, name->first, name->first, "&");
    }
    trim_values(d, array, depth, 0);
    whittle_offer(d, 1);
}

static void offer_shrunk(whittle_draft *d, const whittle_entity *array, const whittle_node *bound,
                         size_t depth)
{
    size_t size = size_of(bound);
    if (size < 2 || array->declarations.count > 1)
        return;
    whittle_put(d, bound->first + 1, bound->end - 1, "%zu", size / 2);
    trim_values(d, array, depth, size / 2);
    whittle_offer(d, 0.6);
}

static void offer_resized(whittle_draft *d, const whittle_entity *array, const whittle_node *bound,
                          size_t depth, size_t size)
{
    if (!whittle_node_is(bound->child, WHITTLE_NODE_LITERAL) || size_of(bound) <= size)
        return;
    bool limits = false;
    WHITTLE_EACH_NODE (number, d->snapshot, WHITTLE_NODE_LITERAL) {
        if (!whittle_same_tokens(d, number, bound->child))
            continue;
        whittle_put(d, number->first, number->end, "%zu", size);
        limits |= number->parent->kind == WHITTLE_NODE_BINARY;
    }
    trim_values(d, array, depth, size);
    if (limits)
        whittle_offer(d, 1);
    whittle_discard(d);
}

void whittle_pass_dimensions(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (array, d, WHITTLE_KIND(VARIABLE) | WHITTLE_KIND(FIELD)) {
        size_t depth = 0;
        for (const whittle_node *bound = array->definition->child;
             whittle_node_is(bound, WHITTLE_NODE_BOUND); bound = bound->next, depth++) {
            offer_without(d, array, depth);
            if (whittle_initial_value(array->definition))
                offer_shrunk(d, array, bound, depth);
            for (size_t size = 1; d->situation->runs && size <= 2; size++)
                offer_resized(d, array, bound, depth, size);
        }
    }
}
