/* Removes a label with its gotos, which may leave a return instead; or sends them to another
 * label of the function. A label at the end of a block moves up, which spares its `;`.
 *
 *     if (c) goto out; f(); out: ;   ->   if (c) ; f(); ;
 */
#include "passes/idiom.h"

static void replace_gotos(whittle_draft *d, const whittle_entity *label, const char *text)
{
    WHITTLE_EACH (use, &label->uses) {
        const whittle_node *jump = d->facts[*use].node;
        if (whittle_node_is(jump, WHITTLE_NODE_GOTO) && text)
            whittle_put(d, jump->first, jump->end, "%s", text);
        else if (whittle_node_is(jump, WHITTLE_NODE_GOTO))
            whittle_drop(d, jump);
    }
}

static void offer_moved_up(whittle_draft *d, const whittle_node *label)
{
    const whittle_node *empty = label->next, *before = label->parent->child;
    if (label->parent->kind != WHITTLE_NODE_BLOCK || !whittle_node_is(empty, WHITTLE_NODE_EMPTY) ||
        empty->next || before == label)
        return;
    while (before->next != label)
        before = before->next;
    if (before->kind == WHITTLE_NODE_DECLARATION || before->kind == WHITTLE_NODE_FUNCTION ||
        before->kind == WHITTLE_NODE_LABEL || before->kind == WHITTLE_NODE_CASE)
        return;
    whittle_put(d, before->first, before->first, "%s", whittle_source(d, label));
    whittle_cut(d, label->first, empty->end);
    whittle_offer(d, 0.6);
}

void whittle_pass_gotos(whittle_draft *d)
{
    const whittle_entity *previous = NULL;
    WHITTLE_EACH_ENTITY (label, d, WHITTLE_KIND(LABEL)) {
        replace_gotos(d, label, NULL);
        whittle_offer(d, 1);
        if (label->function && whittle_returns_void(d, label->function)) {
            replace_gotos(d, label, "return;");
            whittle_offer(d, 1);
        }
        if (previous && previous->function == label->function) {
            WHITTLE_EACH (use, &label->uses)
                whittle_put_text(d, *use, *use + 1,
                                 whittle_token_text(&d->tokens[previous->definition->op]));
            whittle_offer(d, 0.6);
        }
        offer_moved_up(d, label->definition);
        previous = label;
    }
}
