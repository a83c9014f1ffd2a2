/* The traits of expressions: swizzles, operators, their operands and subscripts. */
#include "oracle/conditions/survey.h"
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

static void add_swizzle(whittle_survey *survey, const whittle_node *member,
                        const whittle_swizzle *own, const whittle_swizzle *other)
{
    if (own->count == other->count && memcmp(own->lanes, other->lanes, own->count) == 0)
        return;
    const char *name = whittle_swizzle_spell(survey->d, other);
    whittle_survey_put(survey, member->op, member->end, name);
    whittle_survey_add(survey, "`.%s`", name);
}

void whittle_survey_swizzles(whittle_survey *survey)
{
    const whittle_draft *d = survey->d;
    WHITTLE_EACH_NODE (member, d->snapshot, WHITTLE_NODE_MEMBER) {
        whittle_swizzle own;
        if (!whittle_swizzle_read(d, member, &own))
            continue;
        whittle_survey_open(survey, "the swizzle `.%s`%s",
                            whittle_spell(d, member->op, member->end),
                            whittle_is_written(d, member) ? " on the left of an assignment" : "");
        whittle_survey_put(survey, member->op - 1, member->end, "");
        whittle_survey_add(survey, "the whole vector");

        unsigned width = whittle_vector_width(d, member->child);
        whittle_swizzle first = own, last = own, reversed = own, one = { .count = 1 };
        for (unsigned i = 0; i < own.count; i++) {
            first.lanes[i] = (uint8_t)i;
            last.lanes[i] = (uint8_t)(WHITTLE_MAX(width, own.count) - own.count + i);
            reversed.lanes[i] = own.lanes[own.count - 1 - i];
        }
        if (own.count != 1)
            add_swizzle(survey, member, &own, &one);
        add_swizzle(survey, member, &own, &first);
        if (width > own.count)
            add_swizzle(survey, member, &own, &last);
        add_swizzle(survey, member, &own, &reversed);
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
static void put_operator(whittle_survey *survey, const whittle_node *node, const char *sign)
{
    const whittle_draft *d = survey->d;
    if (node->kind != WHITTLE_NODE_BINARY) {
        whittle_survey_put(survey, node->op, node->op + 1, sign);
        return;
    }
    bool nested = whittle_binding_needed(d, node) > WHITTLE_BINDS_CONDITIONAL;
    whittle_survey_put(survey, node->first, node->end,
                       whittle_format(d->arena, nested ? "(%s %s %s)" : "%s %s %s",
                                      whittle_operand(d, node->child, WHITTLE_BINDS_PREFIX), sign,
                                      whittle_operand(d, node->child->next, WHITTLE_BINDS_PREFIX)));
}

static void survey_operator(whittle_survey *survey, const whittle_node *node)
{
    const char *sign = whittle_spell(survey->d, node->op, node->op + 1);
    bool unary = node->kind == WHITTLE_NODE_PREFIX || node->kind == WHITTLE_NODE_POSTFIX;
    const char *const *row = unary ? row_of(prefixes, WHITTLE_COUNT(prefixes), sign)
                                   : row_of(siblings, WHITTLE_COUNT(siblings), sign);

    /* A plain assignment and a negative number are not worth a word. */
    if (!row || strcmp(sign, "=") == 0 || (unary && node->child->kind == WHITTLE_NODE_LITERAL))
        return;
    whittle_survey_open(survey, "the operator `%s` in %s", sign,
                        whittle_survey_quote(survey, node));
    for (size_t i = 0, added = 0; i < 6 && row[i] && added < MOST_SIBLINGS; i++) {
        if (strcmp(row[i], sign) == 0)
            continue;
        put_operator(survey, node, row[i]);
        whittle_survey_add(survey, "`%s`", row[i]);
        added++;
    }
}

static void survey_scalar_operand(whittle_survey *survey, const whittle_node *node)
{
    const whittle_draft *d = survey->d;
    const whittle_node *left = node->child, *right = left->next;
    if (!whittle_vector_width(d, left) || !whittle_is_scalar(whittle_inner(right)->type) ||
        whittle_is_operator(d, node, WHITTLE_NODE_BINARY, ","))
        return;
    whittle_survey_open(survey, "a scalar on the right of %s", whittle_survey_quote(survey, node));
    whittle_survey_put(survey, right->first, right->end,
                       whittle_format(d->arena, "(%s)(%s)", whittle_inner(left)->type->spelling,
                                      whittle_source(d, right)));
    whittle_survey_add(survey, "a vector");
}

void whittle_survey_operators(whittle_survey *survey)
{
    static const whittle_node_kind kinds[] = { WHITTLE_NODE_ASSIGN, WHITTLE_NODE_BINARY,
                                               WHITTLE_NODE_PREFIX, WHITTLE_NODE_POSTFIX };
    for (size_t i = 0; i < WHITTLE_COUNT(kinds); i++) {
        WHITTLE_EACH_NODE (node, survey->d->snapshot, kinds[i]) {
            survey_operator(survey, node);
            if (node->child->next)
                survey_scalar_operand(survey, node);
        }
    }
}

void whittle_survey_subscripts(whittle_survey *survey)
{
    WHITTLE_EACH_NODE (node, survey->d->snapshot, WHITTLE_NODE_INDEX) {
        const whittle_node *subscript = node->child->next;
        if (subscript->kind == WHITTLE_NODE_LITERAL || subscript->value)
            continue;
        whittle_survey_open(survey, "a subscript that is not constant in %s",
                            whittle_survey_quote(survey, node));
        whittle_survey_put(survey, subscript->first, subscript->end, "0");
        whittle_survey_add(survey, "a constant");
    }
}
