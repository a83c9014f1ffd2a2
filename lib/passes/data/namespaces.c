/* Dissolves a C++ namespace, wherever it is opened.
 *
 *     namespace n { int a; } int b = n::a;   ->   int a; int b = a;
 */
#include "passes/idiom.h"

/* The `{` of `namespace NAME {` or `namespace {` at this token, or 0. */
static uint32_t body_at(const whittle_draft *d, uint32_t token)
{
    if (!whittle_token_is(&d->tokens[token], "namespace") ||
        !whittle_language_is_cxx(whittle_language_at(d, token)))
        return 0;
    uint32_t brace = token + 1 + (d->tokens[token + 1].kind == WHITTLE_TOKEN_NAME);
    return whittle_token_mark(&d->tokens[brace]) == '{' && d->facts[brace].partner ? brace : 0;
}

static void unwrap(whittle_draft *d, uint32_t keyword)
{
    uint32_t brace = body_at(d, keyword), closer = d->facts[brace].partner;
    whittle_cut(d, keyword - whittle_token_is(&d->tokens[keyword - 1], "inline"), brace + 1);
    whittle_cut(d, closer, closer + 1);
}

static void dissolve(whittle_draft *d, uint32_t symbol)
{
    for (uint32_t i = 2; i < d->snapshot->program->count; i++) {
        if (d->facts[i].symbol != symbol)
            continue;
        if (body_at(d, i - 1))
            unwrap(d, i - 1);
        else if (whittle_token_mark(&d->tokens[i + 1]) == WHITTLE_PAIR(':', ':'))
            whittle_cut(d, i, i + 2);
        else if (whittle_token_is(&d->tokens[i - 1], "namespace") &&
                 whittle_token_is(&d->tokens[i - 2], "using"))
            whittle_cut(d, i - 2, i + 1 + (whittle_token_mark(&d->tokens[i + 1]) == ';'));
    }
}

void whittle_pass_namespaces(whittle_draft *d)
{
    bool *offered = WHITTLE_ARRAY(d->arena, bool, d->snapshot->symbol_count);
    for (uint32_t i = 1; i < d->snapshot->program->count; i++) {
        uint32_t symbol = d->facts[i + 1].symbol;
        if (!body_at(d, i) || (symbol && offered[symbol]))
            continue;
        offered[symbol] = true;
        if (symbol)
            dissolve(d, symbol);
        else
            unwrap(d, i);
        whittle_offer(d, 1);
    }
}
