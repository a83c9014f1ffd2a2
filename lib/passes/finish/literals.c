/* Makes numbers and characters small and plain.
 *
 *     0x1234UL   ->   0   or   1   or   8   or   128   or   4660
 */
#include "passes/idiom.h"

#include <stdlib.h>
#include <string.h>

static void offer_as(whittle_draft *d, uint32_t token, const char *text, double chance)
{
    const whittle_token *old = &d->tokens[token];
    size_t size = strlen(text);
    if (size < old->size || (size == old->size && memcmp(text, old->at, size) < 0)) {
        whittle_put(d, token, token + 1, "%s", text);
        whittle_offer(d, chance);
    }
}

static void offer_smaller(whittle_draft *d, const whittle_node *node)
{
    const char *text = whittle_source(d, node);
    bool bound =
        node->parent->kind == WHITTLE_NODE_BOUND || node->parent->kind == WHITTLE_NODE_WIDTH;
    bool real = node->type && node->type->kind == WHITTLE_TYPE_FLOAT;

    /* To a program that runs, 0 is the more drastic, and it is no plainer than 1. */
    if (!bound && !(d->situation->runs && strcmp(text, "1") == 0))
        offer_as(d, node->op, "0", d->situation->runs ? 0.5 : 1);
    offer_as(d, node->op, "1", 1);
    if (real) {
        bool single = node->type->size == 4;
        offer_as(d, node->op, single ? "1.f" : "1.", 1);
        offer_as(d, node->op, single ? ".1f" : ".1", 0.7);
    } else if (strlen(text) > 1) {
        unsigned long long value = strtoull(text, NULL, 0);
        offer_as(d, node->op, value % 2 ? "9" : "8", 0.5);

        /* For a failure that needs a large number, the power of two with half the bits. */
        if (value >= 1024)
            offer_as(d, node->op,
                     whittle_format(d->arena, "%llu", 1ULL << (65 - __builtin_clzll(value)) / 2),
                     0.4);
    }
    if (node->value)
        offer_as(d, node->op, node->value, 2);
}

void whittle_pass_literals(whittle_draft *d)
{
    WHITTLE_EACH_NODE (node, d->snapshot, WHITTLE_NODE_LITERAL) {
        whittle_token_kind kind = d->tokens[node->op].kind;
        if (kind == WHITTLE_TOKEN_NUMBER || kind == WHITTLE_TOKEN_CHARACTER)
            offer_smaller(d, node);
    }
}
