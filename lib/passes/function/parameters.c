/* Removes a parameter from every declaration, with its arguments and uses.
 *
 *     int f(int a, int b) { return b; } ... f(1, 2)   ->   int f(int b) { return b; } ... f(2)
 *
 * It also offers `()` for `(void)` and for the list of what is never called, and gives a variadic
 * function that is only declared the types of one call's further arguments. */
#include "passes/idiom.h"

/* Returns whether it was used. */
static bool remove_parameter(whittle_draft *d, const whittle_entity *entity, size_t index)
{
    const whittle_node *function = whittle_function_of(entity);
    const whittle_entity *parameter = function ? whittle_parameter_entity(function, index) : NULL;
    bool used = parameter && parameter->uses.count;
    for (size_t i = 0; used && i < parameter->uses.count; i++)
        if (d->facts[parameter->uses.items[i]].node)
            whittle_erase(d, d->facts[parameter->uses.items[i]].node);
    whittle_drop_parameter(d, entity, index);
    return used;
}

static void offer_each(whittle_draft *d, const whittle_entity *entity)
{
    size_t count = whittle_node_count(whittle_parameters(entity->definition));
    for (size_t index = 0; index < count; index++) {
        bool used = remove_parameter(d, entity, index);
        whittle_offer(d, used || !whittle_function_of(entity) ? 0.5 : 1.5);
    }
}

static void draft_run(whittle_draft *d, const whittle_node *const *parameters, size_t count)
{
    for (size_t i = 0; count > 1 && i < count; i++)
        whittle_drop_parameter(d, parameters[i]->parent->parent->entity,
                               whittle_node_position(parameters[i]));
    whittle_offer(d, 0.5);
}

/* Of a function that is only declared, as a rule one argument matters at most. */
static void offer_runs(whittle_draft *d, const whittle_entity *entity)
{
    whittle_items later = { 0 };
    for (const whittle_node *each = whittle_node_child(whittle_parameters(entity->definition), 1);
         each; each = each->next)
        if (each->kind == WHITTLE_NODE_DECLARATION)
            WHITTLE_PUSH(d->arena, &later, each);
    whittle_split(d, &later, draft_run);
}

/* Those of main can only go together. */
static void offer_none(whittle_draft *d, const whittle_entity *entity)
{
    size_t count = whittle_node_count(whittle_parameters(entity->definition));
    bool used = false;
    for (size_t index = 0; index < count; index++)
        used |= remove_parameter(d, entity, index);
    whittle_offer(d, used ? 0.5 : 1.5);
}

static void offer_unnamed(whittle_draft *d, const whittle_node *list)
{
    WHITTLE_EACH_CHILD (parameter, list) {
        const whittle_node *declarator = whittle_node_find(parameter, WHITTLE_NODE_DECLARATOR);
        if (declarator && declarator->op)
            whittle_cut(d, declarator->op, declarator->op + 1);
    }
    whittle_offer(d, 2);
}

static void offer_fixed(whittle_draft *d, const whittle_entity *entity)
{
    const whittle_node *list = whittle_parameters(entity->definition);
    const whittle_node *call =
        entity->uses.count == 1 ? whittle_call_at(d, entity->uses.items[0]) : NULL;
    if (!call || !list || !whittle_is_variadic(d, list) || entity->declarations.count > 1)
        return;
    const whittle_node *first = whittle_node_child(call, whittle_node_count(list));
    whittle_buffer types = { .arena = d->arena };
    for (const whittle_node *each = first; each; each = each->next) {
        if (!each->type || !each->type->spelling)
            return;
        whittle_buffer_format(&types, "%s%s", types.size ? ", " : "", each->type->spelling);
    }
    if (!first)
        return;
    whittle_put_text(d, list->first + 1, list->end - 1, whittle_buffer_view(&types));
    whittle_cut(d, call->op + 1, first->first);
    whittle_offer(d, 1.2);
}

void whittle_pass_parameters(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (entity, d, WHITTLE_KIND(FUNCTION)) {
        if (whittle_function_of(entity) &&
            whittle_token_is(&d->tokens[entity->definition->op], "main"))
            offer_none(d, entity);
        else if (whittle_function_of(entity) || !d->situation->runs)
            offer_each(d, entity);
        if (whittle_function_of(entity) || d->situation->runs)
            continue;
        offer_runs(d, entity);
        if (!d->situation->keep_names)
            offer_fixed(d, entity);
    }

    WHITTLE_EACH_NODE (list, d->snapshot, WHITTLE_NODE_PARAMETERS) {
        const whittle_entity *entity = list->parent->entity;
        bool defines = list->parent->parent->kind == WHITTLE_NODE_FUNCTION;
        bool needed = entity && entity->kind == WHITTLE_ENTITY_FUNCTION &&
                      (entity->uses.count || whittle_function_of(entity));
        if (!defines)
            offer_unnamed(d, list);
        if (!list->child || !(defines || needed)) {
            whittle_cut(d, list->first + 1, list->end - 1);
            whittle_offer(d, list->child ? 0.7 : 2);
        }
    }
}
