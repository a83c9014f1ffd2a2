/* The grammar's cursor, and the rules for text that fits no rule of C. */
#include "syntax/cxx/grammar.h"

uint32_t whittle_grammar_next(const whittle_grammar *g, uint32_t token)
{
    const whittle_token *tokens = g->snapshot->tokens;
    for (token++; token < g->limit; token++)
        if (whittle_token_is_code(&tokens[token]))
            return token;
    return g->limit;
}

const whittle_token *whittle_grammar_token(const whittle_grammar *g, uint32_t token)
{
    return &g->snapshot->tokens[token < g->limit ? token : 0];
}

uint32_t whittle_grammar_mark(const whittle_grammar *g, uint32_t token)
{
    return whittle_token_mark(whittle_grammar_token(g, token));
}

whittle_meaning whittle_grammar_meaning(const whittle_grammar *g, uint32_t token)
{
    /* C23's keyword is a name like any other to older code. */
    whittle_meaning meaning = g->meanings[g->snapshot->facts[token].symbol];
    bool keyword = !meaning && whittle_token_is(&g->snapshot->tokens[token], "bool");
    return keyword ? WHITTLE_MEANS_TYPE : meaning;
}

uint32_t whittle_grammar_take(whittle_grammar *g)
{
    uint32_t token = g->at;
    if (token < g->limit) {
        g->taken = token + 1;
        g->at = whittle_grammar_next(g, token);
    }
    return token;
}

static uint32_t closer_at(const whittle_grammar *g)
{
    uint32_t partner = g->snapshot->facts[g->at].partner;
    return partner > g->at && partner < g->limit ? partner : 0;
}

uint32_t whittle_grammar_skip(whittle_grammar *g)
{
    uint32_t token = g->at;
    if (g->snapshot->cxx)
        whittle_cxx_match_angles(g, token);
    if (closer_at(g))
        g->at = closer_at(g);
    whittle_grammar_take(g);
    return token;
}

void whittle_grammar_skip_to(whittle_grammar *g, const char *marks)
{
    while (g->at < g->limit && !whittle_token_is_one_of(whittle_grammar_token(g, g->at), marks))
        whittle_grammar_skip(g);
}

bool whittle_grammar_accept(whittle_grammar *g, uint32_t mark)
{
    return whittle_grammar_mark(g, g->at) == mark && whittle_grammar_take(g);
}

bool whittle_grammar_accept_word(whittle_grammar *g, const char *word)
{
    return whittle_token_is(whittle_grammar_token(g, g->at), word) && whittle_grammar_take(g);
}

void whittle_grammar_rewind(whittle_grammar *g, uint32_t token)
{
    g->at = token;
    g->taken = WHITTLE_MIN(g->taken, token);
}

uint32_t whittle_grammar_enter(whittle_grammar *g, uint32_t opener)
{
    uint32_t outer_limit = g->limit, closer = closer_at(g);
    if (whittle_grammar_mark(g, g->at) != opener || !closer || g->depth >= WHITTLE_DEEPEST)
        return 0;
    g->depth++;
    g->limit = closer;
    whittle_grammar_take(g);
    return outer_limit;
}

bool whittle_grammar_leave(whittle_grammar *g, uint32_t outer_limit)
{
    bool all_read = g->at == g->limit;
    g->depth--;
    g->at = g->limit;
    g->limit = outer_limit;
    whittle_grammar_take(g);
    return all_read;
}

whittle_growth whittle_grammar_open(whittle_grammar *g, whittle_node_kind kind, uint32_t first)
{
    whittle_node *node = WHITTLE_NEW(g->snapshot->arena, whittle_node);
    *node = (whittle_node){ .kind = kind, .first = first };
    return (whittle_growth){ .node = node, .tail = &node->child };
}

