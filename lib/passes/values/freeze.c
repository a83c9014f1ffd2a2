/* Gives a variable or field a value that it really had, from the start, and deletes all that
 * computed it. The value sits in a global, where the compiler cannot fold it.
 *
 *     s.n = 0; while (more()) s.n += step(); use(s.n);   ->   int a = 11; ... use(a);
 */
#include "passes/idiom.h"
#include "passes/values/values.h"

/* The use with its subscripts, or NULL. */
static const whittle_node *access_at(const whittle_draft *d, uint32_t use)
{
    const whittle_node *node = d->facts[use].node;
    while (node && node->parent->kind == WHITTLE_NODE_INDEX && node->next)
        node = node->parent;
    return node;
}

/* The last read that was traced, which is the nearest to the output. */
static const whittle_node *last_read(const whittle_draft *d, const whittle_entity *entity)
{
    const whittle_node *found = NULL;
    WHITTLE_EACH (use, &entity->uses) {
        const whittle_node *node = access_at(d, *use);
        const whittle_trace *trace = node ? whittle_trace_at(d, node) : NULL;
        if (trace && trace->count && !whittle_is_written(d, node))
            found = node;
    }
    return found;
}

static void offer_frozen(whittle_draft *d, const whittle_entity *entity, const whittle_node *read,
                         const char *value, double chance)
{
    unsigned counter = 0;
    const char *name = whittle_name_for(d, entity->definition, &counter);
    const whittle_node *first = NULL;
    WHITTLE_EACH (use, &entity->uses) {
        const whittle_node *node = access_at(d, *use);
        if (!node)
            continue;
        first = first ? first : node;
        if (whittle_is_written(d, node))
            whittle_erase(d, node);
        else
            whittle_replace(d, node, name, WHITTLE_BINDS_POSTFIX);
    }
    if (entity->kind == WHITTLE_ENTITY_PARAMETER && entity->function)
        whittle_drop_parameter(d, entity->function->child->next->entity,
                               whittle_node_position(entity->definition->parent));
    whittle_add_global(d, first ? first : read, read->type->spelling,
                       whittle_format(d->arena, "%s = %s", name, value));
    whittle_offer(d, chance);
}

void whittle_pass_freeze(whittle_draft *d)
{
    if (!d->situation->values)
        return;
    WHITTLE_EACH_ENTITY (entity, d,
                         WHITTLE_KIND(VARIABLE) | WHITTLE_KIND(PARAMETER) | WHITTLE_KIND(FIELD)) {
        const whittle_node *read = last_read(d, entity);
        const whittle_trace *trace = read ? whittle_trace_at(d, read) : NULL;
        for (size_t sample = WHITTLE_SAMPLES - 1; trace && sample >= WHITTLE_SAMPLES - 2;
             sample--) {
            const char *value = whittle_sample_text(d, read, trace, sample);
            if (value)
                offer_frozen(d, entity, read, value, trace->varied ? 0.5 : 1);
        }
    }
}
