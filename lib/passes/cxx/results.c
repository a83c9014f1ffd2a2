/* Makes a C++ function return nothing, or say its result in fewer words.
 *
 *     auto f() -> int { return g(); }   ->   void f() { g(); }   or   auto f() { return g(); }
 */
#include "passes/cxx/idiom.h"

static void offer_void(whittle_draft *d, const whittle_decl *function)
{
    whittle_decls all = whittle_with_twins(d, function);
    WHITTLE_EACH (each, &all)
        whittle_give_type(d, *each, "void");
    WHITTLE_EACH_INSIDE (node, function->value) {
        const whittle_decl *within = whittle_cxx_at_token(d, node->first)->within;
        if (node->kind != WHITTLE_NODE_RETURN || !node->child || within != function ||
            !whittle_is_word(d, node->first, "return"))
            continue;
        if (whittle_has_effects(d, node))
            whittle_cut(d, node->first, node->child->first);
        else if (node->parent == function->value)
            whittle_drop(d, node);
        else
            whittle_cut(d, node->child->first, node->child->end);
    }
    whittle_offer(d, 1);
}

void whittle_pass_results(whittle_draft *d)
{
    WHITTLE_EACH_DECL (function, d->snapshot) {
        if (function->kind != WHITTLE_DECL_FUNCTION || !whittle_is_worth(d, function->node))
            continue;
        if (whittle_is_principal(function) && !whittle_is_word(d, function->name, "main") &&
            !(whittle_is_word(d, function->type.first, "void") &&
              function->declarator == function->qualified))
            offer_void(d, function);
        if (!function->arrow || function->twins.count)
            continue;
        if (function->brace) {
            whittle_cut(d, function->arrow, function->returns.end);
            whittle_offer(d, 1.2);
        }
        if (whittle_give_type(d, function, whittle_copy(d, function->returns, NULL)))
            whittle_offer(d, 1.2);
        whittle_discard(d);
    }
}
