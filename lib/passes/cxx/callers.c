/* Deletes the whole chain that leads to a C++ function, and has the compiler emit it all the same.
 *
 *     template <class T> void h(T) { ... } inline void g() { h(1); } void f() { g(); }
 *         ->   template <class T> void h(T) { ... } auto a = &h<int>;
 */
#include "passes/cxx/idiom.h"

#include <string.h>

/* Its name from outside, with the arguments that it was instantiated with; or NULL. */
static const char *full_name(const whittle_draft *d, const whittle_decl *decl)
{
    const whittle_decl *scope = decl->owner ? decl->owner : decl->scope;
    const char *outer = scope ? full_name(d, scope) : "";
    if (!outer || (decl->flags & WHITTLE_DECL_LOCAL) ||
        (scope && scope->kind == WHITTLE_DECL_FUNCTION))
        return NULL;
    if (!decl->name)
        return outer;

    whittle_buffer name = { .arena = d->arena };
    uint32_t end = decl->open && !decl->arguments ? decl->open : decl->name + 1;
    whittle_buffer_format(&name, "%s%s%s", outer, *outer ? "::" : "",
                          whittle_spell(d, decl->name, end));
    for (uint32_t i = decl->arguments; i && i <= d->facts[decl->arguments].partner; i++) {
        const whittle_decl *meant = whittle_meant_by(d, i);
        bool is_parameter = whittle_decl_is(meant, WHITTLE_DECL_TEMPLATE_PARAMETER);
        if (is_parameter && !meant->resolved)
            return NULL;
        if (!whittle_is_word(d, i, "..."))
            whittle_buffer_format(&name, "%s ",
                                  is_parameter ? meant->resolved : whittle_spell(d, i, i + 1));
    }
    if (!decl->header || decl->arguments)
        return whittle_buffer_view(&name).bytes;

    const char *separator = "<";
    whittle_decls parameters = whittle_parameters_in(d, decl, decl->header);
    WHITTLE_EACH (each, &parameters) {
        const char *value = (*each)->name    ? (*each)->resolved
                            : (*each)->value ? ""
                                             : whittle_plainest_argument(*each);
        if (!value)
            return NULL;
        whittle_buffer_format(&name, "%s%s", *value || *separator == '<' ? separator : "", value);
        separator = ", ";
    }
    whittle_buffer_string(&name, parameters.count ? ">" : "");
    return whittle_buffer_view(&name).bytes;
}

static bool make_root(whittle_draft *d, const whittle_decl *function)
{
    if (!function->owner && !(function->flags & WHITTLE_DECL_TEMPLATED)) {
        whittle_make_external(d, function);
    } else {
        const char *name = full_name(d, function);
        if (!name)
            return false;
        const whittle_program *program = d->snapshot->program;
        uint32_t end = program->parts[whittle_program_file_of(program, function->name)].end;
        unsigned counter = 0;
        whittle_put(d, end, end, "auto %s = &%s;\n", whittle_fresh_name(d, &counter), name);
    }
    whittle_keep_decl(d, function);
    return true;
}

void whittle_pass_callers(whittle_draft *d)
{
    WHITTLE_EACH_DECL (function, d->snapshot) {
        if (d->situation->runs || !whittle_is_principal(function) || !function->value ||
            !function->value->child || !whittle_uses_of(d, function).count ||
            (function->flags & (WHITTLE_DECL_CONSTRUCTOR | WHITTLE_DECL_DESTRUCTOR)))
            continue;
        if (make_root(d, function)) {
            WHITTLE_EACH (unit, &d->graph->units)
                if ((*unit)->is_root && (*unit)->decl != function)
                    whittle_drop(d, (*unit)->decl->node);
            whittle_offer(d, 1);
        }
        whittle_discard(d);
    }
}
