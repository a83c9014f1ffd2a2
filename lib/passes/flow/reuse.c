/* Uses one variable or function in place of another of its type, and a variable in place of an
 * expression of its type.
 *
 *     int a, b; ... a + b   ->   int a; ... a + a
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
        WHITTLE_EACH (use, &entity->uses)
            whittle_put_text(d, *use, *use + 1, whittle_token_text(&d->tokens[name]));
        const whittle_entity *owner =
            entity->function ? entity->function->child->next->entity : NULL;
        if (entity->kind == WHITTLE_ENTITY_PARAMETER && owner)
            whittle_drop_parameter(d, owner, whittle_node_position(entity->definition->parent));
        whittle_offer(d, 1);
    }
}

static void offer_for_expression(whittle_draft *d, const whittle_node *node)
{
    const whittle_entity *nearest = NULL;
    WHITTLE_EACH_ENTITY (other, d, WHITTLE_KIND(VARIABLE) | WHITTLE_KIND(PARAMETER))
        if (same_type(other->definition->type, node->type) &&
            is_visible(other, node->first, node->first))
            nearest = other;
    if (!nearest)
        return;
    uint32_t name = nearest->definition->op;
    whittle_replace(d, node, whittle_spell(d, name, name + 1), WHITTLE_BINDS_POSTFIX);
    whittle_offer(d, 0.8);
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
    WHITTLE_EACH_EXPRESSION (node, d)
        if (node->kind > WHITTLE_NODE_PARENTHESES && !node->value && !whittle_is_discarded(d, node))
            offer_for_expression(d, node);
}
