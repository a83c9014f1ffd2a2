/* Makes a function return void. A call whose value was used gives zero.
 *
 *     int f() { return g(); }   ->   void f() { g(); }
 */
#include "passes/idiom.h"

static void declare_void(whittle_draft *d, const whittle_node *declarator)
{
    const whittle_node *specifiers = whittle_specifiers(declarator);
    whittle_buffer kept = { .arena = d->arena };
    if (specifiers->child && specifiers->child->has_body && specifiers->child->op)
        whittle_buffer_format(&kept, "%s;\n", whittle_source(d, specifiers->child));
    for (uint32_t i = specifiers->first; i < specifiers->end; i = whittle_skip(d->snapshot, i))
        if (d->tokens[i].keyword == WHITTLE_KEYWORD_STORAGE)
            whittle_buffer_format(&kept, "%s ", whittle_spell(d, i, i + 1));
    if (declarator == specifiers->next &&
        !whittle_node_is(declarator->next, WHITTLE_NODE_DECLARATOR))
        whittle_put(d, specifiers->first, declarator->op, "%svoid",
                    whittle_buffer_view(&kept).bytes);
}

static void return_nothing(whittle_draft *d, const whittle_node *statement,
                           const whittle_node *body)
{
    const whittle_node *value = statement->child;
    bool last = statement->parent == body && !statement->next;
    if (last && whittle_has_effects(d, value)) {
        whittle_cut(d, statement->first, value->first);
    } else if (last) {
        whittle_drop(d, statement);
    } else if (whittle_has_effects(d, value)) {
        bool braces = statement->parent->kind != WHITTLE_NODE_BLOCK;
        whittle_put(d, statement->first, value->first, "%s", braces ? "{" : "");
        whittle_put(d, statement->end, statement->end, "return;%s", braces ? "}" : "");
    } else {
        whittle_cut(d, value->first, value->end);
    }
}

void whittle_pass_returns(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (entity, d, WHITTLE_KIND(FUNCTION)) {
        const whittle_node *function = whittle_function_of(entity);
        if (function ? whittle_returns_void(d, function) || whittle_is_entry(d, entity)
                     : d->situation->runs || entity->definition->first == entity->definition->op)
            continue;
        WHITTLE_EACH (declaration, &entity->declarations)
            declare_void(d, *declaration);
        const whittle_node *body = whittle_node_last(function);
        WHITTLE_EACH_INSIDE (node, body)
            if (node->kind == WHITTLE_NODE_RETURN && node->child)
                return_nothing(d, node, body);

        double chance = 1;
        WHITTLE_EACH (use, &entity->uses) {
            const whittle_node *call = whittle_call_at(d, *use);
            if (call && !whittle_is_discarded(d, call)) {
                whittle_put(d, call->first, call->first, "(");
                whittle_put(d, call->end, call->end, ", %s)", whittle_zero(d, call->type));
                chance = 0.4;
            }
        }
        whittle_offer(d, chance);
    }
}
