/* Makes one specialisation of a class or variable the template itself.
 *
 *     template <bool, class> struct e; template <class T> struct e<true, T> { T a; };
 *         ->   template <bool, class T> struct e { T a; };
 */
#include "passes/cxx/idiom.h"

/* The specialisation's own parameter that this argument brings in, or NULL. */
static const whittle_decl *parameter_in(const whittle_draft *d, const whittle_decl *decl,
                                        whittle_range argument, bool *taken)
{
    for (uint32_t i = argument.first; i < argument.end; i++)
        for (size_t k = 0; k < decl->template_parameters.count; k++)
            if (!taken[k] && whittle_meant_by(d, i) == decl->template_parameters.items[k]) {
                taken[k] = true;
                return decl->template_parameters.items[k];
            }
    return NULL;
}

static void offer_alone(whittle_draft *d, const whittle_decl *primary, const whittle_decl *decl)
{
    whittle_ranges arguments = whittle_list_pieces(d->arena, d->snapshot, decl->arguments);
    bool *taken = WHITTLE_ARRAY(d->arena, bool, decl->template_parameters.count);
    whittle_buffer header = { .arena = d->arena };
    for (size_t i = 0; i < primary->template_parameters.count; i++) {
        const whittle_decl *general = primary->template_parameters.items[i];
        const whittle_decl *own =
            i < arguments.count ? parameter_in(d, decl, arguments.items[i], taken) : NULL;
        uint32_t tail = general->tail ? general->tail : general->end;
        uint32_t name = general->name ? general->name : tail;
        whittle_buffer_format(&header, "%s%s %s %s", i ? ", " : "",
                              whittle_copy(d, (whittle_range){ general->start, name }, NULL),
                              own && own->name ? whittle_spell(d, own->name, own->name + 1) : "",
                              whittle_copy(d, (whittle_range){ tail, general->end }, NULL));
    }
    WHITTLE_EACH (other, &decl->namesakes->decls)
        if (*other != decl)
            whittle_cut_decl(d, *other);
    whittle_put_text(d, decl->header + 1, d->facts[decl->header].partner,
                     whittle_buffer_view(&header));
    whittle_cut(d, decl->arguments, whittle_skip(d->snapshot, decl->arguments));
    whittle_offer(d, 1);
}

void whittle_pass_specializations(whittle_draft *d)
{
    WHITTLE_EACH_DECL (decl, d->snapshot) {
        const whittle_decl *primary = decl->namesakes ? decl->namesakes->decls.items[0] : NULL;
        if (decl->arguments && decl->header && decl->kind != WHITTLE_DECL_FUNCTION && primary &&
            !primary->arguments && primary->header && whittle_is_worth(d, decl->node))
            offer_alone(d, primary, decl);
    }
}
