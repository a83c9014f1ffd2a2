/* Drops what C++ lets a declaration say besides its type: constraints, `noexcept`, access labels,
 * idle names and the like. Each sort goes all at once, or else in runs.
 *
 *     class c { public: explicit c(int a) noexcept; };   ->   struct c { c(int); };
 */
#include "passes/cxx/idiom.h"

static const char *const words[] = {
    "noexcept throw",
    "explicit",
    "virtual override final",
    "typename",
    "template",
    "this",
    "mutable consteval constinit",
    "__device__ __host__ __forceinline__ __launch_bounds__",
    "__global__",
    "__shared__ __constant__ __managed__",
};

typedef enum sort {
    CONSTRAINTS = WHITTLE_COUNT(words),
    NAMES,
    REFERENCES,
    CAPTURES,
    SORTS
} sort;

/* Where the decoration that starts with this word ends, or 0 if the word is needed here. */
static uint32_t end_of_word(const whittle_draft *d, uint32_t i)
{
    const whittle_decl *within = whittle_cxx_at_token(d, i)->within;
    if (whittle_is_word(d, i, "this"))
        return whittle_is_word(d, i + 1, "->") ? i + 2 : 0;
    if (whittle_is_word(d, i, "template"))
        return whittle_is_word(d, i - 1, ":: . ->") ? i + 1 : 0;
    if (whittle_is_word(d, i, "noexcept throw") &&
        (!whittle_is_word(d, i - 1, ") const & && mutable") || d->facts[i].node ||
         whittle_node_is_expression(whittle_node_at(d, i)) !=
             !!(within->flags & WHITTLE_DECL_LAMBDA)))
        return 0;
    if (within->start == i && (within->flags & WHITTLE_DECL_TAKES_TYPE))
        return 0;
    return whittle_is_word(d, i + 1, "(") ? whittle_skip(d->snapshot, i + 1) : i + 1;
}

static void add_constraint(whittle_draft *d, whittle_items *list, uint32_t first, uint32_t end)
{
    for (; first < end; first = whittle_skip(d->snapshot, first)) {
        if (whittle_is_word(d, first, "requires")) {
            uint32_t stop = first;
            while (stop < end && !whittle_is_word(d, stop, "= template"))
                stop = whittle_skip(d->snapshot, stop);
            whittle_add_range(d, list, first, WHITTLE_MIN(stop, end));
            return;
        }
    }
}

static void add_parts(whittle_draft *d, const whittle_decl *decl, whittle_items *lists)
{
    if (decl->header && decl->first == decl && decl->kind != WHITTLE_DECL_TEMPLATE_PARAMETER)
        add_constraint(d, &lists[CONSTRAINTS], decl->header, decl->start);
    if (decl->open)
        add_constraint(d, &lists[CONSTRAINTS], decl->open, decl->tail ? decl->tail : decl->end);
    if (decl->kind >= WHITTLE_DECL_PARAMETER && decl->name && !whittle_uses_of(d, decl).count)
        whittle_add_range(d, &lists[NAMES], decl->name, decl->name + 1);
    if (decl->declarator && whittle_is_word(d, decl->declarator, "& &&"))
        whittle_add_range(d, &lists[REFERENCES], decl->declarator, decl->declarator + 1);
    if ((decl->flags & WHITTLE_DECL_LAMBDA) && d->facts[decl->start].partner > decl->start + 1)
        whittle_add_range(d, &lists[CAPTURES], decl->start + 1, d->facts[decl->start].partner);
}

static void open_class(whittle_draft *d, const whittle_decl *decl)
{
    if (whittle_is_word(d, decl->start, "class"))
        whittle_put(d, decl->start, decl->start + 1, "struct");
    WHITTLE_EACH (base, &decl->parts)
        if (whittle_is_word(d, base->first, "public private protected"))
            whittle_cut(d, base->first, base->first + 1);
    WHITTLE_EACH (member, &decl->members)
        if ((*member)->kind == WHITTLE_DECL_ACCESS)
            whittle_cut(d, (*member)->node->first, (*member)->node->end);
}

static void open_classes(whittle_draft *d, const whittle_node *const *classes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        open_class(d, classes[i]->decl);
    whittle_offer(d, 1);
}

static void unconstrain(whittle_draft *d, const whittle_node *const *concepts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        whittle_put(d, concepts[i]->first, concepts[i]->end, "class");
    whittle_offer(d, 1);
}

void whittle_pass_decorations(whittle_draft *d)
{
    whittle_items lists[SORTS] = { 0 }, classes = { 0 }, concepts = { 0 };
    const whittle_cxx *cxx = d->snapshot->cxx;
    for (uint32_t i = 1, end; i < d->snapshot->program->count; i++)
        for (size_t k = 0; d->facts[i].symbol && !cxx->facts[i].means && k < WHITTLE_COUNT(words);
             k++)
            if (cxx->facts[i].within && whittle_is_word(d, i, words[k]) &&
                (end = end_of_word(d, i)))
                whittle_add_range(d, &lists[k], i, end);
    WHITTLE_EACH_DECL (decl, d->snapshot) {
        add_parts(d, decl, lists);
        if (decl->kind == WHITTLE_DECL_CLASS && decl->brace && decl->first == decl)
            WHITTLE_PUSH(d->arena, &classes, decl->node);
        if ((decl->flags & WHITTLE_DECL_TAKES_TYPE) &&
            !whittle_is_word(d, decl->start, "class template"))
            whittle_add_range(d, &concepts, decl->type.first, decl->type.end);
    }
    for (size_t k = 0; k < SORTS; k++)
        whittle_split(d, &lists[k], whittle_cut_chunk);
    whittle_split(d, &classes, open_classes);
    whittle_split(d, &concepts, unconstrain);
}
