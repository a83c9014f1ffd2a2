/* Removes a swizzle, shortens it, or gives it the first lanes. The two sides of an operator have to
 * stay equally wide, so all swizzles of one length are also changed together.
 *
 *     v.s7264   ->   v   or   v.s7   or   v.s72   or   v.xyzw
 */
#include "passes/opencl/lanes.h"

#include <string.h>

typedef enum step {
    REMOVE,
    FIRST_LANE,
    FIRST_HALF,
    IN_ORDER,
    STEPS
} step;

/* Returns whether the step changes anything. */
static bool draft(whittle_draft *d, const whittle_node *member, whittle_swizzle swizzle, step which)
{
    if (which == REMOVE) {
        whittle_put(d, member->op - 1, member->end, "%s", whittle_swizzle_absence(d, member));
        return true;
    }
    if ((which == FIRST_LANE && swizzle.count == 1) || (which == FIRST_HALF && swizzle.count < 3) ||
        (which == IN_ORDER && swizzle.count == 0))
        return false;
    if (which == IN_ORDER)
        for (unsigned i = 0; i < swizzle.count; i++)
            swizzle.lanes[i] = (uint8_t)i;
    else
        swizzle.count = which == FIRST_LANE ? 1 : (swizzle.count + 1) / 2;

    const char *name = whittle_swizzle_spell(d, &swizzle);
    const whittle_token *old = &d->tokens[member->op];
    if (whittle_token_is(old, name) || strlen(name) > old->size)
        return false;
    whittle_put(d, member->op, member->end, "%s", name);
    return true;
}

static void offer_together(whittle_draft *d, unsigned length, step which)
{
    size_t changed = 0;
    WHITTLE_EACH_NODE (member, d->snapshot, WHITTLE_NODE_MEMBER) {
        whittle_swizzle swizzle;
        if (whittle_swizzle_read(d, member, &swizzle) && swizzle.count == length)
            changed += draft(d, member, swizzle, which);
    }
    if (changed > 1)
        whittle_offer(d, 1);
    whittle_discard(d);
}

void whittle_pass_swizzles(whittle_draft *d)
{
    bool seen[WHITTLE_MOST_LANES + 1] = { 0 };
    WHITTLE_EACH_NODE (member, d->snapshot, WHITTLE_NODE_MEMBER) {
        whittle_swizzle swizzle;
        if (!whittle_swizzle_read(d, member, &swizzle))
            continue;
        for (step which = REMOVE; which < STEPS; which++) {
            if (draft(d, member, swizzle, which))
                whittle_offer(d, 1);
            if (!seen[swizzle.count])
                offer_together(d, swizzle.count, which);
        }
        seen[swizzle.count] = true;
    }
}
