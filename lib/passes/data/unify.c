/* Uses an earlier record type in place of another, field for field.
 *
 *     struct s { int a; }; struct t { long b; } v; ... v.b   ->   struct s v; ... v.a
 */
#include "passes/idiom.h"

/* Each record is offered its nearest few stand-ins, which keeps the offers linear. */
enum {
    STAND_INS = 2
};

static whittle_items fields_of(const whittle_draft *d, const whittle_node *record)
{
    whittle_items fields = { 0 };
    WHITTLE_EACH_CHILD (item, record)
        WHITTLE_EACH_CHILD (field, item)
            if (field->kind == WHITTLE_NODE_DECLARATOR && field->entity)
                WHITTLE_PUSH(d->arena, &fields, field);
    return fields;
}

static void offer_in_place(whittle_draft *d, const whittle_node *record, const whittle_node *other)
{
    whittle_items fields = fields_of(d, record), others = fields_of(d, other);
    if (fields.count > others.count)
        return;
    for (size_t i = 0; i < fields.count; i++)
        WHITTLE_EACH (use, &fields.items[i]->entity->uses)
            whittle_put_text(d, *use, *use + 1,
                             whittle_token_text(&d->tokens[others.items[i]->op]));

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
