/* Replaces a constant expression by its value: arithmetic, sizeof, an enumerator. All of one
 * enum's enumerators are also offered together, so that the enum can go.
 *
 *     int a[2 * sizeof(int)];   ->   int a[8];
 */
#include "passes/idiom.h"

#include <stdlib.h>

static void offer_enum(whittle_draft *d, const whittle_node *type)
{
    WHITTLE_EACH_CHILD (each, type) {
        if (!each->entity || !each->value)
            continue;
        WHITTLE_EACH (use, &each->entity->uses)
            whittle_put(d, *use, *use + 1, *each->value == '-' ? "(%s)" : "%s", each->value);
    }
    whittle_offer(d, 1);
}

/* An integer literal of type int, or -1. */
static long long small_number(const whittle_draft *d, const whittle_node *node)
{
    if (node->kind != WHITTLE_NODE_LITERAL || d->tokens[node->op].kind != WHITTLE_TOKEN_NUMBER)
        return -1;
    char *rest;
    long long value = strtoll(whittle_source(d, node), &rest, 0);
    return *rest || value > INT32_MAX ? -1 : value;
}

/* Where libclang has crashed there are no values, but two small literals need none. */
static const char *compute(const whittle_draft *d, const whittle_node *node)
{
    if (node->kind != WHITTLE_NODE_BINARY)
        return NULL;
    long long a = small_number(d, node->child), b = small_number(d, node->child->next), value;
    uint32_t mark = whittle_token_mark(&d->tokens[node->op]);
    if (a < 0 || b < 0)
        return NULL;
    if (mark == '+' || mark == '-' || mark == '*')
        value = mark == '+' ? a + b : mark == '-' ? a - b : a * b;
    else if (mark == '&' || mark == '|' || mark == '^')
        value = mark == '&' ? a & b : mark == '|' ? a | b : a ^ b;
    else if (b < 32 && (mark == WHITTLE_PAIR('<', '<') || mark == WHITTLE_PAIR('>', '>')))
        value = mark == WHITTLE_PAIR('<', '<') ? a << b : a >> b;
    else
        return NULL;
    return value <= INT32_MAX ? whittle_format(d->arena, "%lld", value) : NULL;
}

void whittle_pass_fold(whittle_draft *d)
{
    WHITTLE_EACH_NODE (type, d->snapshot, WHITTLE_NODE_ENUM)
        offer_enum(d, type);
    WHITTLE_EACH_EXPRESSION (node, d) {
        const whittle_node *parent = whittle_outer(node)->parent;
        const char *value = node->value ? node->value : compute(d, node);
        if (!value || node->kind == WHITTLE_NODE_LITERAL ||
            node->kind == WHITTLE_NODE_PARENTHESES ||
            (node->kind == WHITTLE_NODE_NAME && !node->entity) || !whittle_is_read(d, node))
            continue;
        whittle_replace_by_value(d, node, value);
        bool outermost = !whittle_node_is_expression(parent) || !parent->value;
        whittle_offer(d, whittle_has_effects(d, node) ? 0.3 : outermost ? 1 : 0.7);
    }
}
