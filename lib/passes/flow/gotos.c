/* Removes a label with its gotos, which may leave a return instead; or sends them to another
 * label of the function.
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
        previous = label;
    }
}
