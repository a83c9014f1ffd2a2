/* Puts 0 or 1 in the place of an expression.
 *
 *     return a * f(b);   ->   return a * 0;   or   return a * 1;
 */
#include "passes/idiom.h"

/* A pointer that is kept, passed or returned is as good as sure to be followed. And a constant for
 * a name saves nothing, unless the variable can be erased. */
static bool spoils_run(const whittle_node *node)
{
    const whittle_node *parent = whittle_outer(node)->parent;
    bool pointer = node->type && (node->type->kind == WHITTLE_TYPE_POINTER ||
                                  node->type->kind == WHITTLE_TYPE_ARRAY);
    return node->kind == WHITTLE_NODE_NAME ||
           (pointer && (parent->kind == WHITTLE_NODE_INITIALIZER ||
                        parent->kind == WHITTLE_NODE_RETURN || parent->kind == WHITTLE_NODE_CALL));
}

/* Is a constant here no better than what another pass offers, or plainly wrong? */
static bool is_pointless(const whittle_draft *d, const whittle_node *node)
{
    const whittle_node *parent = whittle_outer(node)->parent;
    return node->kind == WHITTLE_NODE_LITERAL || node->kind == WHITTLE_NODE_PARENTHESES ||
           parent->kind == WHITTLE_NODE_IF || !whittle_is_read(d, node) ||
           whittle_is_discarded(d, node) || (d->situation->runs && spoils_run(node));
}

void whittle_pass_constant(whittle_draft *d)
{
    WHITTLE_EACH_EXPRESSION (node, d) {
        if (is_pointless(d, node))
            continue;

        /* An operator would fold away with a constant, and its other operand is on offer. */
        const whittle_node *parent = whittle_outer(node)->parent;
        double chance =
            (parent->kind == WHITTLE_NODE_BINARY ? 0.6 : 1) * (d->situation->runs ? 0.5 : 1);
        whittle_replace_by_value(d, node, whittle_zero(d, node->type));
        whittle_offer(d, chance);

        if (!node->type || node->type->kind == WHITTLE_TYPE_INTEGER ||
            node->type->kind == WHITTLE_TYPE_FLOAT) {
            whittle_replace_by_value(d, node, "1");
            whittle_offer(d, chance * 0.5);
        }
    }
}
