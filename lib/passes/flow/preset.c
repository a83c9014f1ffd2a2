/* Starts a variable with the constants that are stored in it.
 *
 *     struct s v; ... v.a = 1; v.b[1] = 2;   ->   struct s v = { 1, { [1] = 2 } }; ...
 */
#include "passes/idiom.h"

#include <stdlib.h>

/* A member or an element, and its place among its neighbours. */
typedef struct part {
    size_t position;
    const char *designator;
    const char *value; /* if it is stored whole */
    WHITTLE_LIST(struct part) parts;
} part;

static size_t position_of(const whittle_entity *field)
{
    size_t position = 0;
    WHITTLE_EACH_CHILD (item, field->definition->parent->parent)
        WHITTLE_EACH_CHILD (each, item) {
            if (each == field->definition)
                return position;
            position += each->kind == WHITTLE_NODE_DECLARATOR;
        }
    return position;
}

/* Is the parent a part of the node that a designator could name? */
static bool is_selected_from(const whittle_draft *d, const whittle_node *node)
{
    const whittle_node *parent = node->parent;
    if (parent->kind == WHITTLE_NODE_MEMBER)
        return parent->entity && parent->entity->definition &&
               whittle_mark_at(d->snapshot, parent->op - 1) == '.';
    return parent->kind == WHITTLE_NODE_INDEX && node->next && node->next->value && node->type &&
           node->type->kind == WHITTLE_TYPE_ARRAY;
}

static part *part_for(whittle_draft *d, part *whole, const whittle_node *access)
{
    if (access->kind == WHITTLE_NODE_NAME)
        return whole;
    whole = part_for(d, whole, access->child);
    bool member = access->kind == WHITTLE_NODE_MEMBER;
    size_t position =
        member ? position_of(access->entity) : strtoul(access->child->next->value, NULL, 0);
    size_t at = whole->parts.count;
    while (at && whole->parts.items[at - 1].position >= position)
        at--;
    if (at < whole->parts.count && whole->parts.items[at].position == position)
        return &whole->parts.items[at];

    WHITTLE_PUSH(d->arena, &whole->parts, (part){ 0 });
    for (size_t i = whole->parts.count - 1; i > at; i--)
        whole->parts.items[i] = whole->parts.items[i - 1];
    whole->parts.items[at] =
        (part){ .position = position,
                .designator = whittle_spell(d, access->child->end, access->end) };
    return &whole->parts.items[at];
}

static void write_part(whittle_buffer *out, const part *whole)
{
    if (whole->value) {
        whittle_buffer_string(out, whole->value);
        return;
    }
    size_t next = 0;
    WHITTLE_EACH (each, &whole->parts) {
        whittle_buffer_string(out, each == whole->parts.items ? "{" : ", ");
        if (each->position != next)
            whittle_buffer_format(out, "%s = ", each->designator);
        write_part(out, each);
        next = each->position + 1;
    }
    whittle_buffer_string(out, "}");
}

/* The value as an initialiser, or NULL. A record that is only there to be copied gives its own. */
static const whittle_node *constant_of(const whittle_node *value)
{
    const whittle_entity *source = value->kind == WHITTLE_NODE_NAME ? value->entity : NULL;
    if (value->kind == WHITTLE_NODE_COMPOUND)
        value = value->child->next;
    else if (source && source->kind == WHITTLE_ENTITY_VARIABLE && source->uses.count == 1)
        value = whittle_initial_value(source->definition);
    return value && whittle_is_constant(value) ? value : NULL;
}

static bool starts_empty(const whittle_draft *d, const whittle_node *declarator)
{
    const whittle_node *value = whittle_initial_value(declarator);
    WHITTLE_EACH_INSIDE (node, value)
        if (node->kind != WHITTLE_NODE_LIST &&
            !whittle_is_operator(d, node, WHITTLE_NODE_LITERAL, "0"))
            return false;
    return true;
}

static void offer_preset(whittle_draft *d, const whittle_entity *variable, bool scalar)
{
    part whole = { 0 };
    for (size_t i = 0; i < (scalar ? 1 : variable->uses.count); i++) {
        const whittle_node *access = d->facts[variable->uses.items[i]].node;
        if (!whittle_node_is(access, WHITTLE_NODE_NAME))
            continue;
        while (is_selected_from(d, access))
            access = access->parent;
        const whittle_node *statement = whittle_store_at(d, access);
        const whittle_node *value = statement ? constant_of(access->next) : NULL;
        if (!value || statement->parent->parent->kind != WHITTLE_NODE_FUNCTION)
            continue;
        part *target = part_for(d, &whole, access);
        if (!target->value && !target->parts.count) {
            target->value = whittle_source(d, value);
            whittle_drop(d, statement);
        }
    }
    if (!whole.value && !whole.parts.count)
        return;

    whittle_buffer text = { .arena = d->arena };
    write_part(&text, &whole);
    whittle_put(d, whittle_declarator_end(variable->definition), variable->definition->end, "= %s",
                whittle_buffer_view(&text).bytes);
    whittle_offer(d, scalar ? 0.5 : 1);
}

void whittle_pass_preset(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (variable, d, WHITTLE_KIND(VARIABLE)) {
        /* A local scalar is left to propagation. The start of a global matters only to a run. */
        bool scalar = whittle_is_scalar(variable->definition->type);
        if (variable->uses.count > 1 && (variable->function ? !scalar : d->situation->runs) &&
            starts_empty(d, variable->definition))
            offer_preset(d, variable, scalar);
    }
}
