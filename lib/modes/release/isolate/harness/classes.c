#include "modes/release/isolate/harness/classes.h"

#include "syntax/cxx.h"

#include <stdlib.h>
#include <string.h>

void whittle_classes_open(whittle_sites *sites)
{
    const whittle_snapshot *snapshot = sites->snapshot;

    whittle_sites_add(sites, 1);
    for (uint32_t at = 1; at < snapshot->program->count; at++) {
        const whittle_token *token = &snapshot->tokens[at];
        const whittle_decl *within = snapshot->cxx->facts[at].within;
        if (token->flags & WHITTLE_IN_DIRECTIVE)
            continue;
        if (whittle_token_is(token, "private") || whittle_token_is(token, "protected"))
            whittle_site_replace(sites, at, at + 1, "public");
        else if (whittle_token_is(token, "class") && !whittle_token_is(token - 1, "enum") &&
                 !whittle_decl_is(within, WHITTLE_DECL_TEMPLATE_PARAMETER) &&
                 whittle_mark_at(snapshot, at - 1) != '<' &&
                 whittle_mark_at(snapshot, at - 1) != ',')
            whittle_site_replace(sites, at, at + 1, "struct");
    }
}

static const whittle_decl *definition_of(const whittle_sites *sites,
                                         const whittle_layout_type *type)
{
    const whittle_snapshot *snapshot = sites->snapshot;

    WHITTLE_EACH_DECL (decl, snapshot) {
        if (decl->kind != WHITTLE_DECL_CLASS || !decl->brace || !type->name ||
            !whittle_text_equal(whittle_token_text(&snapshot->tokens[decl->name]),
                                whittle_bare_name(type->name)))
            continue;
        if (whittle_program_line_of(snapshot->program, decl->name) == type->line)
            return decl;
    }
    return NULL;
}

/* A reference is bound to anything for now, since the harness sets it as bytes. */
static void list_initialisers(whittle_sites *sites, const whittle_layout_type *type,
                              const char *tag, whittle_dictionary *done, whittle_buffer *out)
{
    WHITTLE_EACH (base, &type->bases)
        if (base->type->spelling && whittle_class_add_blank(sites, base->type, tag, done))
            whittle_buffer_format(out, ", %s(%s())", base->type->spelling, tag);
    WHITTLE_EACH (member, &type->members) {
        const char *name = member->name;
        if (!name || member->owner != type)
            continue;
        if (member->type->reference)
            whittle_buffer_format(out, ", %s((__decltype(%s))*(char *)this)", name, name);
        else if (whittle_class_add_blank(sites, member->type, tag, done))
            whittle_buffer_format(out, ", %s(%s())", name, tag);
        else if (member->constant)
            whittle_buffer_format(out, ", %s()", name);
    }
}

bool whittle_class_add_blank(whittle_sites *sites, const whittle_layout_type *type, const char *tag,
                             whittle_dictionary *done)
{
    const whittle_decl *decl = type->line && type->special ? definition_of(sites, type) : NULL;
    whittle_buffer initialisers = { .arena = sites->arena };

    if (!decl)
        return false;
    list_initialisers(sites, type, tag, done, &initialisers);
    if (!initialisers.size && !type->has_constructor)
        return false;
    if (!whittle_dictionary_add(done, whittle_key_of(&(uint64_t){ decl->name })))
        return true;

    const char *name = whittle_text_copy(sites->arena, whittle_bare_name(type->name)).bytes;
    whittle_sites_add(sites, decl->name);
    whittle_site_insert(
        sites, decl->brace + 1,
        whittle_format(sites->arena, " explicit %s(%s)%s%s {} ", name, tag,
                       initialisers.size ? " :" : "",
                       whittle_buffer_view(&initialisers).bytes + (initialisers.size > 0)));
    if (!type->has_constructor)
        whittle_site_insert(sites, decl->brace + 1,
                            whittle_format(sites->arena, "%s() = default; ", name));
    return true;
}
