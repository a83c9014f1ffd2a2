/* Functions, their parameters and their jumps. */
#include "passes/idiom.h"

#include <string.h>

const whittle_node *whittle_function_of(const whittle_entity *entity)
{
    const whittle_node *definition = entity ? entity->definition : NULL;
    return definition && whittle_node_is(definition->parent, WHITTLE_NODE_FUNCTION)
               ? definition->parent
               : NULL;
}

const whittle_node *whittle_parameters(const whittle_node *function_declarator)
{
    return whittle_node_find(function_declarator, WHITTLE_NODE_PARAMETERS);
}

bool whittle_returns_void(const whittle_draft *d, const whittle_node *function)
{
    const whittle_node *head = function->child->next;
    if (head->type)
        return head->type->kind == WHITTLE_TYPE_VOID;
    return head->first == head->op && whittle_node_word(d->snapshot, function->child, "void");
}

bool whittle_is_entry(const whittle_draft *d, const whittle_entity *entity)
{
    const whittle_node *function = whittle_function_of(entity);
    if (!function)
        return false;
    return whittle_token_is(&d->tokens[entity->definition->op], "main") ||
           whittle_node_word(d->snapshot, function->child, "kernel") ||
           whittle_node_word(d->snapshot, function->child, "__kernel");
}

bool whittle_limits_linkage(const whittle_token *token)
{
    return token->keyword == WHITTLE_KEYWORD_STORAGE &&
           (whittle_token_is(token, "static") || whittle_token_is(token, "extern") ||
            whittle_text_contains(whittle_token_text(token), "inline"));
}

const whittle_entity *whittle_parameter_entity(const whittle_node *function, size_t index)
{
    const whittle_node *parameter =
        whittle_node_child(whittle_parameters(function->child->next), index);
    const whittle_node *declarator = whittle_node_find(parameter, WHITTLE_NODE_DECLARATOR);
    return declarator ? declarator->entity : NULL;
}

bool whittle_calls_library(const whittle_draft *d, const whittle_node *call, const char *name)
{
    if (call->kind != WHITTLE_NODE_CALL || call->child->kind != WHITTLE_NODE_NAME ||
        !call->child->next || whittle_function_of(call->child->entity))
        return false;
    const char *callee = whittle_source(d, call->child), *prefix = "__builtin_";
    return strcmp(callee + (whittle_starts_with(callee, prefix) ? strlen(prefix) : 0), name) == 0;
}

bool whittle_is_only_called(const whittle_draft *d, const whittle_entity *function)
{
    WHITTLE_EACH (use, &function->uses)
        if (!whittle_call_at(d, *use))
            return false;
    return true;
}

bool whittle_takes_arguments(const whittle_draft *d, const whittle_entity *function)
{
    WHITTLE_EACH (declaration, &function->declarations)
        if (whittle_node_child(whittle_parameters(*declaration), 0))
            return true;
    WHITTLE_EACH (use, &function->uses)
        if (whittle_node_child(whittle_call_at(d, *use), 1))
            return true;
    return false;
}

bool whittle_is_variadic(const whittle_draft *d, const whittle_node *parameters)
{
    return whittle_token_is(&d->tokens[parameters->end - 2], "...");
}

void whittle_add_parameter(whittle_draft *d, const whittle_node *function, const char *type,
                           const char *declarator)
{
    const whittle_node *list = whittle_parameters(function->child->next);
    whittle_put(d, list->child ? list->end - 1 : list->first + 1, list->end - 1, "%s%s %s",
                list->child ? ", " : "", type, declarator);
}

void whittle_drop_parameter(whittle_draft *d, const whittle_entity *function, size_t index)
{
    /* An old-style parameter is declared a second time. */
    const whittle_node *definition = whittle_function_of(function);
    const whittle_entity *entity = definition ? whittle_parameter_entity(definition, index) : NULL;
    if (entity && entity->declarations.count > 1)
        whittle_drop(d, entity->declarations.items[1]);

    WHITTLE_EACH (declaration, &function->declarations) {
        const whittle_node *parameter = whittle_node_child(whittle_parameters(*declaration), index);
        if (parameter)
            whittle_drop(d, parameter);
    }
    WHITTLE_EACH (use, &function->uses) {
        const whittle_node *argument = whittle_node_child(whittle_call_at(d, *use), index + 1);
        if (argument)
            whittle_drop(d, argument);
    }
}

void whittle_make_prototype(whittle_draft *d, const whittle_node *function)
{
    const whittle_node *head = function->child->next;
    whittle_put(d, head->end, function->end, ";");
    if (head->next->kind == WHITTLE_NODE_DECLARATION)
        whittle_cut(d, whittle_parameters(head)->first + 1, whittle_parameters(head)->end - 1);
    if (!head->entity)
        return;
    WHITTLE_EACH (declaration, &head->entity->declarations) {
        const whittle_node *specifiers = whittle_specifiers(*declaration);
        for (uint32_t i = specifiers->first; i < specifiers->end; i++)
            if (whittle_limits_linkage(&d->tokens[i]))
                whittle_cut(d, i, i + 1);
    }
}

void whittle_drop_jumps(whittle_draft *d, const whittle_node *owner, const whittle_node *part)
{
    WHITTLE_EACH_INSIDE (node, part) {
        if (node->kind != WHITTLE_NODE_JUMP)
            continue;
        int last = whittle_token_is(&d->tokens[node->op], "break") ? WHITTLE_NODE_SWITCH
                                                                   : WHITTLE_NODE_FOR;
        const whittle_node *target = node->parent;
        while (target && (target->kind < WHITTLE_NODE_WHILE || target->kind > last))
            target = target->parent;
        if (target == owner)
            whittle_drop(d, node);
    }
}
