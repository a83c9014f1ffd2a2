/* Deletes runs of statements. Declarations and labels among them stay if the rest uses them,
 * a goto into them goes too, and a function keeps a last return.
 *
 *     int f() { int x = 1; g(); | return x; }   ->   int f() { int x = 1; return x; }
 */
#include "passes/idiom.h"

static bool ends_function(const whittle_draft *d, const whittle_node *item)
{
    const whittle_node *function = item->parent->parent;
    return item->kind == WHITTLE_NODE_RETURN && item->child && !item->next &&
           function->kind == WHITTLE_NODE_FUNCTION && !whittle_returns_void(d, function) &&
           !whittle_is_entry(d, function->child->next->entity);
}

static void drop_with_gotos(whittle_draft *d, const whittle_node *item)
{
    whittle_drop(d, item);
    WHITTLE_EACH_INSIDE (label, item) {
        if (label->kind != WHITTLE_NODE_LABEL || !label->entity)
            continue;
        WHITTLE_EACH (use, &label->entity->uses)
            if (whittle_node_is(d->facts[*use].node, WHITTLE_NODE_GOTO))
                whittle_drop(d, d->facts[*use].node);
    }
}

static void draft(whittle_draft *d, const whittle_node *const *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const whittle_node *item = items[i];
        if (item->kind == WHITTLE_NODE_DECLARATION && item->child->next) {
            for (const whittle_node *each = item->child->next; each; each = each->next)
                whittle_release(d, each->entity);
        } else if (item->entity && count > 1) {
            whittle_release(d, item->entity);
        } else if (count > 1 && ends_function(d, item)) {
            const whittle_node *head = item->parent->parent->child->next;
            if (item->child->kind != WHITTLE_NODE_LITERAL)
                whittle_replace_by_value(d, item->child, whittle_zero(d, head->type));
        } else {
            drop_with_gotos(d, item);
        }
    }
    whittle_offer(d, 1);
}

void whittle_pass_statements(whittle_draft *d)
{
    WHITTLE_EACH_NODE (block, d->snapshot, WHITTLE_NODE_BLOCK)
        if (whittle_is_worth(d, block))
            whittle_split_from(d, block->child, draft);

    /* Bodies and branches that stand in no block. */
    for (int kind = WHITTLE_NODE_IF; kind <= WHITTLE_NODE_LABEL; kind++)
        WHITTLE_EACH_NODE (statement, d->snapshot, kind)
            WHITTLE_EACH_CHILD (child, statement) {
                if (whittle_node_is_item(child) && whittle_is_worth(d, child)) {
                    drop_with_gotos(d, child);
                    whittle_offer(d, 1);
                }
            }
}