bool whittle_grammar_add(whittle_growth *growth, whittle_node *child)
{
    if (!child)
        return false;

    /* An empty node stands after the last token read, which may be before a comment. */
    if (child->end < growth->node->first)
        child->first = child->end = growth->node->first;
    child->parent = growth->node;
    child->next = NULL;
    growth->node->height = WHITTLE_MAX(growth->node->height, WHITTLE_MIN(child->height + 1, 255));
    *growth->tail = child;
    growth->tail = &child->next;
    return true;
}

whittle_node *whittle_grammar_close(const whittle_grammar *g, const whittle_growth *growth)
{
    whittle_node *node = growth->node;
    node->end = g->taken;
    node->first = WHITTLE_MIN(node->first, node->end);
    return node;
}

void whittle_grammar_commas(whittle_grammar *g, whittle_growth *list, whittle_rule *rule)
{
    while (g->at < g->limit) {
        if (whittle_grammar_accept(g, ','))
            continue;
        uint32_t start = g->at;
        whittle_node *node = rule(g);
        if (!node || (g->at < g->limit && whittle_grammar_mark(g, g->at) != ',')) {
            whittle_grammar_rewind(g, start);
            node = whittle_grammar_piece(g);
        }
        whittle_grammar_add(list, node);
    }
}

bool whittle_grammar_commas_in(whittle_grammar *g, whittle_growth *list, uint32_t opener,
                               whittle_rule *rule)
{
    uint32_t outer = whittle_grammar_enter(g, opener);
    if (outer)
        whittle_grammar_commas(g, list, rule);
    return outer && whittle_grammar_leave(g, outer);
}

static bool holds_items(const whittle_grammar *g)
{
    if (whittle_grammar_mark(g, g->at) != '{' || !closer_at(g))
        return false;
    uint32_t last = whittle_token_mark(&g->snapshot->tokens[closer_at(g) - 1]);
    uint32_t before = whittle_token_mark(&g->snapshot->tokens[g->at - 1]);
    return last == ';' || before == ')' ||
           (before != '=' && before != ',' && before != '{' && last != ',' &&
            (last == '}' || last == '{'));
}

/* Reads one token or bracketed group. True if that was a block. */
static bool add_opaque(whittle_grammar *g, whittle_growth *parent)
{
    if (holds_items(g) && whittle_grammar_add(parent, whittle_grammar_block(g)))
        return true;

    uint32_t first = g->at, outer = whittle_grammar_enter(g, whittle_grammar_mark(g, g->at));
    if (!outer) {
        whittle_grammar_skip(g);
        return false;
    }
    whittle_growth group = whittle_grammar_open(g, WHITTLE_NODE_GROUP, first);
    whittle_grammar_commas(g, &group, whittle_grammar_piece);
    whittle_grammar_leave(g, outer);
    whittle_grammar_add(parent, whittle_grammar_close(g, &group));
    return false;
}

whittle_node *whittle_grammar_piece(whittle_grammar *g)
{
    whittle_growth piece = whittle_grammar_open(g, WHITTLE_NODE_PIECE, g->at);
    while (g->at < g->limit && whittle_grammar_mark(g, g->at) != ',')
        add_opaque(g, &piece);
    return whittle_grammar_close(g, &piece);
}

whittle_node *whittle_grammar_opaque_item(whittle_grammar *g)
{
    whittle_growth item = whittle_grammar_open(g, WHITTLE_NODE_OPAQUE, g->at);
    while (g->at < g->limit && !whittle_grammar_accept(g, ';')) {
        bool call = whittle_grammar_mark(g, g->at) == '(' &&
                    whittle_grammar_next(g, item.node->first) == g->at;
        bool block = add_opaque(g, &item);
        const whittle_token *next = whittle_grammar_token(g, g->at);
        if (block && whittle_token_mark(next) != ';' && whittle_token_mark(next) != ',')
            break;

        /* A macro call that brings its own `;`. */
        if (call && (next->kind == WHITTLE_TOKEN_NAME || next->kind == WHITTLE_TOKEN_KEYWORD))
            break;
    }
    return whittle_grammar_close(g, &item);
}
