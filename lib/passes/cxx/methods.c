/* Inlines a C++ function, method, operator or lambda: anywhere if its body is one expression, and
 * else where the call is a statement. A method that needs no object also becomes a function.
 *
 *     struct s { int m; int get() { return m; } }; ... a.get()   ->   struct s { int m; }; ... a.m
 */
#include "passes/cxx/idiom.h"

typedef struct call {
    const whittle_node *node, *object, *arguments; /* the last two may be NULL */
    uint32_t name;
} call;

static bool find_call(const whittle_draft *d, const whittle_decl *function, uint32_t use, call *out)
{
    if (!whittle_cxx_at_token(d, use)->within || whittle_node_holds(function->node, use))
        return false;
    const whittle_node *node = whittle_node_at(d, use);
    if (!whittle_node_is_expression(node))
        return false;
    const whittle_node *outer = whittle_outer(node)->parent;
    bool is_callee = outer->kind == WHITTLE_NODE_CALL && outer->child == whittle_outer(node);
    if (function->flags & WHITTLE_DECL_NAMELESS) {
        node = is_callee && !node->child ? outer : node;
        *out = (call){ node, function->owner ? node->child : NULL, node->child, use };
        out->arguments = out->object ? out->object->next : out->arguments;
        return node->child && node->kind != WHITTLE_NODE_MEMBER &&
               whittle_is_word(d, function->name, "operator") &&
               !d->facts[function->name + 1].symbol;
    }
    *out = (call){ outer, node->kind == WHITTLE_NODE_MEMBER ? node->child : NULL,
                   outer->child->next, use };
    return is_callee && node->op == use;
}

static bool is_reassigned(const whittle_draft *d, const whittle_decl *parameter)
{
    whittle_indices uses = whittle_uses_of(d, parameter);
    WHITTLE_EACH (use, &uses)
        if (d->facts[*use].node && whittle_is_written(d, d->facts[*use].node))
            return !whittle_is_word(d, parameter->declarator, "& &&");
    return false;
}

/* Returns the declarations of the parameters that need a copy of their own. */
static const char *bind(whittle_draft *d, const whittle_decl *function, const call *c,
                        whittle_stand_ins *out)
{
    if (c->object) {
        bool arrow = whittle_is_word(d, c->object->end, "->");
        whittle_keep_uses(d, c->object->first, c->object->end);
        out->object =
            whittle_format(d->arena, "%s%s", whittle_operand(d, c->object, WHITTLE_BINDS_POSTFIX),
                           arrow ? "->" : ".");
    }
    whittle_bind_arguments(d, function, c->name, out);
    whittle_buffer copies = { .arena = d->arena };
    const whittle_node *argument = c->arguments;
    WHITTLE_EACH (each, &function->parameters) {
        const whittle_decl *parameter = *each;
        const whittle_node *value = argument           ? argument
                                    : parameter->value ? parameter->value->child
                                                       : NULL;
        argument = argument ? argument->next : NULL;
        if (!value || !whittle_uses_of(d, parameter).count)
            continue;
        whittle_range range = whittle_range_of(value);
        if (parameter->flags & WHITTLE_DECL_PACK)
            range.end = WHITTLE_MAX(range.end, c->node->end - 1);
        const char *text = whittle_copy(d, range, NULL);
        if (is_reassigned(d, parameter))
            whittle_buffer_format(&copies, "auto %s = %s;",
                                  whittle_spell(d, parameter->name, parameter->name + 1), text);
        else
            WHITTLE_PUSH(d->arena, &out->list,
                         (whittle_stand_in){ parameter, text, whittle_binding(d, value) });

        /* `T a` says that T is the argument's type. */
        const whittle_decl *type = whittle_meant_by(d, parameter->type.end - !!parameter->type.end);
        if (type && type->scope == function && (type->flags & WHITTLE_DECL_TAKES_TYPE))
            WHITTLE_PUSH(d->arena, &out->list,
                         (whittle_stand_in){ type, whittle_format(d->arena, "decltype(%s)", text),
                                             WHITTLE_BINDS_POSTFIX });
    }
    return whittle_buffer_view(&copies).bytes;
}

