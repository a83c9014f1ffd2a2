/* Drops a declaration that another makes redundant, if need be by moving the definition up. Main
 * and kernels also move to the end, where they need no prototypes.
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
    whittle_drop_declarations(d, entity);
    whittle_offer(d, 0.9);
}

/* Would every use come after the definition, if `root` came last? */
static bool is_used_late(const whittle_entity *entity, const whittle_node *root)
{
    const whittle_node *function = whittle_function_of(entity);
    if (!function || function->parent != root->parent)
        return false;
    WHITTLE_EACH (use, &entity->uses)
        if (!whittle_node_holds(root, *use) &&
            !(*use > function->first && *use < root->parent->end))
            return false;
    return true;
}

static void offer_last(whittle_draft *d, const whittle_node *root)
{
    bool pays = false;
    WHITTLE_EACH_ENTITY (entity, d, WHITTLE_KIND(FUNCTION)) {
        if (!is_used_late(entity, root) || entity->definition->first < root->end)
            continue;
        WHITTLE_EACH (each, &entity->declarations) {
            if ((*each)->parent->kind == WHITTLE_NODE_DECLARATION &&
                (*each)->parent->parent == root->parent) {
                whittle_drop(d, *each);
                pays = true;
            }
        }
    }
    if (!pays)
        return;
    whittle_cut(d, root->first, root->end);
    whittle_put(d, root->parent->end, root->parent->end, "\n%s\n", whittle_source(d, root));
    whittle_offer(d, 1);
}

void whittle_pass_prototypes(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (entity, d, WHITTLE_KIND(FUNCTION))
        if (whittle_is_entry(d, entity) && !entity->uses.count)
            offer_last(d, whittle_function_of(entity));
    WHITTLE_EACH_ENTITY (entity, d,
                         WHITTLE_KIND(FUNCTION) | WHITTLE_KIND(VARIABLE) | WHITTLE_KIND(TYPEDEF) |
                             WHITTLE_KIND(TAG)) {
        if (entity->declarations.count < 2)
            continue;
        WHITTLE_EACH (each, &entity->declarations) {
            if (*each == entity->definition || (*each)->parent->kind == WHITTLE_NODE_FUNCTION)
                continue;
            whittle_drop(d, entity->kind == WHITTLE_ENTITY_TAG ? (*each)->parent->parent : *each);
            whittle_offer(d, 1);
        }
        if (entity->uses.count)
            offer_moved(d, entity);
    }
}
