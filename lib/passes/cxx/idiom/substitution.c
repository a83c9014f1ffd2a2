/* Puts arguments in the place of parameters: in a copy of some text, or in the template itself. */
#include "passes/cxx/idiom.h"

#include <string.h>

whittle_decls whittle_parameters_in(const whittle_draft *d, const whittle_decl *decl,
                                    uint32_t header)
{
    whittle_decls found = { 0 };
    WHITTLE_EACH (each, &decl->template_parameters)
        if ((*each)->header == header)
            WHITTLE_PUSH(d->arena, &found, *each);
    return found;
}

/* Which of the written arguments gives the parameter its value, or SIZE_MAX. */
static size_t position_of(const whittle_draft *d, const whittle_decl *decl,
                          const whittle_decl *parameter, size_t index)
{
    if (!decl->arguments)
        return index;
    whittle_ranges pattern = whittle_list_pieces(d->arena, d->snapshot, decl->arguments);
    WHITTLE_EACH (piece, &pattern)
        if (whittle_meant_by(d, piece->first) == parameter &&
            piece->end - piece->first == 1U + !!(parameter->flags & WHITTLE_DECL_PACK))
            return (size_t)(piece - pattern.items);
    return SIZE_MAX;
}

static void bind_own(whittle_draft *d, const whittle_decl *decl, uint32_t use,
                     whittle_stand_ins *out)
{
    whittle_ranges written = { 0 };
    if (use && whittle_opens_angles(d->snapshot, use + 1))
        written = whittle_list_pieces(d->arena, d->snapshot, use + 1);
    whittle_decls parameters = whittle_parameters_in(d, decl, decl->header);
    for (size_t i = 0; i < parameters.count; i++) {
        const whittle_decl *parameter = parameters.items[i];
        size_t position = position_of(d, decl, parameter, i);
        whittle_stand_in found = { parameter, parameter->resolved, WHITTLE_BINDS_POSTFIX };
        if (position < written.count) {
            whittle_range range = written.items[position];
            if (parameter->flags & WHITTLE_DECL_PACK)
                range.end = written.items[written.count - 1].end;
            found.text = whittle_copy(d, range, NULL);
            found.binding = range.end - range.first == 1 || (parameter->flags & WHITTLE_DECL_PACK)
                                ? WHITTLE_BINDS_POSTFIX
                                : WHITTLE_BINDS_ASSIGN;
        } else if (!found.text && parameter->value) {
            found.text = whittle_copy(d, whittle_range_of(parameter->value->child), out);
        }
        if (found.text)
            WHITTLE_PUSH(d->arena, &out->list, found);
    }
}

void whittle_bind_arguments(whittle_draft *d, const whittle_decl *decl, uint32_t use,
                            whittle_stand_ins *out)
{
    uint32_t qualifier = whittle_qualifier_of(d->snapshot, use);
    if (decl->owner && (qualifier || out->object))
        bind_own(d, decl->owner, qualifier, out);
    if (decl->owner && qualifier) {
        whittle_range before = { whittle_phrase_of(d, use).first,
                                 whittle_after_name(d, qualifier) + 1 };
        before.first += whittle_token_is(&d->tokens[before.first], "typename");
        out->qualifier = whittle_spell(d, before.first, before.end);
    }
    bind_own(d, decl, use, out);
}

static const whittle_stand_in *stand_in_for(const whittle_draft *d, uint32_t token,
                                            const whittle_stand_ins *stand_ins)
{
    const whittle_decl *decl = whittle_meant_by(d, token);
    WHITTLE_EACH (each, &stand_ins->list)
        if (each->parameter == decl)
            return each;
    return NULL;
}

static void append(whittle_buffer *out, whittle_text text, bool space)
{
    char last = out->size ? out->bytes[out->size - 1] : ' ';
    if (text.size && last != ' ' &&
        (space || (whittle_would_join(last, *text.bytes) && last != '>')))
        whittle_buffer_add(out, " ", 1);
    whittle_buffer_text(out, text);
}

