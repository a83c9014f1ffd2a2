/* Drops a cast.
 *
 *     (long)x   ->   x
 */
#include "passes/idiom.h"

void whittle_pass_casts(whittle_draft *d)
{
    WHITTLE_EACH_NODE (cast, d->snapshot, WHITTLE_NODE_CAST) {
        /* `(int2)(1, 2)` is a vector literal. */
        if (whittle_is_operator(d, whittle_inner(cast->child->next), WHITTLE_NODE_BINARY, ",") &&
            whittle_language_at(d, cast->first) == WHITTLE_LANGUAGE_OPENCL)
            continue;
        whittle_keep_only(d, cast, cast->child->next);
        whittle_offer(d, 1);
    }
}
