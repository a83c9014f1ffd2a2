/* The grammar of statements and blocks. */
#include "syntax/cxx/grammar.h"

static whittle_node *item(whittle_grammar *g, whittle_node_kind container);

void whittle_grammar_end_scope(whittle_grammar *g, size_t shadows)
{
    while (g->shadows.count > shadows) {
        whittle_shadow shadow = g->shadows.items[--g->shadows.count];
        g->meanings[shadow.symbol] = shadow.meaning;
    }
}

void whittle_grammar_items(whittle_grammar *g, whittle_growth *list)
{
    bool was_in_record = g->in_record;
    g->in_record = list->node->kind == WHITTLE_NODE_RECORD;
    while (g->at < g->limit)
        whittle_grammar_add(list, item(g, list->node->kind));
    g->in_record = was_in_record;
}

/* A block gets a new parent, which spoils the blocks that held it in an earlier reading. */
static whittle_node *reuse(whittle_grammar *g, whittle_node *block)
{
    for (const whittle_node *above = block->parent; above; above = above->parent)
        if (g->blocks[above->first] == above)
            g->blocks[above->first] = NULL;
    block->parent = NULL;
    return block;
}

whittle_node *whittle_grammar_block(whittle_grammar *g)
{
    uint32_t first = g->at;
    if (first < g->limit && g->blocks[first])
        return reuse(g, g->blocks[whittle_grammar_skip(g)]);

    uint32_t outer = whittle_grammar_enter(g, '{');
    if (!outer)
        return NULL;
    size_t scope = g->shadows.count;
    whittle_growth block = whittle_grammar_open(g, WHITTLE_NODE_BLOCK, first);
    whittle_grammar_items(g, &block);
    whittle_grammar_leave(g, outer);
    whittle_grammar_end_scope(g, scope);
    return g->blocks[first] = whittle_grammar_close(g, &block);
}

static bool add_body(whittle_grammar *g, whittle_growth *node)
{
    if (g->at == g->limit || g->depth >= WHITTLE_DEEPEST)
        return false;
    g->depth++;
    whittle_grammar_add(node, item(g, node->node->kind));
    g->depth--;
    return true;
}

/* An expression that does not fit is kept as a PIECE, which saves the statement around it. */
static void add_clause(whittle_grammar *g, whittle_growth *node)
{
    uint32_t start = g->at, outer = g->limit;
    whittle_grammar_skip_to(g, ";");
    g->limit = g->at;
    whittle_grammar_rewind(g, start);

    whittle_node *clause = whittle_grammar_expression(g);
    if (!clause || g->at < g->limit) {
        whittle_growth rest = whittle_grammar_open(
            g, start < g->limit ? WHITTLE_NODE_PIECE : WHITTLE_NODE_ABSENT, start);
        for (whittle_grammar_rewind(g, start); g->at < g->limit;)
            whittle_grammar_skip(g);
        clause = whittle_grammar_close(g, &rest);
    }
    g->limit = outer;
    whittle_grammar_add(node, clause);
}

static bool add_head(whittle_grammar *g, whittle_growth *node)
{
    whittle_grammar_accept_word(g, "constexpr");
    uint32_t outer = whittle_grammar_enter(g, '(');
    if (!outer)
        return false;
    bool fits = true;
    if (node->node->kind == WHITTLE_NODE_FOR) {
        fits = add_body(g, node);
        add_clause(g, node);
        fits &= whittle_grammar_accept(g, ';');
    }
    if (g->snapshot->cxx && node->node->kind != WHITTLE_NODE_FOR)
        whittle_grammar_add(node, whittle_cxx_condition(g));
    else
        add_clause(g, node);
    return whittle_grammar_leave(g, outer) && fits;
}

/* [name] "constraint" (expression), a clobber or a label. */
static whittle_node *asm_operand(whittle_grammar *g)
{
    whittle_growth node = whittle_grammar_open(g, WHITTLE_NODE_OPERAND, g->at);
    while (g->at < g->limit && whittle_grammar_mark(g, g->at) != ',')
        if (!whittle_grammar_commas_in(g, &node, '(', whittle_grammar_assignment))
            whittle_grammar_skip(g);
    return whittle_grammar_close(g, &node);
}

static bool add_asm(whittle_grammar *g, whittle_growth *node)
{
    while (whittle_grammar_token(g, g->at)->keyword)
        whittle_grammar_take(g);
    uint32_t outer = whittle_grammar_enter(g, '(');
    if (!outer)
        return false;
    for (uint32_t closer = g->limit; g->at < closer; g->limit = closer) {
        whittle_growth section = whittle_grammar_open(g, WHITTLE_NODE_SECTION, g->at);
        whittle_grammar_accept(g, ':');
        uint32_t start = g->at;
        whittle_grammar_skip_to(g, ":");
        g->limit = g->at;
        whittle_grammar_rewind(g, start);
        whittle_grammar_commas(g, &section, asm_operand);
        whittle_grammar_add(node, whittle_grammar_close(g, &section));
    }
    return whittle_grammar_leave(g, outer) && whittle_grammar_accept(g, ';');
}

static bool add_case(whittle_grammar *g, whittle_growth *node)
{
    if (whittle_grammar_mark(g, g->at) == ':')
        return true;
    return whittle_grammar_add(node, whittle_grammar_constant(g)) &&
           (!whittle_grammar_accept_word(g, "...") ||
            whittle_grammar_add(node, whittle_grammar_constant(g)));
}

