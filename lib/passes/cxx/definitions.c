/* Takes the bodies from runs of C++ functions, with their initialisers and all that only they use.
 * A program that has to link keeps empty ones.
 *
 *     struct s { int m; s() : m(g()) {} };   ->   struct s { int m; s(); };
 */
#include "passes/cxx/idiom.h"

#include <string.h>

static void make_declaration(whittle_draft *d, const whittle_decl *decl)
{
    if (decl->flags & WHITTLE_DECL_DEDUCED) {
        const char *type = decl->resolved ? decl->resolved : "int";
        whittle_decls all = whittle_with_twins(d, decl);
        WHITTLE_EACH (each, &all)
            whittle_give_type(d, *each, type);
    }
    whittle_make_external(d, decl);
    if (decl->twins.count)
        whittle_cut(d, decl->node->first, decl->node->end);
    else
        whittle_put(d, decl->tail, decl->end, ";");
}

static void make_empty(whittle_draft *d, const whittle_decl *decl)
{
    bool returns = false;
    WHITTLE_EACH_INSIDE (node, decl->value)
        returns |= node->kind == WHITTLE_NODE_RETURN && node->child;
    returns &= !decl->resolved || strcmp(decl->resolved, "void") != 0;
    whittle_cut(d, decl->tail, decl->brace);
    whittle_put(d, decl->brace + 1, decl->end - 1, "%s",
                !returns                             ? ""
                : decl->flags & WHITTLE_DECL_DEDUCED ? "return 0;"
                                                     : "return {};");
}

static void draft(whittle_draft *d, const whittle_node *const *bodies, size_t count)
{
    for (int empty = d->situation->runs; empty <= (d->situation->runs || count == 1); empty++) {
        for (size_t i = 0; i < count; i++)
            (empty ? make_empty : make_declaration)(d, bodies[i]->parent->decl);
        whittle_offer(d, empty && !d->situation->runs ? 0.4 : 1);
    }
}

/* Is the call one that the compiler has to carry out? */
static bool is_constant(const whittle_draft *d, uint32_t token, const bool *evaluated)
{
    const whittle_decl *within = whittle_cxx_at_token(d, token)->within;
    if (!within ||
        (d->tokens[token].kind == WHITTLE_TOKEN_NAME && whittle_meant_by(d, token) &&
         whittle_meant_by(d, token)->kind == WHITTLE_DECL_FUNCTION && !d->facts[token].node))
        return true;
    for (; within; within = within->scope) {
        if (within->kind == WHITTLE_DECL_FUNCTION)
            return evaluated[within->index] || token < within->tail;
        if (within->kind != WHITTLE_DECL_VARIABLE || (within->flags & WHITTLE_DECL_CONSTEXPR))
            break;
    }
    return within;
}

static const bool *find_evaluated(const whittle_draft *d)
{
    bool *evaluated = WHITTLE_ARRAY(d->arena, bool, d->snapshot->cxx->decls.count);
    for (bool more = true; more;) {
        more = false;
        WHITTLE_EACH_DECL (decl, d->snapshot)
            WHITTLE_EACH (token, &decl->callers)
                if ((decl->flags & WHITTLE_DECL_CONSTEXPR) && !evaluated[decl->index] &&
                    is_constant(d, *token, evaluated))
                    more = evaluated[decl->index] = true;
    }
    return evaluated;
}

void whittle_pass_definitions(whittle_draft *d)
{
    const bool *evaluated = find_evaluated(d);
    whittle_items bodies = { 0 };
    WHITTLE_EACH_DECL (decl, d->snapshot) {
        if (!whittle_is_principal(decl) || !decl->brace || whittle_is_word(d, decl->name, "main") ||
            whittle_is_locked(d, decl->node->first, decl->node->end))
            continue;

        /* One that would spoil a run is offered alone. */
        bool doubtful =
            evaluated[decl->index] || ((decl->flags & WHITTLE_DECL_DEDUCED) && !decl->resolved);
        if (!doubtful)
            WHITTLE_PUSH(d->arena, &bodies, decl->value);
        else if (whittle_is_worth(d, decl->value))
            draft(d, &decl->value, 1);
    }
    whittle_split(d, &bodies, draft);
}
