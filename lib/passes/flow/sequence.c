/* Makes the left of a comma a statement of its own, which saves the parentheses.
 *
 *     x = (f(), y);   ->   f(); x = y;
 */
#include "passes/idiom.h"

/* NULL unless it stands in a block. */
static const whittle_node *statement_of(const whittle_node *node)
{
    while (whittle_node_is_expression(node) || node->kind == WHITTLE_NODE_INITIALIZER ||
           node->kind == WHITTLE_NODE_DECLARATOR)
        node = node->parent;
    return whittle_node_is_item(node) && node->parent->kind == WHITTLE_NODE_BLOCK ? node : NULL;
}

void whittle_pass_sequence(whittle_draft *d)
{
    WHITTLE_EACH_NODE (node, d->snapshot, WHITTLE_NODE_BINARY) {
        if (!whittle_is_operator(d, node, WHITTLE_NODE_BINARY, ",") || whittle_outer(node) == node)
            continue;
        const whittle_node *statement = statement_of(node);
        if (!statement)
            continue;
        whittle_put(d, statement->first, statement->first, "%s;\n",
                    whittle_operand(d, node->child, 0));
        whittle_keep_only(d, node, node->child->next);
        whittle_offer(d, 1);
    }
}
