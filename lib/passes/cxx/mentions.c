/* Replaces the mention of a C++ type, or of a trait's value, by something plainer: one of its own
 * arguments, `int`, a number, or what libclang found it to be.
 *
 *     typename strip<T>::type a;   ->   T a;   or   int a;
 */
#include "passes/cxx/idiom.h"

#include <string.h>

static void offer_as(whittle_draft *d, whittle_range range, const char *text, double chance)
{
    if (whittle_text_is(whittle_program_text(d->snapshot->program, range.first, range.end), text))
        return;
    whittle_put(d, range.first, range.end, "%s", text);
    whittle_offer(d, chance);
}

static void offer_part(whittle_draft *d, whittle_range whole, whittle_range part, double chance)
{
    whittle_cut(d, whole.first, part.first);
    whittle_cut(d, part.end, whole.end);
    whittle_offer(d, chance);
}

static bool names_type(const whittle_draft *d, uint32_t name)
{
    const whittle_decl *decl = whittle_meant_by(d, name);
    if (!decl)
        return !d->facts[name].node &&
               whittle_is_word(d, whittle_phrase_of(d, name).first, "typename std");
    return decl->kind == WHITTLE_DECL_CLASS || decl->kind == WHITTLE_DECL_ENUM ||
           decl->kind == WHITTLE_DECL_ALIAS || (decl->flags & WHITTLE_DECL_TAKES_TYPE) ||
           (decl->kind == WHITTLE_DECL_USING && !d->facts[name].node);
}

static bool is_type(const whittle_draft *d, whittle_range range)
{
    uint32_t last = range.first;
    for (uint32_t i = range.first; i < range.end; i = whittle_skip(d->snapshot, i))
        last = whittle_is_word(d, i, "< (") ? last : i;
    return d->tokens[last].keyword == WHITTLE_KEYWORD_TYPE || names_type(d, last) ||
           whittle_is_word(d, last, "* & && decltype bool ...");
}

static bool is_argument(const whittle_draft *d, whittle_range range)
{
    return whittle_is_word(d, range.first - 1, "< , =") && whittle_is_word(d, range.end, "> , ;");
}

static void offer_type(whittle_draft *d, whittle_range phrase)
{
    for (uint32_t i = phrase.first; i < phrase.end; i = whittle_skip(d->snapshot, i)) {
        if (!whittle_opens_angles(d->snapshot, i))
            continue;
        whittle_ranges arguments = whittle_list_pieces(d->arena, d->snapshot, i);
        WHITTLE_EACH (argument, &arguments)
            if (is_type(d, *argument))
                offer_part(d, phrase, *argument, 1);
    }
    const whittle_decl *within = whittle_cxx_at_token(d, phrase.first)->within;
    if (within->value && within->type.first == phrase.first && phrase.end - phrase.first > 1 &&
        within->kind < WHITTLE_DECL_PARAMETER)
        offer_as(d, phrase, "auto", 1.2);
    offer_as(d, phrase, "int", 0.9);
    if (is_argument(d, phrase) && phrase.end - phrase.first > 1)
        offer_as(d, phrase, "void", 0.5);
}

static void offer_name(whittle_draft *d, uint32_t name)
{
    whittle_range phrase = whittle_phrase_of(d, name);
    if (whittle_declared_by(d, name) || whittle_is_word(d, phrase.end, "::") ||
        whittle_is_word(d, phrase.first - 1, "~ struct class") ||
        !whittle_is_worth_range(d, phrase.first, phrase.end))
        return;
    uint32_t qualifier = whittle_qualifier_of(d->snapshot, name);
    const whittle_decl *decl = whittle_meant_by(d, name);
    if (qualifier && !whittle_decl_is(whittle_meant_by(d, qualifier), WHITTLE_DECL_NAMESPACE))
        offer_part(d, phrase, (whittle_range){ name, phrase.end }, 0.7);
    if (names_type(d, name)) {
        offer_type(d, phrase);
        if (qualifier && names_type(d, qualifier))
            offer_part(d, phrase, whittle_phrase_of(d, qualifier), 0.7);
    } else if (whittle_is_word(d, phrase.end, "(") ||
               whittle_decl_is(decl, WHITTLE_DECL_FUNCTION)) {
        whittle_cut(d, name + 1, phrase.end);
        whittle_offer(d, 1);
    } else if (!d->facts[name].node && decl && decl->kind != WHITTLE_DECL_NAMESPACE) {
        offer_as(d, phrase, "1", 0.8);
        offer_as(d, phrase, "0", 0.8);
    }
}

/* An argument that is more than one name, such as a condition. */
static void offer_arguments(whittle_draft *d, uint32_t open)
{
    whittle_ranges arguments = whittle_list_pieces(d->arena, d->snapshot, open);
    WHITTLE_EACH (argument, &arguments) {
        if (argument->end - argument->first < 2 ||
            !whittle_is_worth_range(d, argument->first, argument->end))
            continue;
        bool type = is_type(d, *argument);
        offer_as(d, *argument, type ? "int" : "1", 0.8);
        if (!type)
            offer_as(d, *argument, "0", 0.8);
    }
}

static void offer_int_everywhere(whittle_draft *d, const whittle_decl *decl)
{
    whittle_indices uses = whittle_uses_of(d, decl);
    if (uses.count < 2 || decl->namesakes->decls.items[0] != decl)
        return;
    WHITTLE_EACH (each, &decl->namesakes->decls)
        whittle_cut_decl(d, *each);
    WHITTLE_EACH (use, &uses) {
        whittle_range phrase = whittle_phrase_of(d, *use);
        while (whittle_is_word(d, phrase.end, "::") && d->facts[phrase.end + 1].symbol)
            phrase.end = whittle_after_name(d, phrase.end + 1);
        whittle_put(d, phrase.first, phrase.end, "int");
    }
    whittle_offer(d, 1);
}

void whittle_pass_mentions(whittle_draft *d)
{
    for (uint32_t i = 1; i < d->snapshot->program->count; i++) {
        if (!whittle_cxx_at_token(d, i)->within || (d->tokens[i].flags & WHITTLE_IN_DIRECTIVE))
            continue;
        whittle_range operand = { i, whittle_skip(d->snapshot, i + 1) };
        if (whittle_opens_angles(d->snapshot, i) && !whittle_is_word(d, i - 1, "template ]"))
            offer_arguments(d, i);
        else if (whittle_is_word(d, i, "decltype") && whittle_is_word(d, i + 1, "(") &&
                 whittle_is_worth_range(d, operand.first, operand.end))
            offer_type(d, operand);
        else if (d->facts[i].symbol &&
                 !(d->snapshot->cxx->words[d->facts[i].symbol] & WHITTLE_WORD_RESERVED))
            offer_name(d, i);
    }
    WHITTLE_EACH_DECL (decl, d->snapshot) {
        if (!whittle_is_worth(d, decl->node))
            continue;
        if (decl->namesakes &&
            (decl->kind == WHITTLE_DECL_CLASS || decl->kind == WHITTLE_DECL_ALIAS))
            offer_int_everywhere(d, decl);
        if (decl->kind == WHITTLE_DECL_ALIAS && !decl->declarator && decl->resolved)
            offer_as(d, decl->type, decl->resolved, 1.5);
        else if (decl->kind != WHITTLE_DECL_TEMPLATE_PARAMETER && !decl->twins.count &&
                 whittle_give_type(d, decl, decl->resolved))
            whittle_offer(d, 1.5);
    }
}
