/* The declarations of C++. Headers and macros are not seen, so a name is taken for a type unless
 * it is the last before a declarator's end. */
#include "syntax/cxx/grammar.h"

static bool add_members(whittle_grammar *g, whittle_cxx_reading *r, whittle_decl *decl)
{
    decl->brace = g->at;
    uint32_t outer = whittle_grammar_enter(g, '{'), record = g->record;
    if (!outer)
        return false;
    bool in_block = g->in_block;
    g->record = decl->kind == WHITTLE_DECL_CLASS ? decl->brace : 0;
    g->in_block = false;
    whittle_grammar_items(g, &r->node);
    g->record = record;
    g->in_block = in_block;
    whittle_grammar_leave(g, outer);
    return true;
}

static bool add_enumerators(whittle_grammar *g, whittle_cxx_reading *r, whittle_decl *type)
{
    type->brace = g->at;
    uint32_t outer = whittle_grammar_enter(g, '{');
    while (outer && g->at < g->limit) {
        whittle_decl *decl = whittle_cxx_declare(g, r, WHITTLE_DECL_ENUMERATOR);
        decl->declarator = g->at;
        decl->name = whittle_cxx_is_name(g, g->at) ? g->at : 0;
        whittle_cxx_learn(g, decl);
        whittle_grammar_skip_to(g, ",");
        decl->end = WHITTLE_MAX(g->taken, decl->declarator);
        whittle_grammar_take(g);
    }
    return outer && whittle_grammar_leave(g, outer);
}

static void read_bases(whittle_grammar *g, whittle_decl *decl)
{
    do {
        whittle_range base = { .first = g->at };
        whittle_grammar_skip_to(g, "{;,");
        base.end = g->taken;
        if (base.first < base.end)
            WHITTLE_PUSH(g->snapshot->arena, &decl->parts, base);
    } while (whittle_grammar_accept(g, ','));
}

/* A class or enum. One that is only referred to, as in `struct s *p`, declares nothing. */
static bool add_tagged_type(whittle_grammar *g, whittle_cxx_reading *r)
{
    bool is_enum = whittle_grammar_accept_word(g, "enum");
    if (whittle_cxx_at(g, "class struct union"))
        whittle_grammar_take(g);
    whittle_grammar_skip_attributes(g);
    whittle_cxx_name name = { 0 };
    uint32_t qualified = g->at;
    if (whittle_grammar_mark(g, g->at) != '{' && whittle_grammar_mark(g, g->at) != ':' &&
        !whittle_cxx_read_name(g, &name))
        return false;
    uint32_t tail = g->at;
    whittle_grammar_accept_word(g, "final");
    if (!whittle_cxx_at(g, "{ : ;") || r->node.node->kind != WHITTLE_NODE_CXX)
        return true;

    whittle_decl *decl =
        whittle_cxx_declare(g, r, is_enum ? WHITTLE_DECL_ENUM : WHITTLE_DECL_CLASS);
    decl->qualified = name.last ? qualified : 0;
    decl->name = name.last;
    decl->arguments = name.arguments;
    decl->flags |= name.qualified ? WHITTLE_DECL_OUT_OF_LINE : 0;
    whittle_cxx_learn(g, decl);
    if (whittle_grammar_accept(g, ':'))
        read_bases(g, decl);
    bool fits = true;
    if (whittle_grammar_mark(g, g->at) == '{') {
        decl->tail = tail;
        fits = is_enum ? add_enumerators(g, r, decl) : add_members(g, r, decl);
    }
    decl->end = g->taken;
    return fits;
}

/* Reads the name at hand if it is a type or a macro, rather than what is declared. */
static bool read_type_name(whittle_grammar *g, whittle_cxx_reading *r, bool of_parameter)
{
    uint32_t start = g->at;
    whittle_cxx_name name;
    bool is_type = whittle_cxx_read_name(g, &name) && !name.destructor &&
                   (!name.last || whittle_cxx_is_name(g, name.last));
    const whittle_token *next = whittle_grammar_token(g, g->at);
    if (is_type && r->typed) {
        is_type = !name.qualified && !name.arguments &&
                  (whittle_cxx_is_name(g, g->at) || next->keyword == WHITTLE_KEYWORD_TYPE ||
                   whittle_token_mark(next) == '*');
    } else if (is_type && name.last && whittle_token_mark(next) == '(' && !of_parameter) {
        uint32_t inside = whittle_grammar_mark(g, whittle_grammar_next(g, g->at));
        uint32_t after = whittle_grammar_next(g, whittle_skip(g->snapshot, g->at) - 1);

        /* A built-in such as __remove_cv(T) makes a type. */
        if (r->is_typedef && whittle_cxx_is_name(g, after))
            whittle_grammar_skip(g);
        else
            is_type = inside == '*' || inside == '&' || r->is_typedef;
    }
    if (!is_type)
        whittle_grammar_rewind(g, start);
    else if (!name.last && whittle_token_is(&g->snapshot->tokens[g->taken - 2], "auto"))
        r->shared.flags |= WHITTLE_DECL_DEDUCED;
    return is_type;
}

