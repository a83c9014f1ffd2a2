/* Splits a comma or a nested assignment into statements, which other passes can then delete or
 * propagate one by one.
 *
 *     x = (y = 1) + z;   ->   y = 1; x = y + z;
 */
#include "passes/idiom.h"

static const whittle_node *statement_of(const whittle_node *node)
{
    while (whittle_node_is_expression(node) || node->kind == WHITTLE_NODE_INITIALIZER ||
           node->kind == WHITTLE_NODE_DECLARATOR)
        node = node->parent;
    return whittle_node_is_item(node) && node->parent->kind >= WHITTLE_NODE_BLOCK &&
                   !(node->parent->kind == WHITTLE_NODE_FOR && node->next)
               ? node
               : NULL;
}

static void offer_before(whittle_draft *d, const whittle_node *node, const whittle_node *first,
                         const whittle_node *rest)
{
    const whittle_node *statement = statement_of(node);
    if (!statement)
        return;
    bool braces = statement->parent->kind != WHITTLE_NODE_BLOCK;
    whittle_put(d, statement->first, statement->first, "%s%s;\n", braces ? "{" : "",
                whittle_operand(d, first, 0));
    whittle_put(d, statement->end, statement->end, "%s", braces ? "}" : "");
    whittle_keep_only(d, node, rest);
    whittle_offer(d, 1);
}

void whittle_pass_sequence(whittle_draft *d)
{
    WHITTLE_EACH_NODE (node, d->snapshot, WHITTLE_NODE_BINARY)
        if (whittle_is_operator(d, node, WHITTLE_NODE_BINARY, ","))
            offer_before(d, node, node->child, node->child->next);
    WHITTLE_EACH_NODE (node, d->snapshot, WHITTLE_NODE_ASSIGN)
        if (!whittle_is_discarded(d, node))
            offer_before(d, node, node, node->child);
}
