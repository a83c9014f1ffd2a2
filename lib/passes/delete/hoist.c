/* Puts one part of a statement in its place: a branch, a body or the condition.
 *
 *     if (c) { a(); } else b();   ->   a();   or   b();   or   c;
 */
#include "passes/idiom.h"

static void hoist_statement(whittle_draft *d, const whittle_node *whole, const whittle_node *part)
{
    if (part->kind == WHITTLE_NODE_EMPTY || (part->kind == WHITTLE_NODE_BLOCK && !part->child))
        return;
    whittle_keep_only(d, whole, part);
    whittle_drop_jumps(d, whole, part);
    whittle_offer(d, 1);
}

static void hoist_condition(whittle_draft *d, const whittle_node *whole, const whittle_node *part)
{
    if (part->end - part->first < 2)
        return;
    whittle_cut(d, whole->first, part->first);
    whittle_put(d, part->end, whole->end, ";");
    whittle_offer(d, whittle_has_effects(d, part) ? 0.7 : 0.2);
}

static bool has_case(const whittle_node *body)
{
    WHITTLE_EACH_INSIDE (node, body)
        if (node->kind == WHITTLE_NODE_CASE)
            return true;
    return false;
}

static void hoist_parts(whittle_draft *d, const whittle_node *statement)
{
    /* The loops pass keeps the declaration along with the body. */
    if (statement->kind == WHITTLE_NODE_FOR && statement->child->kind == WHITTLE_NODE_DECLARATION) {
        const whittle_node *counter = statement->child->child->next,
                           *body = whittle_node_last(statement);
        const whittle_indices *uses = counter && counter->entity ? &counter->entity->uses : NULL;
        if (uses && uses->count && uses->items[uses->count - 1] >= body->first)
            return;
    }
    WHITTLE_EACH_CHILD (part, statement) {
        if (whittle_node_is_item(part) && part->kind != WHITTLE_NODE_DECLARATION &&
            !(statement->kind == WHITTLE_NODE_SWITCH && has_case(part)))
            hoist_statement(d, statement, part);
        else if (whittle_node_is_expression(part) && statement->kind != WHITTLE_NODE_CASE)
            hoist_condition(d, statement, part);
    }
}

void whittle_pass_hoist(whittle_draft *d)
{
    static const whittle_node_kind kinds[] = {
        WHITTLE_NODE_IF,     WHITTLE_NODE_WHILE, WHITTLE_NODE_DO,     WHITTLE_NODE_FOR,
        WHITTLE_NODE_SWITCH, WHITTLE_NODE_CASE,  WHITTLE_NODE_RETURN, WHITTLE_NODE_OPAQUE,
    };
    for (size_t i = 0; i < WHITTLE_COUNT(kinds); i++)
        WHITTLE_EACH_NODE (statement, d->snapshot, kinds[i])
            if (whittle_is_worth(d, statement))
                hoist_parts(d, statement);
}
