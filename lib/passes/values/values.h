/* The values that a program's expressions really had, and which statements ran.
 *
 * An instrumented copy of the program is put to the test like any candidate, so this works with
 * every oracle that runs the program. The first run that ends normally leaves the traces. */
#ifndef WHITTLE_PASSES_VALUES_VALUES_H
#define WHITTLE_PASSES_VALUES_VALUES_H

#include "passes/pass.h"

/* The first evaluation, some chosen at random, and the last. Within one full expression, the
 * samples of one number are from the same evaluation. */
enum {
    WHITTLE_SAMPLES = 6
};

/* As the instrumented program writes it. */
typedef struct whittle_trace {
    uint64_t count, varied, latest, samples[WHITTLE_SAMPLES]; /* of a real, a double's bits */
} whittle_trace;

typedef struct whittle_traced_site {
    uint32_t first_id, last_id; /* of the node's tokens, by which it is found after edits */
    bool is_statement;
    size_t file, number;
    whittle_trace trace;
} whittle_traced_site;

struct whittle_values {
    WHITTLE_LIST(whittle_traced_site) sites;
    size_t run; /* tells the values of different runs apart */
};

/* Lists the sites, and returns files whose program writes the traces of file N, by number, to
 * `path` followed by N. */
whittle_fileset whittle_instrument(whittle_arena *arena, const whittle_snapshot *snapshot,
                                   const char *path, whittle_values *out);

/* Makes the sites ready for look-up, once their traces are in. */
void whittle_values_index(whittle_values *values);

/* NULL if nothing was read there. For the left side of `+=`, the value before. */
const whittle_trace *whittle_trace_at(const whittle_draft *d, const whittle_node *node);

/* A literal, or NULL for infinity and NaN. */
const char *whittle_sample_text(const whittle_draft *d, const whittle_node *node,
                                const whittle_trace *trace, size_t sample);

/* The FUNCTION main of a C program, or NULL. */
const whittle_node *whittle_find_main(const whittle_draft *d);

/* Drafts a main of these statements, after these declarations, and empties both buffers. */
void whittle_replace_main(whittle_draft *d, const whittle_node *entry, whittle_buffer *globals,
                          whittle_buffer *body);

/* For printf. */
const char *whittle_conversion_for(const whittle_type *number);

static inline bool whittle_is_number(const whittle_type *type)
{
    return type && (type->kind == WHITTLE_TYPE_INTEGER || type->kind == WHITTLE_TYPE_FLOAT) &&
           type->size <= 8 && type->spelling;
}

#endif
