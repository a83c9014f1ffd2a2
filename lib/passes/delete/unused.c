/* Deletes all that cannot be reached, cycles included. The roots are main if the test runs the
 * program, and otherwise the functions that a compiler would emit.
 *
 *     typedef int t; static int h() { return 1; } void f() { }   ->   void f() { }
 */
#include "passes/idiom.h"

typedef enum roots {
    ENTRIES,
    EXTERNAL_FUNCTIONS,
    ALL_FUNCTIONS
} roots;

typedef struct marker {
    whittle_draft *d;
    bool *reached; /* by an item's first token */
    bool *visited; /* by entity */
    whittle_items queue;
} marker;

static void reach(marker *m, const whittle_node *item)
{
    if (!m->reached[item->first])
        WHITTLE_PUSH(m->d->arena, &m->queue, item);
    m->reached[item->first] = true;
}

static void reach_from(marker *m, const whittle_node *item)
{
    for (uint32_t i = item->first; i < item->end; i++) {
        const whittle_entity *entity = m->d->facts[i].entity;
        if (!m->d->facts[i].holds || entity->kind == WHITTLE_ENTITY_FIELD ||
            m->visited[entity->index])
            continue;
        m->visited[entity->index] = true;
        WHITTLE_EACH (declaration, &entity->declarations)
            reach(m, whittle_top_item(*declaration));
    }
}

static bool is_root(const whittle_draft *d, const whittle_node *item, roots kind)
{
    if (whittle_is_locked(d, item->first, item->end))
        return true;
    if (item->kind == WHITTLE_NODE_DIRECTIVE)
        return !item->entity || d->tokens[item->op + 1].at[0] == '_';
    if (item->kind != WHITTLE_NODE_FUNCTION)
        return item->kind != WHITTLE_NODE_DECLARATION && item->kind != WHITTLE_NODE_EMPTY;

    const whittle_entity *function = item->child->next->entity;
    if (kind == ENTRIES)
        return whittle_is_entry(d, function);
    return kind == ALL_FUNCTIONS || !whittle_node_word(d->snapshot, item->child, "static");
}

static void offer_unreached(whittle_draft *d, const whittle_items *items, roots kind, double chance)
{
    marker m = { .d = d,
                 .reached = WHITTLE_ARRAY(d->arena, bool, d->snapshot->program->count),
                 .visited = WHITTLE_ARRAY(d->arena, bool, d->snapshot->entities.count) };
    WHITTLE_EACH (item, items)
        if (is_root(d, *item, kind))
            reach(&m, *item);
    if (!m.queue.count)
        return;
    for (size_t i = 0; i < m.queue.count; i++)
        reach_from(&m, m.queue.items[i]);
    WHITTLE_EACH (item, items)
        if (!m.reached[(*item)->first])
            whittle_drop(d, *item);
    whittle_offer(d, chance);
}

void whittle_pass_unused(whittle_draft *d)
{
    whittle_items items = { 0 };
    WHITTLE_EACH_NODE (unit, d->snapshot, WHITTLE_NODE_UNIT)
        WHITTLE_EACH_CHILD (item, unit)
            WHITTLE_PUSH(d->arena, &items, item);
    WHITTLE_EACH_NODE (directive, d->snapshot, WHITTLE_NODE_DIRECTIVE)
        WHITTLE_PUSH(d->arena, &items, directive);
    offer_unreached(d, &items, d->situation->runs ? ENTRIES : EXTERNAL_FUNCTIONS, 1);
    offer_unreached(d, &items, ALL_FUNCTIONS, 1);

    WHITTLE_EACH_ENTITY (local, d, WHITTLE_KIND(VARIABLE) | WHITTLE_KIND(LABEL))
        if (local->function && !local->outside_uses && !whittle_has_effects(d, local->definition))
            whittle_release(d, local);
    whittle_offer(d, 0.8);
}
