/* Dissolves a C++ namespace, wherever it is opened, or the braces of `extern "C"`.
 *
 *     namespace n { int a; } int b = n::a;   ->   int a; int b = a;
 */
#include "passes/cxx/idiom.h"

static void unwrap(whittle_draft *d, const whittle_decl *decl)
{
    whittle_cut(d, decl->node->first, decl->brace + 1);
    whittle_cut(d, decl->node->end - 1, decl->node->end);
}

static void dissolve(whittle_draft *d, uint32_t symbol)
{
    for (uint32_t i = 2; i < d->snapshot->program->count; i++) {
        const whittle_decl *within = whittle_cxx_at_token(d, i)->within;
        if (d->facts[i].symbol != symbol || !within)
            continue;
        bool is_using =
            whittle_is_word(d, within->start, "using") && within->kind != WHITTLE_DECL_ALIAS;
        if (within->kind == WHITTLE_DECL_NAMESPACE && within->name == i && within->qualified < i)
            whittle_cut(d, i - 1, i + 1);
        else if (within->kind == WHITTLE_DECL_NAMESPACE && within->name == i)
            unwrap(d, within);
        else if (is_using && !within->owner)
            whittle_cut(d, within->node->first, within->node->end);
        else if (whittle_is_word(d, i + 1, "::"))
            whittle_cut(d, i, i + 2);
    }
}

void whittle_pass_namespaces(whittle_draft *d)
{
    WHITTLE_EACH_DECL (decl, d->snapshot) {
        if (decl->kind != WHITTLE_DECL_NAMESPACE || decl->twins.count)
            continue;
        if (d->facts[decl->name].symbol)
            dissolve(d, d->facts[decl->name].symbol);
        else
            unwrap(d, decl);
        whittle_offer(d, 1);
    }
}
