/* Turns a variable into a parameter of the only function that uses it, if nothing calls that.
 * The value stays unknown to the compiler, and the initialiser goes.
 *
 *     int g; void f() { h(g); }   ->   void f(int g) { h(g); }
 */
#include "passes/idiom.h"

#include <string.h>

static const whittle_node *sole_user(const whittle_draft *d, const whittle_entity *variable)
{
    if (variable->function || !variable->uses.count)
        return variable->function;
    const whittle_node *function =
        whittle_node_above(d->facts[variable->uses.items[0]].node, WHITTLE_NODE_FUNCTION);
    return function && whittle_node_holds(function, variable->uses.items[variable->uses.count - 1])
               ? function
               : NULL;
}

void whittle_pass_parameterize(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (variable, d, WHITTLE_KIND(VARIABLE)) {
        const whittle_node *function = d->situation->runs ? NULL : sole_user(d, variable);
        const whittle_node *head = function ? function->child->next : NULL;
        if (!head || head->entity->uses.count || head->entity->declarations.count > 1 ||
            !variable->uses.count || strchr(whittle_type_text(d, variable->definition), '{'))
            continue;
        const whittle_node *declarator = variable->definition;
        const char *text = whittle_declarator_text(d, declarator, NULL);
        if (declarator->derived == '[' &&
            declarator->child->end == whittle_declarator_end(declarator))
            text = whittle_format(d->arena, "*%s",
                                  whittle_spell(d, declarator->first, declarator->child->first));
        whittle_add_parameter(d, function, whittle_type_text(d, declarator), text);
        whittle_drop_declarations(d, variable);
        whittle_offer(d, 1);
    }
}
