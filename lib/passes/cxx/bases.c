/* Deletes a base or a constructor's initialiser, or moves a base's members into the class.
 *
 *     struct b { int m; }; struct c : b {};   ->   struct c {};   or   struct c { int m; };
 */
#include "passes/cxx/idiom.h"

/* The last name of the base, template arguments aside. */
static uint32_t name_in(const whittle_draft *d, whittle_range base)
{
    uint32_t name = 0;
    for (uint32_t i = base.first; i < base.end; i = whittle_skip(d->snapshot, i))
        name = d->tokens[i].kind == WHITTLE_TOKEN_NAME ? i : name;
    return name;
}

static void cut_base_initializers(whittle_draft *d, const whittle_decl *type, uint32_t name)
{
    WHITTLE_EACH (member, &type->members) {
        whittle_decls all = whittle_with_twins(d, *member);
        WHITTLE_EACH (each, &all) {
            const whittle_decl *constructor = *each;
            if (constructor->kind != WHITTLE_DECL_FUNCTION || !constructor->parts.count)
                continue;
            bool *go = WHITTLE_ARRAY(d->arena, bool, constructor->parts.count);
            for (size_t i = 0; i < constructor->parts.count; i++) {
                uint32_t target = name_in(d, constructor->parts.items[i]);
                go[i] = d->facts[target].symbol == d->facts[name].symbol ||
                        (type->parts.count == 1 &&
                         whittle_decl_is(whittle_meant_by(d, target), WHITTLE_DECL_ALIAS));
            }
            whittle_cut_parts(d, constructor, go);
        }
    }
}

static void cut_part(whittle_draft *d, const whittle_decl *decl, size_t index)
{
    bool *go = WHITTLE_ARRAY(d->arena, bool, decl->parts.count);
    go[index] = true;
    whittle_cut_parts(d, decl, go);
}

static void offer_absorbed(whittle_draft *d, const whittle_decl *type, size_t index,
                           const whittle_decl *base)
{
    whittle_range part = type->parts.items[index];
    uint32_t name = name_in(d, part);
    whittle_stand_ins arguments = { 0 };
    whittle_bind_arguments(d, base, name, &arguments);
    arguments.qualifier = NULL;
    if (base->parts.count) {
        whittle_range all = { base->parts.items[0].first, base->brace };
        whittle_put(d, part.first, part.end, "%s", whittle_copy(d, all, &arguments));
    } else {
        cut_part(d, type, index);
    }
    cut_base_initializers(d, type, name);

    whittle_buffer members = { .arena = d->arena };
    WHITTLE_EACH (member, &base->members)
        if (!((*member)->flags & (WHITTLE_DECL_CONSTRUCTOR | WHITTLE_DECL_DESTRUCTOR)))
            whittle_buffer_format(&members, "%s\n",
                                  whittle_copy(d, whittle_range_of((*member)->node), &arguments));
    whittle_put_text(d, type->brace + 1, type->brace + 1, whittle_buffer_view(&members));
    whittle_offer(d, 1);
}

void whittle_pass_bases(whittle_draft *d)
{
    WHITTLE_EACH_DECL (decl, d->snapshot) {
        for (size_t i = 0; i < decl->parts.count; i++) {
            whittle_range part = decl->parts.items[i];
            if (!whittle_is_worth_range(d, part.first, part.end))
                continue;
            uint32_t name = name_in(d, part);
            cut_part(d, decl, i);
            if (decl->kind == WHITTLE_DECL_CLASS)
                cut_base_initializers(d, decl, name);
            whittle_offer(d, 1);

            const whittle_lookup *bases = whittle_cxx_at_token(d, name)->means;
            if (decl->kind != WHITTLE_DECL_CLASS || !decl->brace || !bases)
                continue;
            WHITTLE_EACH (base, &bases->decls)
                if ((*base)->kind == WHITTLE_DECL_CLASS && (*base)->brace && *base != decl &&
                    ((*base)->members.count || (*base)->parts.count))
                    offer_absorbed(d, decl, i, *base);
        }
    }
}
