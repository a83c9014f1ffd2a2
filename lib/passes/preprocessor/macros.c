/* Expands a macro at all of its uses and deletes it: by itself, or together with the macros that
 * it and its arguments use.
 *
 *     #define GET(n) get_##n(#n)
 *     GET(x)                         ->   get_x("x")
 */
#include "passes/idiom.h"
#include "passes/preprocessor/expansion.h"

static const whittle_node *undef_at(const whittle_draft *d, uint32_t use)
{
    const whittle_node *directive = d->facts[use - 1].node;
    return whittle_node_is(directive, WHITTLE_NODE_DIRECTIVE) && directive->op == use - 1 &&
                   whittle_is_directive(d, directive, "undef")
               ? directive
               : NULL;
}

/* Within another macro the arguments are not final, so only the macro itself is expanded. */
static void offer_expanded(whittle_expander *x, const whittle_entity *macro, bool fully)
{
    whittle_draft *d = x->d;
    WHITTLE_EACH (use, &macro->uses) {
        if (undef_at(d, *use)) {
            whittle_drop(d, undef_at(d, *use));
        } else if (d->facts[*use].holds) {
            x->only = fully && !(d->tokens[*use].flags & WHITTLE_IN_DIRECTIVE) ? NULL : macro;
            whittle_edit edit = whittle_expand(x, *use);
            whittle_put_text(d, edit.first, edit.end, edit.text);
        }
    }
    whittle_release(d, macro);
    whittle_offer(d, 1);
}

void whittle_pass_macros(whittle_draft *d)
{
    whittle_expander x = whittle_expander_new(d);
    WHITTLE_EACH_ENTITY (macro, d, WHITTLE_KIND(MACRO)) {
        if (!macro->outside_uses)
            continue;
        offer_expanded(&x, macro, false);
        offer_expanded(&x, macro, true);
    }
}
