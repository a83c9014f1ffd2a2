/* Uses one variable or function in place of another of its type, and a variable in place of an
 * expression of its type. A variable can also do the work of a function that is only declared,
 * which is to swallow a value or to yield one that the compiler has to compute.
 *
 *     int a, b; ... a + b    ->   int a; ... a + a
 *     int f(), a; f(f());    ->   int a; a = !a;
 */
#include "passes/idiom.h"

#include <string.h>

/* Each thing is offered its nearest few stand-ins, which keeps the offers linear. */
enum {
    STAND_INS = 2
};

static bool same_type(const whittle_type *a, const whittle_type *b)
{
    return a && b && (a == b || (a->spelling && b->spelling && !strcmp(a->spelling, b->spelling)));
}

static bool is_visible(const whittle_entity *entity, uint32_t first, uint32_t last)
{
    const whittle_node *declaration = entity->declarations.items[0];
    if (entity->kind == WHITTLE_ENTITY_PARAMETER)
        return entity->function && declaration->op < first &&
               whittle_node_holds(entity->function, last);
    return declaration->end <= first &&
           (!entity->function || whittle_node_holds(declaration->parent->parent, last));
}

static bool may_stand_in(const whittle_entity *other, const whittle_entity *entity)
{
    if (other == entity || !same_type(other->definition->type, entity->definition->type) ||
        (other->kind == WHITTLE_ENTITY_FUNCTION) != (entity->kind == WHITTLE_ENTITY_FUNCTION))
        return false;
    return is_visible(other, entity->uses.items[0], entity->uses.items[entity->uses.count - 1]);
}

static void offer_for_entity(whittle_draft *d, const whittle_entity *entity, unsigned kinds)
{
    whittle_items others = { 0 };
    WHITTLE_EACH_ENTITY (other, d, kinds)
        if (may_stand_in(other, entity))
            WHITTLE_PUSH(d->arena, &others, other->definition);

    for (size_t i = others.count; i-- > 0 && others.count - i <= STAND_INS;) {
        uint32_t name = others.items[i]->op;
        whittle_replace_uses(d, entity, whittle_spell(d, name, name + 1));
        const whittle_entity *owner =
            entity->function ? entity->function->child->next->entity : NULL;
        if (entity->kind == WHITTLE_ENTITY_PARAMETER && owner)
            whittle_drop_parameter(d, owner, whittle_node_position(entity->definition->parent));
        whittle_offer(d, 1);
    }
}

/* The name of the last variable that is visible at the node and has its type, or NULL. */
static const char *variable_for(const whittle_draft *d, const whittle_node *node)
{
    const whittle_entity *nearest = NULL;
    WHITTLE_EACH_ENTITY (other, d, WHITTLE_KIND(VARIABLE) | WHITTLE_KIND(PARAMETER))
        if (same_type(other->definition->type, node->type) &&
            is_visible(other, node->first, node->first))
            nearest = other;
    return nearest ? whittle_spell(d, nearest->definition->op, nearest->definition->op + 1) : NULL;
}

static bool is_opaque_call(const whittle_draft *d, const whittle_node *node)
{
    const whittle_entity *callee = node->kind == WHITTLE_NODE_CALL ? node->child->entity : NULL;
    return !d->situation->runs && callee && callee->kind == WHITTLE_ENTITY_FUNCTION &&
           !whittle_function_of(callee);
}

static void offer_for_value(whittle_draft *d, const whittle_node *node)
{
    const char *name = variable_for(d, node);
    if (!name)
        return;
    whittle_replace(d, node, name, WHITTLE_BINDS_POSTFIX);
    whittle_offer(d, 0.8);
    if (is_opaque_call(d, node) && node->type->kind == WHITTLE_TYPE_INTEGER) {
        whittle_replace(d, node, whittle_format(d->arena, "!%s", name), WHITTLE_BINDS_PREFIX);
        whittle_offer(d, 0.8);
    }
}

static void offer_for_sink(whittle_draft *d, const whittle_node *call)
{
    const whittle_node *argument = call->child->next;
    const char *name = argument && !argument->next ? variable_for(d, argument) : NULL;
    if (!name || call->parent->kind != WHITTLE_NODE_EVALUATE)
        return;
    whittle_put(d, call->first, argument->first, "%s =", name);
    whittle_cut(d, argument->end, call->end);
    whittle_offer(d, 1);
}

void whittle_pass_reuse(whittle_draft *d)
{
    unsigned kinds = WHITTLE_KIND(VARIABLE) | WHITTLE_KIND(PARAMETER) |
                     (d->situation->runs ? 0 : WHITTLE_KIND(FUNCTION));
    if (d->situation->grain)
        return;
    WHITTLE_EACH_ENTITY (entity, d, kinds)
        if (entity->uses.count)
            offer_for_entity(d, entity, kinds);
    WHITTLE_EACH_EXPRESSION (node, d) {
        if (node->kind <= WHITTLE_NODE_PARENTHESES || node->value)
            continue;
        if (!whittle_is_discarded(d, node))
            offer_for_value(d, node);
        else if (is_opaque_call(d, node))
            offer_for_sink(d, node);
    }
}
