/* Deletes short runs of tokens, for whatever no other pass has a name for. A line too long for
 * that, as in minified or unbalanced text, is halved like a list. */
#include "passes/idiom.h"
#include "passes/text/plain.h"

enum {
    LONGEST_RUN = 3,
    LONG_LINE = 48
};

/* Would the brackets still match without the run? */
static bool is_balanced(const whittle_draft *d, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        uint32_t partner = d->facts[i].partner;
        if (d->tokens[i].kind == WHITTLE_TOKEN_BORDER ||
            (partner && (partner < first || partner >= end)))
            return false;
    }
    return true;
}

static void halve(whittle_draft *d, uint32_t first, uint32_t end)
{
    if (end - first <= WHITTLE_MAX(LONGEST_RUN, d->situation->grain))
        return;
    whittle_cut(d, first, end);
    whittle_offer(d, 1);
    halve(d, first, first + (end - first) / 2);
    halve(d, first + (end - first) / 2, end);
}

void whittle_pass_tokens(whittle_draft *d)
{
    uint32_t count = d->snapshot->program->count;
    for (uint32_t first = 1, line = 1; first < count; first++) {
        if (whittle_is_in_makefile(d, first)) {
            line = first + 1;
            continue;
        }
        if (d->tokens[first + 1].flags & WHITTLE_STARTS_LINE) {
            if (first - line > LONG_LINE)
                halve(d, line, first + 1);
            line = first + 1;
        }
        if (d->situation->grain || whittle_language_at(d, first) == WHITTLE_LANGUAGE_BINARY)
            continue;
        for (uint32_t end = first + 1; end <= WHITTLE_MIN(first + LONGEST_RUN, count); end++) {
            if (is_balanced(d, first, end)) {
                whittle_cut(d, first, end);
                whittle_offer(d, d->situation->runs ? 0.3 : 1);
            }
        }
    }
}
