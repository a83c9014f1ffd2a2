/* The expressions that C++ adds. A name takes in its qualifiers and template arguments, and a
 * conversion such as `T(x)`, `T{ x }` or `static_cast<T>(x)` is a CALL. */
#include "syntax/cxx/grammar.h"

static whittle_node *lambda(whittle_grammar *g)
{
    whittle_cxx_reading r = whittle_cxx_open(g, WHITTLE_NODE_EXPRESSION);
    whittle_decl *decl = whittle_cxx_declare(g, &r, WHITTLE_DECL_FUNCTION);
    decl->flags = WHITTLE_DECL_LAMBDA | WHITTLE_DECL_DEDUCED;
    r.node.node->op = whittle_grammar_skip(g);
    g->in_lambda_head = true;
    bool generic = whittle_cxx_match_angles(g, g->at);
    g->in_lambda_head = false;
    if ((generic && !whittle_cxx_template_parameters(g, &r, decl)) ||
        (whittle_cxx_at(g, "(") && !whittle_cxx_parameters(g, &r, decl)) ||
        !whittle_cxx_function_tail(g, &r, decl))
        return NULL;
    decl->end = g->taken;
    return whittle_grammar_close(g, &r.node);
}

/* Its parameters and requirements are described as those of a lambda. */
static whittle_node *requirements(whittle_grammar *g)
{
    whittle_cxx_reading r = whittle_cxx_open(g, WHITTLE_NODE_EXPRESSION);
    whittle_decl *decl = whittle_cxx_declare(g, &r, WHITTLE_DECL_FUNCTION);
    decl->flags = WHITTLE_DECL_LAMBDA;
    r.node.node->op = whittle_grammar_take(g);
    if (whittle_cxx_at(g, "(") && !whittle_cxx_parameters(g, &r, decl))
        return NULL;
    bool fits = whittle_grammar_add(&r.node, whittle_grammar_block(g));
    decl->end = g->taken;
    return fits ? whittle_grammar_close(g, &r.node) : NULL;
}

bool whittle_cxx_operand(whittle_grammar *g, whittle_node **out)
{
    const whittle_token *token = whittle_grammar_token(g, g->at);
    uint32_t mark = whittle_token_mark(token);
    if (mark == '[' || whittle_token_is(token, "requires")) {
        *out = mark ? lambda(g) : requirements(g);
        return true;
    }
    if ((token->kind != WHITTLE_TOKEN_NAME && token->keyword != WHITTLE_KEYWORD_TYPE &&
         mark != WHITTLE_SCOPE && mark != WHITTLE_DOTS) ||
        whittle_grammar_token(g, whittle_grammar_next(g, g->at))->kind == WHITTLE_TOKEN_STRING)
        return false;

    whittle_growth node = whittle_grammar_open(g, WHITTLE_NODE_NAME, g->at);
    whittle_cxx_name name;
    whittle_grammar_accept_word(g, "typename");
    node.node->op = g->at;
    if (whittle_cxx_at(g, "true false nullptr ...")) {
        node.node->kind = WHITTLE_NODE_LITERAL;
        whittle_grammar_take(g);
    } else if (whittle_cxx_is_name(g, g->at) || whittle_cxx_at(g, ":: operator decltype")) {
        if (!whittle_cxx_read_name(g, &name)) {
            *out = NULL;
            return true;
        }
        node.node->op = name.last ? name.last : node.node->op;
    } else {
        whittle_grammar_take(g);
        if (whittle_cxx_match_angles(g, g->at))
            whittle_grammar_skip(g);
    }
    *out = whittle_grammar_close(g, &node);
    return true;
}

static whittle_node *allocation(whittle_grammar *g, whittle_growth *node)
{
    if (whittle_cxx_at(g, "("))
        whittle_grammar_skip(g);
    whittle_cxx_skip_type(g);
    while (whittle_cxx_at(g, "["))
        whittle_grammar_skip(g);
    if (whittle_cxx_at(g, "( {"))
        whittle_grammar_add(node, whittle_grammar_list(g, whittle_grammar_mark(g, g->at)));
    return whittle_grammar_close(g, node);
}