static bool read_storage(whittle_grammar *g, whittle_cxx_reading *r)
{
    static const struct {
        const char *words;
        unsigned flag;
    } flags[] = {
        { "friend", WHITTLE_DECL_FRIEND },
        { "static", WHITTLE_DECL_STATIC },
        { "inline __inline __inline__ __forceinline__", WHITTLE_DECL_INLINE },
        { "constexpr consteval", WHITTLE_DECL_CONSTEXPR },
        { "extern", WHITTLE_DECL_EXTERN },
        { "virtual", WHITTLE_DECL_VIRTUAL },
    };
    if ((whittle_grammar_token(g, g->at)->keyword != WHITTLE_KEYWORD_STORAGE &&
         !(whittle_cxx_word(g, g->at) & WHITTLE_WORD_SPECIFIER) &&
         !whittle_cxx_at(g, "__extension__")) ||
        whittle_cxx_at(g, "auto typename"))
        return whittle_grammar_skip_attributes(g);
    for (size_t i = 0; i < WHITTLE_COUNT(flags); i++)
        r->shared.flags |= whittle_cxx_at(g, flags[i].words) ? flags[i].flag : 0;
    r->is_typedef |= whittle_cxx_at(g, "typedef");
    bool is_explicit = whittle_cxx_at(g, "explicit");
    whittle_grammar_take(g);
    if (is_explicit && whittle_grammar_mark(g, g->at) == '(')
        whittle_grammar_skip(g);
    return true;
}

bool whittle_cxx_specifiers(whittle_grammar *g, whittle_cxx_reading *r, bool of_parameter)
{
    for (whittle_range *type = &r->shared.type;;) {
        if (read_storage(g, r))
            continue;
        uint32_t first = g->at;
        const whittle_token *token = whittle_grammar_token(g, first);
        if (token->keyword == WHITTLE_KEYWORD_QUALIFIER || whittle_token_is(token, "typename")) {
            r->shared.flags |= whittle_token_is(token, "const") ? WHITTLE_DECL_CONST : 0;
            whittle_grammar_take(g);
        } else if (token->keyword == WHITTLE_KEYWORD_TYPE || whittle_token_is(token, "auto") ||
                   (whittle_cxx_word(g, first) & WHITTLE_WORD_BUILT_IN)) {
            r->shared.flags |= whittle_token_is(token, "auto") ? WHITTLE_DECL_DEDUCED : 0;
            whittle_grammar_take(g);
            r->typed = true;
        } else if (token->keyword == WHITTLE_KEYWORD_TAG || whittle_token_is(token, "class")) {
            if (!add_tagged_type(g, r))
                return false;
            r->typed = true;
        } else if (read_type_name(g, r, of_parameter)) {
            r->typed = true;
        } else {
            return r->typed || !of_parameter;
        }
        *type = (whittle_range){ type->first ? type->first : first, g->taken };
    }
}

static bool add_declarators(whittle_grammar *g, whittle_cxx_reading *r)
{
    if (!whittle_cxx_specifiers(g, r, false))
        return false;
    if (whittle_grammar_accept(g, ';')) {
        if (!r->last)
            whittle_cxx_declare(g, r,
                                r->shared.flags & WHITTLE_DECL_FRIEND ? WHITTLE_DECL_ASSERTION
                                                                      : WHITTLE_DECL_OTHER);
        return true;
    }
    do {
        const whittle_decl *decl = whittle_cxx_declarator(
            g, r, r->is_typedef ? WHITTLE_DECL_ALIAS : WHITTLE_DECL_VARIABLE);
        if (!decl || (!r->typed && decl->kind != WHITTLE_DECL_FUNCTION))
            return false;

        /* What has no type, no class and no arrow is the call of a macro. */
        if ((decl->flags & WHITTLE_DECL_CONSTRUCTOR) && !decl->arrow &&
            !(decl->flags & WHITTLE_DECL_OUT_OF_LINE) &&
            !(g->record && (whittle_cxx_word(g, decl->name) & WHITTLE_WORD_TYPE)))
            return false;
        if (decl->brace)
            return true;
    } while (whittle_grammar_accept(g, ','));
    return whittle_grammar_accept(g, ';');
}

static bool finish_at_semicolon(whittle_grammar *g, whittle_decl *decl)
{
    whittle_grammar_skip_to(g, ";");
    decl->end = g->taken;
    return whittle_grammar_accept(g, ';');
}

