/* Drops a cast.
 *
 *     (long)x   ->   x
 */
#include "passes/idiom.h"

void whittle_pass_casts(whittle_draft *d)
{
    WHITTLE_EACH_NODE (cast, d->snapshot, WHITTLE_NODE_CAST) {
        whittle_keep_only(d, cast, cast->child->next);
        whittle_offer(d, 1);
    }
}