/* `(T)x`, where T is known as a type. */
static bool skip_cast(whittle_grammar *g)
{
    uint32_t start = g->at, outer = whittle_grammar_enter(g, '(');
    if (!outer)
        return false;
    bool surely = whittle_cxx_skip_type(g), is_empty = g->at == whittle_grammar_next(g, start);
    if (surely && whittle_cxx_at(g, "(") && whittle_grammar_mark(g, g->at + 1) == '*')
        g->at = g->limit;
    bool is_type = whittle_grammar_leave(g, outer) && !is_empty;
    const whittle_token *next = whittle_grammar_token(g, g->at);
    if (is_type && g->at < g->limit &&
        (whittle_token_mark(next) ? surely && whittle_cxx_at(g, "( { [ * & + - ~ ! ++ -- ::")
                                  : !whittle_cxx_at(g, "and or")))
        return true;
    whittle_grammar_rewind(g, start);
    return false;
}

bool whittle_cxx_prefixed(whittle_grammar *g, whittle_node **out)
{
    uint32_t start = g->at;
    const whittle_token *token = whittle_grammar_token(g, start);
    const whittle_token *next = whittle_grammar_token(g, whittle_grammar_next(g, start));
    const whittle_token *word = whittle_token_mark(token) == WHITTLE_SCOPE ? next : token;
    bool measures = token->keyword == WHITTLE_KEYWORD_SIZEOF &&
                    (whittle_token_mark(next) == '(' || whittle_token_mark(next) == WHITTLE_DOTS);
    if (!measures && !whittle_token_is(word, "new") && !whittle_token_is(word, "delete") &&
        !whittle_cxx_at(g, "throw co_await co_yield not") && !skip_cast(g))
        return false;

    whittle_growth node = whittle_grammar_open(g, WHITTLE_NODE_PREFIX, start);
    node.node->op = start;
    if (g->at != start) {
        whittle_growth type = whittle_grammar_open(g, WHITTLE_NODE_PIECE, start);
        node.node->kind = WHITTLE_NODE_CAST;
        whittle_grammar_add(&node, whittle_grammar_close(g, &type));
    } else {
        whittle_grammar_accept(g, WHITTLE_SCOPE);
        whittle_grammar_take(g);
    }
    if (measures || whittle_token_is(word, "new") ||
        (whittle_token_is(word, "throw") && whittle_cxx_at(g, ";"))) {
        node.node->kind = WHITTLE_NODE_EXPRESSION;
        whittle_grammar_accept(g, WHITTLE_DOTS);
        if (measures)
            whittle_grammar_skip(g);
        *out =
            whittle_token_is(word, "new") ? allocation(g, &node) : whittle_grammar_close(g, &node);
        return true;
    }
    if (whittle_token_is(word, "delete") && whittle_cxx_at(g, "["))
        whittle_grammar_skip(g);
    whittle_node *operand =
        whittle_cxx_at(g, "{") ? whittle_grammar_initializer(g) : whittle_grammar_operand(g);
    *out = whittle_grammar_add(&node, operand) ? whittle_grammar_close(g, &node) : NULL;
    return true;
}

bool whittle_cxx_at_suffix(const whittle_grammar *g, const whittle_node *operand)
{
    return whittle_cxx_at(g, ". -> ... <<<") ||
           (operand->kind == WHITTLE_NODE_NAME && whittle_cxx_at(g, "{"));
}

bool whittle_cxx_suffix(whittle_grammar *g, whittle_growth *node)
{
    node->node->kind = WHITTLE_NODE_EXPRESSION;
    if (whittle_grammar_accept(g, WHITTLE_DOTS))
        return true;
    if (whittle_grammar_accept_word(g, "<<<")) {
        while (g->at < g->limit && !whittle_cxx_at(g, ">>>"))
            whittle_grammar_skip(g);
        return whittle_grammar_accept_word(g, ">>>");
    }
    if (whittle_cxx_at(g, "{")) {
        node->node->kind = WHITTLE_NODE_CALL;
        return whittle_grammar_commas_in(g, node, '{', whittle_grammar_argument);
    }
    whittle_cxx_name name;
    node->node->kind = WHITTLE_NODE_MEMBER;
    if (!whittle_grammar_take(g) || !whittle_cxx_read_name(g, &name))
        return false;
    node->node->op = name.last;
    return name.last;
}
