/* Puts an operand in the place of an expression. A long expression also offers its larger inner
 * parts, so that the search need not descend one level a test.
 *
 *     x = f(a + b, c);   ->   x = a + b;   or   x = f(b, c);   or   f(a + b, c);
 */
#include "passes/idiom.h"

enum {
    LONG_EXPRESSION = 16,
    MOST_PARTS = 64 /* each costs a walk over the whole */
};

static double fit(const whittle_draft *d, const whittle_node *whole, const whittle_node *part)
{
    if (whittle_is_discarded(d, whole))
        return whittle_has_effects(d, part) ? 1 : d->situation->runs ? 0 : 0.15;
    const whittle_type *a = whole->type, *b = whittle_inner(part)->type;
    if (!a || !b || a->kind == b->kind)
        return 1;
    return whittle_is_scalar(a) && whittle_is_scalar(b) ? 0.5 : 0.15;
}

static void offer_part(whittle_draft *d, const whittle_node *whole, const whittle_node *part,
                       double chance)
{
    bool callee = part->parent->kind == WHITTLE_NODE_CALL && part == part->parent->child;
    if (!whittle_node_is_expression(part) || callee || fit(d, whole, part) == 0)
        return;
    whittle_keep_only(d, whole, part);
    whittle_offer(d, chance * fit(d, whole, part) *
                         (whittle_inner(part)->kind == WHITTLE_NODE_LITERAL ? 0.5 : 1));
}

void whittle_pass_subexpression(whittle_draft *d)
{
    WHITTLE_EACH_EXPRESSION (node, d) {
        if (node->kind == WHITTLE_NODE_PARENTHESES || node->kind == WHITTLE_NODE_CAST)
            continue;
        bool few = whittle_node_count(node) <= MOST_PARTS;
        WHITTLE_EACH_CHILD (part, node)
            if (few || whittle_is_worth(d, part))
                offer_part(d, node, part, 1);

        uint32_t size = node->end - node->first;
        if (size < LONG_EXPRESSION || whittle_node_is_expression(whittle_outer(node)->parent))
            continue;
        WHITTLE_EACH_INSIDE (part, node)
            if (part != node && whittle_outer(part)->parent != node &&
                part->kind != WHITTLE_NODE_PARENTHESES && (part->end - part->first) * 6 >= size)
                offer_part(d, node, part, 0.7);
    }
}
