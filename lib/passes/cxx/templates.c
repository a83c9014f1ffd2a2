/* Takes a parameter out of a template, and puts the one argument that it gets in its place. With
 * its last parameter gone, a template is plain code.
 *
 *     template <class T> T f(T a) { return a; } int b = f<int>(1);
 *         ->   int f(int a) { return a; } int b = f(1);
 */
#include "passes/cxx/idiom.h"

#include <string.h>

/* The argument that every use writes alike, leaving aside the template's own text. */
static const char *written_argument(whittle_draft *d, const whittle_decl *decl, size_t index)
{
    const char *found = NULL;
    whittle_indices uses = whittle_uses_of(d, decl);
    WHITTLE_EACH (use, &uses) {
        if (!whittle_opens_angles(d->snapshot, *use + 1))
            continue;
        whittle_ranges arguments = whittle_list_pieces(d->arena, d->snapshot, *use + 1);
        if (index >= arguments.count || whittle_mentions_local(d, arguments.items[index]))
            continue;
        const char *text =
            whittle_spell(d, arguments.items[index].first, arguments.items[index].end);
        if (found && strcmp(found, text) != 0)
            return NULL;
        found = text;
    }
    return found;
}

static const char *known_value(whittle_draft *d, const whittle_decl *decl,
                               const whittle_decl *parameter, size_t index)
{
    if (parameter->resolved)
        return parameter->resolved;
    if (!whittle_uses_of(d, parameter).count)
        return whittle_plainest_argument(parameter);
    const char *written = decl->arguments ? NULL : written_argument(d, decl, index);
    return written || !parameter->value ? written : whittle_source(d, parameter->value->child);
}

static bool stands_for_its_family(const whittle_decl *decl)
{
    if (decl->kind == WHITTLE_DECL_FUNCTION)
        return whittle_is_principal(decl) || (decl->flags & WHITTLE_DECL_LAMBDA);
    if (decl->brace || decl->kind != WHITTLE_DECL_CLASS || !decl->namesakes)
        return decl->kind != WHITTLE_DECL_TEMPLATE_PARAMETER;
    WHITTLE_EACH (other, &decl->namesakes->decls)
        if (!(*other)->arguments && ((*other)->brace || (*other)->index < decl->index))
            return false;
    return true;
}

static void offer_template(whittle_draft *d, const whittle_decl *decl)
{
    whittle_decls parameters = whittle_parameters_in(d, decl, decl->header);
    const char **known = WHITTLE_ARRAY(d->arena, const char *, parameters.count);
    const char **one = WHITTLE_ARRAY(d->arena, const char *, parameters.count);
    for (size_t i = 0; i < parameters.count; i++)
        known[i] = known_value(d, decl, parameters.items[i], i);
    whittle_specialize(d, decl, known);
    whittle_offer(d, 1);

    for (size_t i = 0; i < parameters.count; one[i++] = NULL) {
        const char *guess = whittle_plainest_argument(parameters.items[i]);
        one[i] = known[i];
        whittle_specialize(d, decl, one);
        whittle_offer(d, 1);
        if (known[i] && strcmp(known[i], guess) == 0)
            continue;
        one[i] = guess;
        whittle_specialize(d, decl, one);
        whittle_offer(d, 0.5);
    }
}

void whittle_pass_templates(whittle_draft *d)
{
    WHITTLE_EACH_DECL (decl, d->snapshot)
        if (decl->header && decl->first == decl && stands_for_its_family(decl) &&
            whittle_is_worth(d, decl->node))
            offer_template(d, decl);
}
