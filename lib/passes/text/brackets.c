/* Deletes a bracketed group, its contents, its brackets, or runs of what lies between its commas.
 *
 *     m(a, b)   ->   m   or   m()   or   m a, b   or   m(b)
 */
#include "passes/idiom.h"

static void draft_pieces(whittle_draft *d, const whittle_node *const *pieces, size_t count)
{
    uint32_t first = pieces[0]->first, end = pieces[count - 1]->end;
    if (whittle_token_mark(&d->tokens[end]) == ',')
        whittle_cut(d, first, end + 1);
    else
        whittle_cut(d, first - (whittle_token_mark(&d->tokens[first - 1]) == ','), end);
    whittle_offer(d, 1);
}

static void offer_pieces(whittle_draft *d, uint32_t open, uint32_t close)
{
    whittle_items pieces = { 0 };
    for (uint32_t first = open + 1, end; first < close; first = end + 1) {
        for (end = first; end < close && whittle_token_mark(&d->tokens[end]) != ',';)
            end = whittle_skip(d->snapshot, end);
        whittle_add_range(d, &pieces, first, WHITTLE_MIN(end, close));
    }
    whittle_split(d, &pieces, draft_pieces);
}

void whittle_pass_brackets(whittle_draft *d)
{
    /* In a deep nest, levels close together make much the same candidate. */
    WHITTLE_LIST(uint32_t) offered = { 0 };
    for (uint32_t open = 1; open < d->snapshot->program->count; open++) {
        uint32_t close = d->facts[open].partner;
        if (close < open || close - open < d->situation->grain)
            continue;
        while (offered.count && d->facts[offered.items[offered.count - 1]].partner < open)
            offered.count--;
        uint32_t around = offered.count ? offered.items[offered.count - 1] : 0;
        if (around && (open - around + d->facts[around].partner - close) * 32 < close - open)
            continue;
        WHITTLE_PUSH(d->arena, &offered, open);

        whittle_cut(d, open, close + 1);
        whittle_offer(d, 1);
        offer_pieces(d, open, close);
        whittle_cut(d, open, open + 1);
        whittle_cut(d, close, close + 1);
        whittle_offer(d, 1);
        if (around && close - open > 64) {
            whittle_cut(d, around, open);
            whittle_cut(d, close + 1, d->facts[around].partner + 1);
            whittle_offer(d, 1);
        }
    }
}
