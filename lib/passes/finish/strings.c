/* Empties a string, or leaves one letter, its conversions, or half of it.
 *
 *     "sum of %s: %08x\n"   ->   ""   or   "a"   or   "%s%x"
 */
#include "passes/idiom.h"

#include <string.h>

static const char *conversions_of(const whittle_draft *d, const char *text, bool precise)
{
    whittle_buffer kept = { .arena = d->arena };
    while ((text = strchr(text, '%'))) {
        size_t flags = strspn(++text, "-+ #0123456789."), size = strspn(text + flags, "hlLjzt*");
        const char *from = precise ? text : text + flags;
        text += flags + size;
        if (*text && strchr("diouxXeEfFgGaAcsp", *text))
            whittle_buffer_format(&kept, "%%%.*s", (int)(text - from) + 1, from);
        text += *text != '\0';
    }
    return whittle_buffer_view(&kept).bytes;
}

static void offer_as(whittle_draft *d, uint32_t first, uint32_t end, whittle_text text,
                     double chance)
{
    if (text.size + 2 >= whittle_program_text(d->snapshot->program, first, end).size)
        return;
    whittle_put(d, first, end, "\"%.*s\"", WHITTLE_SHOW(text));
    whittle_offer(d, chance);
}

/* Neither an escape nor a UTF-8 character is cut in two. */
static size_t cut_near(const char *text, size_t at)
{
    while (at > 1 && (text[at - 1] == '\\' || (text[at] & 0xc0) == 0x80))
        at--;
    return at;
}

static void offer_shorter(whittle_draft *d, uint32_t first, uint32_t end)
{
    const char *text = whittle_spell(d, first, end), *conversions = conversions_of(d, text, false);
    bool code = whittle_language_is_source(whittle_language_at(d, first));
    if (*conversions && code) {
        offer_as(d, first, end, whittle_text_of(conversions), 1.5);
        offer_as(d, first, end, whittle_text_of(conversions_of(d, text, true)), 1.5);
    }
    if (!(*conversions && d->situation->runs))
        offer_as(d, first, end, whittle_text_of(""), *conversions ? 0.2 : 1);
    if (!*conversions && strlen(text) > 4)
        offer_as(d, first, end, whittle_text_of("a"), 0.8);

    size_t size = strlen(text);
    if (!*conversions && end == first + 1 && size > 6 && *text == '"') {
        size_t quarter = cut_near(text, size / 4), half = cut_near(text, size / 2),
               last = cut_near(text, size - size / 4);
        offer_as(d, first, end, (whittle_text){ text + 1, half - 1 }, 0.3);
        offer_as(d, first, end, (whittle_text){ text + half, size - half - 1 }, 0.3);
        if (size > 16)
            offer_as(d, first, end, (whittle_text){ text + quarter, last - quarter }, 0.3);
    }
}

void whittle_pass_strings(whittle_draft *d)
{
    for (uint32_t first = 1, end; first < d->snapshot->program->count; first = end + 1) {
        for (end = first; d->tokens[end].kind == WHITTLE_TOKEN_STRING;)
            end++;
        if (end > first && !whittle_node_is(d->facts[first].node, WHITTLE_NODE_DIRECTIVE))
            offer_shorter(d, first, end);
    }
}
