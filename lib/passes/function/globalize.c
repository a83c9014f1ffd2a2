/* Turns a local into a global, whose value the compiler does not know and which starts at zero.
 *
 *     void f() { int x = g(); h(x); }   ->   int x; void f() { h(x); }
 */
#include "passes/idiom.h"

/* `void f() { e; }` becomes `int f = e;`, which is enough to crash a front end. */
static void offer_as_initialiser(whittle_draft *d, const whittle_node *function)
{
    const whittle_node *head = function->child->next, *only = whittle_node_last(function)->child;
    if (!only || only->next || !only->child || head->entity->uses.count ||
        (only->kind != WHITTLE_NODE_EVALUATE && only->kind != WHITTLE_NODE_RETURN))
        return;
    whittle_put(d, function->first, only->child->first,
                "int %s =", whittle_spell(d, head->op, head->op + 1));
    whittle_cut(d, only->end, function->end);
    whittle_offer(d, 0.6);
}

void whittle_pass_globalize(whittle_draft *d)
{
    WHITTLE_EACH_NODE (function, d->snapshot, WHITTLE_NODE_FUNCTION)
        if (!d->situation->runs)
            offer_as_initialiser(d, function);
    WHITTLE_EACH_ENTITY (local, d, WHITTLE_KIND(VARIABLE)) {
        const whittle_node *declarator = local->definition,
                           *value = whittle_initial_value(declarator);
        if (!local->function || !local->uses.count ||
            whittle_language_at(d, declarator->op) == WHITTLE_LANGUAGE_OPENCL)
            continue;
        const char *type = whittle_type_text(d, declarator);
        whittle_add_global(d, local->function, type, whittle_declarator_text(d, declarator, NULL));
        whittle_drop(d, declarator);
        bool zero = !value || whittle_token_is(&d->tokens[value->first], "0");
        whittle_offer(d, zero ? 1.2 : d->situation->runs ? 0.3 : 0.7);

        if (value && (value->value || value->kind == WHITTLE_NODE_LITERAL) && !zero) {
            whittle_add_global(d, local->function, type, whittle_source(d, declarator));
            whittle_drop(d, declarator);
            whittle_offer(d, 1.2);
        }
    }
}
