/* Deletes a bracketed group, its contents, its brackets, or runs of what lies between its commas.
 *
 *     m(a, b)   ->   m   or   m()   or   m a, b   or   m(b)
 *
 * A nest too deep for the tree also loses runs of its levels. */
#include "passes/idiom.h"
#include "passes/text/plain.h"

static void draft_pieces(whittle_draft *d, const whittle_node *const *pieces, size_t count)
{
    uint32_t first = pieces[0]->first, end = pieces[count - 1]->end;
    if (whittle_token_mark(&d->tokens[end]) == ',')
        whittle_cut(d, first, end + 1);
    else
        whittle_cut(d, first - (whittle_token_mark(&d->tokens[first - 1]) == ','), end);
    whittle_offer(d, 1);
}

static void offer_pieces(whittle_draft *d, uint32_t open)
{
    whittle_items pieces = { 0 };
    whittle_ranges all = whittle_list_pieces(d->arena, d->snapshot, open);
    WHITTLE_EACH (piece, &all)
        whittle_add_range(d, &pieces, piece->first, piece->end);
    whittle_split(d, &pieces, draft_pieces);
}

/* A level runs from one opener to the next. What lies within the last takes their place. */
static void draft_levels(whittle_draft *d, const whittle_node *const *levels, size_t count)
{
    uint32_t outer = levels[0]->first, inner = levels[count - 1]->end;
    whittle_cut(d, outer, inner);
    whittle_cut(d, d->facts[inner].partner + 1, d->facts[outer].partner + 1);
    whittle_offer(d, 12);
}

static void offer_deepest_nest(whittle_draft *d)
{
    enum {
        DEEP = 40
    };
    uint32_t deepest = 0, most = DEEP, depth = 0;
    for (uint32_t i = 1; i < d->snapshot->program->count; i++) {
        depth += (d->facts[i].partner > i) - (d->facts[i].partner && d->facts[i].partner < i);
        if (depth > most) {
            most = depth;
            deepest = i;
        }
    }

    whittle_items levels = { 0 };
    for (uint32_t i = 1, outer = 0; i <= deepest; i++) {
        if (d->facts[i].partner < deepest)
            continue;
        if (outer)
            whittle_add_range(d, &levels, outer, i);
        outer = i;
    }
    whittle_split(d, &levels, draft_levels);
}

void whittle_pass_brackets(whittle_draft *d)
{
    offer_deepest_nest(d);

    /* In a deep nest, levels close together make much the same candidate. */
    whittle_indices offered = { 0 };
    for (uint32_t open = 1; open < d->snapshot->program->count; open++) {
        uint32_t close = d->facts[open].partner;
        if (close < open || close - open < d->situation->grain || whittle_is_in_makefile(d, open))
            continue;
        while (offered.count && d->facts[offered.items[offered.count - 1]].partner < open)
            offered.count--;
        uint32_t around = offered.count ? offered.items[offered.count - 1] : 0;
        if (around && (open - around + d->facts[around].partner - close) * 32 < close - open)
            continue;
        WHITTLE_PUSH(d->arena, &offered, open);

        whittle_cut(d, open, close + 1);
        whittle_offer(d, 1);
        offer_pieces(d, open);
        whittle_cut(d, open, open + 1);
        whittle_cut(d, close, close + 1);
        whittle_offer(d, 1);
    }
}
