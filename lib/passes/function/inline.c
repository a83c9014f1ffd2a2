/* Inlines a function at all of its calls. A body that only returns an expression takes the
 * call's place. Any other goes before the calling statement, with fresh names for its locals.
 *
 *     int g(int a) { int t = a * a; return t; }  ... x = g(y);   ->   int b = y * y; x = b;
 *
 * A call that is repeated within a statement is made once.
 *
 * A second candidate keeps the conversions: parameters become locals, and the result is cast. */
#include "passes/idiom.h"

enum {
    MOST_CALLS = 4
};

typedef struct inliner {
    whittle_draft *d;
    const whittle_node *function, *body;
    const whittle_node *last_return; /* if it is the body's last statement */
    bool converts;
    unsigned names;
    whittle_edits changes; /* to the function's text, for the call at hand */
} inliner;

static void render(const inliner *in, whittle_buffer *out, uint32_t first, uint32_t end)
{
    WHITTLE_EACH (change, &in->changes) {
        if (change->first < first || change->end > end)
            continue;
        whittle_buffer_format(out, "%s %.*s ", whittle_spell(in->d, first, change->first),
                              WHITTLE_SHOW(change->text));
        first = change->end;
    }
    whittle_buffer_format(out, "%s", whittle_spell(in->d, first, end));
}

static const char *rename_local(inliner *in, const whittle_entity *local)
{
    const char *name = whittle_name_for(in->d, local->definition, &in->names);
    WHITTLE_EACH (use, &local->uses)
        WHITTLE_PUSH(
            in->d->arena, &in->changes,
            (whittle_edit){ .first = *use, .end = *use + 1, .text = whittle_text_of(name) });
    WHITTLE_EACH (each, &local->declarations)
        WHITTLE_PUSH(in->d->arena, &in->changes,
                     (whittle_edit){ .first = (*each)->op,
                                     .end = (*each)->op + 1,
                                     .text = whittle_text_of(name) });
    return name;
}

static bool needs_local(const inliner *in, const whittle_entity *parameter,
                        const whittle_node *argument)
{
    WHITTLE_EACH (use, &parameter->uses) {
        const whittle_node *name = in->d->facts[*use].node;
        if (!name || whittle_is_written(in->d, name))
            return true;
    }
    return (in->converts && parameter->uses.count &&
            !whittle_is_operator(in->d, argument, WHITTLE_NODE_PREFIX, "&")) ||
           (parameter->uses.count > 1 && argument->end - argument->first > 4);
}

static void pass_argument(inliner *in, whittle_buffer *before, const whittle_entity *parameter,
                          const whittle_node *argument)
{
    whittle_draft *d = in->d;
    if (needs_local(in, parameter, argument)) {
        const char *name = rename_local(in, parameter);
        whittle_buffer_format(before, "%s %s = %s;\n", whittle_type_text(d, parameter->definition),
                              whittle_declarator_text(d, parameter->definition, name),
                              whittle_source(d, argument));
        return;
    }
    if (!parameter->uses.count && whittle_has_effects(d, argument))
        whittle_buffer_format(before, "%s;\n", whittle_source(d, argument));
    WHITTLE_EACH (use, &parameter->uses)
        WHITTLE_PUSH(d->arena, &in->changes,
                     whittle_substitution(d, d->facts[*use].node, argument));
}

static void replace_by_result(inliner *in, const whittle_node *call)
{
    whittle_draft *d = in->d;
    const whittle_node *value = whittle_node_child(in->last_return, 0);
    const whittle_type *type = in->function->child->next->type;
    if (!value || (whittle_is_discarded(d, call) && !whittle_has_effects(d, value))) {
        whittle_erase(d, call);
        return;
    }

    whittle_buffer text = { .arena = d->arena };
    bool cast = in->converts && whittle_is_scalar(type) && type->spelling &&
                !(value->type && value->type->spelling == type->spelling);
    if (cast)
        whittle_buffer_format(&text, "(%s)(", type->spelling);
    render(in, &text, value->first, value->end);
    whittle_buffer_string(&text, cast ? ")" : "");

    /* A lone parameter has become an argument that may bind less tightly. */
    int binding = whittle_binding(d, value);
    if (text.size && value->kind != WHITTLE_NODE_LITERAL && whittle_inner(value)->entity &&
        whittle_inner(value)->entity->kind == WHITTLE_ENTITY_PARAMETER)
        binding = WHITTLE_BINDS_ASSIGN;
    whittle_replace(d, call, whittle_buffer_view(&text).bytes,
                    cast ? WHITTLE_BINDS_PREFIX : binding);
}

/* Is the call in a clause of a loop, where nothing can go before it? */
static bool is_in_loop_head(const whittle_node *node)
{
    while (whittle_node_is_expression(node))
        node = node->parent;
    return node->kind >= WHITTLE_NODE_WHILE && node->kind <= WHITTLE_NODE_FOR;
}

