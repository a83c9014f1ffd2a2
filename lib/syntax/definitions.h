/* The function definitions of a C or C++ program, from its tokens alone: methods, operators and
 * templates too. What a macro defines is left out, and a lambda or a local class counts as part of
 * the function around it.
 *
 * The grammars would miss some, since they leave opaque a head such as `API(int) f(void)`. */
#ifndef WHITTLE_SYNTAX_DEFINITIONS_H
#define WHITTLE_SYNTAX_DEFINITIONS_H

#include "syntax/snapshot.h"

typedef struct whittle_definition {
    const char *name;   /* with its namespaces and classes: "geo::Grid::at"; or "PREFIX(at)" */
    uint32_t token;     /* the last word of that name; whittle_token_location() gives FILE:LINE */
    uint32_t attribute; /* a GNU attribute can go before this token */
    whittle_range body; /* with its braces */
} whittle_definition;

typedef WHITTLE_LIST(whittle_definition) whittle_definitions;

/* Whether one of the words, which are separated by spaces, stands before its name. */
bool whittle_definition_says(const whittle_snapshot *snapshot, const whittle_definition *function,
                             const char *words);

/* In the order of the source. */
whittle_definitions whittle_definitions_of(whittle_arena *arena, const whittle_snapshot *snapshot);

/* The same, with each function after those that it names, except where they recurse. */
whittle_definitions whittle_definitions_callees_first(whittle_arena *arena,
                                                      const whittle_snapshot *snapshot);

#endif