static const char *prefix_of(const whittle_draft *d, uint32_t token,
                             const whittle_stand_ins *stand_ins)
{
    const whittle_decl *decl = whittle_meant_by(d, token);
    if (!decl || !decl->owner || whittle_is_word(d, token - 1, ". -> :: template"))
        return NULL;
    bool is_value = decl->kind == WHITTLE_DECL_FUNCTION || decl->kind == WHITTLE_DECL_VARIABLE;
    if (is_value && stand_ins->object)
        return stand_ins->object;
    return is_value || !stand_ins->qualifier ||
                   whittle_mark_at(d->snapshot, token + 1) == WHITTLE_SCOPE
               ? stand_ins->qualifier
               : whittle_format(d->arena, "typename %s", stand_ins->qualifier);
}

/* A reference to a reference is written as one. */
static bool collapses(const whittle_draft *d, const char *type, uint32_t next)
{
    return whittle_ends_with(type, "&") && whittle_is_word(d, next, "& &&");
}

static const char *text_at(const whittle_draft *d, uint32_t token, const whittle_stand_in *found)
{
    const whittle_node *node = d->facts[token].node;
    bool is_value = !(found->parameter->flags & WHITTLE_DECL_TAKES_TYPE);
    int needed = node && whittle_node_is_expression(node) ? whittle_binding_needed(d, node)
                 : whittle_is_word(d, token + 1, ", > )") ? WHITTLE_BINDS_ASSIGN
                                                          : WHITTLE_BINDS_POSTFIX;
    return is_value && found->binding < needed ? whittle_format(d->arena, "(%s)", found->text)
                                               : found->text;
}

const char *whittle_copy(whittle_draft *d, whittle_range range, const whittle_stand_ins *stand_ins)
{
    const whittle_stand_ins none = { 0 };
    stand_ins = stand_ins ? stand_ins : &none;
    whittle_buffer out = { .arena = d->arena };
    uint32_t kept = range.first;
    bool expands = false; /* a pack has been replaced, so the next `...` has done its work */
    for (uint32_t i = range.first; i < range.end; i++) {
        const whittle_token *token = &d->tokens[i];
        const whittle_stand_in *found = stand_in_for(d, i, stand_ins);
        const char *prefix = found ? NULL : prefix_of(d, i, stand_ins);
        bool space = token->flags & WHITTLE_FOLLOWS_SPACE;
        if (out.size && (token->flags & WHITTLE_STARTS_LINE))
            whittle_buffer_string(&out, "\n");
        if (found) {
            whittle_keep_uses(d, kept, i);
            append(&out, whittle_text_of(text_at(d, i, found)), space);
            expands |= (found->parameter->flags & WHITTLE_DECL_PACK) &&
                       !whittle_ends_with(found->text, "...");
            i += whittle_ends_with(found->text, "...") ? whittle_is_word(d, i + 1, "...")
                                                       : collapses(d, found->text, i + 1);
            kept = i + 1;
        } else if (expands && whittle_token_mark(token) == WHITTLE_DOTS) {
            expands = false;
        } else if (stand_ins->object && whittle_token_is(token, "this") &&
                   whittle_is_word(d, i + 1, "->")) {
            append(&out, whittle_text_of(stand_ins->object), space);
            i++;
        } else {
            append(&out, whittle_text_of(prefix ? prefix : ""), space);
            append(&out, whittle_token_text(token), space && !prefix);
        }
    }
    whittle_keep_uses(d, kept, range.end);
    return whittle_buffer_view(&out).bytes;
}

/* Cuts the `...` that the pack's use is expanded by; for an empty pack, with its pattern. */
static void unpack(whittle_draft *d, uint32_t use, const whittle_node *node, bool empty)
{
    uint32_t dots = use;
    while (dots < node->end && whittle_mark_at(d->snapshot, dots) != WHITTLE_DOTS)
        dots = whittle_skip(d->snapshot, dots);
    if (dots >= node->end)
        return;
    uint32_t first = dots, end = dots + 1;
    if (!empty) {
        whittle_cut(d, first - whittle_is_word(d, first - 1, "&& || , +"), end);
        return;
    }
    while (first > node->first && !whittle_is_word(d, first - 1, ", ( < { :"))
        first = WHITTLE_MIN(first - 1,
                            d->facts[first - 1].partner ? d->facts[first - 1].partner : first);
    end += d->tokens[end].kind == WHITTLE_TOKEN_NAME;
    whittle_cut(d, first - whittle_is_word(d, first - 1, ", :"), end);
}