/* Joins a body of nothing but expressions with commas. */
static bool inline_as_sequence(const inliner *in, const whittle_node *call)
{
    whittle_buffer text = { .arena = in->d->arena };
    WHITTLE_EACH_CHILD (statement, in->body) {
        if (!statement->child ||
            (statement->kind != WHITTLE_NODE_EVALUATE && statement != in->last_return))
            return false;
        whittle_buffer_string(&text, text.size ? ", " : "");
        render(in, &text, statement->child->first, statement->child->end);
    }
    whittle_replace(in->d, call, whittle_buffer_view(&text).bytes, WHITTLE_BINDS_COMMA);
    return true;
}

/* The statement before which the body goes. It has no parent if the call is in none. */
static const whittle_node *statement_of(const whittle_node *node)
{
    while (node->parent &&
           (!whittle_node_is_item(node) || (node->parent->kind == WHITTLE_NODE_FOR && node->next)))
        node = node->parent;
    return node;
}

static bool inline_call(inliner *in, const whittle_node *call)
{
    whittle_draft *d = in->d;
    whittle_buffer before = { .arena = d->arena };
    in->changes.count = 0;
    size_t index = 0;
    for (const whittle_node *argument = call->child->next; argument; argument = argument->next) {
        const whittle_entity *parameter = whittle_parameter_entity(in->function, index++);
        if (parameter)
            pass_argument(in, &before, parameter, argument);
    }
    WHITTLE_EACH_INSIDE (node, in->body)
        if (node->entity && node->entity->definition == node && node->entity->function)
            rename_local(in, node->entity);
    whittle_edits_sort(&in->changes);
    if (is_in_loop_head(call) && in->d->situation->runs &&
        (before.size || in->body->child != in->last_return))
        return !before.size && inline_as_sequence(in, call);
    render(in, &before, in->body->first + 1,
           in->last_return ? in->last_return->first : in->body->end - 1);

    /* A call that is a whole statement gives its place to the body. */
    const whittle_node *parent = whittle_outer(call)->parent;
    const whittle_node *value = whittle_node_child(in->last_return, 0);
    if (parent->kind == WHITTLE_NODE_EVALUATE && whittle_is_discarded(d, call) && before.size &&
        !(value && whittle_has_effects(d, value)) &&
        !(parent->parent->kind == WHITTLE_NODE_FOR && parent->next)) {
        whittle_put(d, parent->first, parent->end,
                    parent->parent->kind == WHITTLE_NODE_BLOCK ? "%s" : "{%s}",
                    whittle_buffer_view(&before).bytes);
        return true;
    }

    replace_by_result(in, call);
    if (!before.size)
        return true;
    const whittle_node *statement = statement_of(call);
    if (!statement->parent || !whittle_node_above(statement, WHITTLE_NODE_BLOCK))
        return false;
    whittle_put_before(d, statement, whittle_buffer_view(&before).bytes);
    return true;
}

static void offer_inlined(inliner *in, const whittle_entity *entity, double chance)
{
    const whittle_node *previous = NULL;
    WHITTLE_EACH (use, &entity->uses) {
        const whittle_node *call = whittle_call_at(in->d, *use);
        if (previous && !is_in_loop_head(call) && statement_of(previous) == statement_of(call) &&
            whittle_same_tokens(in->d, previous, call)) {
            replace_by_result(in, call);
        } else if (!inline_call(in, call)) {
            whittle_discard(in->d);
            return;
        }
        previous = call;
    }
    whittle_declare_before(in->d, in->body, whittle_call_at(in->d, entity->uses.items[0]));
    whittle_release(in->d, entity);
    whittle_offer(in->d, chance);
}

/* An early return would leave the caller instead, which a run only bears at the caller's end. And
 * an attribute that has stayed this long tends to be there to prevent inlining. */
static double chance_for(const inliner *in, const whittle_entity *entity)
{
    const whittle_draft *d = in->d;
    double chance = whittle_node_word(d->snapshot, in->function->child, "__attribute__") ? 0.3 : 1;
    bool leaves = false, last = true;
    WHITTLE_EACH_INSIDE (node, in->body)
        leaves |= node->kind == WHITTLE_NODE_RETURN && node != in->last_return;
    WHITTLE_EACH (use, &entity->uses) {
        const whittle_node *place = whittle_outer(whittle_call_at(d, *use))->parent;
        last &= whittle_node_is_item(place) && !place->next;
    }
    return !leaves ? chance : last || !d->situation->runs ? chance * 0.3 : 0;
}

void whittle_pass_inline(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (entity, d, WHITTLE_KIND(FUNCTION)) {
        const whittle_node *function = whittle_function_of(entity);
        if (!function || !entity->uses.count || entity->uses.count != entity->outside_uses ||
            !whittle_is_only_called(d, entity))
            continue;
        inliner in = { .d = d, .function = function, .body = whittle_node_last(function) };
        const whittle_node *last = whittle_node_last(in.body);
        in.last_return = whittle_node_is(last, WHITTLE_NODE_RETURN) ? last : NULL;
        if (entity->uses.count > MOST_CALLS && in.body->child != in.last_return)
            continue;
        double chance = chance_for(&in, entity);
        if (chance == 0)
            continue;
        offer_inlined(&in, entity, chance);
        in.converts = true;
        in.names = 0;
        offer_inlined(&in, entity, chance);
    }
}
