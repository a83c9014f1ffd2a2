/* Replaces a variable by the one value that it is given, or the reads in one statement by what
 * the statement before stored there.
 *
 *     int t = a + b; return t * 2;   ->   return (a + b) * 2;
 */
#include "passes/idiom.h"

static void offer_everywhere(whittle_draft *d, const whittle_entity *variable)
{
    const whittle_node *value = whittle_initial_value(variable->definition), *assignment = NULL;
    size_t reads = 0;
    WHITTLE_EACH (use, &variable->uses) {
        const whittle_node *name = d->facts[*use].node;
        if (!name || (whittle_is_written(d, name) && (assignment || !whittle_store_at(d, name))))
            return;
        if (whittle_is_written(d, name))
            assignment = whittle_store_at(d, name);
        else
            reads++;
    }
    if (assignment)
        value = assignment->child->child->next;
    if (!value || !whittle_node_is_expression(value) || !reads ||
        (reads > 1 && d->situation->runs && whittle_has_effects(d, value)))
        return;

    /* The second candidate keeps the conversion to the variable's type. */
    const whittle_type *type = variable->definition->type;
    bool converts = whittle_is_scalar(type) && type->spelling && value->type &&
                    value->type->spelling != type->spelling && type->kind != WHITTLE_TYPE_POINTER;
    for (int cast = 0; cast <= converts; cast++) {
        WHITTLE_EACH (use, &variable->uses) {
            const whittle_node *name = d->facts[*use].node;
            if (assignment && whittle_node_holds(assignment, *use))
                continue;
            if (cast)
                whittle_replace(d, name,
                                whittle_format(d->arena, "(%s)%s", type->spelling,
                                               whittle_operand(d, value, WHITTLE_BINDS_PREFIX)),
                                WHITTLE_BINDS_PREFIX);
            else
                whittle_substitute(d, name, value);
        }
        if (assignment)
            whittle_drop(d, assignment);
        whittle_drop_declarations(d, variable);
        whittle_offer(d, variable->function ? 1 : 0.6);
    }
}

static void offer_forward(whittle_draft *d, const whittle_node *assignment)
{
    const whittle_node *place = assignment->child->child;
    size_t reads = 0;
    WHITTLE_EACH_INSIDE (node, assignment->next) {
        if (node->kind == place->kind && node->entity == place->entity &&
            whittle_same_tokens(d, node, place) && !whittle_is_written(d, node)) {
            whittle_substitute(d, node, place->next);
            reads++;
        }
    }
    whittle_drop(d, assignment);
    if (reads)
        whittle_offer(d, 0.8);
    whittle_discard(d);
}

/* `int x; x = v;` becomes `int x = v;`. */
static void offer_initialised(whittle_draft *d, const whittle_entity *variable,
                              const whittle_node *assignment)
{
    const whittle_node *declarator = variable->definition;
    bool reads_itself =
        variable->uses.count > 1 && whittle_node_holds(assignment, variable->uses.items[1]);
    if (assignment->parent->kind != WHITTLE_NODE_BLOCK || reads_itself)
        return;
    whittle_put(d, assignment->first, assignment->first + 1, "%s %s",
                whittle_type_text(d, declarator), whittle_declarator_text(d, declarator, NULL));
    whittle_drop(d, declarator);
    whittle_offer(d, variable->function ? 1.2 : 0.5);
}

/* `int x = f();` becomes `f();` if nothing uses x. */
static void offer_evaluated(whittle_draft *d, const whittle_entity *variable)
{
    const whittle_node *declaration = variable->definition->parent;
    const whittle_node *value = whittle_initial_value(variable->definition);
    if (!variable->function || !value || !whittle_node_is_expression(value) ||
        !whittle_has_effects(d, value) || whittle_node_count(declaration) != 2)
        return;
    whittle_cut(d, declaration->first, value->first);
    whittle_offer(d, 1.4);
}

void whittle_pass_propagate(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (variable, d, WHITTLE_KIND(VARIABLE)) {
        offer_everywhere(d, variable);
        const whittle_node *name =
            variable->uses.count ? d->facts[variable->uses.items[0]].node : NULL;
        if (!variable->uses.count)
            offer_evaluated(d, variable);
        else if (name && whittle_store_at(d, name))
            offer_initialised(d, variable, whittle_store_at(d, name));
    }
    WHITTLE_EACH_NODE (assign, d->snapshot, WHITTLE_NODE_ASSIGN) {
        const whittle_node *assignment = whittle_store_at(d, assign->child);
        if (assignment && assignment->next && assignment->parent->kind == WHITTLE_NODE_BLOCK)
            offer_forward(d, assignment);
    }
}
