/* Offers a list in ever smaller chunks. */
#include "passes/pass.h"

typedef struct splitter {
    whittle_draft *d;
    const whittle_node *const *items;
    const double *before; /* the bulk before each item */
    whittle_chunk_drafter *drafter;
} splitter;

static void split(const splitter *s, size_t first, size_t end)
{
    if (s->before[end] - s->before[first] < (double)s->d->situation->grain)
        return;
    s->drafter(s->d, s->items + first, end - first);
    if (end - first == 1)
        return;

    double half = (s->before[first] + s->before[end]) / 2;
    size_t middle = first + 1;
    while (middle + 1 < end && (s->before[middle] + s->before[middle + 1]) / 2 < half)
        middle++;
    split(s, first, middle);
    split(s, middle, end);
}

void whittle_split(whittle_draft *d, const whittle_items *items, whittle_chunk_drafter *drafter)
{
    if (!items->count)
        return;
    double *before = WHITTLE_ARRAY(d->arena, double, items->count + 1);
    for (size_t i = 0; i < items->count; i++)
        before[i + 1] =
            before[i] +
            WHITTLE_MAX(whittle_bulk(d, items->items[i]->first, items->items[i]->end), 1);
    split(&(splitter){ .d = d, .items = items->items, .before = before, .drafter = drafter }, 0,
          items->count);
}

void whittle_split_from(whittle_draft *d, const whittle_node *first, whittle_chunk_drafter *drafter)
{
    whittle_items items = { 0 };
    for (; first; first = first->next)
        WHITTLE_PUSH(d->arena, &items, first);
    whittle_split(d, &items, drafter);
}

void whittle_add_range(whittle_draft *d, whittle_items *items, uint32_t first, uint32_t end)
{
    if (whittle_is_locked(d, first, end))
        return;
    whittle_node *range = WHITTLE_NEW(d->arena, whittle_node);
    *range = (whittle_node){ .kind = WHITTLE_NODE_PIECE, .first = first, .end = end };
    WHITTLE_PUSH(d->arena, items, range);
}

void whittle_cut_chunk(whittle_draft *d, const whittle_node *const *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        whittle_cut(d, items[i]->first, items[i]->end);
    whittle_offer(d, 1);
}

void whittle_drop_chunk(whittle_draft *d, const whittle_node *const *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        whittle_drop(d, items[i]);
    whittle_offer(d, 1);
}
