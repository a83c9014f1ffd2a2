/* Replaces the whole computation by some of its arithmetic, on operands that it really had. If
 * one expression is miscompiled, or rounds differently, this cuts all that led up to it.
 *
 *     ... y = s->gain * in[i] + s->last; ...
 *     ->   float a = .5f, b = .1f, c = 3.f; int main() { printf("%a", a * b + c); }
 *
 * A candidate holds many expressions, each of which can then be deleted on its own. */
#include "passes/idiom.h"
#include "passes/values/values.h"

#include <string.h>

typedef struct extractor {
    whittle_draft *d;
    const whittle_node *entry;
    size_t sample, offers;
    unsigned names;
    whittle_buffer globals, body;
    whittle_items operands; /* of the expression at hand */
    whittle_strings operand_names;
} extractor;

/* Does it compute from its arguments alone? A library function is taken to, if it is real. */
static bool is_self_contained(const whittle_draft *d, const whittle_node *call, int depth)
{
    const whittle_entity *callee = call->child->entity;
    const whittle_node *function = whittle_function_of(callee);
    if (!function)
        return !callee || callee->kind == WHITTLE_ENTITY_MACRO ||
               (call->type && call->type->kind == WHITTLE_TYPE_FLOAT);
    WHITTLE_EACH_INSIDE (node, function) {
        if (node->kind == WHITTLE_NODE_NAME && node->entity && !node->entity->function &&
            node->entity->kind == WHITTLE_ENTITY_VARIABLE)
            return false;
        if (node->kind == WHITTLE_NODE_CALL && (!depth || !is_self_contained(d, node, depth - 1)))
            return false;
    }
    return true;
}

static const whittle_node *first_operand(const whittle_node *node)
{
    return node->kind == WHITTLE_NODE_CALL || node->kind == WHITTLE_NODE_CAST ? node->child->next
                                                                              : node->child;
}

static bool is_known(const whittle_draft *d, const whittle_node *node)
{
    node = whittle_inner(node);
    return node->value || whittle_trace_at(d, node);
}

/* Is it an operation on numbers, to be repeated rather than replaced by its value? */
static bool is_arithmetic(const whittle_draft *d, const whittle_node *node)
{
    const whittle_token *sign = &d->tokens[node->op];
    bool operates =
        node->kind == WHITTLE_NODE_CONDITIONAL || node->kind == WHITTLE_NODE_CAST ||
        node->kind == WHITTLE_NODE_PARENTHESES ||
        (node->kind == WHITTLE_NODE_BINARY && !whittle_token_is(sign, ",")) ||
        (node->kind == WHITTLE_NODE_PREFIX && sign->size == 1 && strchr("-~!", *sign->at)) ||
        (node->kind == WHITTLE_NODE_CALL && node->child->next && is_self_contained(d, node, 3));
    if (!operates || !is_known(d, node))
        return false;
    for (const whittle_node *operand = first_operand(node); operand; operand = operand->next)
        if (!is_known(d, operand))
            return false;
    return true;
}

static size_t count_operations(const whittle_draft *d, const whittle_node *node)
{
    if (node->value || !is_arithmetic(d, node))
        return 0;
    size_t count = node->kind == WHITTLE_NODE_CALL ? 2 : node->kind != WHITTLE_NODE_PARENTHESES;
    for (const whittle_node *operand = first_operand(node); operand; operand = operand->next)
        count += count_operations(d, operand);
    return count;
}

static const char *name_operand(extractor *x, const whittle_node *node)
{
    whittle_draft *d = x->d;
    for (size_t i = 0; i < x->operands.count; i++)
        if (whittle_same_tokens(d, x->operands.items[i], node))
            return x->operand_names.items[i];

    const char *name = whittle_name_for(d, node, &x->names);
    const char *value = whittle_sample_text(d, node, whittle_trace_at(d, node), x->sample);
    whittle_buffer_format(&x->globals, "%s %s = %s;\n", node->type->spelling, name,
                          value ? value : "0. / 0");
    WHITTLE_PUSH(d->arena, &x->operands, node);
    WHITTLE_PUSH(d->arena, &x->operand_names, name);
    return name;
}

static void write_expression(extractor *x, const whittle_node *node)
{
    whittle_draft *d = x->d;
    if (node->kind == WHITTLE_NODE_LITERAL) {
        whittle_buffer_format(&x->body, " %s ", whittle_source(d, node));
    } else if (node->value) {
        /* The value of `sizeof x` is no int. */
        bool plain = !whittle_is_number(node->type) || strcmp(node->type->spelling, "int") == 0;
        if (!plain)
            whittle_buffer_format(&x->body, " (%s)", node->type->spelling);
        whittle_buffer_format(&x->body, " %s ", node->value);
    } else if (node->kind == WHITTLE_NODE_PARENTHESES ? !is_known(d, node)
                                                      : !is_arithmetic(d, node)) {
        whittle_buffer_format(&x->body, " %s ", name_operand(x, node));
    } else {
        uint32_t copied = node->first;
        for (const whittle_node *operand = first_operand(node); operand; operand = operand->next) {
            whittle_buffer_string(&x->body, whittle_spell(d, copied, operand->first));
            write_expression(x, operand);
            copied = operand->end;
        }
        whittle_buffer_string(&x->body, whittle_spell(d, copied, node->end));
    }
}

