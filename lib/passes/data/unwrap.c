/* Replaces a record of one member by that member.
 *
 *     struct s { int v; } a, *p; ... a.v + p->v   ->   int a, *p; ... a + *p
 */
#include "passes/idiom.h"

static void unwrap_access(whittle_draft *d, const whittle_node *access)
{
    const whittle_node *outer = whittle_outer(access);
    whittle_cut(d, access->op - 1, access->end);
    if (whittle_token_mark(&d->tokens[access->op - 1]) == '.')
        return;
    bool wrap = outer == access && whittle_binding_needed(d, access) > WHITTLE_BINDS_PREFIX;
    whittle_put(d, access->first, access->first, "%s*", wrap ? "(" : "");
    whittle_put(d, access->end, access->end, "%s", wrap ? ")" : "");
}

static void unwrap_value(whittle_draft *d, const whittle_node *value)
{
    const whittle_node *list = value->parent;
    if (list->parent->kind != WHITTLE_NODE_COMPOUND)
        whittle_keep_only(d, list, value->kind == WHITTLE_NODE_DESIGNATION ? value->child : value);
}

static void unwrap_mention(whittle_draft *d, const whittle_node *mention, const whittle_node *field)
{
    if (mention->parent->next)
        whittle_retype(d, mention, field, whittle_type_text(d, field));
    else
        whittle_drop(d, mention->parent->parent);
}

static void offer_unwrapped(whittle_draft *d, const whittle_node *record, const whittle_node *field)
{
    WHITTLE_EACH (use, &field->entity->uses)
        if (whittle_node_is(d->facts[*use].node, WHITTLE_NODE_MEMBER))
            unwrap_access(d, d->facts[*use].node);
    const whittle_nodes *values = whittle_values_of_field(d, field->entity);
    WHITTLE_EACH (value, values)
        unwrap_value(d, *value);

    if (record->entity) {
        WHITTLE_EACH (each, &record->entity->declarations)
            unwrap_mention(d, *each, field);
        WHITTLE_EACH (use, &record->entity->uses)
            if (whittle_node_is(d->facts[*use].node, WHITTLE_NODE_RECORD))
                unwrap_mention(d, d->facts[*use].node, field);
    } else if (record->parent->next) {
        unwrap_mention(d, record, field);
    }
    whittle_offer(d, 1);
}

void whittle_pass_unwrap(whittle_draft *d)
{
    WHITTLE_EACH_NODE (record, d->snapshot, WHITTLE_NODE_RECORD) {
        if (!record->child)
            continue;
        const whittle_node *field = whittle_node_find(record->child, WHITTLE_NODE_DECLARATOR);

        /* The members of an anonymous record are its parent's already. */
        if (!record->op && !record->parent->next &&
            record->parent->parent->parent->kind == WHITTLE_NODE_RECORD) {
            whittle_cut(d, record->parent->parent->first, record->child->first);
            whittle_cut(d, record->end - 1, record->parent->parent->end);
            whittle_offer(d, 1);
        } else if (field && field->entity && !field->next && !record->child->next) {
            offer_unwrapped(d, record, field);
        }
    }
}
