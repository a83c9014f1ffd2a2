/* Says the same in fewer tokens.
 *
 *     x = x + y  ->  x += y      x += 1  ->  x++        p[0]  ->  *p      (*p).f  ->  p->f
 *     x == 0     ->  !x          *&x     ->  x          if (c) ; else s   ->  if (!c) s
 *     if (c) return a; return b;  ->  return c ? a : b;   (long)1  ->  1l
 */
#include "passes/idiom.h"

#include <string.h>

static bool is_literal(const whittle_draft *d, const whittle_node *node, const char *spelling)
{
    return whittle_is_operator(d, node, WHITTLE_NODE_LITERAL, spelling);
}

static void offer_prefixed(whittle_draft *d, const whittle_node *node, const char *prefix,
                           const whittle_node *operand)
{
    whittle_replace(
        d, node,
        whittle_format(d->arena, "%s%s", prefix, whittle_operand(d, operand, WHITTLE_BINDS_PREFIX)),
        WHITTLE_BINDS_PREFIX);
    whittle_offer(d, 1);
}

static void offer_assignment(whittle_draft *d, const whittle_node *node)
{
    const whittle_node *left = node->child, *right = left->next;
    const char *sign = whittle_spell(d, node->op, node->op + 1);
    if (*sign == '=' && right->kind == WHITTLE_NODE_BINARY &&
        whittle_same_tokens(d, left, right->child)) {
        whittle_put(d, node->op, right->op + 1, "%s=", whittle_spell(d, right->op, right->op + 1));
        whittle_offer(d, 1);
    } else if ((*sign == '+' || *sign == '-') && is_literal(d, right, "1")) {
        offer_prefixed(d, node, *sign == '+' ? "++" : "--", left);
    }
}

static void offer_suffixed(whittle_draft *d, const whittle_node *cast)
{
    static const char *const suffixes[][2] = {
        { "unsigned", "u" }, { "long", "l" },   { "unsigned long", "ul" }, { "long long", "ll" },
        { "float", ".f" },   { "double", "." }, { "_Complex int", "i" },
    };
    const char *type = whittle_source(d, cast->child),
               *digits = whittle_source(d, cast->child->next);
    for (size_t i = 0; !digits[strspn(digits, "0123456789")] && i < WHITTLE_COUNT(suffixes); i++) {
        if (strcmp(type, suffixes[i][0]) == 0) {
            whittle_put(d, cast->first, cast->end, "%s%s", digits, suffixes[i][1]);
            whittle_offer(d, 1);
        }
    }
}

/* `x == 0` or `x ? 0 : 1`. */
static bool negates(const whittle_draft *d, const whittle_node *node)
{
    return is_literal(d, whittle_node_child(node, 1), "0") &&
           (node->kind == WHITTLE_NODE_CONDITIONAL
                ? is_literal(d, whittle_node_child(node, 2), "1")
                : whittle_is_operator(d, node, WHITTLE_NODE_BINARY, "=="));
}

static void offer_expression(whittle_draft *d, const whittle_node *node)
{
    const whittle_node *left = node->child, *inner = left ? whittle_inner(left) : NULL;
    bool star = whittle_is_operator(d, inner, WHITTLE_NODE_PREFIX, "*");
    bool address = whittle_is_operator(d, inner, WHITTLE_NODE_PREFIX, "&");
    if (!left)
        return;
    if (node->kind == WHITTLE_NODE_ASSIGN) {
        offer_assignment(d, node);
    } else if (node->kind == WHITTLE_NODE_CAST &&
               whittle_node_is(left->next, WHITTLE_NODE_LITERAL)) {
        offer_suffixed(d, node);
    } else if (node->kind == WHITTLE_NODE_INDEX && is_literal(d, left->next, "0")) {
        offer_prefixed(d, node, "*", left);
    } else if (negates(d, node)) {
        offer_prefixed(d, node, "!", left);
    } else if (node->kind == WHITTLE_NODE_MEMBER && (star || address)) {
        whittle_put(d, node->first, node->op, "%s%s",
                    whittle_operand(d, inner->child, WHITTLE_BINDS_POSTFIX), star ? "->" : ".");
        whittle_offer(d, 1);
    } else if ((address && whittle_is_operator(d, node, WHITTLE_NODE_PREFIX, "*")) ||
               (star && whittle_is_operator(d, node, WHITTLE_NODE_PREFIX, "&"))) {
        whittle_keep_only(d, node, inner->child);
        whittle_offer(d, 1);
    }
}

static void offer_if(whittle_draft *d, const whittle_node *statement)
{
    const whittle_node *condition = statement->child, *then = condition->next;
    const whittle_node *other = then->next ? then->next : statement->next;
    if (!whittle_node_is_expression(condition))
        return;
    if (then->kind == WHITTLE_NODE_EMPTY && then->next) {
        whittle_put(d, condition->first, condition->end, "!%s",
                    whittle_operand(d, condition, WHITTLE_BINDS_PREFIX));
        whittle_cut(d, then->first, other->first);
        whittle_offer(d, 1);
    } else if (then->kind == WHITTLE_NODE_RETURN && then->child &&
               whittle_node_is(other, WHITTLE_NODE_RETURN) && other->child) {
        whittle_put(d, statement->first, other->end, "return %s ? %s : %s;",
                    whittle_operand(d, condition, WHITTLE_BINDS_CONDITIONAL + 1),
                    whittle_source(d, then->child),
                    whittle_operand(d, other->child, WHITTLE_BINDS_CONDITIONAL));
        whittle_offer(d, 0.9);
    }
}

void whittle_pass_shorthand(whittle_draft *d)
{
    WHITTLE_EACH_EXPRESSION (node, d)
        offer_expression(d, node);
    WHITTLE_EACH_NODE (statement, d->snapshot, WHITTLE_NODE_IF)
        offer_if(d, statement);
}
