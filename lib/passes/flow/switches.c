/* Replaces a switch by the statements of one case, and those that it falls through to.
 *
 *     switch (x) { case 1: a(); break; default: b(); }   ->   { a(); }   or   { b(); }
 */
#include "passes/idiom.h"

/* Each candidate costs a walk over the switch, so a larger one is first halved as statements. */
enum {
    MOST_STATEMENTS = 400
};

static void offer_case(whittle_draft *d, const whittle_node *statement, const whittle_node *label)
{
    const whittle_node *body = label->parent, *stop = label->next;
    if (!stop || stop->kind == WHITTLE_NODE_CASE || stop->kind == WHITTLE_NODE_JUMP)
        return;
    for (; stop && stop->kind != WHITTLE_NODE_JUMP; stop = stop->next) {
        whittle_drop_jumps(d, statement, stop);
        if (stop->kind == WHITTLE_NODE_CASE)
            whittle_drop(d, stop);
    }
    whittle_cut(d, statement->first, body->first);
    whittle_cut(d, body->first + 1, label->end);
    if (stop)
        whittle_cut(d, stop->first, body->end - 1);
    whittle_offer(d, 1);
}

void whittle_pass_switches(whittle_draft *d)
{
    WHITTLE_EACH_NODE (statement, d->snapshot, WHITTLE_NODE_SWITCH) {
        const whittle_node *body = statement->child->next;
        if (body->kind != WHITTLE_NODE_BLOCK || !whittle_is_worth(d, statement) ||
            whittle_node_count(body) > MOST_STATEMENTS)
            continue;
        WHITTLE_EACH_CHILD (label, body)
            if (label->kind == WHITTLE_NODE_CASE)
                offer_case(d, statement, label);
    }
}
