/* Shortens a list of template arguments, wherever it is written alike.
 *
 *     tuple<int, char, long> a;   ->   tuple<int, char> a;   or   tuple<long> a;
 */
#include "passes/cxx/idiom.h"

/* Can the template do with fewer arguments? One from a header might. */
static bool is_flexible(const whittle_draft *d, uint32_t name)
{
    const whittle_lookup *means = whittle_cxx_at_token(d, name)->means;
    for (size_t i = 0; means && i < means->decls.count; i++) {
        const whittle_decl *decl = means->decls.items[i];
        WHITTLE_EACH (parameter, &decl->template_parameters)
            if (decl->kind == WHITTLE_DECL_FUNCTION || (*parameter)->value ||
                ((*parameter)->flags & WHITTLE_DECL_PACK))
                return true;
    }
    return !means && d->facts[name].symbol &&
           !(d->snapshot->cxx->words[d->facts[name].symbol] & WHITTLE_WORD_RESERVED);
}

static bool is_alike(const whittle_draft *d, uint32_t open, uint32_t other)
{
    return d->facts[other - 1].symbol == d->facts[open - 1].symbol &&
           whittle_opens_angles(d->snapshot, other) &&
           whittle_same_tokens(
               d, &(whittle_node){ .first = open - 1, .end = d->facts[open].partner },
               &(whittle_node){ .first = other - 1, .end = d->facts[other].partner });
}

static void draft(whittle_draft *d, const whittle_node *const *arguments, size_t count)
{
    uint32_t open = arguments[0]->op, first = arguments[0]->first, end = arguments[count - 1]->end;
    if (whittle_is_word(d, end, ","))
        end++;
    else if (first > open + 1)
        first--;
    for (uint32_t other = open; other < d->snapshot->program->count; other++)
        if (is_alike(d, open, other))
            whittle_cut(d, first + (other - open), end + (other - open));
    whittle_offer(d, 1);
}

void whittle_pass_packs(whittle_draft *d)
{
    for (uint32_t open = 2; open < d->snapshot->program->count; open++) {
        if (!whittle_opens_angles(d->snapshot, open) || !is_flexible(d, open - 1) ||
            !whittle_is_worth_range(d, open, d->facts[open].partner))
            continue;
        bool is_first = true;
        for (uint32_t earlier = 2; is_first && earlier < open; earlier++)
            is_first = !is_alike(d, open, earlier);
        if (!is_first)
            continue;
        whittle_items arguments = { 0 };
        whittle_ranges pieces = whittle_list_pieces(d->arena, d->snapshot, open);
        WHITTLE_EACH (piece, &pieces) {
            whittle_node *argument = WHITTLE_NEW(d->arena, whittle_node);
            *argument = (whittle_node){ .first = piece->first, .end = piece->end, .op = open };
            WHITTLE_PUSH(d->arena, &arguments, argument);
        }
        whittle_split(d, &arguments, draft);
    }
}