static bool inline_call(whittle_draft *d, const whittle_decl *function, const call *c)
{
    whittle_stand_ins stand_ins = { 0 };
    const char *copies = bind(d, function, c, &stand_ins);
    const whittle_node *body = function->value, *last = whittle_node_last(body);
    const whittle_node *result =
        last && (last->kind == WHITTLE_NODE_RETURN || last->kind == WHITTLE_NODE_EVALUATE)
            ? last->child
            : NULL;
    const char *value = result ? whittle_copy(d, whittle_range_of(result), &stand_ins) : "0";
    if (result && last == body->child && !*copies) {
        whittle_replace(d, c->node, value, whittle_binding(d, result));
        return true;
    }

    const whittle_node *statement = c->node;
    while (statement && !whittle_node_is_item(statement))
        statement = statement->parent;
    if (!statement || !whittle_node_above(statement, WHITTLE_NODE_BLOCK))
        return false;
    bool discarded = statement->kind == WHITTLE_NODE_EVALUATE && statement->child == c->node;
    bool returns = whittle_node_is(last, WHITTLE_NODE_RETURN);
    const char *work = whittle_copy(
        d, (whittle_range){ body->first + 1, returns ? last->first : body->end - 1 }, &stand_ins);
    whittle_put_before(d, statement, whittle_format(d->arena, "%s%s", copies, work));
    if ((discarded || statement->child == c->node) &&
        !(returns && result && (!discarded || whittle_has_effects(d, result))) &&
        (discarded || statement->kind == WHITTLE_NODE_RETURN))
        whittle_cut(d, statement->first, statement->end);
    else
        whittle_replace(d, c->node, value,
                        result ? whittle_binding(d, result) : WHITTLE_BINDS_POSTFIX);
    return true;
}

static void offer_inlined(whittle_draft *d, const whittle_decl *function,
                          const whittle_indices *uses)
{
    call c;
    bool all = uses->count;
    for (size_t i = 0; all && i < uses->count; i++)
        all = find_call(d, function, uses->items[i], &c) && inline_call(d, function, &c);
    if (all) {
        whittle_cut_decl(d, function);
        whittle_offer(d, 1);
    }
    whittle_discard(d);
    if (uses->count < 2 || whittle_node_count(function->value) > 1)
        return;
    WHITTLE_EACH (use, uses) {
        if (find_call(d, function, *use, &c) && whittle_is_worth(d, c.node) &&
            inline_call(d, function, &c))
            whittle_offer(d, 0.8);
        whittle_discard(d);
    }
}

static void offer_function(whittle_draft *d, const whittle_decl *method,
                           const whittle_indices *uses)
{
    for (uint32_t i = method->node->first; i < method->node->end; i++)
        if (whittle_is_word(d, i, "this") ||
            (whittle_meant_by(d, i) && whittle_meant_by(d, i)->owner == method->owner &&
             !whittle_is_word(d, i - 1, ". -> ::")))
            return;
    whittle_stand_ins arguments = { 0 };
    whittle_bind_arguments(d, method->owner, method->owner->name, &arguments);
    uint32_t start = method->start + whittle_is_word(d, method->start, "static");
    uint32_t close = whittle_skip(d->snapshot, method->open);
    uint32_t rest = close + whittle_is_word(d, close, "const");
    whittle_put(d, method->owner->node->first, method->owner->node->first, "%s %s %s\n",
                whittle_copy(d, (whittle_range){ method->node->first, method->start }, &arguments),
                whittle_copy(d, (whittle_range){ start, close }, &arguments),
                whittle_copy(d, (whittle_range){ rest, method->node->end }, &arguments));
    whittle_cut_decl(d, method);
    WHITTLE_EACH (use, uses)
        if (d->facts[*use].node)
            whittle_cut(d, d->facts[*use].node->first, *use);
    whittle_offer(d, 0.8);
}

void whittle_pass_methods(whittle_draft *d)
{
    WHITTLE_EACH_DECL (function, d->snapshot) {
        if (function->kind != WHITTLE_DECL_FUNCTION || !whittle_is_worth(d, function->node))
            continue;
        if ((function->flags & WHITTLE_DECL_LAMBDA) && function->value) {
            const whittle_node *callee = whittle_outer(function->node), *node = callee->parent;
            if (node->kind == WHITTLE_NODE_CALL && node->child == callee &&
                inline_call(d, function, &(call){ node, NULL, callee->next, node->op }))
                whittle_offer(d, 1);
            whittle_discard(d);
        } else if (whittle_is_principal(function)) {
            whittle_indices uses = whittle_uses_of(d, function);
            if (function->value && !function->parts.count)
                offer_inlined(d, function, &uses);
            if (function->owner && function->owner->name && !function->twins.count &&
                !(function->flags & (WHITTLE_DECL_NAMELESS | WHITTLE_DECL_OUT_OF_LINE)))
                offer_function(d, function, &uses);
        }
    }
}
