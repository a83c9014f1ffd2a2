/* OpenCL's vectors: their types, literals and swizzles. */
#ifndef WHITTLE_PASSES_OPENCL_LANES_H
#define WHITTLE_PASSES_OPENCL_LANES_H

#include "passes/idiom.h"

enum {
    WHITTLE_MOST_LANES = 16
};

/* float4 is { "float", 4 }. As a pattern, a NULL element or a width of 0 matches any. */
typedef struct whittle_vector {
    const char *element;
    unsigned width;
} whittle_vector;

typedef WHITTLE_LIST(whittle_vector) whittle_vectors;

typedef struct whittle_swizzle {
    whittle_vector source; /* zeroed if it is not known */
    uint8_t lanes[WHITTLE_MOST_LANES];
    unsigned count; /* 0 for .lo, .hi, .even and .odd of a vector whose width is not known */
} whittle_swizzle;

/* The vector types that the program spells out, each once, in order of appearance. */
whittle_vectors whittle_vector_types(const whittle_draft *d);

/* The width of the expression's type, or 0 if it is not known to be a vector. */
unsigned whittle_vector_width(const whittle_draft *d, const whittle_node *node);

/* Is this MEMBER a swizzle? Without types, one whose name no record declares counts. */
bool whittle_swizzle_read(const whittle_draft *d, const whittle_node *member, whittle_swizzle *out);

/* What to put in place of `.xy` or `->xy`, to get the whole vector. */
const char *whittle_swizzle_absence(const whittle_draft *d, const whittle_node *member);

/* The shortest spelling: "xy" rather than "s01". */
const char *whittle_swizzle_spell(const whittle_draft *d, const whittle_swizzle *swizzle);

/* The values of `(float4)(a, b, c, d)`; none if the CAST is no vector literal. */
whittle_items whittle_literal_values(const whittle_draft *d, const whittle_node *cast);

/* Edits that give the vectors matching `from` the element or the width that `to` has, along with
 * their literals, swizzles and conversions. A width of 1 makes scalars. Edits may nest. */
whittle_edits whittle_vectors_change(const whittle_draft *d, whittle_vector from,
                                     whittle_vector to);

#endif
