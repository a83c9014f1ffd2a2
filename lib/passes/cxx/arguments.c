/* Removes a parameter of a C++ function with its arguments, and the template parameters that were
 * deduced from it. One that is in use becomes its argument, or a local.
 *
 *     template <class F> int f(F g) { return g(); } int a = f(h);   ->   int f() { return h(); }
 * ...
 */
#include "passes/cxx/idiom.h"

/* The bracket that opens the arguments of this use, or 0. */
static uint32_t arguments_of(const whittle_draft *d, uint32_t use)
{
    uint32_t open = whittle_is_word(d, use, "( {") ? use : whittle_after_name(d, use);
    if (whittle_is_word(d, open, "<<<")) {
        while (d->tokens[open].kind != WHITTLE_TOKEN_BORDER && !whittle_is_word(d, open - 1, ">>>"))
            open = whittle_skip(d->snapshot, open);
    }
    return whittle_is_word(d, open, "( {") && d->facts[open].partner ? open : 0;
}

static void cut_from(whittle_draft *d, uint32_t open, size_t index, bool to_the_end)
{
    whittle_ranges pieces = whittle_list_pieces(d->arena, d->snapshot, open);
    bool *go = WHITTLE_ARRAY(d->arena, bool, pieces.count);
    for (size_t i = index; i < pieces.count && (i == index || to_the_end); i++)
        go[i] = true;
    whittle_cut_pieces(d, &pieces, go);
}

static void specialize_orphans(whittle_draft *d, const whittle_decl *function,
                               const whittle_decl *parameter)
{
    whittle_decls all = whittle_parameters_in(d, function, function->header);
    const char **values = WHITTLE_ARRAY(d->arena, const char *, all.count);
    for (size_t i = 0; i < all.count; i++) {
        bool here = false, elsewhere = false;
        whittle_indices uses = whittle_uses_of(d, all.items[i]);
        WHITTLE_EACH (use, &uses) {
            here |= whittle_node_holds(parameter->node, *use);
            elsewhere |= !whittle_node_holds(parameter->node, *use) && *use > function->open &&
                         *use < d->facts[function->open].partner;
        }
        if (here && !elsewhere)
            values[i] = all.items[i]->resolved ? all.items[i]->resolved
                                               : whittle_plainest_argument(all.items[i]);
    }
    whittle_specialize(d, function, values);
}

static void remove_parameter(whittle_draft *d, const whittle_decl *function, size_t index,
                             const whittle_indices *calls)
{
    const whittle_decl *parameter = function->parameters.items[index];
    whittle_decls all = whittle_with_twins(d, function);
    WHITTLE_EACH (each, &all)
        cut_from(d, (*each)->open, index, false);
    WHITTLE_EACH (call, calls)
        if (arguments_of(d, *call))
            cut_from(d, arguments_of(d, *call), index, parameter->flags & WHITTLE_DECL_PACK);
    if (function->header)
        specialize_orphans(d, function, parameter);
}

static void offer_argument(whittle_draft *d, const whittle_decl *function, size_t index,
                           const whittle_indices *calls)
{
    uint32_t open = calls->count ? arguments_of(d, calls->items[0]) : 0;
    whittle_ranges arguments =
        open ? whittle_list_pieces(d->arena, d->snapshot, open) : (whittle_ranges){ 0 };
    if (index >= arguments.count || whittle_mentions_local(d, arguments.items[index]))
        return;
    whittle_range argument = arguments.items[index];
    const char *text = whittle_copy(d, argument, NULL);
    bool is_operand =
        argument.end - argument.first == 1 || whittle_is_word(d, argument.end - 1, "}");
    whittle_indices uses = whittle_uses_of(d, function->parameters.items[index]);
    WHITTLE_EACH (use, &uses)
        whittle_put(d, *use, *use + 1, is_operand ? "%s" : "(%s)", text);
    remove_parameter(d, function, index, calls);
    whittle_offer(d, 1);
}

static void offer_local(whittle_draft *d, const whittle_decl *function, size_t index,
                        const whittle_indices *calls)
{
    const whittle_decl *parameter = function->parameters.items[index];
    whittle_stand_ins arguments = { 0 };
    WHITTLE_EACH (each, &function->template_parameters)
        if ((*each)->header == function->header)
            WHITTLE_PUSH(d->arena, &arguments.list,
                         (whittle_stand_in){ *each,
                                             (*each)->resolved ? (*each)->resolved
                                                               : whittle_plainest_argument(*each),
                                             WHITTLE_BINDS_POSTFIX });
    whittle_range type = parameter->type;
    type.first += whittle_is_word(d, type.first, "const");
    whittle_range declarator = { parameter->declarator +
                                     whittle_is_word(d, parameter->declarator, "& &&"),
                                 parameter->tail ? parameter->tail : parameter->end };
    whittle_put(d, function->brace + 1, function->brace + 1, "%s %s;",
                whittle_copy(d, type, &arguments), whittle_copy(d, declarator, NULL));
    remove_parameter(d, function, index, calls);
    whittle_offer(d, 0.7);
}

void whittle_pass_arguments(whittle_draft *d)
{
    WHITTLE_EACH_DECL (function, d->snapshot) {
        if ((!whittle_is_principal(function) && !(function->flags & WHITTLE_DECL_LAMBDA)) ||
            !function->parameters.count || !whittle_is_worth(d, function->node))
            continue;
        whittle_indices calls = whittle_uses_of(d, function);
        if ((function->flags & WHITTLE_DECL_LAMBDA) && whittle_is_word(d, function->end, "("))
            WHITTLE_PUSH(d->arena, &calls, function->end);
        for (size_t i = 0; i < function->parameters.count; i++) {
            const whittle_decl *parameter = function->parameters.items[i];
            if (!whittle_uses_of(d, parameter).count) {
                remove_parameter(d, function, i, &calls);
                whittle_offer(d, 1.3);
            } else if (function->brace && !(parameter->flags & WHITTLE_DECL_PACK)) {
                offer_argument(d, function, i, &calls);
                if (!d->situation->runs)
                    offer_local(d, function, i, &calls);
            }
        }
    }
}
