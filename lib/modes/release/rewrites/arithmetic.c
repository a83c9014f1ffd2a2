/* Rewrites that keep what a program means, and take from the compiler the room to compute it in
 * another way. */
#include "modes/release/rewrites/rewrites.h"

#include "syntax/definitions.h"

#include <string.h>

/* What the bits of a double, shifted left by one, are to those of infinity. */
static const struct {
    const char *name, *relation;
} classes[] = { { "isnan", ">" }, { "isinf", "==" }, { "isfinite", "<" }, { "finite", "<" } };

/* Whether a statement expression may stand there. */
static bool is_computed(const whittle_sites *sites, const whittle_node *node)
{
    for (; node; node = node->parent)
        switch (node->kind) {
        case WHITTLE_NODE_FUNCTION:
            return true;
        case WHITTLE_NODE_DECLARATION:
            if (whittle_node_word(sites->snapshot, node->child, "static") ||
                whittle_node_word(sites->snapshot, node->child, "constexpr"))
                return false;
            break;
        case WHITTLE_NODE_BOUND:
        case WHITTLE_NODE_WIDTH:
        case WHITTLE_NODE_ENUM:
        case WHITTLE_NODE_SIZEOF:
        case WHITTLE_NODE_ASM:
            return false;
        default:
            if (whittle_node_is(node->parent, WHITTLE_NODE_CASE) &&
                whittle_node_is_expression(node))
                return false;
        }
    return false;
}

static bool is_intermediate(const whittle_sites *sites, const whittle_node *node)
{
    uint32_t mark = whittle_mark_at(sites, node->op);
    bool constant = true;

    for (uint32_t at = node->first; at < node->end && constant; at++)
        constant = sites->snapshot->tokens[at].kind != WHITTLE_TOKEN_NAME;
    if (constant)
        return false;
    if (node->kind == WHITTLE_NODE_BINARY)
        return mark != ',';
    if (node->kind == WHITTLE_NODE_PREFIX && mark == '*')
        return whittle_node_is(node->parent, WHITTLE_NODE_CALL) && node->parent->child != node &&
               !whittle_cxx_at(sites, node->op);
    return node->kind == WHITTLE_NODE_PREFIX && (mark == '-' || mark == '~');
}

/* a * b  ->  ({ volatile t = a * b; t; }) */
static void add_temporary(whittle_sites *sites, uint32_t token, uint32_t first, uint32_t end)
{
    bool cxx = whittle_cxx_at(sites, first);

    whittle_sites_add(sites, token);
    whittle_site_insert(sites, first,
                        cxx ? "({ volatile auto value_ = (" : "({ volatile __auto_type value_ = (");
    whittle_site_insert(sites, end, "); value_; })");
}

static bool is_arithmetic(const whittle_sites *sites, const whittle_node *node)
{
    uint32_t mark = whittle_mark_at(sites, node->op);
    return node->kind == WHITTLE_NODE_BINARY &&
           (mark == '+' || mark == '-' || mark == '*' || mark == '/');
}

/* The statement `sum += x;`, by tokens, since a method has no tree. */
static void add_accumulation(whittle_sites *sites, uint32_t name)
{
    const whittle_token *tokens = sites->snapshot->tokens;
    uint32_t before = whittle_mark_at(sites, name - 1), at = name + 1;

    if (tokens[name].kind != WHITTLE_TOKEN_NAME || (tokens[name].flags & WHITTLE_IN_DIRECTIVE) ||
        !(before == ';' || before == '{' || before == '}' || before == ')'))
        return;
    while (whittle_mark_at(sites, at) == '[')
        at = whittle_skip(sites->snapshot, at);
    if (whittle_operator_binding(&tokens[at]) != WHITTLE_BINDS_ASSIGN || tokens[at].size < 2)
        return;
    while (tokens[at].kind != WHITTLE_TOKEN_BORDER && whittle_mark_at(sites, at) != ';' &&
           whittle_mark_at(sites, at) != ')')
        at = whittle_skip(sites->snapshot, at);
    if (whittle_mark_at(sites, at) == ';')
        add_temporary(sites, name, name, at);
}

