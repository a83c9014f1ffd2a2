/* Finds the trace of a node, and reads its samples as C. */
#include "passes/values/values.h"
#include "syntax/literal.h"

#include <stdlib.h>
#include <string.h>

static int by_tokens(const void *a, const void *b)
{
    const whittle_traced_site *left = a, *right = b;
    if (left->first_id != right->first_id)
        return left->first_id < right->first_id ? -1 : 1;
    if (left->last_id != right->last_id)
        return left->last_id < right->last_id ? -1 : 1;
    return left->is_statement - right->is_statement;
}

void whittle_values_index(whittle_values *values)
{
    if (values->sites.count)
        qsort(values->sites.items, values->sites.count, sizeof(whittle_traced_site), by_tokens);
}

const whittle_trace *whittle_trace_at(const whittle_draft *d, const whittle_node *node)
{
    const whittle_values *values = d->situation->values;
    if (!values || !values->sites.count || node->first == node->end)
        return NULL;

    /* A statement is the same as long as it starts the same. */
    bool is_statement = whittle_node_is_item(node);
    if (!is_statement && !whittle_is_number(node->type))
        return NULL;
    whittle_traced_site key = { .first_id = d->tokens[node->first].id,
                                .last_id = is_statement ? 0 : d->tokens[node->end - 1].id,
                                .is_statement = is_statement };
    const whittle_traced_site *site =
        bsearch(&key, values->sites.items, values->sites.count, sizeof key, by_tokens);
    return site ? &site->trace : NULL;
}

const char *whittle_sample_text(const whittle_draft *d, const whittle_node *node,
                                const whittle_trace *trace, size_t sample)
{
    if (node->type->kind == WHITTLE_TYPE_INTEGER)
        return whittle_literal_integer(d->arena, trace->samples[sample], node->type->is_unsigned);
    double real;
    memcpy(&real, &trace->samples[sample], sizeof real);
    return whittle_literal_real(d->arena, real, node->type->size == 4);
}