static void substitute(whittle_draft *d, const whittle_decl *parameter, const char *value)
{
    whittle_indices uses = whittle_uses_of(d, parameter);
    bool is_pack = parameter->flags & WHITTLE_DECL_PACK;
    WHITTLE_EACH (use, &uses) {
        if (is_pack && whittle_is_word(d, *use - 2, "...") &&
            whittle_is_word(d, *use - 3, "sizeof")) {
            whittle_put(d, *use - 3, *use + 2, "%d", *value != '\0');
            continue;
        }
        whittle_put(d, *use, *use + 1 + collapses(d, value, *use + 1), "%s", value);
        if (!is_pack)
            continue;
        unpack(d, *use, parameter->scope->node, !*value);

        /* A function's parameter that it makes a pack of is expanded in its turn. */
        const whittle_decl *within = whittle_cxx_at_token(d, *use)->within;
        if (within->kind == WHITTLE_DECL_PARAMETER && (within->flags & WHITTLE_DECL_PACK)) {
            whittle_indices further = whittle_uses_of(d, within);
            WHITTLE_EACH (each, &further)
                unpack(d, *each, within->scope->node, !*value);
        }
    }
}

static void edit_header(whittle_draft *d, const whittle_decl *decl, uint32_t header,
                        const char *const *values, size_t count)
{
    whittle_decls parameters = whittle_parameters_in(d, decl, header);
    if (parameters.count != count)
        return;
    whittle_ranges pieces = { 0 };
    bool *go = WHITTLE_ARRAY(d->arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        WHITTLE_PUSH(d->arena, &pieces, whittle_range_of(parameters.items[i]->node));
        go[i] = values[i];
        if (go[i])
            substitute(d, parameters.items[i], values[i]);
    }
    uint32_t after = whittle_skip(d->snapshot, header);
    if (whittle_cut_pieces(d, &pieces, go) && !(decl->arguments && header == decl->header))
        whittle_cut(d, header - !(decl->flags & WHITTLE_DECL_LAMBDA),
                    whittle_is_word(d, after, "requires") ? WHITTLE_MAX(decl->start, after)
                                                          : after);
}

static void edit_arguments(whittle_draft *d, uint32_t use, const char *const *values, size_t count,
                           bool all_go)
{
    if (!whittle_opens_angles(d->snapshot, use + 1))
        return;
    if (all_go) {
        whittle_cut(d, use - whittle_is_word(d, use - 1, "template"), use);
        whittle_cut(d, use + 1, whittle_skip(d->snapshot, use + 1));
        return;
    }
    whittle_ranges pieces = whittle_list_pieces(d->arena, d->snapshot, use + 1);
    bool *go = WHITTLE_ARRAY(d->arena, bool, pieces.count);
    for (size_t i = 0; i < pieces.count; i++)
        go[i] = values[WHITTLE_MIN(i, count - 1)];
    whittle_cut_pieces(d, &pieces, go);
}

void whittle_specialize(whittle_draft *d, const whittle_decl *decl, const char *const *values)
{
    size_t count = whittle_parameters_in(d, decl, decl->header).count, going = 0;
    for (size_t i = 0; i < count; i++)
        going += values[i] != NULL;
    if (!going)
        return;
    if (decl->arguments || (decl->flags & WHITTLE_DECL_LAMBDA)) {
        edit_header(d, decl, decl->header, values, count);
        return;
    }

    whittle_decls family = decl->kind == WHITTLE_DECL_FUNCTION || !decl->namesakes
                               ? whittle_with_twins(d, decl)
                               : decl->namesakes->decls;
    WHITTLE_EACH (each, &family) {
        if ((*each)->arguments && going == count)
            whittle_cut_decl(d, *each);
        else if (!(*each)->arguments && (*each)->header)
            edit_header(d, *each, (*each)->header, values, count);
    }
    whittle_indices uses = whittle_uses_of(d, decl);
    WHITTLE_EACH (use, &uses) {
        edit_arguments(d, *use, values, count, going == count);
        const whittle_decl *member = whittle_cxx_at_token(d, *use)->within;
        if (member && member->qualified <= *use && *use < member->name &&
            (member->flags & WHITTLE_DECL_OUT_OF_LINE) && member->template_parameters.count)
            edit_header(d, member, member->template_parameters.items[0]->header, values, count);
    }
}
