/* The statements that C++ adds, and those that it reads otherwise than C. */
#include "syntax/cxx/grammar.h"

static bool follows_type(whittle_grammar *g, const whittle_cxx_name *name)
{
    if (whittle_cxx_is_name(g, g->at) || whittle_cxx_at(g, "const volatile auto"))
        return true;
    unsigned word = whittle_cxx_word(g, name->last);
    if (!whittle_cxx_at(g, "* & &&") ||
        ((word & WHITTLE_WORD_VALUE) && !(word & WHITTLE_WORD_TYPE)))
        return false;
    while (whittle_cxx_at(g, "* & && const __restrict __restrict__"))
        whittle_grammar_take(g);
    return whittle_cxx_is_name(g, whittle_grammar_take(g)) &&
           (whittle_cxx_at(g, "= ; , { [ :") ||
            ((word & WHITTLE_WORD_TYPE) && whittle_cxx_at(g, "(")));
}

static bool at_declaration(whittle_grammar *g)
{
    uint32_t start = g->at;
    whittle_grammar_accept_word(g, "__extension__");
    whittle_grammar_skip_attributes(g);
    whittle_grammar_accept_word(g, "typename");
    const whittle_token *token = whittle_grammar_token(g, g->at);
    unsigned word = whittle_cxx_word(g, g->at);
    whittle_cxx_name name;
    bool declares;
    if (token->keyword == WHITTLE_KEYWORD_TYPE || (word & WHITTLE_WORD_BUILT_IN)) {
        whittle_grammar_take(g);
        declares = !whittle_cxx_at(g, "( {") || whittle_grammar_mark(g, g->at + 1) == '*';
    } else {
        declares = (token->keyword >= WHITTLE_KEYWORD_QUALIFIER &&
                    token->keyword <= WHITTLE_KEYWORD_TYPEOF) ||
                   (word & WHITTLE_WORD_SPECIFIER) ||
                   whittle_cxx_at(g, "using class namespace static_assert _Static_assert") ||
                   (whittle_cxx_read_name(g, &name) && follows_type(g, &name));
    }
    whittle_grammar_rewind(g, start);
    return declares;
}

static whittle_node *variable(whittle_grammar *g)
{
    whittle_cxx_reading r = whittle_cxx_open(g, WHITTLE_NODE_PIECE);
    return whittle_cxx_specifiers(g, &r, true) &&
                   whittle_cxx_declarator(g, &r, WHITTLE_DECL_VARIABLE)
               ? whittle_grammar_close(g, &r.node)
               : NULL;
}

whittle_node *whittle_cxx_condition(whittle_grammar *g)
{
    whittle_growth all = whittle_grammar_open(g, WHITTLE_NODE_PIECE, g->at);
    while (g->at < g->limit) {
        uint32_t start = g->at;
        whittle_node *part = at_declaration(g)        ? variable(g)
                             : whittle_cxx_at(g, "{") ? whittle_grammar_initializer(g)
                                                      : whittle_grammar_expression(g);
        if (part && !part->decl && start == all.node->first && g->at == g->limit)
            return part;
        if (!whittle_grammar_add(&all, part))
            break;
        whittle_grammar_take(g);
    }
    while (g->at < g->limit)
        whittle_grammar_skip(g);
    return whittle_grammar_close(g, &all);
}

static bool at_range_loop(const whittle_grammar *g)
{
    uint32_t open = whittle_grammar_next(g, g->at), semicolons = 0;
    if (!whittle_cxx_at(g, "for") || whittle_grammar_mark(g, open) != '(')
        return false;
    for (uint32_t i = open + 1; i < g->snapshot->facts[open].partner;
         i = whittle_skip(g->snapshot, i))
        semicolons += whittle_grammar_mark(g, i) == ';';
    return semicolons < 2;
}

bool whittle_cxx_handlers(whittle_grammar *g, whittle_growth *node)
{
    while (whittle_grammar_accept_word(g, "catch")) {
        whittle_grammar_skip(g);
        if (!whittle_grammar_add(node, whittle_grammar_block(g)))
            return false;
    }
    return true;
}

static whittle_node *try_block(whittle_grammar *g)
{
    whittle_growth node = whittle_grammar_open(g, WHITTLE_NODE_OPAQUE, whittle_grammar_take(g));
    bool fits =
        whittle_grammar_add(&node, whittle_grammar_block(g)) && whittle_cxx_handlers(g, &node);
    return fits ? whittle_grammar_close(g, &node) : NULL;
}

/* `{ expression } -> concept;` */
static bool at_compound_requirement(const whittle_grammar *g)
{
    const whittle_token *after =
        whittle_grammar_token(g, whittle_grammar_next(g, whittle_skip(g->snapshot, g->at) - 1));
    return whittle_cxx_at(g, "{") &&
           (whittle_token_mark(after) == WHITTLE_ARROW || whittle_token_is(after, "noexcept"));
}

bool whittle_cxx_item(whittle_grammar *g, whittle_node_kind container, whittle_node **out)
{
    if (container == WHITTLE_NODE_UNIT || container == WHITTLE_NODE_CXX) {
        *out = whittle_cxx_declaration(g);
        return true;
    }
    uint32_t record = g->record;
    bool in_block = g->in_block, is_ours = true;
    g->record = 0;
    g->in_block = true;
    if (at_range_loop(g))
        *out = whittle_grammar_statement(g, WHITTLE_NODE_WHILE, container);
    else if (whittle_cxx_at(g, "co_return"))
        *out = whittle_grammar_statement(g, WHITTLE_NODE_RETURN, container);
    else if (whittle_cxx_at(g, "try"))
        *out = try_block(g);
    else if (at_compound_requirement(g))
        *out = NULL;
    else if (at_declaration(g))
        *out = whittle_cxx_declaration(g);
    else
        is_ours = false;
    g->record = record;
    g->in_block = in_block;
    return is_ours;
}
