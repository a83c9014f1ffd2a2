/* Replaces an operator by a plainer one.
 *
 *     x += y   ->   x = y        a <= b   ->   a < b
 */
#include "passes/idiom.h"

void whittle_pass_operators(whittle_draft *d)
{
    WHITTLE_EACH_NODE (node, d->snapshot, WHITTLE_NODE_ASSIGN) {
        if (d->tokens[node->op].size > 1) {
            whittle_put(d, node->op, node->op + 1, "=");
            whittle_offer(d, 1);
        }
    }
    WHITTLE_EACH_NODE (node, d->snapshot, WHITTLE_NODE_BINARY) {
        const whittle_token *sign = &d->tokens[node->op];
        if (whittle_token_is(sign, "<=") || whittle_token_is(sign, ">=")) {
            whittle_put(d, node->op, node->op + 1, "%c", *sign->at);
            whittle_offer(d, 0.5);
        }
    }
}
