/* Joins declarations of one type.
 *
 *     int a; long b; int *c;   ->   int a, *c; long b;
 */
#include "passes/idiom.h"

/* Within a record or a block, order matters, so only neighbours are joined. */
static const whittle_node *partner_of(const whittle_draft *d, const whittle_node *declaration)
{
    const whittle_node *found = NULL;
    for (const whittle_node *item = declaration->parent->child; item != declaration;
         item = item->next) {
        bool alike = item->kind == WHITTLE_NODE_DECLARATION && item->child->next &&
                     whittle_same_tokens(d, item->child, declaration->child);
        if (alike || item->parent->kind == WHITTLE_NODE_RECORD ||
            (item->parent->kind == WHITTLE_NODE_BLOCK && item->kind != WHITTLE_NODE_DECLARATION))
            found = alike ? item : NULL;
    }
    return found;
}

void whittle_pass_merge(whittle_draft *d)
{
    WHITTLE_EACH_NODE (declaration, d->snapshot, WHITTLE_NODE_DECLARATION) {
        const whittle_node *specifiers = declaration->child;
        if (!specifiers->next || declaration->parent->kind == WHITTLE_NODE_PARAMETERS)
            continue;
        const whittle_node *partner = partner_of(d, declaration);
        if (partner && partner->end == declaration->first) {
            whittle_put(d, partner->end - 1, specifiers->end, ",");
        } else if (partner) {
            whittle_put(d, partner->end - 1, partner->end - 1, ", %s",
                        whittle_spell(d, specifiers->end, declaration->end - 1));
            whittle_cut(d, declaration->first, declaration->end);
        }
        whittle_offer(d, 1);
    }
}
