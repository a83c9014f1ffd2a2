/* Deletes initialisers, bit-field widths, and runs of elements in a list.
 *
 *     int a[] = { 1, 2, 3 }, x = 4;   ->   int a[] = { 1 }, x = 4;   or   int a[1], x;
 */
#include "passes/idiom.h"

enum {
    SHORT_LIST = 8
};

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

/* Where the program runs, an element that moves up changes two values, so only the ends of a short
 * list go. And emptying a list is no better than dropping what it initialises, unless that is a
 * local. */
static void draft_elements(whittle_draft *d, const whittle_node *const *elements, size_t count)
{
    const whittle_node *list = elements[0]->parent, *owner = list->parent;
    bool first = elements[0] == list->child, last = !elements[count - 1]->next;
    bool local = owner->kind == WHITTLE_NODE_INITIALIZER && owner->parent->entity &&
                 owner->parent->entity->function;
    bool moves = !first && !last && elements[0]->kind != WHITTLE_NODE_DESIGNATION;
    bool repeats = first && last && !local &&
                   (owner->kind == WHITTLE_NODE_INITIALIZER ||
                    (owner->kind == WHITTLE_NODE_LIST && !list->next));
    if (!d->situation->runs || !(repeats || (moves && !whittle_node_child(list, SHORT_LIST))))
        whittle_drop_chunk(d, elements, count);
}

/* Generated code can be one long chain of locals, each of which holds the one before. */
static void offer_runs_of_locals(whittle_draft *d, const whittle_node *block)
{
    enum {
        MANY = 100
    };
    whittle_items tails = { 0 };
    WHITTLE_EACH_CHILD (item, block) {
        if (item->kind != WHITTLE_NODE_DECLARATION)
            continue;
        const whittle_node *tail = whittle_node_find(item->child->next, WHITTLE_NODE_INITIALIZER);
        if (tail)
            WHITTLE_PUSH(d->arena, &tails, tail);
    }
    if (tails.count > MANY)
        whittle_split(d, &tails, draft_whole);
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

    WHITTLE_EACH_NODE (block, d->snapshot, WHITTLE_NODE_BLOCK)
        if (!d->situation->runs && whittle_is_worth(d, block))
            offer_runs_of_locals(d, block);

    WHITTLE_EACH_NODE (width, d->snapshot, WHITTLE_NODE_WIDTH)
        if (width->parent->op && whittle_is_worth(d, width))
            draft_whole(d, &width, 1);

    WHITTLE_EACH_NODE (list, d->snapshot, WHITTLE_NODE_LIST)
        if (whittle_is_worth(d, list))
            whittle_split_from(d, list->child, draft_elements);
}
