/* Replaces a constant expression by its value: arithmetic, sizeof, an enumerator. All of one
 * enum's enumerators are also offered together, so that the enum can go.
 *
 *     int a[2 * sizeof(int)];   ->   int a[8];
 */
#include "passes/idiom.h"

static void offer_enum(whittle_draft *d, const whittle_node *type)
{
    WHITTLE_EACH_CHILD (each, type) {
        if (!each->entity || !each->value)
            continue;
        WHITTLE_EACH (use, &each->entity->uses)
            whittle_put(d, *use, *use + 1, *each->value == '-' ? "(%s)" : "%s", each->value);
    }
    whittle_offer(d, 1);
}

void whittle_pass_fold(whittle_draft *d)
{
    WHITTLE_EACH_NODE (type, d->snapshot, WHITTLE_NODE_ENUM)
        offer_enum(d, type);
    WHITTLE_EACH_EXPRESSION (node, d) {
        const whittle_node *parent = whittle_outer(node)->parent;
        if (!node->value || node->kind == WHITTLE_NODE_LITERAL ||
            node->kind == WHITTLE_NODE_PARENTHESES ||
            (node->kind == WHITTLE_NODE_NAME && !node->entity) || !whittle_is_read(d, node))
            continue;
        whittle_replace_by_value(d, node, node->value);
        bool outermost = !whittle_node_is_expression(parent) || !parent->value;
        whittle_offer(d, whittle_has_effects(d, node) ? 0.3 : outermost ? 1 : 0.7);
    }
}
