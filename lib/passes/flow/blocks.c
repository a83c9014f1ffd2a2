/* Drops braces that group nothing, an empty statement, an empty else, or a switch that has only
 * one statement to go to.
 *
 *     if (c) { f(); }   ->   if (c) f();
 */
#include "passes/idiom.h"

static void offer_lone_case(whittle_draft *d, const whittle_node *statement)
{
    const whittle_node *body = whittle_node_last(statement);
    while (body->kind == WHITTLE_NODE_CASE)
        body = whittle_node_last(body);
    if (body->parent == statement || body->kind == WHITTLE_NODE_JUMP)
        return;
    whittle_keep_only(d, statement, body);
    whittle_drop_jumps(d, statement, body);
    whittle_offer(d, 0.6);
}

void whittle_pass_blocks(whittle_draft *d)
{
    WHITTLE_EACH_NODE (statement, d->snapshot, WHITTLE_NODE_SWITCH)
        offer_lone_case(d, statement);
    WHITTLE_EACH_NODE (block, d->snapshot, WHITTLE_NODE_BLOCK) {
        const whittle_node *parent = block->parent, *only = block->child;
        if (!whittle_node_is_item(parent) || parent->kind < WHITTLE_NODE_OPAQUE)
            continue;
        bool labelled = whittle_node_is(only, WHITTLE_NODE_CASE) && only->next && !only->next->next;

        /* An else after the block would attach to an if inside it. */
        bool lone = only && (!only->next || labelled) && only->kind != WHITTLE_NODE_DECLARATION &&
                    !(only->kind == WHITTLE_NODE_IF && block->next);
        if (!only) {
            whittle_drop(d, block);
            whittle_offer(d, 1);
            whittle_put(d, block->first, block->end, ";");
        } else if (lone || parent->kind == WHITTLE_NODE_BLOCK) {
            whittle_cut(d, block->first, block->first + 1);
            whittle_cut(d, block->end - 1, block->end);
        }
        whittle_offer(d, 1);
    }
    WHITTLE_EACH_NODE (empty, d->snapshot, WHITTLE_NODE_EMPTY) {
        whittle_drop(d, empty);
        whittle_offer(d, 1);
    }
}
