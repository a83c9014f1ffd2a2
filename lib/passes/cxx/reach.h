/* Which declarations of C++ a program needs: those that its roots name or call, and so on.
 *
 * A member is needed only while its class is. A function or class may be needed as a mere
 * declaration. Whatever the program holds without need is stuck: the slice would take it, and
 * since that may have lost the failure, other candidates leave it alone. */
#ifndef WHITTLE_PASSES_CXX_REACH_H
#define WHITTLE_PASSES_CXX_REACH_H

#include "passes/pass.h"
#include "syntax/cxx.h"

typedef enum whittle_need {
    WHITTLE_UNNEEDED,
    WHITTLE_DECLARED,
    WHITTLE_DEFINED
} whittle_need;

/* How much of what a name can mean it holds. */
typedef enum whittle_grip {
    WHITTLE_HOLDS_DATA = 1,  /* all but functions, since the one that it calls is known */
    WHITTLE_HOLDS_HEADS,     /* functions too, as declarations */
    WHITTLE_HOLDS_RESULTS,   /* and the bodies that decide a function's type */
    WHITTLE_HOLDS_CONSTANTS, /* and those that a constant expression may run */
    WHITTLE_HOLDS_ALL
} whittle_grip;

typedef struct whittle_tie {
    uint32_t token;
    whittle_grip grip;
    const whittle_lookup *names; /* NULL for a call */
    const whittle_decl *callee;
} whittle_tie;

/* A declaration that can go by itself. One node is one unit, whatever it declares. */
typedef struct whittle_cxx_unit {
    const whittle_decl *decl;
    struct whittle_cxx_unit *holder; /* the unit around it */
    WHITTLE_LIST(struct whittle_cxx_unit *) held;
    WHITTLE_LIST(whittle_tie) ties[2]; /* of its head, and of its body */
    uint32_t patron; /* of a nameless function: the symbol of the class that it serves, or 0 */
    bool is_root, is_stuck, has_stuck_body, has_calls;
    bool is_guide; /* a deduction guide that may be in use */

    /* Of the last search. */
    uint8_t need, wanted;
    bool released, unwrapped; /* dropped; a class that has lost its braces and not its members */
} whittle_cxx_unit;

typedef WHITTLE_LIST(whittle_cxx_unit *) whittle_cxx_units;

typedef struct whittle_cxx_graph {
    whittle_cxx_units units;
    whittle_cxx_unit **unit_of;      /* by declaration: the unit that it is, or lies in */
    whittle_cxx_units *clients;      /* by symbol: the functions outside that it is the patron of */
    WHITTLE_LIST(whittle_tie) ties;  /* all, in order */
    WHITTLE_LIST(whittle_tie) loose; /* from directives, and from headers that are not ours */
    uint32_t *ties_before;           /* by token */
    bool *is_virtual;                /* by symbol */

    uint8_t *grips; /* by lookup, in the last search */
    WHITTLE_LIST(struct whittle_reached) reached;
} whittle_cxx_graph;

/* graph.c */

void whittle_graph_build(whittle_draft *d);

bool whittle_is_cxx_unit(const whittle_draft *d, const whittle_node *node);

/* Is the name one that compilers look for by themselves, as `promise_type`? */
bool whittle_is_magic(const whittle_token *name);

static inline bool whittle_has_body(const whittle_decl *decl)
{
    return decl->brace && whittle_decl_is_alone(decl) &&
           (decl->kind == WHITTLE_DECL_FUNCTION || decl->kind == WHITTLE_DECL_CLASS);
}

/* reach.c */

/* Finds what is stuck, and adds to each token of `bulk` the size of what it is the first to need.
 */
void whittle_reach_begin(whittle_draft *d, float *bulk);

/* Sets each unit's `need` from the roots alone, and from the situation's `restored`. */
void whittle_reach_slice(whittle_draft *d, bool cautious);

/* The same once the sweep's tokens are gone, with all that is stuck. False if nothing changes. */
bool whittle_reach_rest(whittle_draft *d);

/* Calls `edit` for all that the last search did not need. */
void whittle_reach_trim(whittle_draft *d,
                        void (*edit)(whittle_draft *, uint32_t first, uint32_t end, whittle_text));

#endif
