/* The grammar of declarations. Headers and macros are not seen, so a name that nothing has
 * declared is judged by its neighbours: in `FILE *f` or `API int f()` it is a specifier. */
#include "syntax/cxx/grammar.h"

static bool is_specifier(const whittle_token *token)
{
    return token->keyword >= WHITTLE_KEYWORD_TYPE && token->keyword <= WHITTLE_KEYWORD_TYPEOF;
}

static bool is_name(const whittle_grammar *g, uint32_t token)
{
    return whittle_grammar_token(g, token)->kind == WHITTLE_TOKEN_NAME;
}

static uint32_t after_stars(const whittle_grammar *g, uint32_t token)
{
    while (whittle_grammar_mark(g, token) == '*' ||
           whittle_grammar_token(g, token)->keyword == WHITTLE_KEYWORD_QUALIFIER)
        token = whittle_grammar_next(g, token);
    return token;
}

static bool opens_attribute(const whittle_grammar *g, uint32_t token)
{
    return whittle_grammar_mark(g, token) == '[' &&
           whittle_grammar_mark(g, whittle_grammar_next(g, token)) == '[';
}

bool whittle_grammar_starts_type(const whittle_grammar *g, uint32_t token)
{
    if (!is_name(g, token))
        return is_specifier(whittle_grammar_token(g, token));
    if (whittle_grammar_meaning(g, token) != WHITTLE_MEANS_UNKNOWN)
        return whittle_grammar_meaning(g, token) == WHITTLE_MEANS_TYPE;
    uint32_t next = whittle_grammar_next(g, token), after = after_stars(g, next);
    uint32_t mark = whittle_grammar_mark(g, after);
    return is_specifier(whittle_grammar_token(g, next)) ||
           (after != next && (after == g->limit || mark == ')' || mark == ','));
}

bool whittle_grammar_starts_declaration(const whittle_grammar *g, bool in_block)
{
    uint32_t token = g->at;
    while (whittle_token_is(whittle_grammar_token(g, token), "__extension__") ||
           opens_attribute(g, token))
        token = whittle_grammar_next(g, whittle_skip(g->snapshot, token) - 1);
    uint32_t next = whittle_grammar_next(g, token);
    if (whittle_grammar_starts_type(g, token))
        return true;
    if (!is_name(g, token))
        return false;
    if (!in_block || is_name(g, next))
        return true;
    uint32_t name = after_stars(g, next);
    uint32_t mark = whittle_grammar_mark(g, whittle_grammar_next(g, name));
    return whittle_grammar_meaning(g, token) == WHITTLE_MEANS_UNKNOWN && name != next &&
           is_name(g, name) && (mark == '=' || mark == ';' || mark == ',' || mark == '[');
}

static void mean(whittle_grammar *g, uint32_t name, whittle_meaning meaning)
{
    uint32_t symbol = g->snapshot->facts[name].symbol;
    if (!symbol || g->meanings[symbol] == meaning)
        return;
    WHITTLE_PUSH(g->snapshot->arena, &g->shadows,
                 (whittle_shadow){ .symbol = symbol, .meaning = g->meanings[symbol] });
    g->meanings[symbol] = meaning;
}

/* C++ has its asm label only after a whole declarator. */
static bool at_attribute_word(const whittle_grammar *g)
{
    whittle_keyword keyword = whittle_grammar_token(g, g->at)->keyword;
    return keyword == WHITTLE_KEYWORD_ATTRIBUTE ||
           (g->snapshot->cxx ? whittle_cxx_at(g, "__launch_bounds__ __align__")
                             : keyword == WHITTLE_KEYWORD_ASM);
}

bool whittle_grammar_skip_attributes(whittle_grammar *g)
{
    for (uint32_t start = g->at;; whittle_grammar_skip(g)) {
        if (whittle_grammar_mark(g, whittle_grammar_next(g, g->at)) == '(' && at_attribute_word(g))
            whittle_grammar_take(g);
        else if (!opens_attribute(g, g->at))
            return g->at != start;
    }
}

