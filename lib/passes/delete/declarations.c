/* Deletes runs of top-level declarations. What the rest still uses stays, and a function among
 * that shrinks to its prototype unless the program has to link.
 *
 *     int x; int g() { return x; } | int f() { return g(); }   ->   int g(); int f() { ... }
 */
#include "passes/idiom.h"

static void release_declaration(whittle_draft *d, const whittle_node *item)
{
    bool declares = false;
    WHITTLE_EACH_INSIDE (node, item) {
        if (!node->entity || node->entity->kind == WHITTLE_ENTITY_FIELD ||
            node->entity->kind == WHITTLE_ENTITY_PARAMETER || d->facts[node->op].holds ||
            node->kind > WHITTLE_NODE_DECLARATOR || node->kind == WHITTLE_NODE_TYPEDEF_NAME)
            continue;
        declares = true;
        if (node == node->entity->definition)
            whittle_release(d, node->entity);
        else if (!node->entity->outside_uses)
            whittle_drop(d, node->kind == WHITTLE_NODE_DECLARATOR ? node : item);
    }
    if (!declares)
        whittle_drop(d, item);
}

static void remove_items(whittle_draft *d, const whittle_node *const *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const whittle_node *item = items[i];
        if (item->kind == WHITTLE_NODE_FUNCTION) {
            if (!d->situation->runs)
                whittle_make_prototype(d, item);
            whittle_release(d, item->child->next->entity);
        } else if (item->kind == WHITTLE_NODE_DECLARATION) {
            release_declaration(d, item);
        } else {
            whittle_drop(d, item);
        }
    }
}

static void draft(whittle_draft *d, const whittle_node *const *items, size_t count)
{
    remove_items(d, items, count);
    whittle_offer(d, 1);

    /* A type may be used but not needed. */
    if (count == 1 && items[0]->kind == WHITTLE_NODE_DECLARATION && !items[0]->child->next) {
        whittle_drop(d, items[0]);
        whittle_offer(d, 0.5);
    }
}

/* A large program is slow to test, and a small part of it that fails by itself is quick to find. */
static void offer_parts_alone(whittle_draft *d, const whittle_items *items)
{
    enum {
        LARGE = 20000,
        PARTS = 6
    };
    size_t code = 0, seen = 0, first = 0, part = 1;
    WHITTLE_EACH (item, items)
        code += (*item)->kind == WHITTLE_NODE_DECLARATION ? 0 : (*item)->end - (*item)->first;
    for (size_t i = 0; code > LARGE && i < items->count; i++) {
        const whittle_node *item = items->items[i];
        seen += item->kind == WHITTLE_NODE_DECLARATION ? 0 : item->end - item->first;
        if (seen * PARTS < code * part)
            continue;
        remove_items(d, items->items, first);
        remove_items(d, items->items + i + 1, items->count - i - 1);
        whittle_offer(d, 1);
        first = i + 1;
        part = seen * PARTS / code + 1;
    }
}

static void add_children(whittle_draft *d, whittle_items *items, const whittle_node *parent)
{
    WHITTLE_EACH_CHILD (item, parent)
        if (whittle_node_is_item(item) && item->kind != WHITTLE_NODE_BLOCK &&
            !whittle_is_locked(d, item->first, item->end))
            WHITTLE_PUSH(d->arena, items, item);
}

void whittle_pass_declarations(whittle_draft *d)
{
    whittle_items items = { 0 };
    WHITTLE_EACH_NODE (unit, d->snapshot, WHITTLE_NODE_UNIT)
        add_children(d, &items, unit);
    whittle_split(d, &items, draft);
    if (!d->situation->runs)
        offer_parts_alone(d, &items);

    WHITTLE_EACH_ENTITY (entity, d, WHITTLE_KIND(VARIABLE) | WHITTLE_KIND(TYPEDEF)) {
        if (!entity->outside_uses && whittle_is_worth(d, entity->definition)) {
            whittle_release(d, entity);
            whittle_offer(d, 1);
        }
    }
}
