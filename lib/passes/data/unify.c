/* Uses an earlier record type in place of another, field for field.
 *
 *     struct s { int a; }; struct t { long b; } v; ... v.b   ->   struct s v; ... v.a
 */
#include "passes/idiom.h"

/* Each record is offered its nearest few stand-ins, which keeps the offers linear. */
enum {
    STAND_INS = 2
};

static void offer_in_place(whittle_draft *d, const whittle_node *record, const whittle_node *other)
{
    for (const whittle_node *field = NULL, *twin = NULL;
         (field = whittle_field_after(record, field));) {
        twin = whittle_field_after(other, twin);
        if (!twin) {
            whittle_discard(d);
            return;
        }
        whittle_replace_uses(d, field->entity, whittle_spell(d, twin->op, twin->op + 1));
    }

    const char *type = whittle_spell(d, other->first, other->op + 1);
    if (record->parent->next)
        whittle_put(d, record->first, record->end, "%s", type);
    else
        whittle_drop(d, record->parent->parent);
    for (size_t i = 0; record->entity && i < record->entity->uses.count; i++) {
        uint32_t use = record->entity->uses.items[i];
        whittle_put(d, use - 1, use + 1, "%s", type);
    }
    whittle_offer(d, 1);
}

void whittle_pass_unify(whittle_draft *d)
{
    whittle_items tagged = { 0 };
    WHITTLE_EACH_NODE (record, d->snapshot, WHITTLE_NODE_RECORD) {
        if (!record->has_body)
            continue;
        for (size_t i = tagged.count; i-- > 0 && tagged.count - i <= STAND_INS;)
            if (tagged.items[i]->end <= record->first)
                offer_in_place(d, record, tagged.items[i]);
        if (record->op)
            WHITTLE_PUSH(d->arena, &tagged, record);
    }
}
