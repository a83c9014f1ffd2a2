/* Drops qualifiers, storage classes and attributes: each alone, and all of one spelling at once,
 * since declarations of one thing have to agree.
 *
 *     static const int x __attribute__((unused));   ->   const int x ...   or   static int x ...
 */
#include "passes/idiom.h"

static uint32_t end_of_qualifier(const whittle_draft *d, uint32_t i)
{
    const whittle_token *token = &d->tokens[i];
    uint32_t before = whittle_token_mark(token - 1);
    bool has_group = whittle_token_mark(token + 1) == '(';
    if (token->keyword == WHITTLE_KEYWORD_ATTRIBUTE ||
        (token->keyword == WHITTLE_KEYWORD_ASM &&
         (before == ')' || token[-1].kind == WHITTLE_TOKEN_NAME)))
        return has_group ? whittle_skip(d->snapshot, i + 1) : 0;

    /* With `inline` alone, no code is emitted. */
    if (whittle_token_is(token, "static") && whittle_limits_linkage(token + 1))
        return i + 2;
    if (token->keyword == WHITTLE_KEYWORD_QUALIFIER || whittle_token_is(token, "__extension__") ||
        (token->keyword == WHITTLE_KEYWORD_STORAGE && !whittle_token_is(token, "typedef")))
        return i + 1;
    return whittle_token_mark(token) == '[' && whittle_token_mark(token + 1) == '['
               ? whittle_skip(d->snapshot, i)
               : 0;
}

/* In a program that runs, these are mostly there to hold the optimiser back. */
static void offer_without(whittle_draft *d, const whittle_node *const *items, size_t count)
{
    const whittle_token *token = &d->tokens[items[0]->first];
    bool holds_back = d->situation->runs && (token->keyword == WHITTLE_KEYWORD_ATTRIBUTE ||
                                             whittle_token_is(token, "volatile"));
    for (size_t i = 0; i < count; i++)
        whittle_cut(d, items[i]->first, items[i]->end);
    if (count == 1)
        whittle_offer(d, holds_back ? 0.45 : 1);
    else
        whittle_offer_once(d, holds_back ? 0.2 : 0.7, token->code);
}

void whittle_pass_qualifiers(whittle_draft *d)
{
    whittle_items all = { 0 };
    for (uint32_t i = 1, end; i < d->snapshot->program->count; i++)
        if ((end = end_of_qualifier(d, i)))
            whittle_add_range(d, &all, i, end);

    bool *grouped = WHITTLE_ARRAY(d->arena, bool, all.count);
    for (size_t i = 0; i < all.count; i++) {
        offer_without(d, &all.items[i], 1);
        if (grouped[i])
            continue;
        whittle_items alike = { 0 };
        for (size_t j = i; j < all.count; j++) {
            if (d->tokens[all.items[j]->first].code == d->tokens[all.items[i]->first].code) {
                grouped[j] = true;
                WHITTLE_PUSH(d->arena, &alike, all.items[j]);
            }
        }
        if (alike.count > 1)
            offer_without(d, alike.items, alike.count);
    }
}
