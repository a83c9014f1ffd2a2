/* The traits of expressions: swizzles, operators, their operands and subscripts. */
#include "diagnose/conditions/census.h"
#include "passes/opencl/lanes.h"

#include <string.h>

/* An operator is varied within the first row that has it. */
static const char *const siblings[][6] = {
    { "+", "-", "*", "/" },
    { "%", "/", "*" },
    { "&", "|", "^" },
    { "<<", ">>", "*" },
    { "<", ">=", "==", "!=", ">", "<=" },
    { "&&", "||", "&" },
    { "=", "+=", "-=", "*=", "/=" },
    { "=", "%=", "/=" },
    { "=", "&=", "|=", "^=" },
    { "=", "<<=", ">>=" },
};
static const char *const prefixes[][6] = { { "-", "~", "!" }, { "++", "--" } };

enum {
    MOST_SIBLINGS = 4
};

static void add_swizzle(whittle_census *census, const whittle_node *member,
                        const whittle_swizzle *own, const whittle_swizzle *other)
{
    if (own->count == other->count && memcmp(own->lanes, other->lanes, own->count) == 0)
        return;
    const char *name = whittle_swizzle_spell(census->d, other);
    whittle_census_put(census, member->op, member->end, name);
    whittle_census_add(census, "`.%s`", name);
}

void whittle_census_swizzles(whittle_census *census)
{
    const whittle_draft *d = census->d;
    WHITTLE_EACH_NODE (member, d->snapshot, WHITTLE_NODE_MEMBER) {
        whittle_swizzle own;
        if (!whittle_swizzle_read(d, member, &own))
            continue;
        whittle_census_open(census, "the swizzle `.%s`%s",
                            whittle_spell(d, member->op, member->end),
                            whittle_is_written(d, member) ? " on the left of an assignment" : "");
        whittle_census_put(census, member->op - 1, member->end, whittle_swizzle_absence(d, member));
        whittle_census_add(census, "the whole vector");

        unsigned width = own.source.width;
        whittle_swizzle first = own, last = own, reversed = own, one = { .count = 1 };
        for (unsigned i = 0; i < own.count; i++) {
            first.lanes[i] = (uint8_t)i;
            last.lanes[i] = (uint8_t)(WHITTLE_MAX(width, own.count) - own.count + i);
            reversed.lanes[i] = own.lanes[own.count - 1 - i];
        }
        if (own.count != 1)
            add_swizzle(census, member, &own, &one);
        add_swizzle(census, member, &own, &first);
        if (width > own.count)
            add_swizzle(census, member, &own, &last);
        add_swizzle(census, member, &own, &reversed);
    }
}

static const char *const *row_of(const char *const (*rows)[6], size_t count, const char *sign)
{
    for (size_t row = 0; row < count; row++)
        for (size_t i = 0; i < 6 && rows[row][i]; i++)
            if (strcmp(rows[row][i], sign) == 0)
                return rows[row];
    return NULL;
}

/* Parentheses keep the tree as it is, whatever the new operator's precedence. */
static void put_operator(whittle_census *census, const whittle_node *node, const char *sign)
{
    const whittle_draft *d = census->d;
    if (node->kind != WHITTLE_NODE_BINARY) {
        whittle_census_put(census, node->op, node->op + 1, sign);
        return;
    }
    bool nested = whittle_binding_needed(d, node) > WHITTLE_BINDS_CONDITIONAL;
    whittle_census_put(census, node->first, node->end,
                       whittle_format(d->arena, nested ? "(%s %s %s)" : "%s %s %s",
                                      whittle_operand(d, node->child, WHITTLE_BINDS_PREFIX), sign,
                                      whittle_operand(d, node->child->next, WHITTLE_BINDS_PREFIX)));
}

static void note_operator(whittle_census *census, const whittle_node *node)
{
    const char *sign = whittle_spell(census->d, node->op, node->op + 1);
    bool unary = node->kind == WHITTLE_NODE_PREFIX || node->kind == WHITTLE_NODE_POSTFIX;
    const char *const *row = unary ? row_of(prefixes, WHITTLE_COUNT(prefixes), sign)
                                   : row_of(siblings, WHITTLE_COUNT(siblings), sign);

    /* A plain assignment and a negative number are not worth a word. */
    if (!row || strcmp(sign, "=") == 0 || (unary && node->child->kind == WHITTLE_NODE_LITERAL))
        return;
    whittle_census_open(census, "the operator `%s` in %s", sign,
                        whittle_census_quote(census, node));
    for (size_t i = 0, added = 0; i < 6 && row[i] && added < MOST_SIBLINGS; i++) {
        if (strcmp(row[i], sign) == 0)
            continue;
        put_operator(census, node, row[i]);
        whittle_census_add(census, "`%s`", row[i]);
        added++;
    }
}

static void note_scalar_operand(whittle_census *census, const whittle_node *node)
{
    const whittle_draft *d = census->d;
    const whittle_node *left = node->child, *right = left->next;
    if (!whittle_vector_width(d, left) || !whittle_is_scalar(whittle_inner(right)->type) ||
        whittle_is_operator(d, node, WHITTLE_NODE_BINARY, ","))
        return;
    whittle_census_open(census, "a scalar on the right of %s", whittle_census_quote(census, node));
    whittle_census_put(census, right->first, right->end,
                       whittle_format(d->arena, "(%s)(%s)", whittle_inner(left)->type->spelling,
                                      whittle_source(d, right)));
    whittle_census_add(census, "a vector");
}

void whittle_census_operators(whittle_census *census)
{
    static const whittle_node_kind kinds[] = { WHITTLE_NODE_ASSIGN, WHITTLE_NODE_BINARY,
                                               WHITTLE_NODE_PREFIX, WHITTLE_NODE_POSTFIX };
    for (size_t i = 0; i < WHITTLE_COUNT(kinds); i++) {
        WHITTLE_EACH_NODE (node, census->d->snapshot, kinds[i]) {
            note_operator(census, node);
            if (node->child->next)
                note_scalar_operand(census, node);
        }
    }
}

void whittle_census_subscripts(whittle_census *census)
{
    WHITTLE_EACH_NODE (node, census->d->snapshot, WHITTLE_NODE_INDEX) {
        const whittle_node *subscript = node->child->next;
        if (subscript->kind == WHITTLE_NODE_LITERAL || subscript->value)
            continue;
        whittle_census_open(census, "a subscript that is not constant in %s",
                            whittle_census_quote(census, node));
        whittle_census_put(census, subscript->first, subscript->end, "0");
        whittle_census_add(census, "a constant");
    }
}
