/* Replaces an expression or a call by a value that it really had.
 *
 *     check(hash(name) % 16)   ->   check(11)
 */
#include "passes/idiom.h"
#include "passes/values/values.h"

void whittle_pass_observed(whittle_draft *d)
{
    WHITTLE_EACH_EXPRESSION (node, d) {
        const whittle_trace *trace = whittle_trace_at(d, node);
        if (!trace || !trace->count || !whittle_is_read(d, node) || whittle_is_discarded(d, node) ||
            whittle_outer(node)->parent->kind == WHITTLE_NODE_IF)
            continue;
        const char *value = whittle_sample_text(d, node, trace, WHITTLE_SAMPLES - 1);
        if (!value)
            continue;
        whittle_replace_by_value(d, node, value);
        whittle_offer(d, (trace->varied ? 0.5 : 1) * (whittle_has_effects(d, node) ? 0.8 : 1));
    }
}
