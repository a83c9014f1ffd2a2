/* Resolves #if: all of them at once as libclang took them, and then each to any one branch.
 *
 *     #if A / x / #else / y / #endif   ->   x   or   y
 */
#include "passes/idiom.h"

/* From the #if to the #endif. */
typedef whittle_items group;
typedef WHITTLE_LIST(group) group_list;

static group_list find_groups(whittle_draft *d)
{
    group_list open = { 0 }, closed = { 0 };
    WHITTLE_EACH_NODE (directive, d->snapshot, WHITTLE_NODE_DIRECTIVE) {
        const char *name = whittle_spell(d, directive->op, directive->op + 1);
        bool opens = whittle_starts_with(name, "if"), closes = whittle_starts_with(name, "endif");
        if (opens)
            WHITTLE_PUSH(d->arena, &open, (group){ 0 });
        if (!open.count || !(opens || closes || whittle_starts_with(name, "el")))
            continue;
        group *current = &open.items[open.count - 1];
        WHITTLE_PUSH(d->arena, current, directive);
        if (!closes)
            continue;
        open.count--;
        if (whittle_program_file_of(d->snapshot->program, current->items[0]->first) ==
            whittle_program_file_of(d->snapshot->program, directive->first))
            WHITTLE_PUSH(d->arena, &closed, *current);
    }
    return closed;
}

/* The branch after the last directive is the empty one. */
static void keep_branch(whittle_draft *d, const group *g, size_t branch)
{
    whittle_cut(d, g->items[0]->first, g->items[branch]->end);
    if (branch + 1 < g->count)
        whittle_cut(d, g->items[branch + 1]->first, g->items[g->count - 1]->end);
}

/* A header's guard is only dropped once the header is inlined. */
static bool is_guard(const whittle_draft *d, const group *g)
{
    const whittle_program *program = d->snapshot->program;
    size_t file = whittle_program_file_of(program, g->items[0]->first);
    const whittle_node *next = g->items[0]->next_of_kind;
    return whittle_file_is_header(&program->files.items[file]) &&
           whittle_is_directive(d, g->items[0], "ifndef") && next->entity &&
           next->entity == d->facts[g->items[0]->op + 1].entity;
}

static void offer_as_taken(whittle_draft *d, const group_list *groups)
{
    bool *skipped = WHITTLE_ARRAY(d->arena, bool, d->snapshot->program->count + 1);
    WHITTLE_EACH (range, &d->snapshot->skipped)
        for (uint32_t i = range->first; i < range->end; i++)
            skipped[i] = true;

    WHITTLE_EACH (g, groups) {
        size_t branch = 0;
        while (branch + 1 < g->count && skipped[g->items[branch + 1]->first - 1])
            branch++;
        if (!is_guard(d, g))
            keep_branch(d, g, branch);
    }
    whittle_offer(d, 1);
}

void whittle_pass_conditionals(whittle_draft *d)
{
    group_list groups = find_groups(d);
    if (d->snapshot->exact && groups.count)
        offer_as_taken(d, &groups);
    WHITTLE_EACH (g, &groups) {
        if (g->items[g->count - 1]->end - g->items[0]->first < d->situation->grain)
            continue;
        for (size_t branch = 0; branch < g->count; branch++) {
            keep_branch(d, g, branch);
            whittle_offer(d, branch + 1 < g->count ? 0.5 : 0.3);
        }
    }
}
