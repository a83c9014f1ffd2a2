/* The grammar of expressions and initialisers. */
#include "syntax/cxx/grammar.h"

enum {
    LONGEST_CHAIN = 32
};

static whittle_node *binary(whittle_grammar *g, int weakest);
static whittle_node *unary(whittle_grammar *g);

/* Runs a rule one level deeper. */
static whittle_node *nested(whittle_grammar *g, whittle_rule *rule)
{
    if (g->depth >= WHITTLE_DEEPEST)
        return NULL;
    g->depth++;
    whittle_node *node = rule(g);
    g->depth--;
    return node;
}

static whittle_node *bracketed(whittle_grammar *g, uint32_t opener, whittle_rule *rule)
{
    uint32_t outer = whittle_grammar_enter(g, opener);
    if (!outer)
        return NULL;
    whittle_node *node = rule(g);
    return whittle_grammar_leave(g, outer) ? node : NULL;
}

static whittle_node *designation(whittle_grammar *g)
{
    uint32_t mark = whittle_grammar_mark(g, g->at);
    if (mark != '.' && (mark != '[' || g->snapshot->cxx))
        return whittle_grammar_initializer(g);
    whittle_growth node = whittle_grammar_open(g, WHITTLE_NODE_DESIGNATION, g->at);
    while ((mark = whittle_grammar_mark(g, g->at)) == '.' || mark == '[') {
        whittle_grammar_accept(g, '.');
        whittle_grammar_skip(g);
    }
    node.node->op = g->at;
    if (!whittle_grammar_accept(g, '=') ||
        !whittle_grammar_add(&node, whittle_grammar_initializer(g)))
        return NULL;
    return whittle_grammar_close(g, &node);
}

whittle_node *whittle_grammar_list(whittle_grammar *g, uint32_t opener)
{
    uint32_t first = g->at, outer = whittle_grammar_enter(g, opener);
    if (!outer)
        return NULL;
    whittle_growth list = whittle_grammar_open(g, WHITTLE_NODE_LIST, first);
    whittle_grammar_commas(g, &list, designation);
    whittle_grammar_leave(g, outer);
    return whittle_grammar_close(g, &list);
}

whittle_node *whittle_grammar_initializer(whittle_grammar *g)
{
    whittle_node *list = whittle_grammar_list(g, '{');
    return list ? list : whittle_grammar_assignment(g);
}

/* Macros and built-ins take types as arguments. */
whittle_node *whittle_grammar_argument(whittle_grammar *g)
{
    if (g->snapshot->cxx)
        return designation(g);
    return whittle_grammar_starts_type(g, g->at) ? whittle_grammar_type_name(g)
                                                 : whittle_grammar_assignment(g);
}

/* A name that nothing here declares comes from a header, and is a type if an operand follows. */
static bool at_cast(const whittle_grammar *g)
{
    uint32_t inside = whittle_grammar_next(g, g->at), closer = g->snapshot->facts[g->at].partner;
    if (whittle_grammar_mark(g, g->at) != '(' || closer <= g->at || g->snapshot->cxx)
        return false;
    if (whittle_grammar_starts_type(g, inside))
        return true;
    if (whittle_grammar_token(g, inside)->kind != WHITTLE_TOKEN_NAME ||
        whittle_grammar_meaning(g, inside) != WHITTLE_MEANS_UNKNOWN ||
        whittle_grammar_next(g, inside) != closer)
        return false;
    const whittle_token *after = whittle_grammar_token(g, whittle_grammar_next(g, closer));
    return whittle_token_mark(after) ? whittle_token_is_one_of(after, "({~!")
                                     : after->kind != WHITTLE_TOKEN_BORDER;
}

