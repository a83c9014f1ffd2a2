/* Gives functions a trivial body, for when a prototype will not do.
 *
 *     int f(int x) { g(x); return x; }   ->   int f(int x) { return 0; }
 */
#include "passes/idiom.h"

static void draft(whittle_draft *d, const whittle_node *const *bodies, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const whittle_node *body = bodies[i], *function = body->parent;
        if (whittle_returns_void(d, function))
            whittle_cut(d, body->first + 1, body->end - 1);
        else
            whittle_put(d, body->first + 1, body->end - 1, "return %s;",
                        whittle_zero(d, function->child->next->type));
    }
    whittle_offer(d, d->situation->runs ? 0.6 : 0.15);
}

void whittle_pass_bodies(whittle_draft *d)
{
    whittle_items bodies = { 0 };
    WHITTLE_EACH_NODE (body, d->snapshot, WHITTLE_NODE_BLOCK) {
        const whittle_node *owner = body->parent;
        if (owner->kind != WHITTLE_NODE_FUNCTION)
            continue;
        const whittle_entity *entity = owner->child->next->entity;
        if (body->end - body->first > 5 && !(entity && whittle_is_entry(d, entity)) &&
            !whittle_is_locked(d, body->first, body->end))
            WHITTLE_PUSH(d->arena, &bodies, body);
    }
    whittle_split(d, &bodies, draft);
}
