/* Drops the parentheses that precedence makes redundant: all at once, or else in runs.
 *
 *     x = (a * b) + (c);   ->   x = a * b + c;
 */
#include "passes/idiom.h"

static void draft(whittle_draft *d, const whittle_node *const *pairs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        whittle_cut(d, pairs[i]->first, pairs[i]->first + 1);
        whittle_cut(d, pairs[i]->end - 1, pairs[i]->end);
    }
    whittle_offer(d, 1);
}

void whittle_pass_parentheses(whittle_draft *d)
{
    whittle_items redundant = { 0 };
    WHITTLE_EACH_NODE (node, d->snapshot, WHITTLE_NODE_PARENTHESES) {
        /* Of several pairs, the innermost stays if any has to. */
        const whittle_node *place = whittle_outer(node);
        if (whittle_binding(d, node->child) >= whittle_binding_needed(d, place) &&
            !whittle_is_locked(d, node->first, node->end))
            WHITTLE_PUSH(d->arena, &redundant, node);
    }
    whittle_split(d, &redundant, draft);
}