static whittle_node *primary(whittle_grammar *g)
{
    whittle_node *added;
    if (g->snapshot->cxx && whittle_cxx_operand(g, &added))
        return added;
    whittle_token_kind kind = whittle_grammar_token(g, g->at)->kind;
    whittle_growth node = whittle_grammar_open(g, WHITTLE_NODE_LITERAL, g->at);
    node.node->op = g->at;

    if (whittle_grammar_mark(g, g->at) == '(') {
        bool block = whittle_grammar_mark(g, whittle_grammar_next(g, g->at)) == '{';
        node.node->kind = block ? WHITTLE_NODE_STATEMENT_VALUE : WHITTLE_NODE_PARENTHESES;
        whittle_rule *rule = block ? whittle_grammar_block : whittle_grammar_expression;
        return whittle_grammar_add(&node, bracketed(g, '(', rule)) ? whittle_grammar_close(g, &node)
                                                                   : NULL;
    }
    if (kind != WHITTLE_TOKEN_NAME &&
        (kind < WHITTLE_TOKEN_NUMBER || kind > WHITTLE_TOKEN_CHARACTER))
        return NULL;
    whittle_grammar_take(g);

    /* Strings join each other, and the macros among them. */
    whittle_token_kind next = whittle_grammar_token(g, g->at)->kind;
    if (kind == WHITTLE_TOKEN_STRING ||
        (kind == WHITTLE_TOKEN_NAME && next == WHITTLE_TOKEN_STRING)) {
        for (; next == WHITTLE_TOKEN_STRING || next == WHITTLE_TOKEN_NAME;
             next = whittle_grammar_token(g, g->at)->kind)
            whittle_grammar_take(g);
    } else if (kind == WHITTLE_TOKEN_NAME) {
        node.node->kind = WHITTLE_NODE_NAME;
    }
    return whittle_grammar_close(g, &node);
}

static bool is_step(uint32_t mark)
{
    return mark == WHITTLE_PAIR('+', '+') || mark == WHITTLE_PAIR('-', '-');
}

static bool suffix(whittle_grammar *g, whittle_growth *node, uint32_t mark)
{
    if (mark == '[') {
        node->node->kind = WHITTLE_NODE_INDEX;
        return whittle_grammar_add(node, bracketed(g, '[', whittle_grammar_expression));
    }
    if (mark == '(') {
        node->node->kind = WHITTLE_NODE_CALL;
        return whittle_grammar_commas_in(g, node, '(', whittle_grammar_argument);
    }
    whittle_grammar_take(g);
    if (is_step(mark))
        return true;
    node->node->kind = WHITTLE_NODE_MEMBER;
    node->node->op = g->at;
    return whittle_grammar_token(g, whittle_grammar_take(g))->kind == WHITTLE_TOKEN_NAME;
}

static whittle_node *postfix(whittle_grammar *g, whittle_node *operand)
{
    while (operand) {
        uint32_t mark = whittle_grammar_mark(g, g->at);
        bool added = g->snapshot->cxx && whittle_cxx_at_suffix(g, operand);
        if (!added && mark != '[' && mark != '(' && mark != '.' && mark != WHITTLE_PAIR('-', '>') &&
            !is_step(mark))
            return operand;
        if (operand->height >= WHITTLE_DEEPEST)
            break;
        whittle_growth node = whittle_grammar_open(g, WHITTLE_NODE_POSTFIX, operand->first);
        node.node->op = g->at;
        whittle_grammar_add(&node, operand);
        bool fits = added ? whittle_cxx_suffix(g, &node) : suffix(g, &node, mark);
        operand = fits ? whittle_grammar_close(g, &node) : NULL;
    }
    return NULL;
}

static whittle_node *cast(whittle_grammar *g)
{
    whittle_growth node = whittle_grammar_open(g, WHITTLE_NODE_CAST, g->at);
    node.node->op = g->at;
    if (!whittle_grammar_add(&node, bracketed(g, '(', whittle_grammar_type_name)))
        return NULL;
    if (whittle_grammar_mark(g, g->at) != '{')
        return whittle_grammar_add(&node, nested(g, unary)) ? whittle_grammar_close(g, &node)
                                                            : NULL;
    node.node->kind = WHITTLE_NODE_COMPOUND;
    return whittle_grammar_add(&node, whittle_grammar_initializer(g))
               ? postfix(g, whittle_grammar_close(g, &node))
               : NULL;
}

static whittle_node *unary(whittle_grammar *g)
{
    whittle_node *added;
    if (g->snapshot->cxx && whittle_cxx_prefixed(g, &added))
        return added;
    if (at_cast(g))
        return cast(g);
    const whittle_token *token = whittle_grammar_token(g, g->at);
    uint32_t mark = whittle_token_mark(token);
    bool size = token->keyword == WHITTLE_KEYWORD_SIZEOF;
    if (!size && token->keyword != WHITTLE_KEYWORD_PREFIX && !is_step(mark) &&
        mark != WHITTLE_PAIR('&', '&') && !whittle_token_is_one_of(token, "*&+-~!"))
        return postfix(g, primary(g));

    whittle_growth node =
        whittle_grammar_open(g, size ? WHITTLE_NODE_SIZEOF : WHITTLE_NODE_PREFIX, g->at);
    node.node->op = whittle_grammar_take(g);
    whittle_node *operand =
        size && at_cast(g) ? bracketed(g, '(', whittle_grammar_type_name) : nested(g, unary);
    return whittle_grammar_add(&node, operand) ? whittle_grammar_close(g, &node) : NULL;
}

