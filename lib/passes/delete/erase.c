/* Deletes a variable or function that is in use, and repairs the uses.
 *
 *     int x; int f() { x = g(); return x + 1; }   ->   int f() { g(); return 0 + 1; }
 */
#include "passes/idiom.h"

void whittle_pass_erase(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (entity, d, WHITTLE_KIND(VARIABLE) | WHITTLE_KIND(FUNCTION)) {
        const whittle_node *extent = whittle_node_extent(entity->definition);
        if (!entity->outside_uses ||
            whittle_bulk(d, extent->first, extent->end) + 4 * entity->outside_uses <
                (double)d->situation->grain)
            continue;
        WHITTLE_EACH (use, &entity->uses)
            if (whittle_node_is(d->facts[*use].node, WHITTLE_NODE_NAME))
                whittle_erase(d, d->facts[*use].node);
        whittle_drop_declarations(d, entity);
        whittle_offer(d, d->situation->runs ? 0.45 : 1);
    }
}
