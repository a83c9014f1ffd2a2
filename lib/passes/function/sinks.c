/* In a program that runs, a call or a branch may only be there to keep a value from being optimised
 * away. A global does that in fewer tokens, and so does the result of main.
 *
 *     void use(int x) {} ... use(*p);   ->   int a; ... a = *p;
 *     int main() { ... if (*p) n++; }   ->   int main() { ... return *p; }
 */
#include "passes/idiom.h"
#include "passes/values/values.h"

/* The only argument of `free` or of an empty function, or NULL. */
static const whittle_node *swallowed_by(const whittle_draft *d, const whittle_node *call)
{
    if (call->kind != WHITTLE_NODE_CALL || whittle_node_count(call) != 2)
        return NULL;
    const whittle_node *function = whittle_function_of(call->child->entity);
    return whittle_calls_library(d, call, "free") ||
                   (function && !whittle_node_last(function)->child)
               ? call->child->next
               : NULL;
}

/* The one value that the statement is about, or NULL. */
static const whittle_node *subject_of(const whittle_draft *d, const whittle_node *statement)
{
    const whittle_node *node = statement->child;
    if (statement->kind == WHITTLE_NODE_IF || statement->kind == WHITTLE_NODE_WHILE)
        return node->next->kind == WHITTLE_NODE_BLOCK || node->next->next ? NULL : node;
    if (statement->kind != WHITTLE_NODE_EVALUATE)
        return NULL;
    if (whittle_calls_library(d, node, "printf") && whittle_node_count(node) == 3)
        return whittle_node_last(node);
    if (node->kind == WHITTLE_NODE_ASSIGN && node->child->kind == WHITTLE_NODE_NAME)
        return node->child->next;
    return swallowed_by(d, node);
}

static void put_around(whittle_draft *d, const whittle_node *statement, const whittle_node *value,
                       const char *before, const char *after)
{
    whittle_put(d, statement->first, value->first, "%s", before);
    whittle_put(d, value->end, statement->end, "%s;", after);
}

static void offer_as_result(whittle_draft *d, const whittle_node *statement)
{
    const whittle_node *value = statement ? subject_of(d, statement) : NULL;
    if (!value || value->value || !whittle_is_scalar(value->type))
        return;

    /* The exit status has to stay zero. */
    const whittle_trace *trace = whittle_trace_at(d, value);
    if (trace && trace->samples[0])
        return;
    put_around(d, statement, value, "return",
               value->type->kind == WHITTLE_TYPE_POINTER ? "!= 0" : "");
    whittle_offer(d, whittle_calls_library(d, value->parent, "printf") ? 0.2 : 1);
}

static void offer_as_store(whittle_draft *d, const whittle_node *statement)
{
    const whittle_node *value = swallowed_by(d, statement->child);
    if (!value || value->value || !whittle_is_scalar(value->type) ||
        !whittle_is_declarable(value->type))
        return;
    const char *name = whittle_name_for(d, statement->child->child, &(unsigned){ 0 });
    put_around(d, statement, value, whittle_format(d->arena, "%s =", name), "");
    whittle_add_global(d, statement, value->type->spelling, name);
    whittle_offer(d, 1);
}

void whittle_pass_sinks(whittle_draft *d)
{
    if (!d->situation->runs)
        return;
    offer_as_result(d, whittle_node_last(whittle_node_last(whittle_find_main(d))));
    WHITTLE_EACH_NODE (statement, d->snapshot, WHITTLE_NODE_EVALUATE)
        offer_as_store(d, statement);
}
