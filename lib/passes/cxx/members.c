/* Deletes runs of C++ declarations that stay only because they might matter: overloads that were
 * not chosen, specialisations, members that share a name with those in use, idle fields. Each
 * sort makes a list of its own, since a run is refused if any of it is needed.
 *
 *     void g(int); void g(char); void f() { g(1); }   ->   void g(int); void f() { g(1); }
 */
#include "passes/cxx/idiom.h"

#include <math.h>

typedef enum sort {
    UNCALLED,
    IMPLICIT,
    SPECIALIZATIONS,
    UNNAMED,
    FIELDS,
    OTHERS,
    SORTS
} sort;

static sort sort_of(const whittle_draft *d, const whittle_decl *decl)
{
    if ((decl->flags & WHITTLE_DECL_LOCAL) || decl->kind == WHITTLE_DECL_NAMESPACE ||
        decl->kind == WHITTLE_DECL_ACCESS ||
        (decl->twins.count && !decl->namesakes && decl->brace) ||
        (whittle_decl_is_alone(decl) && d->graph->unit_of[decl->index]->is_root))
        return SORTS;
    if (decl->kind == WHITTLE_DECL_FUNCTION) {
        bool called = decl->callers.count;
        WHITTLE_EACH (twin, &decl->twins)
            called |= (*twin)->callers.count > 0;
        return !called ? UNCALLED : decl->flags & WHITTLE_DECL_NAMELESS ? IMPLICIT : SORTS;
    }
    if (decl->arguments)
        return SPECIALIZATIONS;
    if (decl->kind == WHITTLE_DECL_USING || decl->kind == WHITTLE_DECL_ASSERTION ||
        (decl->flags & WHITTLE_DECL_FRIEND) ||
        (decl->kind == WHITTLE_DECL_CLASS && !decl->brace && decl->namesakes &&
         decl->namesakes->decls.count > 1))
        return OTHERS;
    whittle_indices uses = whittle_uses_of(d, decl);
    WHITTLE_EACH (use, &uses)
        if (!whittle_is_word(d, *use - 1, ": ,") || d->facts[*use].node ||
            decl->kind != WHITTLE_DECL_VARIABLE)
            return SORTS;
    return decl->kind == WHITTLE_DECL_VARIABLE && !(decl->flags & WHITTLE_DECL_STATIC) ? FIELDS
                                                                                       : UNNAMED;
}

static void draft(whittle_draft *d, const whittle_node *const *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        whittle_cut_decl(d, items[i]->decl);
    whittle_offer(d, 1 / sqrt((double)count));
}

static void offer_class(whittle_draft *d, const whittle_decl *decl)
{
    if (!whittle_is_worth(d, decl->node))
        return;
    for (int keeps_braces = 0; keeps_braces < 2; keeps_braces++) {
        WHITTLE_EACH (member, &decl->members)
            whittle_cut_decl(d, *member);
        whittle_cut(d, decl->tail, keeps_braces ? decl->brace : decl->end);
        whittle_offer(d, 1);
    }
}

void whittle_pass_members(whittle_draft *d)
{
    whittle_items lists[SORTS] = { 0 };
    WHITTLE_EACH_DECL (decl, d->snapshot) {
        if (decl->kind == WHITTLE_DECL_CLASS && whittle_has_body(decl))
            offer_class(d, decl);
        sort found = sort_of(d, decl);
        if (found == SORTS || whittle_is_locked(d, decl->node->first, decl->node->end))
            continue;
        whittle_node *item = WHITTLE_NEW(d->arena, whittle_node);
        *item = (whittle_node){ .first = decl->first == decl ? decl->node->first : decl->declarator,
                                .end = decl->next ? decl->end : decl->node->end,
                                .decl = d->snapshot->cxx->decls.items[decl->index] };
        if (item->first && item->first < item->end)
            WHITTLE_PUSH(d->arena, &lists[found], item);
    }
    for (sort each = 0; each < SORTS; each++)
        whittle_split(d, &lists[each], draft);
}
