/* Where a rewrite may put code that has to run. */
#include "modes/release/rewrites/rewrites.h"

#include "syntax/definitions.h"

whittle_nodes whittle_function_bodies(const whittle_sites *sites)
{
    enum {
        BODY = 1,
        CONSTANT /* no asm or volatile may stand in it */
    };
    const whittle_snapshot *snapshot = sites->snapshot;
    whittle_definitions functions = whittle_definitions_of(sites->arena, snapshot);
    char *opens = WHITTLE_ARRAY(sites->arena, char, snapshot->program->count + 1);
    whittle_nodes bodies = { 0 };
    uint32_t done = 0;

    WHITTLE_EACH (function, &functions) {
        bool constant = whittle_definition_says(snapshot, function, "constexpr consteval");
        opens[function->body.first] = constant ? CONSTANT : BODY;
    }
    /* A method is no FUNCTION to C's grammar, and TEST(a, b) { } is no definition. */
    for (whittle_node *block = snapshot->first_of_kind[WHITTLE_NODE_BLOCK]; block;
         block = block->next_of_kind) {
        if (block->first < done ||
            !(opens[block->first] || whittle_node_is(block->parent, WHITTLE_NODE_FUNCTION)))
            continue;
        if (opens[block->first] != CONSTANT)
            WHITTLE_PUSH(sites->arena, &bodies, block);
        done = block->end;
    }
    return bodies;
}

bool whittle_is_computed(const whittle_sites *sites, const whittle_node *node,
                         const whittle_node *body)
{
    bool names = false;

    for (uint32_t at = node->first; at < node->end && !names; at++)
        names = sites->snapshot->tokens[at].kind == WHITTLE_TOKEN_NAME;
    for (; names && node != body; node = node->parent)
        switch (node->kind) {
        case WHITTLE_NODE_DECLARATION:
            if (whittle_node_word(sites->snapshot, node->child, "static") ||
                whittle_word_at(sites, node->first, "constexpr"))
                return false;
            break;
        case WHITTLE_NODE_BOUND:
        case WHITTLE_NODE_WIDTH:
        case WHITTLE_NODE_ENUM:
        case WHITTLE_NODE_SIZEOF:
        case WHITTLE_NODE_ASM:
            return false;
        default:
            if (whittle_node_is(node->parent, WHITTLE_NODE_CASE) &&
                whittle_node_is_expression(node))
                return false;
        }
    return names;
}
