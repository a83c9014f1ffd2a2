/* Puts what a C++ name stands for in its place: the type of an alias or typedef, the value of a
 * variable that is never written, the condition of a concept.
 *
 *     template <class T> using p = T *; p<int> a;   ->   int *a;
 */
#include "passes/cxx/idiom.h"

/* A qualified name may mean a member of any of so many specialisations. */
enum {
    MOST_MEANINGS = 4
};

static const whittle_node *value_of(const whittle_decl *decl)
{
    const whittle_node *value = decl->kind == WHITTLE_DECL_CONCEPT ? decl->value
                                : decl->kind == WHITTLE_DECL_VARIABLE && decl->value
                                    ? decl->value->child
                                    : NULL;
    if (whittle_node_is(value, WHITTLE_NODE_LIST) && whittle_node_count(value) == 1)
        value = value->child;
    bool is_field = decl->owner && !(decl->flags & WHITTLE_DECL_STATIC);
    return value && whittle_node_is_expression(value) && !is_field ? value : NULL;
}

static void expand_type(whittle_draft *d, const whittle_decl *alias, uint32_t use,
                        const whittle_stand_ins *arguments)
{
    whittle_range phrase = whittle_phrase_of(d, use), type = alias->type;
    bool qualifies = whittle_is_word(d, phrase.end, "::");
    bool is_base = whittle_decl_is(whittle_cxx_at_token(d, use)->within, WHITTLE_DECL_CLASS) &&
                   !whittle_is_word(d, phrase.end, ">");
    if (whittle_is_word(d, type.first, "typename") && (qualifies || is_base))
        type.first++;
    phrase.first += qualifies && whittle_is_word(d, phrase.first, "typename");
    const char *text = whittle_copy(d, type, arguments), *suffix = "";
    if (alias->declarator) {
        text = whittle_format(
            d->arena, "%s %s", text,
            whittle_copy(d, (whittle_range){ alias->declarator, alias->name }, NULL));
        suffix = whittle_copy(d, (whittle_range){ alias->name + 1, alias->end }, arguments);
    }

    /* The bounds of an array go after the name that is declared with it. */
    const whittle_decl *declared = whittle_cxx_at_token(d, use)->within;
    if (*suffix && declared && declared->type.end == phrase.end && declared->name > use) {
        whittle_put(d, declared->name + 1, declared->name + 1, "%s", suffix);
        suffix = "";
    }
    whittle_put(d, phrase.first, phrase.end, "%s%s", text, suffix);
}

static bool expand(whittle_draft *d, const whittle_decl *decl, uint32_t use)
{
    whittle_stand_ins arguments = { 0 };
    whittle_bind_arguments(d, decl, use, &arguments);
    if (decl->kind == WHITTLE_DECL_ALIAS) {
        expand_type(d, decl, use, &arguments);
        return true;
    }
    const whittle_node *value = value_of(decl), *node = d->facts[use].node;
    const char *text = whittle_copy(d, whittle_range_of(value), &arguments);
    whittle_range phrase = whittle_phrase_of(d, use);
    if (node && whittle_node_is_expression(node)) {
        whittle_replace(d, node, text, whittle_binding(d, value));
        return !whittle_is_written(d, node);
    }
    whittle_put(d, phrase.first, phrase.end,
                whittle_binding(d, value) < WHITTLE_BINDS_PREFIX ? "(%s)" : "%s", text);
    return true;
}

static bool is_expandable(const whittle_decl *decl)
{
    return decl->kind == WHITTLE_DECL_ALIAS ? decl->name && decl->type.first && !decl->first->brace
                                            : value_of(decl) != NULL;
}

static void offer_everywhere(whittle_draft *d, const whittle_decl *decl)
{
    whittle_indices uses = whittle_uses_of(d, decl);
    bool fits = uses.count;
    WHITTLE_EACH (use, &uses)
        fits &= whittle_node_holds(decl->node, *use) || expand(d, decl, *use);
    if (!fits) {
        whittle_discard(d);
        return;
    }
    whittle_cut_decl(d, decl);
    whittle_offer(d, decl->kind == WHITTLE_DECL_ALIAS || !(decl->flags & WHITTLE_DECL_LOCAL) ? 1
                                                                                             : 0.7);
}

void whittle_pass_aliases(whittle_draft *d)
{
    WHITTLE_EACH_DECL (decl, d->snapshot)
        if (is_expandable(decl) && !decl->arguments && whittle_is_worth(d, decl->node))
            offer_everywhere(d, decl);

    for (uint32_t i = 1; i < d->snapshot->program->count; i++) {
        const whittle_lookup *means = whittle_cxx_at_token(d, i)->means;
        whittle_range phrase = means ? whittle_phrase_of(d, i) : (whittle_range){ 0 };
        if (phrase.end - phrase.first < 2 || means->decls.count > MOST_MEANINGS ||
            whittle_declared_by(d, i) || !whittle_is_worth_range(d, phrase.first, phrase.end))
            continue;
        WHITTLE_EACH (each, &means->decls) {
            if (is_expandable(*each) && expand(d, *each, i))
                whittle_offer(d, 0.8);
            whittle_discard(d);
        }
    }
}
