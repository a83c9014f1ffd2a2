/* Deletes initialisers, bit-field widths, and runs of elements in a list.
 *
 *     int a[] = { 1, 2, 3 }, x = 4;   ->   int a[] = { 1 }, x = 4;   or   int a[1], x;
 */
#include "passes/idiom.h"

static void draft_whole(whittle_draft *d, const whittle_node *const *tails, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const whittle_node *bound = whittle_node_find(tails[i]->parent, WHITTLE_NODE_BOUND);
        whittle_cut(d, tails[i]->first, tails[i]->end);
        if (bound && !bound->child)
            whittle_put(d, bound->first + 1, bound->first + 1, "%zu",
                        WHITTLE_MAX(whittle_node_count(tails[i]->child), 1));
    }
    whittle_offer(d, 1);
}

void whittle_pass_initializers(whittle_draft *d)
{
    whittle_items items = { 0 };
    WHITTLE_EACH_NODE (tail, d->snapshot, WHITTLE_NODE_INITIALIZER) {
        const whittle_entity *entity = tail->parent->entity;
        if (entity && !entity->function)
            WHITTLE_PUSH(d->arena, &items, tail);
        else if (whittle_is_worth(d, tail))
            draft_whole(d, &tail, 1);
    }
    whittle_split(d, &items, draft_whole);

    WHITTLE_EACH_NODE (width, d->snapshot, WHITTLE_NODE_WIDTH)
        if (width->parent->op && whittle_is_worth(d, width))
            draft_whole(d, &width, 1);

    WHITTLE_EACH_NODE (list, d->snapshot, WHITTLE_NODE_LIST) {
        if (!whittle_is_worth(d, list))
            continue;
        items.count = 0;
        WHITTLE_EACH_CHILD (element, list)
            WHITTLE_PUSH(d->arena, &items, element);
        whittle_split(d, &items, whittle_drop_chunk);
    }
}
