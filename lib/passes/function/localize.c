/* Turns a parameter into a global. Where every call passes the same, the parameter can also become
 * that value, or a variable that starts with it.
 *
 *     void f(int a) { g(a); } ... f(1)   ->   void f() { g(1); } ... f()
 */
#include "passes/idiom.h"

/* The argument that all calls agree on, or NULL. */
static const whittle_node *common_argument(const whittle_draft *d, const whittle_entity *function,
                                           size_t index)
{
    const whittle_node *common = NULL;
    WHITTLE_EACH (use, &function->uses) {
        const whittle_node *argument = whittle_node_child(whittle_call_at(d, *use), index + 1);
        if (!argument || (common && !whittle_same_tokens(d, common, argument)))
            return NULL;
        common = argument;
    }
    WHITTLE_EACH_INSIDE (node, common)
        if (node->entity && node->entity->function)
            return NULL;
    return common;
}

static void offer_moves(whittle_draft *d, const whittle_entity *entity, size_t index,
                        const whittle_entity *parameter)
{
    const whittle_node *function = whittle_function_of(entity), *body = whittle_node_last(function);
    const whittle_node *argument = common_argument(d, entity, index);
    const whittle_node *typed = parameter->declarations.items[parameter->declarations.count - 1];
    const char *type = whittle_type_text(d, typed);
    const char *declarator = whittle_declarator_text(d, typed, NULL);

    if (argument) {
        whittle_drop_parameter(d, entity, index);
        WHITTLE_EACH (use, &parameter->uses)
            if (d->facts[*use].node)
                whittle_substitute(d, d->facts[*use].node, argument);
        whittle_declare_before(d, argument, function);
        whittle_offer(d, 1.5);

        const char *initialised =
            whittle_format(d->arena, "%s = %s", declarator, whittle_source(d, argument));
        whittle_drop_parameter(d, entity, index);
        whittle_put(d, body->first + 1, body->first + 1, "%s %s;", type, initialised);
        whittle_offer(d, 1.5);

        whittle_drop_parameter(d, entity, index);
        whittle_add_global(d, function, type, initialised);
        whittle_offer(d, 1.5);
    }
    if (!d->situation->runs || (argument && whittle_token_is(&d->tokens[argument->first], "0"))) {
        whittle_drop_parameter(d, entity, index);
        whittle_add_global(d, function, type, declarator);
        whittle_offer(d, 1);
    }
}

void whittle_pass_localize(whittle_draft *d)
{
    WHITTLE_EACH_NODE (function, d->snapshot, WHITTLE_NODE_FUNCTION) {
        size_t count = whittle_node_count(whittle_parameters(function->child->next));
        for (size_t index = 0; index < count; index++) {
            const whittle_entity *parameter = whittle_parameter_entity(function, index);
            if (parameter && parameter->uses.count &&
                whittle_function_of(function->child->next->entity) == function)
                offer_moves(d, function->child->next->entity, index, parameter);
        }
    }
}
