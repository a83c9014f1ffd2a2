/* Turns a vector literal into one of its values, repeated in every lane.
 *
 *     (float4)(a, b, 0, 1)   ->   (float4)(a)   or   (float4)(b)   or   (float4)(0)   ...
 */
#include "passes/opencl/lanes.h"

static bool is_repeat(const whittle_draft *d, const whittle_items *values, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (whittle_same_tokens(d, values->items[i], values->items[index]))
            return true;
    return false;
}

void whittle_pass_splats(whittle_draft *d)
{
    WHITTLE_EACH_NODE (cast, d->snapshot, WHITTLE_NODE_CAST) {
        whittle_items values = whittle_literal_values(d, cast);
        for (size_t i = 0; values.count > 1 && i < values.count; i++) {
            const whittle_node *value = values.items[i];
            if (is_repeat(d, &values, i) || whittle_vector_width(d, value))
                continue;
            whittle_cut(d, values.items[0]->first, value->first);
            whittle_cut(d, value->end, values.items[values.count - 1]->end);
            whittle_offer(d, i == 0 ? 1 : 0.5);
        }
    }
}
