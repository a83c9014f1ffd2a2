/* Replaces a C++ expression by a stub of its type: a call of a function that is only declared, or
 * a new variable. Unlike a constant, that leaves the compiler something to compute with.
 *
 *     void f() { g(v.size()); }   ->   unsigned long a; void f() { g(a); }
 */
#include "passes/cxx/idiom.h"

#include <string.h>

/* Below this bulk a stub is no smaller than the expression. */
enum {
    LEAST_BULK = 5
};

static void offer_stub(whittle_draft *d, const whittle_node *node, const char *type,
                       const char *suffix, double chance)
{
    const whittle_decl *outermost = whittle_cxx_at_token(d, node->first)->within;
    while (outermost->scope && outermost->scope->kind != WHITTLE_DECL_NAMESPACE)
        outermost = outermost->scope;
    unsigned counter = 0;
    const char *name = whittle_name_for(d, node, &counter);
    bool on_device = whittle_language_at(d, node->first) == WHITTLE_LANGUAGE_CUDA &&
                     (whittle_node_word(d->snapshot, outermost->node, "__global__") ||
                      whittle_node_word(d->snapshot, outermost->node, "__device__"));
    whittle_put(d, outermost->node->first, outermost->node->first, "%s%s %s%s;\n",
                on_device ? "__device__ " : "", type, name, suffix);
    if (strcmp(suffix, "(...)") == 0)
        whittle_put(d, node->first, node->op, "%s", name);
    else
        whittle_replace(d, node, whittle_format(d->arena, "%s%s", name, suffix),
                        WHITTLE_BINDS_POSTFIX);
    whittle_offer(d, chance);
}

void whittle_pass_stubs(whittle_draft *d)
{
    WHITTLE_EACH_EXPRESSION (node, d) {
        if (d->situation->runs || node->value || node->kind == WHITTLE_NODE_PARENTHESES ||
            !whittle_cxx_at_token(d, node->first)->within ||
            !whittle_node_above(node, WHITTLE_NODE_BLOCK) ||
            whittle_bulk(d, node->first, node->end) < LEAST_BULK)
            continue;
        bool is_call = node->kind == WHITTLE_NODE_CALL;
        const char *type = whittle_is_declarable(node->type) ? node->type->spelling : NULL;
        if (whittle_is_discarded(d, node))
            type = is_call ? "void" : NULL;
        else if (!type && is_call)
            type = "int";
        if (!type || strchr(type, '['))
            continue;
        type = whittle_without_const(type);
        if (strcmp(type, "void") != 0)
            offer_stub(d, node, type, "", 1);
        if (is_call)
            offer_stub(d, node, type, "()", 1);
        if (is_call && node->child->next && whittle_is_word(d, node->op, "("))
            offer_stub(d, node, type, "(...)", 0.7);
    }
}