/* `= value` or `: width`, if it is there. */
static bool add_tail(whittle_grammar *g, whittle_growth *parent, uint32_t mark)
{
    if (whittle_grammar_mark(g, g->at) != mark)
        return true;
    whittle_growth tail = whittle_grammar_open(
        g, mark == '=' ? WHITTLE_NODE_INITIALIZER : WHITTLE_NODE_WIDTH, whittle_grammar_take(g));
    return whittle_grammar_add(&tail, mark == '=' ? whittle_grammar_initializer(g)
                                                  : whittle_grammar_constant(g)) &&
           whittle_grammar_add(parent, whittle_grammar_close(g, &tail));
}

static whittle_node *enumerator(whittle_grammar *g)
{
    if (!is_name(g, g->at))
        return NULL;
    whittle_growth node = whittle_grammar_open(g, WHITTLE_NODE_ENUMERATOR, g->at);
    node.node->op = whittle_grammar_take(g);
    mean(g, node.node->op, WHITTLE_MEANS_VALUE);
    whittle_grammar_skip_attributes(g);
    return add_tail(g, &node, '=') ? whittle_grammar_close(g, &node) : NULL;
}

/* The `: type` of `enum e : type {`, which is no width. */
static void skip_underlying_type(whittle_grammar *g)
{
    if (whittle_grammar_mark(g, g->at) != ':')
        return;
    uint32_t token = whittle_grammar_next(g, g->at);
    while (is_name(g, token) || is_specifier(whittle_grammar_token(g, token)))
        token = whittle_grammar_next(g, token);
    if (whittle_grammar_mark(g, token) == '{')
        g->at = token;
}

static whittle_node *tagged_type(whittle_grammar *g)
{
    bool is_enum = whittle_token_is(whittle_grammar_token(g, g->at), "enum");
    whittle_growth node = whittle_grammar_open(g, is_enum ? WHITTLE_NODE_ENUM : WHITTLE_NODE_RECORD,
                                               whittle_grammar_take(g));
    whittle_grammar_skip_attributes(g);
    if (is_name(g, g->at))
        node.node->op = whittle_grammar_take(g);
    if (is_enum)
        skip_underlying_type(g);

    uint32_t outer = whittle_grammar_enter(g, '{');
    if (outer) {
        node.node->has_body = true;
        if (is_enum)
            whittle_grammar_commas(g, &node, enumerator);
        else
            whittle_grammar_items(g, &node);
        whittle_grammar_leave(g, outer);
    }
    return outer || node.node->op ? whittle_grammar_close(g, &node) : NULL;
}

static bool names_specifier(const whittle_grammar *g, bool typed, bool abstract)
{
    uint32_t next = whittle_grammar_next(g, g->at);
    const whittle_token *after = whittle_grammar_token(g, next);
    if (is_specifier(after) && after->keyword != WHITTLE_KEYWORD_ATTRIBUTE)
        return true;
    if (typed)
        return is_name(g, next) || whittle_token_mark(after) == '*';

    /* In `size_t (*f)(void)` and `size_t (f)(void)`, the first group can be no parameters. */
    uint32_t beyond = whittle_token_mark(after) == '(' && g->snapshot->facts[next].partner
                          ? whittle_grammar_next(g, g->snapshot->facts[next].partner)
                          : 0;
    if (beyond && whittle_grammar_mark(g, beyond) == '(')
        return true;
    return whittle_grammar_meaning(g, g->at) == WHITTLE_MEANS_TYPE || is_name(g, next) ||
           whittle_token_mark(after) == '*' || abstract;
}