static void add_temporaries(whittle_sites *sites, bool only_arithmetic)
{
    WHITTLE_EACH_NODE (function, sites->snapshot, WHITTLE_NODE_FUNCTION)
        WHITTLE_EACH_INSIDE (node, function)
            if (is_intermediate(sites, node) && (!only_arithmetic || is_arithmetic(sites, node)) &&
                is_computed(sites, node))
                add_temporary(sites, node->op, node->first, node->end);
    WHITTLE_EACH_SOURCE_TOKEN (at, sites)
        add_accumulation(sites, at);
}

void whittle_rewrite_temporaries(whittle_sites *sites)
{
    add_temporaries(sites, false);
}

/* Puts the test in place of [first, end), around the operand that ends before `close`. */
static void add_bit_test(whittle_sites *sites, whittle_range head, whittle_range tail,
                         const char *relation)
{
    whittle_sites_add(sites, head.first);
    whittle_site_replace(sites, head.first, head.end,
                         "({ volatile union { double value; unsigned long long bits; } number_ = "
                         "{ (double)(");
    whittle_site_replace(
        sites, tail.first, tail.end,
        whittle_format(sites->arena, ") }; number_.bits << 1 %s 0x7ffULL << 53; })", relation));
}

static void add_class_test(whittle_sites *sites, uint32_t at)
{
    const char *name = whittle_spelling(sites, at, at + 1);
    uint32_t close = sites->snapshot->facts[at + 1].partner;
    uint32_t first = whittle_word_at(sites, at - 1, "::") ? at - 2 : at;

    if (whittle_starts_with(name, "__builtin_"))
        name += strlen("__builtin_");
    for (size_t i = 0; i < WHITTLE_COUNT(classes); i++)
        if (strcmp(name, classes[i].name) == 0 && close)
            add_bit_test(sites, (whittle_range){ .first = first, .end = at + 2 },
                         (whittle_range){ .first = close, .end = close + 1 }, classes[i].relation);
}

void whittle_rewrite_ieee(whittle_sites *sites)
{
    const whittle_token_facts *facts = sites->snapshot->facts;

    WHITTLE_EACH_SOURCE_TOKEN (at, sites) {
        bool differs = whittle_word_at(sites, at, "!=");
        if (facts[at].symbol && whittle_mark_at(sites, at + 1) == '(')
            add_class_test(sites, at);
        else if ((differs || whittle_word_at(sites, at, "==")) && facts[at - 1].symbol &&
                 facts[at - 1].symbol == facts[at + 1].symbol &&
                 whittle_mark_at(sites, at - 2) != '.' && !whittle_word_at(sites, at - 2, "->"))
            add_bit_test(sites, (whittle_range){ .first = at - 1, .end = at + 1 },
                         (whittle_range){ .first = at + 2, .end = at + 2 }, differs ? ">" : "<=");
    }
    add_temporaries(sites, true);
}

void whittle_rewrite_functions(whittle_sites *sites)
{
    whittle_definitions functions =
        whittle_definitions_callees_first(sites->arena, sites->snapshot);
    bool gcc = *(const whittle_family *)sites->context == WHITTLE_FAMILY_GCC;

    WHITTLE_EACH (function, &functions) {
        whittle_sites_add(sites, function->token)->meaning = whittle_format(
            sites->arena, "The failure goes away if `%s` is not optimised.", function->name);
        whittle_site_insert(sites, function->attribute,
                            gcc ? "__attribute__((noinline, optimize(\"O0\", \"no-fast-math\"))) "
                                : "__attribute__((noinline, optnone)) ");
        if (!gcc)
            whittle_site_insert(sites, function->body.first + 1,
                                "_Pragma(\"float_control(precise, on)\") ");
    }
}
