/* How the kinds of trait are collected: open a trait, then add its variants. */
#ifndef WHITTLE_DIAGNOSE_CONDITIONS_CENSUS_H
#define WHITTLE_DIAGNOSE_CONDITIONS_CENSUS_H

#include "diagnose/conditions/traits.h"
#include "passes/idiom.h"

typedef struct whittle_census {
    whittle_draft *d; /* only to ask questions of */
    whittle_traits traits;
    whittle_edits edits; /* of the variant under way */
} whittle_census;

void whittle_census_open(whittle_census *census, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void whittle_census_put(whittle_census *census, uint32_t first, uint32_t end, const char *text);

/* Makes a variant of the edits put so far, if there are any. One within another is ignored. */
void whittle_census_add(whittle_census *census, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The node's text on one line and in backquotes, or where to find it if it is long. */
const char *whittle_census_quote(const whittle_census *census, const whittle_node *node);

/* In expressions.c. */
void whittle_census_swizzles(whittle_census *census);
void whittle_census_operators(whittle_census *census);
void whittle_census_subscripts(whittle_census *census);

/* In functions.c. */
void whittle_census_built_ins(whittle_census *census);
void whittle_census_calls(whittle_census *census);

/* In types.c. */
void whittle_census_qualifiers(whittle_census *census);
void whittle_census_vectors(whittle_census *census);
void whittle_census_scalars(whittle_census *census);

#endif
