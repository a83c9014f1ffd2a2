/* Deletes a C++ declaration that is in use, together with each statement, base and declaration
 * that uses it, and so on up the chain.
 *
 *     struct s {}; struct t : s {}; void f(s); void g() { f({}); }   ->   struct t {}; void g() {}
 */
#include "passes/cxx/idiom.h"

typedef struct purge {
    whittle_draft *d;
    uint32_t *doomed, round; /* by declaration: the last round that took it */
    WHITTLE_LIST(const whittle_decl *) queue;
} purge;

static void doom(purge *p, const whittle_decl *decl)
{
    if (p->doomed[decl->index] != p->round)
        WHITTLE_PUSH(p->d->arena, &p->queue, decl);
    p->doomed[decl->index] = p->round;
}

static bool cut_part(whittle_draft *d, const whittle_decl *decl, uint32_t use)
{
    bool *go = WHITTLE_ARRAY(d->arena, bool, decl->parts.count), any = false;
    for (size_t i = 0; i < decl->parts.count; i++)
        any |= go[i] = decl->parts.items[i].first <= use && use < decl->parts.items[i].end;
    whittle_cut_parts(d, decl, go);
    return any;
}

static void remove_use(purge *p, uint32_t use)
{
    if (!whittle_cxx_at_token(p->d, use)->within)
        return;
    const whittle_node *node = whittle_node_at(p->d, use);
    while (!whittle_node_is_item(node) || node->kind == WHITTLE_NODE_BLOCK ||
           (node->decl && !whittle_is_cxx_unit(p->d, node))) {
        if (!node->parent)
            return;
        node = node->parent;
    }
    if (!node->decl)
        whittle_drop(p->d, node);
    else if (!cut_part(p->d, node->decl, use))
        for (const whittle_decl *decl = node->decl; decl; decl = decl->next)
            doom(p, decl);
}

static void offer(purge *p, const whittle_decl *decl)
{
    p->round++;
    p->queue.count = 0;
    doom(p, decl);
    for (size_t i = 0; i < p->queue.count; i++) {
        const whittle_decl *next = p->queue.items[i];
        if (i)
            whittle_cut(p->d, next->node->first, next->node->end);
        whittle_cut_decl(p->d, next);
        whittle_indices uses = whittle_uses_of(p->d, next);

        /* The name of a template outlives a specialisation. */
        for (size_t k = 0; !next->arguments && k < uses.count; k++)
            remove_use(p, uses.items[k]);
    }
    whittle_offer(p->d, 1);
}

void whittle_pass_purge(whittle_draft *d)
{
    purge p = { d, WHITTLE_ARRAY(d->arena, uint32_t, d->snapshot->cxx->decls.count) };
    WHITTLE_EACH_DECL (decl, d->snapshot) {
        if (decl->kind < WHITTLE_DECL_CLASS || decl->kind > WHITTLE_DECL_CONCEPT ||
            !whittle_is_cxx_unit(d, decl->node) || !whittle_is_worth(d, decl->node) ||
            decl->arguments)
            continue;
        if (whittle_uses_of(d, decl).count || !whittle_decl_is_alone(decl))
            offer(&p, decl);
    }
}
