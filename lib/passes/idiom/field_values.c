/* Pairs the elements of initialiser lists with the fields that they initialise. Lists that leave
 * out inner braces are paired wrongly, which only costs a candidate that is not valid. */
#include "passes/idiom.h"

static void pair_declarator(whittle_draft *d, const whittle_node *declarator,
                            const whittle_node *value);

const whittle_node *whittle_field_after(const whittle_node *record, const whittle_node *field)
{
    const whittle_node *item = field ? field->parent : NULL;
    do {
        field = field ? field->next : NULL;
        while (!field && (item = item ? item->next : record->child))
            field = whittle_node_find(item, WHITTLE_NODE_DECLARATOR);
    } while (field && !field->entity);
    return field;
}

static const whittle_node *field_named(const whittle_draft *d, const whittle_node *record,
                                       uint32_t name)
{
    const whittle_node *field = whittle_field_after(record, NULL);
    while (field && field->entity->symbol != d->facts[name].symbol)
        field = whittle_field_after(record, field);
    return field;
}

static void pair(whittle_draft *d, const whittle_node *record, size_t dimensions,
                 const whittle_node *list)
{
    if (!whittle_node_is(list, WHITTLE_NODE_LIST))
        return;
    const whittle_node *field = NULL;
    for (whittle_node *element = list->child; element; element = element->next) {
        bool designated = element->kind == WHITTLE_NODE_DESIGNATION;
        const whittle_node *value = designated ? element->child : element;
        if (dimensions) {
            pair(d, record, dimensions - 1, value);
            continue;
        }
        field = designated ? field_named(d, record, element->first + 1)
                           : whittle_field_after(record, field);
        if (!field)
            return;
        WHITTLE_PUSH(d->arena, &d->field_values[field->entity->index], element);
        pair_declarator(d, field, value);
    }
}

static void pair_declarator(whittle_draft *d, const whittle_node *declarator,
                            const whittle_node *value)
{
    if (!whittle_node_is(value, WHITTLE_NODE_LIST) ||
        whittle_token_mark(&d->tokens[declarator->first]) == '*')
        return;
    size_t dimensions = 0;
    WHITTLE_EACH_CHILD (child, declarator)
        dimensions += child->kind == WHITTLE_NODE_BOUND;
    const whittle_node *record = whittle_record_of(whittle_specifiers(declarator), &dimensions);
    if (record)
        pair(d, record, dimensions, value);
}

const whittle_nodes *whittle_values_of_field(whittle_draft *d, const whittle_entity *field)
{
    if (!d->field_values) {
        d->field_values = WHITTLE_ARRAY(d->arena, whittle_nodes, d->snapshot->entities.count);
        WHITTLE_EACH_NODE (initializer, d->snapshot, WHITTLE_NODE_INITIALIZER)
            if (initializer->parent->kind == WHITTLE_NODE_DECLARATOR)
                pair_declarator(d, initializer->parent, initializer->child);
        WHITTLE_EACH_NODE (literal, d->snapshot, WHITTLE_NODE_COMPOUND)
            pair_declarator(d, literal->child->child->next, literal->child->next);
    }
    return &d->field_values[field->index];
}
