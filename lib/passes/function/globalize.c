/* Turns a local into a global, whose value the compiler does not know and which starts at zero.
 *
 *     void f() { int x = g(); h(x); }   ->   int x; void f() { h(x); }
 */
#include "passes/idiom.h"

static void make_global(whittle_draft *d, const whittle_entity *local, const char *initialiser)
{
    const char *name = whittle_name_as_global(d, local);
    whittle_add_global(d, local->function, whittle_type_text(d, local->definition),
                       whittle_format(d->arena, "%s %s",
                                      whittle_declarator_text(d, local->definition, name),
                                      initialiser));
    whittle_drop(d, local->definition);
}

/* `void f() { e; }`  becomes `int f = e;`, which is enough to crash a front end. */
static void offer_as_initialiser(whittle_draft *d, const whittle_node *function)
{
    const whittle_node *head = function->child->next, *only = whittle_node_last(function)->child;
    if (!only || only->next || !only->child || head->entity->uses.count ||
        (only->kind != WHITTLE_NODE_EVALUATE && only->kind != WHITTLE_NODE_RETURN))
        return;
    WHITTLE_EACH_INSIDE (node, only)
        if (whittle_node_is(node, WHITTLE_NODE_NAME) && node->entity &&
            node->entity->kind != WHITTLE_ENTITY_ENUMERATOR)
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

        /* A program that runs needs its values, and other passes find out which. */
        bool zero = !value || whittle_token_is(&d->tokens[value->first], "0") ||
                    (value->kind == WHITTLE_NODE_LIST && !value->child);
        if (zero || !d->situation->runs) {
            make_global(d, local, "");
            whittle_offer(d, zero ? 1.2 : 0.7);
        }
        if (!zero && (value->value || whittle_is_constant(value))) {
            make_global(d, local, whittle_source(d, value->parent));
            whittle_offer(d, 1.2);
        }
    }
}
