/* Narrows a vector type or makes it scalar, everywhere at once, since operands have to agree.
 *
 *     float4 v = (float4)(a, b, c, d); v.w   ->   float2 v = (float2)(a, b); v.y
 *                                            or   float v = (float)(a); v
 */
#include "passes/opencl/lanes.h"

#include <string.h>

static void offer_change(whittle_draft *d, whittle_vector from, whittle_vector to, double chance)
{
    whittle_edits edits = whittle_vectors_change(d, from, to);
    WHITTLE_EACH (edit, &edits)
        whittle_put_text(d, edit->first, edit->end, edit->text);
    whittle_offer(d, chance);
}

static void offer_narrower(whittle_draft *d, whittle_vector from)
{
    if (from.width > 4)
        offer_change(d, from, (whittle_vector){ .width = 4 }, 1);
    if (from.width > 2)
        offer_change(d, from, (whittle_vector){ .width = 2 }, 1);
}

void whittle_pass_vectors(whittle_draft *d)
{
    const whittle_vector scalar = { .width = 1 };
    whittle_vectors types = whittle_vector_types(d);
    if (types.count > 1)
        offer_change(d, (whittle_vector){ 0 }, scalar, 1);
    WHITTLE_EACH (type, &types) {
        offer_change(d, *type, scalar, 1);
        offer_narrower(d, *type);
        if (strcmp(type->element, "int") != 0)
            offer_change(d, *type, (whittle_vector){ .element = "int" }, 0.7);

        /* Comparisons and conversions tie the types of one width together. */
        size_t before = 0, after = 0;
        WHITTLE_EACH (other, &types)
            if (other->width == type->width && other != type)
                ++*(other < type ? &before : &after);
        if (after && !before)
            offer_narrower(d, (whittle_vector){ .width = type->width });
    }
}