static bool at_braced_value(const whittle_grammar *g)
{
    return g->snapshot->cxx && whittle_grammar_mark(g, g->at) == '{';
}

/* All of a statement but its first word. */
static bool add_parts(whittle_grammar *g, whittle_growth *node, bool in_block)
{
    switch (node->node->kind) {
    case WHITTLE_NODE_IF:
        return add_head(g, node) && add_body(g, node) &&
               (!whittle_grammar_accept_word(g, "else") || add_body(g, node));
    case WHITTLE_NODE_DO:
        return add_body(g, node) && whittle_grammar_accept_word(g, "while") && add_head(g, node) &&
               whittle_grammar_accept(g, ';');
    case WHITTLE_NODE_CASE:
    case WHITTLE_NODE_LABEL:
        return add_case(g, node) && whittle_grammar_accept(g, ':') &&
               (in_block || add_body(g, node));
    case WHITTLE_NODE_GOTO:
        node->node->op = g->at;
        return whittle_grammar_token(g, whittle_grammar_take(g))->kind == WHITTLE_TOKEN_NAME &&
               whittle_grammar_accept(g, ';');
    case WHITTLE_NODE_JUMP:
        return whittle_grammar_accept(g, ';');
    case WHITTLE_NODE_RETURN:
        return whittle_grammar_accept(g, ';') ||
               (whittle_grammar_add(node, at_braced_value(g) ? whittle_grammar_list(g, '{')
                                                             : whittle_grammar_expression(g)) &&
                whittle_grammar_accept(g, ';'));
    case WHITTLE_NODE_ASM:
        return add_asm(g, node);
    case WHITTLE_NODE_EMPTY:
        return true;
    default:
        return add_head(g, node) && add_body(g, node);
    }
}

static whittle_node_kind kind_at(const whittle_grammar *g, bool in_code)
{
    static const struct {
        const char *word;
        whittle_node_kind kind;
    } openers[] = {
        { "if", WHITTLE_NODE_IF },         { "while", WHITTLE_NODE_WHILE },
        { "do", WHITTLE_NODE_DO },         { "for", WHITTLE_NODE_FOR },
        { "switch", WHITTLE_NODE_SWITCH }, { "case", WHITTLE_NODE_CASE },
        { "default", WHITTLE_NODE_CASE },  { "goto", WHITTLE_NODE_GOTO },
        { "break", WHITTLE_NODE_JUMP },    { "continue", WHITTLE_NODE_JUMP },
        { "return", WHITTLE_NODE_RETURN },
    };
    const whittle_token *token = whittle_grammar_token(g, g->at);
    if (token->keyword == WHITTLE_KEYWORD_STATEMENT)
        for (size_t i = 0; i < WHITTLE_COUNT(openers); i++)
            if (whittle_token_is(token, openers[i].word))
                return openers[i].kind;
    if (token->keyword == WHITTLE_KEYWORD_ASM)
        return WHITTLE_NODE_ASM;
    if (whittle_token_mark(token) == ';')
        return WHITTLE_NODE_EMPTY;
    if (whittle_token_mark(token) == '{')
        return WHITTLE_NODE_BLOCK;
    if (in_code && token->kind == WHITTLE_TOKEN_NAME &&
        whittle_grammar_mark(g, whittle_grammar_next(g, g->at)) == ':')
        return WHITTLE_NODE_LABEL;
    if (!g->snapshot->cxx && whittle_grammar_starts_declaration(g, in_code))
        return WHITTLE_NODE_DECLARATION;
    return in_code ? WHITTLE_NODE_EVALUATE : WHITTLE_NODE_OPAQUE;
}

static whittle_node *regular_item(whittle_grammar *g, whittle_node_kind container)
{
    whittle_node *added;
    if (g->snapshot->cxx && whittle_cxx_item(g, container, &added))
        return added;
    whittle_node_kind kind =
        kind_at(g, container != WHITTLE_NODE_UNIT && container != WHITTLE_NODE_RECORD);
    if (kind == WHITTLE_NODE_OPAQUE)
        return NULL;
    if (kind == WHITTLE_NODE_BLOCK)
        return whittle_grammar_block(g);
    if (kind == WHITTLE_NODE_DECLARATION)
        return whittle_grammar_declaration(g);
    return whittle_grammar_statement(g, kind, container);
}

whittle_node *whittle_grammar_statement(whittle_grammar *g, whittle_node_kind kind,
                                        whittle_node_kind container)
{
    whittle_growth node = whittle_grammar_open(g, kind, g->at);
    bool fits;
    if (kind == WHITTLE_NODE_EVALUATE) {
        fits = whittle_grammar_add(&node, whittle_grammar_expression(g)) &&
               whittle_grammar_accept(g, ';');
    } else {
        node.node->op = whittle_grammar_take(g);
        fits = add_parts(g, &node, container == WHITTLE_NODE_BLOCK);
    }
    return fits ? whittle_grammar_close(g, &node) : NULL;
}

static whittle_node *item(whittle_grammar *g, whittle_node_kind container)
{
    uint32_t start = g->at;
    whittle_node *node = g->failures < g->failures_allowed ? regular_item(g, container) : NULL;
    if (node)
        return node;
    g->failures += g->at - start;
    whittle_grammar_rewind(g, start);
    return whittle_grammar_opaque_item(g);
}
