/* Keeps one argument of a call like printf, or drops one, together with its conversion.
 *
 *     printf("a=%d b=%s\n", a, b)   ->   printf("%d", a)   or   printf("%s", b)
 */
#include "passes/idiom.h"

#include <string.h>

static whittle_strings conversions_of(const whittle_draft *d, const whittle_node *format)
{
    whittle_strings conversions = { 0 };
    for (const char *at = whittle_source(d, format); (at = strchr(at, '%'));) {
        size_t size = 1 + strspn(at + 1, "-+ #0123456789.hlLjzt");
        if (!at[size] || !strchr("%diouxXeEfFgGaAcsp", at[size]))
            return (whittle_strings){ 0 };
        if (at[size] != '%')
            WHITTLE_PUSH(d->arena, &conversions,
                         whittle_format(d->arena, "%.*s", (int)size + 1, at));
        at += size + 1;
    }
    return conversions;
}

static void offer_subset(whittle_draft *d, const whittle_node *format,
                         const whittle_strings *conversions, size_t index, bool only)
{
    whittle_buffer text = { .arena = d->arena };
    size_t i = 0;
    for (const whittle_node *argument = format->next; argument; argument = argument->next, i++) {
        if ((i == index) == only)
            whittle_buffer_format(&text, "%s%s", text.size ? " " : "", conversions->items[i]);
        else
            whittle_drop(d, argument);
    }
    whittle_put(d, format->first, format->end, "\"%s\"", whittle_buffer_view(&text).bytes);
    whittle_offer(d, 1);
}

void whittle_pass_format(whittle_draft *d)
{
    WHITTLE_EACH_NODE (format, d->snapshot, WHITTLE_NODE_LITERAL) {
        if (format->parent->kind != WHITTLE_NODE_CALL || !whittle_is_worth(d, format->parent) ||
            d->tokens[format->first].kind != WHITTLE_TOKEN_STRING)
            continue;
        whittle_strings conversions = conversions_of(d, format);
        if (conversions.count !=
            whittle_node_count(format->parent) - whittle_node_position(format) - 1)
            continue;
        for (size_t i = 0; conversions.count > 1 && i < conversions.count; i++) {
            offer_subset(d, format, &conversions, i, true);
            if (conversions.count > 2)
                offer_subset(d, format, &conversions, i, false);
        }
    }
}
