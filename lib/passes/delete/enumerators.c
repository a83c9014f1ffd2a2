/* Deletes runs of enumerators that nothing uses.
 *
 *     enum { A, B, C }; int x = B;   ->   enum { B }; int x = B;
 */
#include "passes/pass.h"

void whittle_pass_enumerators(whittle_draft *d)
{
    whittle_items unused = { 0 };
    WHITTLE_EACH_NODE (type, d->snapshot, WHITTLE_NODE_ENUM) {
        size_t before = unused.count;
        WHITTLE_EACH_CHILD (each, type)
            if (!each->entity || !each->entity->uses.count)
                WHITTLE_PUSH(d->arena, &unused, each);

        /* An enum may not be empty. */
        if (type->child && unused.count - before == whittle_node_count(type))
            unused.count--;
    }
    whittle_split(d, &unused, whittle_drop_chunk);
}
