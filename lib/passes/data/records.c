/* Tidies tagged types: a union becomes a struct, a definition moves to its first use, and a tag
 * that nothing uses goes.
 *
 *     struct s { int a; }; struct s v;   ->   struct { int a; } v;
 */
#include "passes/idiom.h"

static void offer_struct(whittle_draft *d, const whittle_node *record)
{
    whittle_put(d, record->first, record->first + 1, "struct");
    if (record->entity) {
        WHITTLE_EACH (each, &record->entity->declarations)
            whittle_put(d, (*each)->first, (*each)->first + 1, "struct");
        WHITTLE_EACH (use, &record->entity->uses)
            whittle_put(d, *use - 1, *use, "struct");
    }
    whittle_offer(d, 0.5);
}

static void offer_moved(whittle_draft *d, const whittle_node *type)
{
    const whittle_entity *tag = type->entity;
    if (!tag->uses.count) {
        whittle_cut(d, type->op, type->op + 1);
        whittle_offer(d, 1);
    }
    WHITTLE_EACH (use, &tag->uses) {
        const whittle_node *mention = d->facts[*use].node;
        if (!d->facts[*use].holds || type->parent->next)
            continue;
        if (!mention || mention->parent->parent->kind != WHITTLE_NODE_DECLARATION ||
            whittle_node_above(mention, WHITTLE_NODE_PARAMETERS))
            return;
        whittle_put(d, mention->op + (tag->uses.count > 1), mention->end, "%s",
                    whittle_spell(d, type->op + 1, type->end));
        whittle_drop(d, type->parent->parent);
        whittle_offer(d, 1);
        return;
    }
}

void whittle_pass_records(whittle_draft *d)
{
    for (int kind = WHITTLE_NODE_RECORD; kind <= WHITTLE_NODE_ENUM; kind++)
        WHITTLE_EACH_NODE (type, d->snapshot, kind) {
            if (type->has_body && whittle_token_is(&d->tokens[type->first], "union"))
                offer_struct(d, type);
            if (type->has_body && type->entity)
                offer_moved(d, type);
        }
}
