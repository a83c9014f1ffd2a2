/* Takes declarations and their parts away, and leaves the rest well-formed. */
#include "passes/cxx/idiom.h"

#include <string.h>

bool whittle_cut_pieces(whittle_draft *d, const whittle_ranges *pieces, const bool *go)
{
    bool any_kept = false;
    for (size_t i = 0; i < pieces->count; i++) {
        const whittle_range *piece = &pieces->items[i];
        if (go[i] && any_kept)
            whittle_cut(d, piece[-1].end, piece->end);
        else if (go[i])
            whittle_cut(d, piece->first, i + 1 < pieces->count ? piece[1].first : piece->end);
        any_kept |= !go[i];
    }
    return !any_kept;
}

void whittle_cut_parts(whittle_draft *d, const whittle_decl *decl, const bool *go)
{
    if (decl->parts.count && whittle_cut_pieces(d, &decl->parts, go))
        whittle_cut(d, decl->parts.items[0].first - 1, decl->parts.items[0].first);
}

static void cut_alone(whittle_draft *d, const whittle_decl *decl)
{
    if (!decl->declarator || whittle_decl_is_alone(decl)) {
        whittle_cut(d, decl->node->first, decl->node->end);
        return;
    }
    bool comma_follows = whittle_mark_at(d->snapshot, decl->end) == ',';
    bool comma_leads = whittle_mark_at(d->snapshot, decl->declarator - 1) == ',';
    whittle_cut(d, decl->declarator - (comma_leads && !comma_follows), decl->end + comma_follows);
}

static void cut_initializers_of(whittle_draft *d, const whittle_decl *field)
{
    whittle_indices uses = whittle_uses_of(d, field);
    WHITTLE_EACH (use, &uses) {
        const whittle_decl *constructor = whittle_cxx_at_token(d, *use)->within;
        if (!whittle_decl_is(constructor, WHITTLE_DECL_FUNCTION) || !constructor->parts.count)
            continue;
        bool *go = WHITTLE_ARRAY(d->arena, bool, constructor->parts.count);
        for (size_t i = 0; i < constructor->parts.count; i++)
            go[i] = constructor->parts.items[i].first == *use;
        whittle_cut_parts(d, constructor, go);
    }
}

void whittle_cut_decl(whittle_draft *d, const whittle_decl *decl)
{
    cut_alone(d, decl);
    if (decl->kind == WHITTLE_DECL_NAMESPACE)
        return;
    WHITTLE_EACH (twin, &decl->twins)
        cut_alone(d, *twin);
    if (decl->kind == WHITTLE_DECL_VARIABLE && decl->owner)
        cut_initializers_of(d, decl);
    if (decl->kind == WHITTLE_DECL_CLASS)
        WHITTLE_EACH (member, &decl->members)
            if ((*member)->twins.count || (*member)->kind == WHITTLE_DECL_CLASS)
                whittle_cut_decl(d, *member);
}

void whittle_make_external(whittle_draft *d, const whittle_decl *function)
{
    whittle_decls all = whittle_with_twins(d, function);
    WHITTLE_EACH (each, &all) {
        const whittle_decl *decl = *each;
        for (uint32_t i = decl->node->first, end; i < decl->qualified; i = end) {
            bool attribute = d->tokens[i].keyword == WHITTLE_KEYWORD_ATTRIBUTE;
            end = whittle_skip(d->snapshot, i + attribute);
            if (whittle_is_word(d, i, "inline __inline __inline__ __forceinline__ constexpr") ||
                (!decl->owner && whittle_is_word(d, i, "static")) ||
                ((attribute || whittle_mark_at(d->snapshot, i) == '[') &&
                 whittle_text_contains(whittle_program_text(d->snapshot->program, i, end),
                                       "_inline")))
                whittle_cut(d, i, end);
        }
    }
}

bool whittle_give_type(whittle_draft *d, const whittle_decl *decl, const char *type)
{
    if (!type || strpbrk(type, "([") || !decl->type.first || !decl->declarator ||
        !whittle_decl_is_alone(decl) || (decl->flags & WHITTLE_DECL_PACK))
        return false;
    whittle_put(d, decl->type.first, decl->type.end, "%s", type);
    whittle_cut(d, decl->declarator,
                decl->qualified ? decl->qualified
                : decl->tail    ? decl->tail
                                : decl->end);
    if (decl->arrow)
        whittle_cut(d, decl->arrow, decl->returns.end);
    return true;
}
