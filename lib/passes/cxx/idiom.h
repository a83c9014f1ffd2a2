/* Questions that many passes ask about C++, and rewrites that many of them make. */
#ifndef WHITTLE_PASSES_CXX_IDIOM_H
#define WHITTLE_PASSES_CXX_IDIOM_H

#include "passes/cxx/reach.h"
#include "passes/idiom.h"

/* idiom/uses.c */

static inline const whittle_cxx_facts *whittle_cxx_at_token(const whittle_draft *d, uint32_t token)
{
    return &d->snapshot->cxx->facts[token];
}

/* The first of the declarations that the token can mean, and the one that it declares; or NULL. */
const whittle_decl *whittle_meant_by(const whittle_draft *d, uint32_t token);
const whittle_decl *whittle_declared_by(const whittle_draft *d, uint32_t token);

/* The tokens that surely refer to the declaration or to its twins. */
whittle_indices whittle_uses_of(const whittle_draft *d, const whittle_decl *decl);

/* The declaration and its twins. */
whittle_decls whittle_with_twins(const whittle_draft *d, const whittle_decl *decl);

/* Does it stand for all its twins, as the one with the body or else the only one? */
bool whittle_is_principal(const whittle_decl *function);

/* The name with its template arguments, its qualifiers and any `typename`. */
whittle_range whittle_phrase_of(const whittle_draft *d, uint32_t name);

/* The token after the name and its template arguments. */
uint32_t whittle_after_name(const whittle_draft *d, uint32_t name);

/* The innermost node that holds the token, which lies in some declaration. */
const whittle_node *whittle_node_at(const whittle_draft *d, uint32_t token);

bool whittle_mentions_local(const whittle_draft *d, whittle_range range);

/* idiom/removal.c */

/* Cuts the pieces of a list that `go`, with their commas. True if none is left. */
bool whittle_cut_pieces(whittle_draft *d, const whittle_ranges *pieces, const bool *go);

/* Cuts a class's bases or a constructor's initialisers, and the colon with the last. */
void whittle_cut_parts(whittle_draft *d, const whittle_decl *decl, const bool *go);

/* Cuts the declaration with its twins; a class with its members that are defined out of line; a
 * field with its initialisers in constructors. */
void whittle_cut_decl(whittle_draft *d, const whittle_decl *decl);

/* Cuts what keeps a compiler from emitting the function, or from taking it for external. */
void whittle_make_external(whittle_draft *d, const whittle_decl *function);

/* Puts this type in the place of a function's result or a variable's type. False if it has
 * brackets that the name would have to go into. */
bool whittle_give_type(whittle_draft *d, const whittle_decl *decl, const char *type);

/* idiom/substitution.c */

/* What stands for a parameter, of a template or of a function, in text that is copied. */
typedef struct whittle_stand_in {
    const whittle_decl *parameter;
    const char *text;
    int binding;
} whittle_stand_in;

typedef struct whittle_stand_ins {
    WHITTLE_LIST(whittle_stand_in) list;
    const char *object, *qualifier; /* go before members, as "a." and "A<int>::"; may be NULL */
} whittle_stand_ins;

/* Adds the arguments that this use of the declaration gives its template parameters and those of
 * its class, as written or else as libclang saw them. */
void whittle_bind_arguments(whittle_draft *d, const whittle_decl *decl, uint32_t use,
                            whittle_stand_ins *out);

/* The text of the range for another place. What it uses stays. `stand_ins` may be NULL. */
const char *whittle_copy(whittle_draft *d, whittle_range range, const whittle_stand_ins *stand_ins);

/* Those of a declaration's template parameters that belong to this header. */
whittle_decls whittle_parameters_in(const whittle_draft *d, const whittle_decl *decl,
                                    uint32_t header);

/* Takes each parameter that has a value out of the template, in all its declarations and uses. */
void whittle_specialize(whittle_draft *d, const whittle_decl *decl, const char *const *values);

static inline const char *whittle_plainest_argument(const whittle_decl *parameter)
{
    return parameter->flags & WHITTLE_DECL_TAKES_TYPE ? "int" : "0";
}

static inline whittle_range whittle_range_of(const whittle_node *node)
{
    return (whittle_range){ node->first, node->end };
}

#endif
