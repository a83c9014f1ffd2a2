/* Replaces a call by those of its arguments that do something, drops the spare arguments of
 * a function that takes any number, and makes a call through a pointer direct.
 *
 *     f(g(), 1, x++);   ->   g(), x++;
 */
#include "passes/idiom.h"

static void offer_effects(whittle_draft *d, const whittle_node *call)
{
    whittle_buffer text = { .arena = d->arena };
    size_t count = 0;
    for (const whittle_node *argument = call->child->next; argument; argument = argument->next)
        if (whittle_has_effects(d, argument))
            whittle_buffer_format(&text, "%s%s", count++ ? ", " : "", whittle_source(d, argument));
    if (count < 2)
        return;
    whittle_replace(d, call, whittle_buffer_view(&text).bytes, WHITTLE_BINDS_COMMA);
    whittle_offer(d, 1);
}

static void offer_direct(whittle_draft *d, const whittle_node *call)
{
    enum {
        MOST_TARGETS = 8
    };
    const whittle_node *callee = whittle_inner(call->child);
    if (callee->kind == WHITTLE_NODE_NAME &&
        !(callee->entity && callee->entity->kind <= WHITTLE_ENTITY_PARAMETER))
        return;
    size_t targets = 0;
    WHITTLE_EACH_ENTITY (function, d, WHITTLE_KIND(FUNCTION)) {
        if (whittle_is_only_called(d, function) || targets++ >= MOST_TARGETS)
            continue;
        uint32_t name = function->definition->op;
        whittle_replace(d, callee, whittle_spell(d, name, name + 1), WHITTLE_BINDS_POSTFIX);
        whittle_offer(d, 1);
    }
}

/* How many arguments a call cannot do without. */
static size_t fixed_arguments(const whittle_node *call)
{
    const whittle_entity *callee = whittle_inner(call->child)->entity;
    const whittle_node *list = callee ? whittle_parameters(callee->definition) : NULL;
    size_t count = 0;
    for (const whittle_node *each = whittle_node_child(list, 0); each; each = each->next)
        count += each->kind == WHITTLE_NODE_DECLARATION;
    return count;
}

void whittle_pass_calls(whittle_draft *d)
{
    WHITTLE_EACH_NODE (call, d->snapshot, WHITTLE_NODE_CALL) {
        offer_effects(d, call);
        offer_direct(d, call);
        if (whittle_node_is(call->child->next, WHITTLE_NODE_LITERAL) &&
            whittle_text_contains(whittle_token_text(&d->tokens[call->child->next->first]), "%"))
            continue;
        whittle_split_from(d, whittle_node_child(call, fixed_arguments(call) + 1),
                           whittle_drop_chunk);
    }
}
