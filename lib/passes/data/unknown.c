/* Replaces an expression, wherever it is repeated, by a new variable. Unlike a constant, that
 * leaves the compiler something to compute with.
 *
 *     void f(struct s *p) { g(p->a[1]); }   ->   int b; void f(struct s *p) { g(b); }
 */
#include "passes/idiom.h"

static void offer_variable(whittle_draft *d, const whittle_node *node, const whittle_node *function)
{
    unsigned counter = 0;
    const char *name = whittle_name_for(d, node, &counter), *type = node->type->spelling;
    WHITTLE_EACH_INSIDE (each, function) {
        if (each->kind != node->kind || !whittle_same_tokens(d, each, node))
            continue;
        if (each->first < node->first) {
            whittle_discard(d);
            return;
        }
        whittle_replace(d, each, name, WHITTLE_BINDS_POSTFIX);
    }

    /* OpenCL has no plain globals. */
    if (whittle_language_at(d, node->first) == WHITTLE_LANGUAGE_OPENCL)
        whittle_add_parameter(d, function, type, name);
    else
        whittle_add_global(d, function, type, name);
    whittle_offer(d, whittle_has_effects(d, node) ? 0.6 : 1);
}

void whittle_pass_unknown(whittle_draft *d)
{
    if (d->situation->runs)
        return;
    WHITTLE_EACH_EXPRESSION (node, d) {
        const whittle_node *function = whittle_node_above(node, WHITTLE_NODE_FUNCTION);
        const whittle_type *type = node->type;
        if (function && whittle_is_declarable(type) && !node->value &&
            (whittle_is_scalar(type) || type->kind >= WHITTLE_TYPE_RECORD) &&
            node->kind > WHITTLE_NODE_PARENTHESES && !whittle_is_discarded(d, node))
            offer_variable(d, node, function);
    }
}
