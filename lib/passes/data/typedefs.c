/* Expands a typedef at all of its uses. A record with no tag takes the typedef's name as one.
 *
 *     typedef char *s; s a, b;   ->   char *a, *b;
 */
#include "passes/idiom.h"

static const char *expansion(whittle_draft *d, const whittle_entity *entity)
{
    const whittle_node *declarator = entity->definition,
                       *specifiers = whittle_specifiers(declarator);
    const whittle_node *tagged = specifiers->child;

    /* A type defined in a list of parameters could be named by no caller. */
    bool moves = entity->uses.count == 1 &&
                 !whittle_node_above(d->facts[entity->uses.items[0]].node, WHITTLE_NODE_PARAMETERS);
    if (tagged && tagged->has_body && !tagged->op && !moves) {
        const char *name = whittle_spell(d, declarator->op, declarator->op + 1);
        const char *type = whittle_format(d->arena, "%s %s",
                                          whittle_spell(d, tagged->first, tagged->first + 1), name);
        whittle_put(d, specifiers->first, tagged->first + 1, "%s", type);
        whittle_cut(d, declarator->first, declarator->end);
        return type;
    }

    whittle_buffer type = { .arena = d->arena };
    whittle_buffer_string(&type, whittle_type_text(d, declarator));
    for (uint32_t i = specifiers->first; i < specifiers->end; i = whittle_skip(d->snapshot, i))
        if (d->tokens[i].keyword == WHITTLE_KEYWORD_ATTRIBUTE)
            whittle_buffer_format(&type, " %s",
                                  whittle_spell(d, i, whittle_skip(d->snapshot, i + 1)));
    whittle_drop_declarations(d, entity);
    return whittle_buffer_view(&type).bytes;
}

void whittle_pass_typedefs(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (entity, d, WHITTLE_KIND(TYPEDEF)) {
        if (!entity->uses.count)
            continue;
        const char *type = expansion(d, entity);
        WHITTLE_EACH (use, &entity->uses) {
            if (whittle_node_is(d->facts[*use].node, WHITTLE_NODE_TYPEDEF_NAME))
                whittle_retype(d, d->facts[*use].node, entity->definition, type);
            else
                whittle_put(d, *use, *use + 1, "%s", type);
        }
        whittle_offer(d, 1);
    }
}