/* The type that the value is stored as. */
static const whittle_type *stored_type(const whittle_node *node)
{
    const whittle_node *parent = whittle_outer(node)->parent;
    const whittle_node *holder =
        parent->kind == WHITTLE_NODE_ASSIGN        ? parent
        : parent->kind == WHITTLE_NODE_INITIALIZER ? parent->parent
        : parent->kind == WHITTLE_NODE_RETURN
            ? whittle_node_child(whittle_node_above(parent, WHITTLE_NODE_FUNCTION), 1)
            : NULL;
    return holder && whittle_is_number(holder->type) ? holder->type : node->type;
}

static void write_print(extractor *x, const whittle_node *node)
{
    const whittle_type *type = stored_type(node);
    bool cast =
        strcmp(type->spelling, node->type->spelling) != 0 || node->kind == WHITTLE_NODE_ASSIGN;
    x->operands.count = x->operand_names.count = 0;
    whittle_buffer_format(&x->body, "__builtin_printf(\"%s \", ", whittle_conversion_for(type));
    if (cast)
        whittle_buffer_format(&x->body, "(%s)(", type->spelling);
    if (node->kind == WHITTLE_NODE_ASSIGN) {
        const whittle_token *sign = &x->d->tokens[node->op];
        write_expression(x, node->child);
        whittle_buffer_format(&x->body, "%.*s (", (int)sign->size - 1, sign->at);
        write_expression(x, node->child->next);
        whittle_buffer_string(&x->body, ")");
    } else {
        write_expression(x, node);
    }
    whittle_buffer_string(&x->body, cast ? "));\n" : ");\n");
}

/* Is it printed by main as it stands, as after an earlier extraction? */
static bool is_extracted(const whittle_draft *d, const whittle_node *node)
{
    const whittle_node *statement = whittle_node_above(node, WHITTLE_NODE_EVALUATE);
    return statement && whittle_token_is(&d->tokens[statement->first], "__builtin_printf") &&
           statement->parent->parent->kind == WHITTLE_NODE_FUNCTION;
}

static bool is_worth_extracting(const whittle_draft *d, const whittle_node *node)
{
    const whittle_trace *trace = whittle_trace_at(d, node);
    if (!trace || !trace->count || !whittle_node_is_expression(node) || is_extracted(d, node))
        return false;
    if (node->kind == WHITTLE_NODE_ASSIGN)
        return whittle_trace_at(d, node->child) && count_operations(d, node->child->next) >= 1;
    return count_operations(d, node) >= 2;
}

static void offer_written(extractor *x)
{
    if (!x->body.size)
        return;
    whittle_replace_main(x->d, x->entry, &x->globals, &x->body);

    /* The next run has much the same values, so what has failed waits for the one after. */
    whittle_offer_leap(x->d, 1, x->d->situation->values->run / 2 << 16 | x->offers++, 0);
    x->names = 0;
}

void whittle_pass_extract(whittle_draft *d)
{
    extractor x = {
        .d = d, .entry = whittle_find_main(d), .globals.arena = d->arena, .body.arena = d->arena
    };
    if (!d->situation->values || !x.entry)
        return;
    whittle_items expressions = { 0 };
    uint32_t covered = 0;
    WHITTLE_EACH_NODE (function, d->snapshot, WHITTLE_NODE_FUNCTION)
        WHITTLE_EACH_INSIDE (node, function) {
            if (node->first >= covered && is_worth_extracting(d, node)) {
                WHITTLE_PUSH(d->arena, &expressions, node);
                covered = node->end;
            }
        }

    /* Text takes about four bytes a token, and a candidate has to be smaller than the program. */
    size_t room = (size_t)d->snapshot->program->count * 2;
    for (x.sample = WHITTLE_SAMPLES - 1; x.sample > 0; x.sample--) {
        WHITTLE_EACH (each, &expressions) {
            const whittle_trace *trace = whittle_trace_at(d, *each);
            bool repeats = x.sample < WHITTLE_SAMPLES - 1 && trace->count == 1;
            if (!repeats && whittle_sample_text(d, *each, trace, x.sample))
                write_print(&x, *each);
            if (x.globals.size + x.body.size > room)
                offer_written(&x);
        }
    }
    offer_written(&x);
}
