/* Puts a global array in the place of an allocation, and drops the calls that would free it. A
 * pointer that is given nothing else becomes the array itself.
 *
 *     struct s *p = malloc(sizeof *p); ... free(p);   ->   struct s p[1]; ...
 */
#include "passes/idiom.h"
#include "passes/values/values.h"

#include <stdlib.h>
#include <string.h>

enum {
    GUESSED_LENGTH = 64,
    LONGEST = 1 << 20
};

static uint64_t largest_value(const whittle_draft *d, const whittle_node *node)
{
    if (node->value)
        return strtoull(node->value, NULL, 0);
    const whittle_trace *trace = whittle_trace_at(d, node);
    uint64_t largest = trace && trace->count ? 0 : GUESSED_LENGTH;
    for (size_t i = 0; trace && i < WHITTLE_SAMPLES; i++)
        largest = WHITTLE_MAX(largest, trace->samples[i]);
    return largest;
}

/* The product without its `sizeof`. Where that has been folded, bytes count as elements. */
static double elements_in(const whittle_draft *d, const whittle_node *size)
{
    size = whittle_inner(size);
    if (whittle_is_operator(d, size, WHITTLE_NODE_BINARY, "*"))
        return elements_in(d, size->child) * elements_in(d, size->child->next);
    if (size->kind == WHITTLE_NODE_SIZEOF)
        return 1;
    return (double)largest_value(d, size);
}

/* The node that has the type which the memory is used as. */
static const whittle_node *receiver_of(const whittle_node *value)
{
    const whittle_node *parent = value->parent;
    if (parent->kind == WHITTLE_NODE_INITIALIZER)
        return parent->parent;
    if (parent->kind == WHITTLE_NODE_ASSIGN)
        return whittle_inner(parent->child);
    const whittle_node *function = whittle_node_above(parent, WHITTLE_NODE_FUNCTION);
    return parent->kind == WHITTLE_NODE_RETURN && function ? function->child->next : value;
}

static bool takes_type(const whittle_draft *d, const whittle_node *call, const char *name,
                       const char *pointer)
{
    const whittle_node *argument = whittle_node_child(call, 1);
    const whittle_type *type =
        argument && whittle_calls_library(d, call, name) ? argument->type : NULL;
    return type && type->spelling &&
           (strcmp(type->spelling, pointer) == 0 || strcmp(type->spelling, "void *") == 0);
}

/* False if the memory may be reallocated. */
static bool drop_frees(whittle_draft *d, const char *pointer)
{
    WHITTLE_EACH_NODE (call, d->snapshot, WHITTLE_NODE_CALL) {
        if (takes_type(d, call, "realloc", pointer))
            return false;
        if (takes_type(d, call, "free", pointer))
            whittle_erase(d, call);
    }
    return true;
}

/* Is the receiver a plain `*name` that nothing else is stored in? */
static bool has_no_other_value(const whittle_draft *d, const whittle_node *receiver)
{
    const whittle_entity *pointer = receiver->entity;
    if (!pointer || pointer->declarations.count != 1 ||
        (pointer->kind != WHITTLE_ENTITY_VARIABLE && pointer->kind != WHITTLE_ENTITY_FIELD))
        return false;
    WHITTLE_EACH (use, &pointer->uses) {
        const whittle_node *node = d->facts[*use].node;
        if (!node || (node != receiver && whittle_is_written(d, node)))
            return false;
    }
    uint32_t name = pointer->definition->op;
    return whittle_mark_at(d->snapshot, name - 1) == '*' &&
           whittle_declarator_end(pointer->definition) == name + 1;
}

static void make_array(whittle_draft *d, const whittle_entity *pointer, const whittle_node *value,
                       const char *element, const char *bound)
{
    const whittle_node *declarator = pointer->definition, *store = value->parent;
    if (store->kind == WHITTLE_NODE_ASSIGN && store->parent->kind == WHITTLE_NODE_EVALUATE)
        whittle_drop(d, store->parent);
    else if (store->kind == WHITTLE_NODE_ASSIGN)
        whittle_keep_only(d, store, store->child);

    if (pointer->function && pointer->kind == WHITTLE_ENTITY_VARIABLE) {
        const char *name = whittle_name_as_global(d, pointer);
        whittle_add_global(d, declarator, element, whittle_format(d->arena, "%s%s", name, bound));
        whittle_drop(d, declarator);
    } else {
        whittle_cut(d, declarator->op - 1, declarator->op);
        whittle_put(d, declarator->op + 1, declarator->end, "%s", bound);
    }
}

/* Objects that were apart become one if the allocation runs again. */
static double chance_of(const whittle_draft *d, const whittle_node *call)
{
    while (call->parent && !whittle_trace_at(d, call))
        call = call->parent;
    const whittle_trace *trace = whittle_trace_at(d, call);
    return trace && trace->count > 1 ? 0.6 : 1;
}

static void offer_static(whittle_draft *d, const whittle_node *call, double length)
{
    const whittle_node *value = whittle_outer(call);
    while (value->parent->kind == WHITTLE_NODE_CAST)
        value = whittle_outer(value->parent);
    const whittle_node *receiver = receiver_of(value);
    const whittle_type *type = receiver->type;
    if (length > LONGEST || !whittle_is_declarable(type) || type->kind != WHITTLE_TYPE_POINTER)
        return;
    if (!drop_frees(d, type->spelling)) {
        whittle_discard(d);
        return;
    }

    int size = (int)strlen(type->spelling) - (whittle_ends_with(type->spelling, " *") ? 2 : 1);
    const char *element = whittle_format(d->arena, "%.*s", size, type->spelling);
    const char *bound = whittle_format(d->arena, "[%.0f]", WHITTLE_MAX(length, 1));
    bool untyped = strcmp(element, "void") == 0;
    if (!untyped && has_no_other_value(d, receiver)) {
        make_array(d, receiver->entity, value, element, bound);
    } else {
        const char *name = whittle_name_for(d, receiver, &(unsigned){ 0 });
        whittle_replace(d, value, name, WHITTLE_BINDS_POSTFIX);
        whittle_add_global(d, call, untyped ? "long" : element,
                           whittle_format(d->arena, "%s%s", name, bound));
    }
    whittle_offer(d, chance_of(d, call));
}

void whittle_pass_heap(whittle_draft *d)
{
    WHITTLE_EACH_NODE (call, d->snapshot, WHITTLE_NODE_CALL) {
        if (!whittle_calls_library(d, call, "malloc") && !whittle_calls_library(d, call, "calloc"))
            continue;
        double length = 1;
        for (const whittle_node *factor = call->child->next; factor; factor = factor->next)
            length *= elements_in(d, factor);
        offer_static(d, call, length);
    }
}
