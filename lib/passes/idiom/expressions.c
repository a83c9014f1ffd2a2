/* An expression's place, and putting something else there. */
#include "passes/idiom.h"

#include <string.h>

const whittle_node *whittle_inner(const whittle_node *node)
{
    while (node->kind == WHITTLE_NODE_PARENTHESES)
        node = node->child;
    return node;
}

const whittle_node *whittle_outer(const whittle_node *node)
{
    while (node->parent->kind == WHITTLE_NODE_PARENTHESES)
        node = node->parent;
    return node;
}

bool whittle_is_operator(const whittle_draft *d, const whittle_node *node, whittle_node_kind kind,
                         const char *spelling)
{
    return whittle_node_is(node, kind) && whittle_token_is(&d->tokens[node->op], spelling);
}

static bool is_step(const whittle_draft *d, const whittle_node *node)
{
    return node->kind == WHITTLE_NODE_POSTFIX ||
           whittle_is_operator(d, node, WHITTLE_NODE_PREFIX, "++") ||
           whittle_is_operator(d, node, WHITTLE_NODE_PREFIX, "--");
}

bool whittle_has_effects(const whittle_draft *d, const whittle_node *node)
{
    WHITTLE_EACH_INSIDE (each, node)
        if (each->kind == WHITTLE_NODE_CALL || each->kind == WHITTLE_NODE_ASSIGN ||
            each->kind == WHITTLE_NODE_STATEMENT_VALUE || is_step(d, each))
            return true;
    return false;
}

bool whittle_is_discarded(const whittle_draft *d, const whittle_node *node)
{
    node = whittle_outer(node);
    const whittle_node *parent = node->parent;
    if (whittle_is_operator(d, parent, WHITTLE_NODE_BINARY, ","))
        return node == parent->child || whittle_is_discarded(d, parent);
    if (parent->kind == WHITTLE_NODE_FOR)
        return node == whittle_node_child(parent, 2);
    return parent->kind == WHITTLE_NODE_EVALUATE &&
           (parent->next || !whittle_node_is(parent->parent->parent, WHITTLE_NODE_STATEMENT_VALUE));
}

bool whittle_is_declarable(const whittle_type *type)
{
    return type && type->spelling && !strchr(type->spelling, '(');
}

const char *whittle_without_const(const char *type)
{
    return whittle_starts_with(type, "const ") ? type + strlen("const ") : type;
}

bool whittle_is_scalar(const whittle_type *type)
{
    return type && type->kind >= WHITTLE_TYPE_INTEGER && type->kind <= WHITTLE_TYPE_POINTER;
}

bool whittle_is_constant(const whittle_node *node)
{
    WHITTLE_EACH_INSIDE (each, node)
        if (each->kind == WHITTLE_NODE_NAME &&
            !(each->entity && each->entity->kind == WHITTLE_ENTITY_ENUMERATOR))
            return false;
    return true;
}

const whittle_node *whittle_store_at(const whittle_draft *d, const whittle_node *node)
{
    const whittle_node *assign = node->parent;
    return whittle_is_operator(d, assign, WHITTLE_NODE_ASSIGN, "=") && node->next &&
                   assign->parent->kind == WHITTLE_NODE_EVALUATE
               ? assign->parent
               : NULL;
}

bool whittle_is_written(const whittle_draft *d, const whittle_node *node)
{
    node = whittle_outer(node);
    const whittle_node *parent = node->parent;
    return (parent->kind == WHITTLE_NODE_ASSIGN && node == parent->child) || is_step(d, parent) ||
           whittle_is_operator(d, parent, WHITTLE_NODE_PREFIX, "&") ||
           (parent->kind == WHITTLE_NODE_OPERAND && whittle_node_position(parent->parent) == 1);
}

/* Is the node what its parent calls, indexes, dereferences or takes a member of? */
static bool is_base(const whittle_draft *d, const whittle_node *node)
{
    const whittle_node *parent = node->parent;
    return node == parent->child &&
           (parent->kind == WHITTLE_NODE_CALL || parent->kind == WHITTLE_NODE_INDEX ||
            parent->kind == WHITTLE_NODE_MEMBER ||
            whittle_is_operator(d, parent, WHITTLE_NODE_PREFIX, "*"));
}

bool whittle_is_read(const whittle_draft *d, const whittle_node *node)
{
    return !whittle_is_written(d, node) && !is_base(d, whittle_outer(node));
}

const whittle_node *whittle_call_at(const whittle_draft *d, uint32_t token)
{
    if (!whittle_node_is(d->facts[token].node, WHITTLE_NODE_NAME))
        return NULL;
    const whittle_node *callee = whittle_outer(d->facts[token].node);
    return callee->parent->kind == WHITTLE_NODE_CALL && callee == callee->parent->child
               ? callee->parent
               : NULL;
}

int whittle_binding(const whittle_draft *d, const whittle_node *node)
{
    switch (node->kind) {
    case WHITTLE_NODE_BINARY:
    case WHITTLE_NODE_ASSIGN:
    case WHITTLE_NODE_CONDITIONAL:
        return whittle_operator_binding(&d->tokens[node->op]);
    case WHITTLE_NODE_PREFIX:
    case WHITTLE_NODE_CAST:
    case WHITTLE_NODE_SIZEOF:
        return WHITTLE_BINDS_PREFIX;
    default:
        return WHITTLE_BINDS_POSTFIX;
    }
}

