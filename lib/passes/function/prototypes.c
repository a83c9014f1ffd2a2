/* Drops a declaration that another makes redundant, if need be by moving the definition up.
 *
 *     int g(); int f() { return g(); } int g() { ... }   ->   int g() { ... } int f() { ... }
 */
#include "passes/idiom.h"

static void offer_moved(whittle_draft *d, const whittle_entity *entity)
{
    const whittle_node *function = whittle_function_of(entity);
    const whittle_node *user = d->facts[entity->uses.items[0]].node;
    if (!function || !user || user->first > function->first)
        return;
    uint32_t place = whittle_top_item(user)->first;
    whittle_put(d, place, place, "%s\n", whittle_source(d, function));
    WHITTLE_EACH (each, &entity->declarations)
        whittle_drop(d, *each);
    whittle_offer(d, 0.9);
}

void whittle_pass_prototypes(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (entity, d,
                         WHITTLE_KIND(FUNCTION) | WHITTLE_KIND(VARIABLE) | WHITTLE_KIND(TYPEDEF) |
                             WHITTLE_KIND(TAG)) {
        if (entity->declarations.count < 2)
            continue;
        WHITTLE_EACH (each, &entity->declarations) {
            if (*each == entity->definition)
                continue;
            whittle_drop(d, entity->kind == WHITTLE_ENTITY_TAG ? (*each)->parent->parent : *each);
            whittle_offer(d, 1);
        }
        if (entity->uses.count)
            offer_moved(d, entity);
    }
}
