/* Puts 0 or 1 in the place of an expression.
 *
 *     return a * f(b);   ->   return a * 0;   or   return a * 1;
 */
#include "passes/idiom.h"

/* Is a constant here no better than what another pass offers, or plainly wrong? */
static bool is_pointless(const whittle_draft *d, const whittle_node *node)
{
    const whittle_node *parent = whittle_outer(node)->parent;
    return node->kind == WHITTLE_NODE_LITERAL || node->kind == WHITTLE_NODE_PARENTHESES ||
           parent->kind == WHITTLE_NODE_IF || !whittle_is_read(d, node) ||
           whittle_is_discarded(d, node);
}

void whittle_pass_constant(whittle_draft *d)
{
    WHITTLE_EACH_EXPRESSION (node, d) {
        if (is_pointless(d, node))
            continue;

        /* An operator would fold away with a constant, and its other operand is on offer. */
        const whittle_node *parent = whittle_outer(node)->parent;
        double chance = parent->kind == WHITTLE_NODE_BINARY ? 0.6 : 1;
        whittle_replace_by_value(d, node, whittle_zero(d, node->type));
        whittle_offer(d, chance);

        if (!node->type || node->type->kind == WHITTLE_TYPE_INTEGER ||
            node->type->kind == WHITTLE_TYPE_FLOAT) {
            whittle_replace_by_value(d, node, "1");
            whittle_offer(d, chance * 0.5);
        }
    }
}
