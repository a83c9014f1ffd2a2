/* Drops a level of pointer from a variable, parameter or field, with its `*`, `&` and `->`.
 *
 *     void f(int *p) { *p = 1; } ... f(&x)   ->   void f(int p) { p = 1; } ... f(x)
 */
#include "passes/idiom.h"

/* Makes what was stored in the pointer into what it pointed to. */
static void follow(whittle_draft *d, const whittle_node *value)
{
    if (!value || !whittle_node_is_expression(value))
        return;
    const whittle_node *inner = whittle_inner(value);
    if (whittle_is_operator(d, inner, WHITTLE_NODE_PREFIX, "&"))
        whittle_cut(d, inner->op, inner->op + 1);
    else if (inner->kind == WHITTLE_NODE_CAST)
        whittle_replace_by_value(d, inner, "0");
    else if (inner->kind != WHITTLE_NODE_LITERAL &&
             whittle_binding(d, value) >= WHITTLE_BINDS_PREFIX)
        whittle_put(d, value->first, value->first, "*");
}

static void repair_use(whittle_draft *d, const whittle_node *use, bool in_array)
{
    const whittle_node *node = whittle_outer(use);
    while (in_array && node->parent->kind == WHITTLE_NODE_INDEX && node->next && node->type &&
           node->type->kind == WHITTLE_TYPE_ARRAY)
        node = whittle_outer(node->parent);

    const whittle_node *parent = node->parent;
    if (whittle_is_operator(d, parent, WHITTLE_NODE_PREFIX, "*"))
        whittle_cut(d, parent->op, parent->op + 1);
    else if (parent->kind == WHITTLE_NODE_INDEX && node->next)
        whittle_cut(d, parent->op, parent->end);
    else if (parent->kind == WHITTLE_NODE_MEMBER)
        whittle_put(d, parent->op - 1, parent->op, ".");
    else if (whittle_is_operator(d, parent, WHITTLE_NODE_ASSIGN, "=") && node->next)
        follow(d, node->next);
    else if (parent->kind == WHITTLE_NODE_CALL || parent->kind == WHITTLE_NODE_INITIALIZER ||
             parent->kind == WHITTLE_NODE_RETURN ||
             (parent->kind == WHITTLE_NODE_ASSIGN && !node->next))
        whittle_put(d, node->first, node->first, "&");
}

static bool allocates(const whittle_draft *d, const whittle_node *value)
{
    value = value->kind == WHITTLE_NODE_CAST ? value->child->next : value;
    return value->kind == WHITTLE_NODE_CALL &&
           whittle_text_contains(whittle_token_text(&d->tokens[value->first]), "alloc");
}

static bool cut_star(whittle_draft *d, const whittle_node *declarator)
{
    uint32_t end = declarator->op ? declarator->op : declarator->end;
    for (uint32_t star = end; star-- > declarator->first;) {
        if (whittle_token_mark(&d->tokens[star]) == '*') {
            whittle_cut(d, star, end);
            return true;
        }
    }
    return false;
}

static void repair_callers(whittle_draft *d, const whittle_node *declarator)
{
    const whittle_entity *function = declarator->parent->parent->parent->entity;
    size_t index = whittle_node_position(declarator->parent);
    if (!function || function->kind != WHITTLE_ENTITY_FUNCTION)
        return;
    WHITTLE_EACH (each, &function->declarations) {
        const whittle_node *twin = whittle_node_find(
            whittle_node_child(whittle_parameters(*each), index), WHITTLE_NODE_DECLARATOR);
        if (twin && twin != declarator)
            cut_star(d, twin);
    }
    WHITTLE_EACH (use, &function->uses)
        follow(d, whittle_node_child(whittle_call_at(d, *use), index + 1));
}

void whittle_pass_pointers(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (entity, d,
                         WHITTLE_KIND(VARIABLE) | WHITTLE_KIND(PARAMETER) | WHITTLE_KIND(FIELD)) {
        const whittle_node *declarator = entity->definition;
        if (!cut_star(d, declarator))
            continue;
        WHITTLE_EACH (each, &entity->declarations)
            if (*each != declarator)
                cut_star(d, *each);
        WHITTLE_EACH (use, &entity->uses)
            if (d->facts[*use].node)
                repair_use(d, d->facts[*use].node, declarator->derived == '[');
        const whittle_node *value = whittle_initial_value(declarator);
        if (value && !entity->function && whittle_node_is_expression(value))
            whittle_cut(d, value->parent->first, value->end);
        else if (value && allocates(d, value))
            whittle_put(d, value->first, value->end, "{0}");
        else
            follow(d, value);
        if (entity->kind == WHITTLE_ENTITY_PARAMETER)
            repair_callers(d, declarator);
        whittle_offer(d, 1);
    }
}