static whittle_node *specifiers(whittle_grammar *g, bool abstract)
{
    whittle_growth node = whittle_grammar_open(g, WHITTLE_NODE_SPECIFIERS, g->at);
    for (bool typed = false;;) {
        const whittle_token *token = whittle_grammar_token(g, g->at);
        bool takes_operand = token->keyword == WHITTLE_KEYWORD_TYPEOF ||
                             (whittle_token_is(token, "_Atomic") &&
                              whittle_grammar_mark(g, whittle_grammar_next(g, g->at)) == '(');
        if (token->keyword != WHITTLE_KEYWORD_ASM && whittle_grammar_skip_attributes(g))
            continue;
        if (token->keyword == WHITTLE_KEYWORD_TAG) {
            if (!whittle_grammar_add(&node, tagged_type(g)))
                return NULL;
        } else if (takes_operand) {
            whittle_grammar_take(g);
            if (!whittle_grammar_commas_in(g, &node, '(', whittle_grammar_argument))
                return NULL;
        } else if (is_specifier(token) || whittle_token_is(token, "__extension__")) {
            whittle_grammar_take(g);
            if (token->keyword != WHITTLE_KEYWORD_TYPE)
                continue;
        } else if (token->kind == WHITTLE_TOKEN_NAME && names_specifier(g, typed, abstract)) {
            whittle_growth name = whittle_grammar_open(g, WHITTLE_NODE_TYPEDEF_NAME, g->at);
            name.node->op = whittle_grammar_take(g);
            whittle_grammar_add(&node, whittle_grammar_close(g, &name));
        } else {
            return whittle_grammar_close(g, &node);
        }
        typed = true;
    }
}

static whittle_node *parameter(whittle_grammar *g);

/* Does the `(` at hand group a declarator, rather than open a list of parameters? */
static bool at_grouping(const whittle_grammar *g)
{
    uint32_t inside = whittle_grammar_next(g, g->at), mark = whittle_grammar_mark(g, inside);
    return whittle_grammar_mark(g, g->at) == '(' &&
           (mark == '*' || mark == '(' ||
            (is_name(g, inside) && whittle_grammar_meaning(g, inside) != WHITTLE_MEANS_TYPE));
}

static bool add_suffix(whittle_grammar *g, whittle_growth *node, uint32_t mark)
{
    whittle_growth suffix =
        whittle_grammar_open(g, mark == '(' ? WHITTLE_NODE_PARAMETERS : WHITTLE_NODE_BOUND, g->at);
    uint32_t outer = whittle_grammar_enter(g, mark);
    if (!outer)
        return false;
    bool only_void = whittle_token_is(whittle_grammar_token(g, g->at), "void") &&
                     whittle_grammar_next(g, g->at) == g->limit;
    if (!only_void)
        whittle_grammar_commas(g, &suffix, mark == '(' ? parameter : whittle_grammar_assignment);
    whittle_grammar_leave(g, outer);
    return whittle_grammar_add(node, whittle_grammar_close(g, &suffix));
}

/* What `int NAME(a, b);` declares, if NAME is a macro, cannot be told from the text. */
static bool at_macro(const whittle_grammar *g)
{
    const whittle_snapshot *s = g->snapshot;
    uint32_t defined = g->defined[s->facts[g->at].symbol];
    if (!defined || (defined > g->at && whittle_program_file_of(s->program, defined) ==
                                            whittle_program_file_of(s->program, g->at)))
        return false;
    const whittle_token *after = &s->tokens[defined + 1];
    return whittle_token_mark(after) != '(' || (after->flags & WHITTLE_FOLLOWS_SPACE) ||
           whittle_grammar_mark(g, whittle_grammar_next(g, g->at)) == '(';
}

static bool add_derivations(whittle_grammar *g, whittle_growth *node)
{
    bool pointer = false;
    for (;;) {
        if (whittle_grammar_accept(g, '*'))
            pointer = true;
        else if (whittle_grammar_token(g, g->at)->keyword == WHITTLE_KEYWORD_QUALIFIER)
            whittle_grammar_take(g);
        else if (!whittle_grammar_skip_attributes(g))
            break;
    }

    if (is_name(g, g->at)) {
        if (at_macro(g))
            return false;
        node->node->op = whittle_grammar_take(g);
    } else if (at_grouping(g)) {
        uint32_t outer = whittle_grammar_enter(g, '(');
        bool fits = outer && add_derivations(g, node);
        if (!outer || !whittle_grammar_leave(g, outer) || !fits)
            return false;
    }

    whittle_grammar_skip_attributes(g);
    for (uint32_t mark; (mark = whittle_grammar_mark(g, g->at)) == '(' || mark == '[';) {
        if (!add_suffix(g, node, mark))
            return false;
        node->node->derived = node->node->derived ? node->node->derived : (char)mark;
        whittle_grammar_skip_attributes(g);
    }
    if (pointer && !node->node->derived)
        node->node->derived = '*';
    return true;
}

