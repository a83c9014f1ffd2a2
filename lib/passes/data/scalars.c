/* Splits a record or array into a variable for each member or element that is used.
 *
 *     int a[3] = { 1, 2, 3 }; ... a[1]   ->   int a = 2; ... a
 */
#include "passes/idiom.h"

#include <stdlib.h>

/* The whole of `a[1].f`, from its name. NULL unless all of it is known when compiling. */
static const whittle_node *access_at(const whittle_draft *d, uint32_t use)
{
    const whittle_node *node = d->facts[use].node;
    while (node && node->type && !whittle_is_scalar(node->type) &&
           node->type->kind != WHITTLE_TYPE_VECTOR) {
        const whittle_node *parent = node->parent;
        bool member = parent->kind == WHITTLE_NODE_MEMBER;
        bool element = parent->kind == WHITTLE_NODE_INDEX && node == parent->child;
        node = member || element ? parent : NULL;
    }
    return node && node->type && node->type->spelling && node->kind != WHITTLE_NODE_NAME ? node
                                                                                         : NULL;
}

/* What the variable's initialiser gives the access, or NULL. */
static const whittle_node *initial_part(whittle_draft *d, const whittle_node *access)
{
    if (access->kind == WHITTLE_NODE_NAME)
        return whittle_initial_value(access->entity->definition);
    const whittle_node *list = initial_part(d, access->child);
    if (!whittle_node_is(list, WHITTLE_NODE_LIST))
        return NULL;
    if (access->kind == WHITTLE_NODE_INDEX) {
        const char *index = access->child->next->value;
        return whittle_node_child(list, index ? strtoul(index, NULL, 10) : 0);
    }
    const whittle_nodes *values =
        access->entity ? whittle_values_of_field(d, access->entity) : NULL;
    for (size_t i = 0; values && i < values->count; i++)
        if (values->items[i]->parent == list)
            return values->items[i]->kind == WHITTLE_NODE_DESIGNATION ? values->items[i]->child
                                                                      : values->items[i];
    return NULL;
}

/* Elements at indices that vary are taken to be one. */
static bool same_part(const whittle_draft *d, const whittle_node *a, const whittle_node *b)
{
    if (a->kind != b->kind || a->kind == WHITTLE_NODE_NAME)
        return a->kind == b->kind;
    if (a->kind == WHITTLE_NODE_MEMBER
            ? d->facts[a->op].symbol != d->facts[b->op].symbol
            : a->child->next->value && b->child->next->value &&
                  !whittle_same_tokens(d, a->child->next, b->child->next))
        return false;
    return same_part(d, a->child, b->child);
}

static void offer_split(whittle_draft *d, const whittle_entity *variable)
{
    const whittle_node *declarator = variable->definition, *declaration = declarator->parent;
    whittle_items parts = { 0 };
    whittle_strings names = { 0 };
    whittle_buffer text = { .arena = d->arena };
    unsigned counter = 0;

    WHITTLE_EACH (use, &variable->uses) {
        const whittle_node *access = access_at(d, *use);
        if (!access) {
            whittle_discard(d);
            return;
        }
        size_t i = 0;
        while (i < parts.count && !same_part(d, parts.items[i], access))
            i++;
        if (i == parts.count) {
            const whittle_node *value = initial_part(d, access);
            bool zeroed = variable->function && whittle_initial_value(declarator);
            WHITTLE_PUSH(d->arena, &parts, access);
            WHITTLE_PUSH(d->arena, &names,
                         i ? whittle_name_for(d, access, &counter)
                           : whittle_spell(d, *use, *use + 1));
            whittle_buffer_format(&text, "%s %s%s%s;\n", access->type->spelling, names.items[i],
                                  value || zeroed ? " = " : "",
                                  value    ? whittle_source(d, value)
                                  : zeroed ? "0"
                                           : "");
        }
        whittle_put(d, access->first, access->end, "%s", names.items[i]);
    }
    whittle_put(d, declaration->end, declaration->end, "%s", whittle_buffer_view(&text).bytes);
    whittle_drop_declarations(d, variable);
    whittle_offer(d, 1);
}

void whittle_pass_scalars(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (variable, d, WHITTLE_KIND(VARIABLE)) {
        /* What a copied record holds is not known, and a program that runs needs it. */
        const whittle_node *value = whittle_initial_value(variable->definition);
        bool copied = d->situation->runs && value && whittle_node_is_expression(value);
        if (variable->uses.count && !whittle_is_scalar(variable->definition->type) && !copied)
            offer_split(d, variable);
    }
}
