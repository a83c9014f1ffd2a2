/* Rewrites that keep what a program means, and take from the compiler the room to compute it in
 * another way. */
#include "modes/release/rewrites/rewrites.h"

#include <string.h>

/* What the bits of a double, shifted left by one, are to those of infinity. */
static const struct {
    const char *name, *relation;
} classes[] = { { "isnan", ">" }, { "isinf", "==" }, { "isfinite", "<" }, { "finite", "<" } };

static bool is_intermediate(const whittle_sites *sites, const whittle_node *node)
{
    uint32_t mark = whittle_mark_at(sites->snapshot, node->op);

    /* To C's grammar, `f<T>(x)` is a comparison, and `out << x` a shift. */
    if (node->kind == WHITTLE_NODE_BINARY)
        return whittle_is_in_cxx(sites, node->op) ? whittle_is_arithmetic(sites, node)
                                                  : mark != ',';
    if (node->kind == WHITTLE_NODE_PREFIX && mark == '*')
        return whittle_node_is(node->parent, WHITTLE_NODE_CALL) && node->parent->child != node &&
               !whittle_is_in_cxx(sites, node->op);
    return whittle_is_arithmetic(sites, node) ||
           (node->kind == WHITTLE_NODE_PREFIX && (mark == '-' || mark == '~'));
}

/* a * b  ->  ({ volatile t = a * b; t; })   A volatile object of a class cannot be copied. */
void whittle_site_store(whittle_sites *sites, const whittle_node *expression)
{
    bool cxx = whittle_is_in_cxx(sites, expression->first);

    whittle_site_insert(sites, expression->first,
                        cxx ? "({ auto value_ = (" : "({ volatile __auto_type value_ = (");
    whittle_site_insert(sites, expression->end,
                        cxx ? "); __asm__(\"\" : \"+m\"(value_)); value_; })" : "); value_; })");
}

/* `sum += x` counts as a statement, where its value is not wanted as an lvalue. */
bool whittle_is_arithmetic(const whittle_sites *sites, const whittle_node *node)
{
    const whittle_token *token = &sites->snapshot->tokens[node->op];

    return (node->kind == WHITTLE_NODE_BINARY ||
            (node->kind == WHITTLE_NODE_ASSIGN && node->parent->kind == WHITTLE_NODE_EVALUATE)) &&
           strchr("+-*/", token->at[0]);
}

static void add_temporaries(whittle_sites *sites,
                            bool (*counts)(const whittle_sites *, const whittle_node *))
{
    whittle_nodes bodies = whittle_function_bodies(sites);

    WHITTLE_EACH (body, &bodies)
        WHITTLE_EACH_INSIDE (node, *body)
            if (counts(sites, node) && whittle_is_computed(sites, node, *body)) {
                whittle_sites_add(sites, node->op);
                whittle_site_store(sites, node);
            }
}

void whittle_rewrite_temporaries(whittle_sites *sites)
{
    add_temporaries(sites, is_intermediate);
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
        if (facts[at].symbol && whittle_mark_at(sites->snapshot, at + 1) == '(')
            add_class_test(sites, at);
        else if ((differs || whittle_word_at(sites, at, "==")) && facts[at - 1].symbol &&
                 facts[at - 1].symbol == facts[at + 1].symbol &&
                 whittle_mark_at(sites->snapshot, at - 2) != '.' &&
                 !whittle_word_at(sites, at - 2, "->"))
            add_bit_test(sites, (whittle_range){ .first = at - 1, .end = at + 1 },
                         (whittle_range){ .first = at + 2, .end = at + 2 }, differs ? ">" : "<=");
    }
    add_temporaries(sites, whittle_is_arithmetic);
}