static whittle_node *declarator(whittle_grammar *g)
{
    whittle_growth node = whittle_grammar_open(g, WHITTLE_NODE_DECLARATOR, g->at);
    return add_derivations(g, &node) && add_tail(g, &node, ':') && add_tail(g, &node, '=')
               ? whittle_grammar_close(g, &node)
               : NULL;
}

static whittle_node *single(whittle_grammar *g, whittle_node_kind kind)
{
    whittle_growth node = whittle_grammar_open(g, kind, g->at);
    uint32_t start = g->at;
    bool fits = whittle_grammar_add(&node, specifiers(g, true)) &&
                whittle_grammar_add(&node, declarator(g));
    return fits && g->at != start ? whittle_grammar_close(g, &node) : NULL;
}

static whittle_node *parameter(whittle_grammar *g)
{
    return single(g, WHITTLE_NODE_DECLARATION);
}

whittle_node *whittle_grammar_type_name(whittle_grammar *g)
{
    return single(g, WHITTLE_NODE_TYPE_NAME);
}

/* In a definition, a parameter that is one name and no known type is old-style: it has been read
 * as a type without a name, and is a name without a type. */
static bool make_old_style(const whittle_grammar *g, whittle_node *parameter)
{
    whittle_node *type = parameter->child;
    if (parameter->kind != WHITTLE_NODE_DECLARATION || parameter->end - parameter->first != 1 ||
        !type->child || whittle_grammar_meaning(g, parameter->first) == WHITTLE_MEANS_TYPE)
        return false;
    type->child = NULL;
    type->end = type->next->first = type->next->op = parameter->first;
    return true;
}

/* The old-style declarations of parameters, if any, and the body. */
static whittle_node *function(whittle_grammar *g, whittle_growth *node, const whittle_node *head)
{
    node->node->kind = WHITTLE_NODE_FUNCTION;
    const whittle_node *parameters = whittle_node_find(head, WHITTLE_NODE_PARAMETERS);
    size_t allowed = 0, scope = g->shadows.count;
    for (whittle_node *each = parameters->child; each; each = each->next) {
        allowed += make_old_style(g, each);
        const whittle_node *named = whittle_node_find(each, WHITTLE_NODE_DECLARATOR);
        if (named && named->op)
            mean(g, named->op, WHITTLE_MEANS_VALUE);
    }

    bool fits = g->depth++ < WHITTLE_DEEPEST;
    while (fits && whittle_grammar_mark(g, g->at) != '{') {
        whittle_node *old = allowed-- ? whittle_grammar_declaration(g) : NULL;
        fits = whittle_node_is(old, WHITTLE_NODE_DECLARATION) && whittle_grammar_add(node, old);
    }
    fits = fits && whittle_grammar_add(node, whittle_grammar_block(g));
    g->depth--;
    whittle_grammar_end_scope(g, scope);
    return fits ? whittle_grammar_close(g, node) : NULL;
}

whittle_node *whittle_grammar_declaration(whittle_grammar *g)
{
    whittle_growth node = whittle_grammar_open(g, WHITTLE_NODE_DECLARATION, g->at);
    whittle_node *type = specifiers(g, false);
    if (!whittle_grammar_add(&node, type))
        return NULL;
    bool is_typedef = whittle_node_word(g->snapshot, type, "typedef");

    for (bool first = true; !whittle_grammar_accept(g, ';'); first = false) {
        whittle_node *each = first || whittle_grammar_accept(g, ',') ? declarator(g) : NULL;
        if (!each || (!each->op && !each->child))
            return NULL;
        whittle_grammar_add(&node, each);
        uint32_t mark = whittle_grammar_mark(g, g->at);
        bool defines = first && each->derived == '(' && mark != ';' && mark != ',';

        /* Without a type or a body, `NAME(...)` is a macro call. */
        if (type->first == type->end && each->derived == '(' && !defines)
            return NULL;
        if (!g->in_record)
            mean(g, each->op, is_typedef ? WHITTLE_MEANS_TYPE : WHITTLE_MEANS_VALUE);
        if (defines)
            return each->op ? function(g, &node, each) : NULL;
    }
    return whittle_grammar_close(g, &node);
}