int whittle_binding_needed(const whittle_draft *d, const whittle_node *node)
{
    const whittle_node *parent = node->parent;
    bool first = node == parent->child;
    switch (parent->kind) {
    case WHITTLE_NODE_BINARY:
        return whittle_binding(d, parent) + !first;
    case WHITTLE_NODE_ASSIGN:
        return first ? WHITTLE_BINDS_PREFIX : WHITTLE_BINDS_ASSIGN;
    case WHITTLE_NODE_CONDITIONAL:
        return first        ? WHITTLE_BINDS_CONDITIONAL + 1
               : node->next ? WHITTLE_BINDS_COMMA
                            : WHITTLE_BINDS_CONDITIONAL;
    case WHITTLE_NODE_PREFIX:
    case WHITTLE_NODE_CAST:
    case WHITTLE_NODE_SIZEOF:
        return WHITTLE_BINDS_PREFIX;
    case WHITTLE_NODE_POSTFIX:
    case WHITTLE_NODE_MEMBER:
        return WHITTLE_BINDS_POSTFIX;
    case WHITTLE_NODE_INDEX:
        return first ? WHITTLE_BINDS_POSTFIX : WHITTLE_BINDS_COMMA;
    case WHITTLE_NODE_CALL:
        return first ? WHITTLE_BINDS_POSTFIX : WHITTLE_BINDS_ASSIGN;
    case WHITTLE_NODE_WIDTH:
    case WHITTLE_NODE_CASE:
        return WHITTLE_BINDS_CONDITIONAL;
    default:
        return whittle_node_is_item(parent) || parent->kind == WHITTLE_NODE_PARENTHESES
                   ? WHITTLE_BINDS_COMMA
                   : WHITTLE_BINDS_ASSIGN;
    }
}

const char *whittle_operand(const whittle_draft *d, const whittle_node *node, int needed)
{
    node = whittle_inner(node);
    const char *text = whittle_source(d, node);
    return whittle_binding(d, node) < needed ? whittle_format(d->arena, "(%s)", text) : text;
}

const char *whittle_zero(const whittle_draft *d, const whittle_type *type)
{
    if (type && type->kind == WHITTLE_TYPE_RECORD && type->spelling)
        return whittle_format(d->arena, "(%s){0}", type->spelling);
    return "0";
}

void whittle_replace(whittle_draft *d, const whittle_node *node, const char *text, int binding)
{
    node = whittle_outer(node);
    whittle_put(d, node->first, node->end,
                binding < whittle_binding_needed(d, node) ? "(%s)" : "%s", text);
}

void whittle_replace_by_value(whittle_draft *d, const whittle_node *node, const char *literal)
{
    whittle_replace(d, node, literal,
                    *literal == '-' ? WHITTLE_BINDS_PREFIX : WHITTLE_BINDS_POSTFIX);
}

/* Cutting around the part, instead of copying it, lets its tokens keep their identity. */
void whittle_keep_only(whittle_draft *d, const whittle_node *whole, const whittle_node *part)
{
    if (whittle_node_is_expression(whole)) {
        whole = whittle_outer(whole);
        part = whittle_inner(part);
    }
    bool wrap = whittle_node_is_expression(whole) &&
                whittle_binding(d, part) < whittle_binding_needed(d, whole);
    if (wrap && part->parent->kind == WHITTLE_NODE_PARENTHESES) {
        part = part->parent;
        wrap = false;
    }
    uint32_t kept = wrap && whole->kind == WHITTLE_NODE_PARENTHESES;
    whittle_put(d, whole->first + kept, part->first, "%s", wrap && !kept ? "(" : "");
    whittle_put(d, part->end, whole->end - kept, "%s", wrap && !kept ? ")" : "");
}

whittle_edit whittle_substitution(const whittle_draft *d, const whittle_node *use,
                                  const whittle_node *value)
{
    use = whittle_outer(use);
    value = whittle_inner(value);
    const whittle_node *parent = use->parent;
    if (whittle_is_operator(d, value, WHITTLE_NODE_PREFIX, "&")) {
        if (whittle_is_operator(d, parent, WHITTLE_NODE_PREFIX, "*"))
            return whittle_substitution(d, parent, value->child);
        if (parent->kind == WHITTLE_NODE_MEMBER) {
            const char *base = whittle_operand(d, value->child, WHITTLE_BINDS_POSTFIX);
            return (whittle_edit){ .first = use->first,
                                   .end = parent->op,
                                   .text = whittle_text_of(whittle_format(d->arena, "%s.", base)) };
        }
    }
    return (
        whittle_edit){ use->first, use->end,
                       whittle_text_of(whittle_operand(d, value, whittle_binding_needed(d, use))) };
}

void whittle_substitute(whittle_draft *d, const whittle_node *use, const whittle_node *value)
{
    whittle_edit edit = whittle_substitution(d, use, value);
    whittle_put_text(d, edit.first, edit.end, edit.text);
}

void whittle_erase(whittle_draft *d, const whittle_node *use)
{
    const whittle_node *node = whittle_outer(use), *value = NULL;
    while (is_base(d, node))
        node = whittle_outer(node->parent);
    if (whittle_is_written(d, node)) {
        if (node->parent->kind == WHITTLE_NODE_OPERAND) {
            whittle_drop(d, node->parent);
            return;
        }
        value = node->parent->kind == WHITTLE_NODE_ASSIGN ? node->next : NULL;
        node = whittle_outer(node->parent);
    }

    bool discarded = whittle_is_discarded(d, node);
    if (value && (!discarded || whittle_has_effects(d, value)))
        whittle_keep_only(d, node, value);
    else if (discarded && node->parent->kind == WHITTLE_NODE_EVALUATE)
        whittle_drop(d, node->parent);
    else if (discarded && node->parent->kind == WHITTLE_NODE_FOR)
        whittle_cut(d, node->first, node->end);
    else
        whittle_replace_by_value(d, node, whittle_zero(d, whittle_inner(node)->type));
}
