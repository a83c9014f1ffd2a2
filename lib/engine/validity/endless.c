#include "engine/validity/endless.h"

#include "passes/idiom.h"

static bool mentions(const whittle_draft *d, const whittle_node *node, uint32_t symbol)
{
    for (uint32_t i = node->first; i < node->end; i++)
        if (d->facts[i].symbol == symbol)
            return true;
    return false;
}

/* Might this part of the loop leave it, or change what the condition reads? */
static bool may_end(const whittle_draft *d, const whittle_node *node, const whittle_node *condition)
{
    if (node->kind == WHITTLE_NODE_CALL) {
        const whittle_token *callee = &d->tokens[node->first];
        return !whittle_text_contains(whittle_token_text(callee), "printf");
    }
    if (whittle_node_is_expression(node) && node->kind != WHITTLE_NODE_PARENTHESES &&
        whittle_is_written(d, node))
        return node->kind != WHITTLE_NODE_NAME || mentions(d, condition, d->facts[node->op].symbol);
    return node->kind == WHITTLE_NODE_GOTO || node->kind == WHITTLE_NODE_RETURN ||
           node->kind == WHITTLE_NODE_ASM || node->kind == WHITTLE_NODE_OPAQUE ||
           node->kind == WHITTLE_NODE_PIECE ||
           (node->entity && node->entity->kind == WHITTLE_ENTITY_MACRO) ||
           whittle_is_operator(d, node, WHITTLE_NODE_JUMP, "break");
}

static bool is_endless(const whittle_draft *d, const whittle_node *loop)
{
    const whittle_node *condition = whittle_node_child(loop, loop->kind != WHITTLE_NODE_WHILE);
    uint32_t repeated = loop->kind == WHITTLE_NODE_FOR ? loop->child->end : loop->first;
    if (whittle_is_operator(d, condition, WHITTLE_NODE_LITERAL, "0"))
        return false;
    WHITTLE_EACH_INSIDE (node, condition)
        if (whittle_is_operator(d, node, WHITTLE_NODE_PREFIX, "*"))
            return false;
    WHITTLE_EACH_INSIDE (node, loop)
        if (node->first >= repeated && may_end(d, node, condition))
            return false;
    return true;
}

size_t whittle_count_endless_loops(whittle_arena *arena, const whittle_snapshot *snapshot)
{
    const whittle_draft reader = whittle_draft_reader(arena, snapshot);
    size_t count = 0;
    for (int kind = WHITTLE_NODE_WHILE; kind <= WHITTLE_NODE_FOR; kind++)
        WHITTLE_EACH_NODE (loop, snapshot, kind)
            count += is_endless(&reader, loop);
    return count;
}
