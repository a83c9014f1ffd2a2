/* Expands the program's own macros, as the preprocessor would. */
#ifndef WHITTLE_PASSES_PREPROCESSOR_EXPANSION_H
#define WHITTLE_PASSES_PREPROCESSOR_EXPANSION_H

#include "passes/pass.h"

typedef struct whittle_expander {
    whittle_draft *d;
    const whittle_entity **macros; /* by symbol */
    const whittle_entity *only;    /* the one macro to expand, or NULL for all */
    uint32_t use;
    size_t budget;
} whittle_expander;

whittle_expander whittle_expander_new(whittle_draft *d);

/* The edit that expands the macro named at `use`. It changes no token if the macro takes
 * arguments and has none there, or if the expansion is very long. */
whittle_edit whittle_expand(whittle_expander *x, uint32_t use);

#endif
