/* Simplifies a type towards int, in one place or wherever it is spelt the same. Words that
 * change nothing go first.
 *
 *     unsigned long int x;   ->   unsigned long x;   or   long x;   or   int x;
 */
#include "passes/idiom.h"

#include <string.h>

/* The run of words that name the type, which is empty if there is none. */
static whittle_node type_words(const whittle_draft *d, const whittle_node *specifiers)
{
    const whittle_node *named = whittle_node_last(specifiers);
    if (named && named->kind <= WHITTLE_NODE_ENUM)
        return (whittle_node){ .first = named->first, .end = named->end };
    uint32_t first = specifiers->first;
    while (first < specifiers->end && d->tokens[first].keyword != WHITTLE_KEYWORD_TYPE)
        first = whittle_skip(d->snapshot, first);
    uint32_t end = first;
    while (end < specifiers->end && d->tokens[end].keyword == WHITTLE_KEYWORD_TYPE)
        end++;
    return (whittle_node){ .first = first, .end = end };
}

static void offer_as(whittle_draft *d, const whittle_items *places, const char *type, double chance)
{
    WHITTLE_EACH (place, places)
        whittle_put(d, (*place)->first, (*place)->end, "%s", type);
    whittle_offer(d, chance);
}

static void offer_simpler(whittle_draft *d, const whittle_items *places, double chance)
{
    static const struct {
        const char *from, *to;
        double chance;
    } steps[] = {
        { "unsigned int", "unsigned", 2.5 },
        { "signed int", "int", 2.5 },
        { "long int", "long", 2.5 },
        { "short int", "short", 2.5 },
        { "signed char", "char", 2 },
        { "signed short int", "short", 2.5 },
        { "signed long int", "long", 2.5 },
        { "long long", "long", 2 },
        { "long long int", "long", 2 },
        { "unsigned long int", "unsigned long", 2.5 },
        { "unsigned short int", "unsigned short", 2.5 },
        { "unsigned long long", "unsigned long", 2 },
        { "unsigned long long int", "unsigned long", 2 },
        { "unsigned long", "long", 1.2 },
        { "unsigned long", "unsigned", 1 },
        { "unsigned short", "short", 1 },
        { "unsigned short", "unsigned", 1 },
        { "unsigned char", "char", 1 },
        { "long double", "double", 1 },
        { "double", "float", 0.7 },
    };
    const char *type = whittle_source(d, places->items[0]);
    for (size_t i = 0; i < WHITTLE_COUNT(steps); i++)
        if (strcmp(type, steps[i].from) == 0)
            offer_as(d, places, steps[i].to, chance * steps[i].chance);
    if (strcmp(type, "int") != 0 && strcmp(type, "void") != 0)
        offer_as(d, places, "int", chance);
}

/* `typeof(e)` becomes the type of e, or a type that is written inside it. */
static void offer_for_typeof(whittle_draft *d, const whittle_node *operand)
{
    uint32_t first = operand->first - 2, end = operand->end + 1;
    if (operand->type && operand->type->spelling) {
        whittle_put(d, first, end, "%s", operand->type->spelling);
        whittle_offer(d, 2.5);
    }
    WHITTLE_EACH_INSIDE (node, operand) {
        if (node->kind == WHITTLE_NODE_SPECIFIERS) {
            whittle_cut(d, first, node->first);
            whittle_cut(d, node->end, end);
            whittle_offer(d, 1.5);
        }
    }
    whittle_put(d, first, end, "int");
    whittle_offer(d, 1);
}

void whittle_pass_types(whittle_draft *d)
{
    whittle_items all = { 0 };
    WHITTLE_EACH_NODE (specifiers, d->snapshot, WHITTLE_NODE_SPECIFIERS) {
        if (specifiers->child && specifiers->child->kind > WHITTLE_NODE_ENUM)
            offer_for_typeof(d, specifiers->child);
        whittle_node words = type_words(d, specifiers);
        if (words.first < words.end && specifiers->next)
            whittle_add_range(d, &all, words.first, words.end);
    }

    bool *grouped = WHITTLE_ARRAY(d->arena, bool, all.count);
    for (size_t i = 0; i < all.count; i++) {
        offer_simpler(d, &(whittle_items){ .items = &all.items[i], .count = 1, .capacity = 1 }, 1);
        whittle_items alike = { 0 };
        for (size_t j = i; !grouped[i] && j < all.count; j++)
            if (j > i && whittle_same_tokens(d, all.items[i], all.items[j])) {
                grouped[j] = true;
                WHITTLE_PUSH(d->arena, &alike, all.items[j]);
            }
        if (alike.count) {
            WHITTLE_PUSH(d->arena, &alike, all.items[i]);
            offer_simpler(d, &alike, 0.9);
        }
    }
}