/* After `using`. */
static bool add_using(whittle_grammar *g, whittle_cxx_reading *r)
{
    whittle_decl *decl = whittle_cxx_declare(g, r, WHITTLE_DECL_OTHER);
    whittle_cxx_name name;
    whittle_grammar_accept_word(g, "typename");
    decl->qualified = g->at;
    if (!whittle_cxx_read_name(g, &name))
        return finish_at_semicolon(g, decl);
    decl->name = name.last;
    whittle_grammar_skip_attributes(g);
    decl->kind = whittle_grammar_accept(g, '=') ? WHITTLE_DECL_ALIAS : WHITTLE_DECL_USING;
    whittle_cxx_learn(g, decl);
    uint32_t first = g->at;
    bool fits = finish_at_semicolon(g, decl);
    if (decl->kind == WHITTLE_DECL_ALIAS)
        decl->type = (whittle_range){ first, WHITTLE_MAX(first, decl->end) };
    return fits;
}

/* After `concept`. */
static bool add_concept(whittle_grammar *g, whittle_cxx_reading *r)
{
    whittle_decl *decl = whittle_cxx_declare(g, r, WHITTLE_DECL_CONCEPT);
    decl->qualified = decl->name = whittle_grammar_take(g);
    whittle_cxx_learn(g, decl);
    if (!whittle_grammar_accept(g, '='))
        return false;
    uint32_t start = g->at;
    whittle_node *value = whittle_grammar_assignment(g);
    if (value && whittle_grammar_mark(g, g->at) == ';' && whittle_grammar_add(&r->node, value))
        decl->value = value;
    else
        whittle_grammar_rewind(g, start);
    return finish_at_semicolon(g, decl);
}

/* After `namespace`. Of `a::b`, the name is the last. */
static bool add_namespace(whittle_grammar *g, whittle_cxx_reading *r)
{
    whittle_decl *decl = whittle_cxx_declare(g, r, WHITTLE_DECL_NAMESPACE);
    whittle_grammar_skip_attributes(g);
    decl->qualified = g->at;
    while (whittle_cxx_is_name(g, g->at) || whittle_cxx_at(g, ":: inline"))
        decl->name = whittle_grammar_take(g);
    whittle_cxx_learn(g, decl);
    whittle_grammar_skip_attributes(g);
    if (whittle_grammar_mark(g, g->at) == '{')
        return add_members(g, r, decl);
    decl->kind = WHITTLE_DECL_USING;
    return finish_at_semicolon(g, decl);
}

static bool read_headers(whittle_grammar *g, whittle_cxx_reading *r)
{
    for (;;) {
        const whittle_token *next = whittle_grammar_token(g, whittle_grammar_next(g, g->at));
        if (whittle_cxx_at(g, "__extension__ export")) {
            whittle_grammar_take(g);
        } else if (whittle_cxx_at(g, "inline") && whittle_token_is(next, "namespace")) {
            whittle_grammar_take(g);
            r->shared.flags |= WHITTLE_DECL_INLINE;
        } else if (whittle_cxx_at(g, "extern") &&
                   (next->kind == WHITTLE_TOKEN_STRING || whittle_token_is(next, "template"))) {
            whittle_grammar_take(g);
            r->shared.flags |= WHITTLE_DECL_EXTERN;
            if (next->kind == WHITTLE_TOKEN_STRING)
                whittle_grammar_take(g);
        } else if (!whittle_grammar_accept_word(g, "template")) {
            return true;
        } else if (whittle_grammar_mark(g, g->at) != '<') {
            r->shared.flags |= WHITTLE_DECL_INSTANTIATION;
        } else if (!whittle_cxx_template_parameters(g, r, &r->shared)) {
            return false;
        } else if (whittle_grammar_accept_word(g, "requires")) {
            whittle_cxx_skip_constraint(g);
        }
    }
}

static bool add_declaration(whittle_grammar *g, whittle_cxx_reading *r)
{
    if (!read_headers(g, r))
        return false;
    whittle_grammar_skip_attributes(g);
    r->shared.start = g->at;
    if (whittle_grammar_accept_word(g, "namespace"))
        return add_namespace(g, r);
    if ((r->shared.flags & WHITTLE_DECL_EXTERN) && whittle_grammar_mark(g, g->at) == '{')
        return add_members(g, r, whittle_cxx_declare(g, r, WHITTLE_DECL_NAMESPACE));
    if (whittle_grammar_accept_word(g, "using"))
        return add_using(g, r);
    if (whittle_grammar_accept_word(g, "concept"))
        return add_concept(g, r);
    if (whittle_cxx_at(g, "static_assert _Static_assert ;"))
        return finish_at_semicolon(g, whittle_cxx_declare(g, r, WHITTLE_DECL_ASSERTION));
    if (!whittle_cxx_at(g, "public private protected"))
        return add_declarators(g, r);
    whittle_cxx_declare(g, r, WHITTLE_DECL_ACCESS);
    whittle_grammar_take(g);
    return whittle_grammar_accept(g, ':');
}

whittle_node *whittle_cxx_declaration(whittle_grammar *g)
{
    whittle_cxx_reading r = whittle_cxx_open(g, WHITTLE_NODE_CXX);
    return add_declaration(g, &r) ? whittle_grammar_close(g, &r.node) : NULL;
}