whittle_node *whittle_grammar_operand(whittle_grammar *g)
{
    return nested(g, unary);
}

static bool right_side(whittle_grammar *g, whittle_growth *node, int binding)
{
    if (binding == WHITTLE_BINDS_ASSIGN) {
        node->node->kind = WHITTLE_NODE_ASSIGN;
        return whittle_grammar_add(node, nested(g, g->snapshot->cxx ? whittle_grammar_initializer
                                                                    : whittle_grammar_assignment));
    }
    if (binding != WHITTLE_BINDS_CONDITIONAL)
        return whittle_grammar_add(node, binary(g, binding + 1));

    node->node->kind = WHITTLE_NODE_CONDITIONAL;
    bool middle = whittle_grammar_mark(g, g->at) == ':' ||
                  whittle_grammar_add(node, nested(g, whittle_grammar_expression));
    return middle && whittle_grammar_accept(g, ':') &&
           whittle_grammar_add(node, nested(g, whittle_grammar_constant));
}

/* Each operator stands before the operand of its index, and the first after `left`. */
static whittle_node *halve(whittle_node *left, whittle_node *const *operators,
                           whittle_node *const *operands, size_t count)
{
    if (!count)
        return left;
    size_t middle = count / 2;
    whittle_node *node = operators[middle];
    left = halve(left, operators, operands, middle);
    whittle_node *right =
        halve(operands[middle], operators + middle + 1, operands + middle + 1, count - middle - 1);
    *node = (whittle_node){
        .kind = node->kind, .first = left->first, .end = right->end, .op = node->op
    };
    whittle_growth growth = { .node = node, .tail = &node->child };
    whittle_grammar_add(&growth, left);
    whittle_grammar_add(&growth, right);
    return node;
}

/* A chain such as a + b + ... + z leans left. In halves it is shallow, and quick to cut down. */
static whittle_node *balance(whittle_grammar *g, whittle_node *chain, size_t count)
{
    whittle_arena *scratch = whittle_arena_new(g->snapshot->arena);
    whittle_node **operators = WHITTLE_ARRAY(scratch, whittle_node *, 2 * count);
    for (size_t i = count; i-- > 0; chain = chain->child) {
        operators[i] = chain;
        operators[count + i] = chain->child->next;
    }
    chain = halve(chain, operators, operators + count, count);
    whittle_arena_free(scratch);
    return chain;
}

static int binding_at(const whittle_grammar *g)
{
    return whittle_operator_binding(whittle_grammar_token(g, g->at));
}

/* Applies to `left` the run of operators at hand that bind equally. */
static whittle_node *extend(whittle_grammar *g, whittle_node *left)
{
    size_t count = 0;
    for (int binding = binding_at(g); binding_at(g) == binding; count++) {
        whittle_growth node = whittle_grammar_open(g, WHITTLE_NODE_BINARY, left->first);
        node.node->op = whittle_grammar_take(g);
        whittle_grammar_add(&node, left);
        if (!right_side(g, &node, binding))
            return NULL;
        left = whittle_grammar_close(g, &node);
    }
    return count > LONGEST_CHAIN ? balance(g, left, count) : left;
}

static whittle_node *binary(whittle_grammar *g, int weakest)
{
    whittle_node *left = unary(g);
    while (left && binding_at(g) >= weakest)
        left = left->height < WHITTLE_DEEPEST ? extend(g, left) : NULL;
    return left;
}

whittle_node *whittle_grammar_expression(whittle_grammar *g)
{
    return binary(g, WHITTLE_BINDS_COMMA);
}

whittle_node *whittle_grammar_assignment(whittle_grammar *g)
{
    return binary(g, WHITTLE_BINDS_ASSIGN);
}

whittle_node *whittle_grammar_constant(whittle_grammar *g)
{
    return binary(g, WHITTLE_BINDS_CONDITIONAL);
}
