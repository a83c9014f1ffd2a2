/* Takes back what a declaration has promised, once a checker has seen the promise broken. */
#include "modes/release/rewrites/rewrites.h"

static const char promises[] = "pure const malloc noreturn nonnull returns_nonnull assume_aligned";

static void drop(whittle_sites *sites, uint32_t first, uint32_t end)
{
    const whittle_token *tokens = sites->snapshot->tokens;
    bool whole_line = tokens[first].flags & tokens[end].flags & WHITTLE_STARTS_LINE;

    whittle_sites_add(sites, first)->fixes = true;
    whittle_site_replace(sites, first, end, whole_line ? " " : "");
}

/* Whether the token is one of `words`, with or without the underscores that GNU C allows. */
static bool is_spelt(const whittle_sites *sites, uint32_t at, const char *words)
{
    whittle_text text = whittle_token_text(&sites->snapshot->tokens[at]);

    for (; text.size > 0 && text.bytes[0] == '_'; text.size--)
        text.bytes++;
    while (text.size > 0 && text.bytes[text.size - 1] == '_')
        text.size--;
    return whittle_wordlist_has(words, text);
}

void whittle_rewrite_restrict(whittle_sites *sites)
{
    WHITTLE_EACH_SOURCE_TOKEN (at, sites)
        if (is_spelt(sites, at, "restrict") && !whittle_word_at(sites, at - 1, "define"))
            drop(sites, at, at + 1);
}

/* The last `const` before the name is the one that makes the object itself constant. */
void whittle_rewrite_const(whittle_sites *sites)
{
    const whittle_defect *defect = sites->context;
    whittle_range line = whittle_tokens_at(sites->snapshot->program, defect->declared);

    for (uint32_t at = line.first; defect->variable && at < line.end; at++) {
        if (!whittle_word_at(sites, at, defect->variable))
            continue;
        while (at > line.first && !whittle_word_at(sites, at, "const"))
            at--;
        if (whittle_word_at(sites, at, "const"))
            drop(sites, at, at + 1);
        return;
    }
}

/* Of the list that `open` opens. `whole` is all that goes if that leaves the list empty. */
static void drop_promises(whittle_sites *sites, uint32_t open, whittle_range whole)
{
    const whittle_snapshot *snapshot = sites->snapshot;
    uint32_t close = snapshot->facts[open].partner;

    for (uint32_t at = open + 1; at < close; at = whittle_skip(snapshot, at)) {
        if (!is_spelt(sites, at, promises))
            continue;
        /* With its namespace. In C, the lexer makes two tokens of `::`. */
        uint32_t first = at;
        while (whittle_one_of_at(sites, first - 1, ": ::"))
            first--;
        first -= first < at;
        uint32_t end = whittle_mark_at(sites->snapshot, at + 1) == '('
                           ? whittle_skip(snapshot, at + 1)
                           : at + 1;
        if (first == open + 1 && end == close)
            drop(sites, whole.first, whole.end);
        else
            drop(sites, first - (end == close), end + (end < close));
    }
}

void whittle_rewrite_attribute(whittle_sites *sites)
{
    WHITTLE_EACH_SOURCE_TOKEN (at, sites) {
        if (is_spelt(sites, at, "attribute") && whittle_mark_at(sites->snapshot, at + 1) == '(')
            drop_promises(
                sites, at + 2,
                (whittle_range){ .first = at, .end = whittle_skip(sites->snapshot, at + 1) });
        else if (whittle_mark_at(sites->snapshot, at) == '[' &&
                 whittle_mark_at(sites->snapshot, at + 1) == '[')
            drop_promises(sites, at + 1,
                          (whittle_range){ .first = at, .end = whittle_skip(sites->snapshot, at) });
        else if (whittle_word_at(sites, at, "_Noreturn"))
            drop(sites, at, at + 1);
    }
}
