/* Deletes fields together with their initialisers and accesses: runs of those that nothing
 * accesses, and the others one by one. Where the program is only compiled, a global can also take
 * a field's place.
 *
 *     struct s { int a, b; } v = { 1, 2 };   ->   struct s { int b; } v = { 2 };
 */
#include "passes/idiom.h"

/* Its accesses become `stand_in`, or are erased if that is NULL. */
static void drop_field(whittle_draft *d, const whittle_node *field, const char *stand_in)
{
    whittle_drop(d, field);
    if (!field->entity)
        return;
    const whittle_nodes *values = whittle_values_of_field(d, field->entity);
    WHITTLE_EACH (value, values)
        whittle_drop(d, *value);
    WHITTLE_EACH (use, &field->entity->uses) {
        const whittle_node *access = d->facts[*use].node;
        if (!whittle_node_is(access, WHITTLE_NODE_MEMBER))
            continue;
        if (stand_in)
            whittle_replace(d, access, stand_in, WHITTLE_BINDS_POSTFIX);
        else
            whittle_erase(d, access);
    }
}

static void offer_as_global(whittle_draft *d, const whittle_node *field)
{
    const whittle_type *type = field->type;
    if (d->situation->runs || d->situation->grain || !whittle_is_declarable(type) ||
        !whittle_is_scalar(type) || whittle_language_at(d, field->first) != WHITTLE_LANGUAGE_C)
        return;
    const whittle_node *first = NULL;
    WHITTLE_EACH (use, &field->entity->uses)
        if (!first && whittle_node_is(d->facts[*use].node, WHITTLE_NODE_MEMBER))
            first = d->facts[*use].node;
    if (!first)
        return;
    const char *name = whittle_name_for(d, field, &(unsigned){ 0 });
    drop_field(d, field, name);
    whittle_add_global(d, first, type->spelling, name);
    whittle_offer(d, 0.5);
}

static void draft(whittle_draft *d, const whittle_node *const *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        drop_field(d, fields[i], NULL);
    whittle_offer(d, 1);
}

void whittle_pass_fields(whittle_draft *d)
{
    bool *accessed = WHITTLE_ARRAY(d->arena, bool, d->snapshot->symbol_count);
    WHITTLE_EACH_ENTITY (field, d, WHITTLE_KIND(FIELD))
        accessed[field->symbol] |= field->ambiguous && field->uses.count;

    whittle_items unused = { 0 };
    WHITTLE_EACH_NODE (record, d->snapshot, WHITTLE_NODE_RECORD)
        WHITTLE_EACH_CHILD (item, record) {
            const whittle_node *field = whittle_node_find(item, WHITTLE_NODE_DECLARATOR);
            if (!field && whittle_is_worth(d, item))
                draft(d, &item, 1);
            for (; whittle_node_is(field, WHITTLE_NODE_DECLARATOR); field = field->next) {
                const whittle_entity *entity = field->entity;
                if (!entity || !(entity->uses.count || accessed[entity->symbol])) {
                    WHITTLE_PUSH(d->arena, &unused, field);
                } else if (whittle_is_worth(d, item)) {
                    drop_field(d, field, NULL);
                    whittle_offer(d, entity->uses.count ? 0.6 : 1);
                    offer_as_global(d, field);
                }
            }
        }

    /* A field's type may be most of what goes, so the list weighs whole declarations. */
    if (d->situation->grain)
        draft(d, unused.items, unused.count);
    whittle_split(d, &unused, draft);
}
