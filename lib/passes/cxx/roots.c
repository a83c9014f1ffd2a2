/* Deletes runs of what keeps the rest of a C++ program: the functions and variables that a compiler
 * emits, and whatever is stuck. What the others still use stays.
 *
 *     inline int g() { return 1; } int f() { return g(); } | void h() {}   ->   void h() {}
 */
#include "passes/cxx/idiom.h"

void whittle_pass_roots(whittle_draft *d)
{
    whittle_items roots = { 0 }, stuck = { 0 };
    WHITTLE_EACH (each, &d->graph->units) {
        const whittle_cxx_unit *unit = *each;
        const whittle_node *node = unit->decl->node;
        bool is_outermost = !unit->holder || !unit->holder->has_stuck_body ||
                            unit->holder->decl->kind == WHITTLE_DECL_NAMESPACE;
        if (whittle_is_locked(d, node->first, node->end) ||
            (d->situation->runs && whittle_is_word(d, unit->decl->name, "main")))
            continue;
        if (unit->is_root)
            WHITTLE_PUSH(d->arena, &roots, node);
        else if (unit->is_stuck && is_outermost)
            WHITTLE_PUSH(d->arena, &stuck, node);
    }
    whittle_split(d, &roots, whittle_drop_chunk);
    whittle_split(d, &stuck, whittle_drop_chunk);
}
