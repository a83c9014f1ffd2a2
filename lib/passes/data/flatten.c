/* Puts the fields of a nested record in its place.
 *
 *     struct { struct s in; int c; } v = { { 1, 2 }, 3 }; ... v.in.a
 *     ->   struct { int a, b; int c; } v = { 1, 2, 3 }; ... v.a
 */
#include "passes/idiom.h"

static bool is_only_selected_from(const whittle_draft *d, const whittle_entity *field)
{
    WHITTLE_EACH (use, &field->uses)
        if (whittle_mark_at(d->snapshot, *use + 1) != '.')
            return false;
    return true;
}

static void offer_flat(whittle_draft *d, const whittle_entity *field, const whittle_node *inner)
{
    const whittle_node *declaration = field->definition->parent;
    whittle_put(d, declaration->first, declaration->end, "%s",
                whittle_spell(d, inner->child->first, whittle_node_last(inner)->end));
    WHITTLE_EACH (use, &field->uses)
        whittle_cut(d, *use, *use + 2);

    const whittle_nodes *values = whittle_values_of_field(d, field);
    WHITTLE_EACH (each, values) {
        const whittle_node *list = *each;
        if (list->kind == WHITTLE_NODE_LIST && list->child) {
            whittle_cut(d, list->first, list->child->first);
            whittle_cut(d, whittle_node_last(list)->end, list->end);
        }
    }
    whittle_offer(d, 1);
}

void whittle_pass_flatten(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (field, d, WHITTLE_KIND(FIELD)) {
        const whittle_node *declarator = field->definition;
        if (declarator->end != declarator->first + 1 || whittle_node_count(declarator->parent) != 2)
            continue;
        size_t dimensions = 0;
        const whittle_node *inner = whittle_record_of(whittle_specifiers(declarator), &dimensions);
        if (inner && inner->child && !dimensions && is_only_selected_from(d, field))
            offer_flat(d, field, inner);
    }
}
