/* The declarators of C++, with their parameters, initialisers and bodies. */
#include "syntax/cxx/grammar.h"

whittle_cxx_reading whittle_cxx_open(whittle_grammar *g, whittle_node_kind kind)
{
    whittle_cxx_reading r = { .node = whittle_grammar_open(g, kind, g->at) };
    r.shared = (whittle_decl){ .node = r.node.node, .start = g->at };
    return r;
}

whittle_decl *whittle_cxx_declare(whittle_grammar *g, whittle_cxx_reading *r,
                                  whittle_decl_kind kind)
{
    whittle_decl *decl = whittle_arena_copy(g->snapshot->arena, &r->shared, 1, sizeof r->shared);
    decl->kind = kind;
    *(r->last ? &r->last->next : &r->node.node->decl) = decl;
    decl->first = r->node.node->decl;
    r->shared.template_parameters = (whittle_decls){ 0 };
    return r->last = decl;
}

void whittle_cxx_learn(whittle_grammar *g, const whittle_decl *decl)
{
    if (!whittle_cxx_is_name(g, decl->name) || (decl->flags & WHITTLE_DECL_NAMELESS))
        return;
    bool type = decl->kind == WHITTLE_DECL_CLASS || decl->kind == WHITTLE_DECL_ENUM ||
                decl->kind == WHITTLE_DECL_ALIAS || (decl->flags & WHITTLE_DECL_TAKES_TYPE);
    bool value = !type && decl->kind != WHITTLE_DECL_NAMESPACE &&
                 decl->kind != WHITTLE_DECL_USING && decl->kind != WHITTLE_DECL_FUNCTION;
    g->snapshot->cxx->words[g->snapshot->facts[decl->name].symbol] |=
        (decl->kind != WHITTLE_DECL_USING ? WHITTLE_WORD_DECLARED : 0) |
        (type ? WHITTLE_WORD_TYPE : 0) |
        (decl->kind == WHITTLE_DECL_CONCEPT ? WHITTLE_WORD_CONCEPT : 0) |
        (decl->header ? WHITTLE_WORD_TEMPLATE
         : value      ? WHITTLE_WORD_VALUE
                      : 0);
}

/* `= value`, `{ values }` or `( values )`, if it is there. What does not fit stays a PIECE. */
static void add_initializer(whittle_grammar *g, whittle_cxx_reading *r, whittle_decl *decl)
{
    uint32_t mark = whittle_grammar_mark(g, g->at);
    if (mark != '=' && mark != '{' && mark != '(')
        return;
    whittle_growth tail = whittle_grammar_open(g, WHITTLE_NODE_INITIALIZER, g->at);
    decl->tail = g->at;
    whittle_grammar_accept(g, '=');
    uint32_t start = g->at;
    whittle_node *value = NULL;
    if (mark != '=')
        value = whittle_grammar_list(g, mark);
    else if (!(decl->flags & WHITTLE_DECL_TAKES_TYPE))
        value = whittle_grammar_initializer(g);
    uint32_t next = whittle_grammar_mark(g, g->at);
    if (!value || (mark == '=' && g->at < g->limit && next != ',' && next != ';')) {
        whittle_grammar_rewind(g, start);
        whittle_growth piece = whittle_grammar_open(g, WHITTLE_NODE_PIECE, start);
        whittle_grammar_skip_to(g, ",;");
        value = whittle_grammar_close(g, &piece);
    }
    whittle_grammar_add(&tail, value);
    decl->value = whittle_grammar_close(g, &tail);
    whittle_grammar_add(&r->node, tail.node);
}

static whittle_node *parameter_of(whittle_grammar *g, whittle_decl_kind kind)
{
    uint32_t start = g->at;
    whittle_cxx_reading r = whittle_cxx_open(g, WHITTLE_NODE_PIECE);
    if (!whittle_cxx_specifiers(g, &r, true) || !whittle_cxx_declarator(g, &r, kind) ||
        (g->at < g->limit && whittle_grammar_mark(g, g->at) != ',')) {
        whittle_grammar_rewind(g, start);
        r = whittle_cxx_open(g, WHITTLE_NODE_PIECE);
        whittle_grammar_skip_to(g, ",;");
        whittle_cxx_declare(g, &r, kind)->end = g->taken;
    }
    return whittle_grammar_close(g, &r.node);
}

static whittle_node *parameter(whittle_grammar *g)
{
    return parameter_of(g, WHITTLE_DECL_PARAMETER);
}

static whittle_node *template_parameter(whittle_grammar *g)
{
    uint32_t start = g->at;
    whittle_cxx_reading r = whittle_cxx_open(g, WHITTLE_NODE_PIECE);
    whittle_decl *decl = whittle_cxx_declare(g, &r, WHITTLE_DECL_TEMPLATE_PARAMETER);
    if (whittle_grammar_accept_word(g, "template"))
        decl->header = whittle_grammar_skip(g);

    whittle_cxx_name concept;
    bool fits = whittle_grammar_accept_word(g, "class") ||
                whittle_grammar_accept_word(g, "typename") ||
                (whittle_cxx_read_name(g, &concept) &&
                 (whittle_cxx_word(g, concept.last) & WHITTLE_WORD_CONCEPT));
    decl->type = (whittle_range){ start, g->taken };
    decl->flags =
        WHITTLE_DECL_TAKES_TYPE | (whittle_grammar_accept(g, WHITTLE_DOTS) ? WHITTLE_DECL_PACK : 0);
    if (whittle_cxx_is_name(g, g->at))
        decl->name = whittle_grammar_take(g);
    uint32_t mark = whittle_grammar_mark(g, g->at);
    if (!fits || (g->at < g->limit && mark != ',' && mark != '=')) {
        whittle_grammar_rewind(g, start);
        return parameter_of(g, WHITTLE_DECL_TEMPLATE_PARAMETER);
    }
    whittle_cxx_learn(g, decl);
    add_initializer(g, &r, decl);
    decl->end = g->taken;
    return whittle_grammar_close(g, &r.node);
}

static bool add_list(whittle_grammar *g, whittle_cxx_reading *r, uint32_t opener,
                     whittle_decls *list)
{
    uint32_t open = g->at, outer = whittle_grammar_enter(g, opener);
    if (!outer)
        return false;
    bool only_void = whittle_cxx_at(g, "void") && whittle_grammar_next(g, g->at) == g->limit;
    while (!only_void && g->at < g->limit) {
        whittle_node *node = opener == '<' ? template_parameter(g) : parameter(g);
        if (node->first < node->end) {
            node->decl->header = opener == '<' ? open : 0;
            whittle_grammar_add(&r->node, node);
            WHITTLE_PUSH(g->snapshot->arena, list, node->decl);
        }
        whittle_grammar_take(g);
    }
    whittle_grammar_leave(g, outer);
    return true;
}

bool whittle_cxx_parameters(whittle_grammar *g, whittle_cxx_reading *r, whittle_decl *decl)
{
    decl->open = g->at;
    return add_list(g, r, '(', &decl->parameters);
}

bool whittle_cxx_template_parameters(whittle_grammar *g, whittle_cxx_reading *r, whittle_decl *decl)
{
    decl->header = g->at;
    return whittle_cxx_match_angles(g, g->at) && add_list(g, r, '<', &decl->template_parameters);
}

static bool add_member_initializers(whittle_grammar *g, whittle_cxx_reading *r, whittle_decl *decl)
{
    do {
        whittle_range part = { .first = g->at };
        whittle_cxx_name name;
        if (!whittle_cxx_read_name(g, &name) ||
            !whittle_grammar_add(&r->node, whittle_grammar_list(g, whittle_grammar_mark(g, g->at))))
            return false;
        whittle_grammar_accept(g, WHITTLE_DOTS);
        part.end = g->taken;
        WHITTLE_PUSH(g->snapshot->arena, &decl->parts, part);
    } while (whittle_grammar_accept(g, ','));
    return true;
}

static bool add_body(whittle_grammar *g, whittle_cxx_reading *r, whittle_decl *decl)
{
    decl->tail = g->at;
    whittle_grammar_accept_word(g, "try");
    if (whittle_grammar_accept(g, ':') && !add_member_initializers(g, r, decl))
        return false;
    decl->brace = g->at;
    whittle_node *body = whittle_grammar_block(g);
    decl->value = body;
    return whittle_grammar_add(&r->node, body) &&
           ((decl->flags & WHITTLE_DECL_LAMBDA) || whittle_cxx_handlers(g, &r->node));
}

static void read_return_type(whittle_grammar *g, whittle_decl *decl)
{
    decl->arrow = whittle_grammar_take(g);
    decl->returns.first = g->at;
    decl->flags &= ~WHITTLE_DECL_DEDUCED;
    while (g->at < g->limit && !whittle_cxx_at(g, "{ ; = , requires override final")) {
        if (whittle_cxx_at(g, "auto") || whittle_token_is(&g->snapshot->tokens[g->at + 1], "auto"))
            decl->flags |= WHITTLE_DECL_DEDUCED;
        whittle_grammar_skip(g);
    }
    decl->returns.end = WHITTLE_MAX(g->taken, decl->returns.first);
}

bool whittle_cxx_function_tail(whittle_grammar *g, whittle_cxx_reading *r, whittle_decl *decl)
{
    for (;;) {
        const whittle_token *token = whittle_grammar_token(g, g->at);
        uint32_t mark = whittle_token_mark(token);
        if (mark == '{' || mark == ':' || whittle_token_is(token, "try"))
            return add_body(g, r, decl);
        if (mark == '=') {
            decl->flags |= WHITTLE_DECL_DEFAULTED;
            whittle_grammar_skip_to(g, ",;");
        } else if (mark == WHITTLE_ARROW) {
            read_return_type(g, decl);
        } else if (whittle_grammar_accept_word(g, "requires")) {
            whittle_cxx_skip_constraint(g);
        } else if (mark == '&' || mark == WHITTLE_AND || token->kind == WHITTLE_TOKEN_NAME ||
                   token->kind == WHITTLE_TOKEN_KEYWORD) {
            decl->flags |= whittle_cxx_at(g, "override final") ? WHITTLE_DECL_VIRTUAL : 0;
            whittle_grammar_take(g);
            if (whittle_grammar_mark(g, g->at) == '(')
                whittle_grammar_skip(g);
        } else if (!whittle_grammar_skip_attributes(g)) {
            return !(decl->flags & WHITTLE_DECL_LAMBDA);
        }
    }
}

/* The `A::*` of a pointer to a member. */
static bool skip_member_pointer(whittle_grammar *g)
{
    uint32_t start = g->at;
    whittle_cxx_name name;
    if (whittle_cxx_read_name(g, &name) && whittle_grammar_accept(g, WHITTLE_SCOPE))
        return true;
    whittle_grammar_rewind(g, start);
    return false;
}

/* Tells `T a(b);` from a function's declaration. */
static bool at_direct_initializer(whittle_grammar *g, const whittle_decl *decl)
{
    uint32_t inside = whittle_grammar_next(g, g->at);
    const whittle_token *token = whittle_grammar_token(g, inside);
    uint32_t mark = whittle_token_mark(token);
    uint32_t after =
        whittle_grammar_mark(g, whittle_grammar_next(g, whittle_skip(g->snapshot, g->at) - 1));
    if (decl->kind != WHITTLE_DECL_VARIABLE || g->record || (decl->flags & WHITTLE_DECL_NAMELESS) ||
        mark == ')' || (after != ';' && after != ',' && after != ')') ||
        (token->keyword && token->keyword != WHITTLE_KEYWORD_SIZEOF))
        return false;
    if (token->kind != WHITTLE_TOKEN_NAME)
        return mark != WHITTLE_SCOPE && mark != WHITTLE_DOTS && mark != '[';
    uint32_t start = whittle_grammar_take(g);
    whittle_cxx_name name;
    unsigned word = whittle_cxx_read_name(g, &name) ? whittle_cxx_word(g, name.last) : 0;
    bool is_value = whittle_cxx_at(g, "true false nullptr") ||
                    ((word & WHITTLE_WORD_VALUE) && !(word & WHITTLE_WORD_TYPE) &&
                     !whittle_cxx_is_name(g, g->at));
    whittle_grammar_rewind(g, start);
    return g->in_block || is_value;
}

static bool at_grouping(whittle_grammar *g, const whittle_decl *decl)
{
    uint32_t start = g->at;
    if (!whittle_grammar_accept(g, '('))
        return false;
    bool groups = whittle_cxx_at(g, "* & && (") || skip_member_pointer(g) ||
                  decl->kind < WHITTLE_DECL_PARAMETER;
    whittle_grammar_rewind(g, start);
    return groups;
}

static void read_declared_name(whittle_grammar *g, const whittle_cxx_reading *r, whittle_decl *decl)
{
    uint32_t start = g->at;
    whittle_cxx_name name;
    if (!whittle_cxx_read_name(g, &name) || !name.last) {
        whittle_grammar_rewind(g, start);
        return;
    }
    decl->qualified = start;
    decl->name = name.last;
    decl->arguments = name.arguments;
    decl->flags |= name.qualified ? WHITTLE_DECL_OUT_OF_LINE : 0;
    if (!whittle_cxx_is_name(g, name.last))
        decl->flags |= WHITTLE_DECL_NAMELESS;
    else if (!r->typed)
        decl->flags |= WHITTLE_DECL_NAMELESS |
                       (name.destructor ? WHITTLE_DECL_DESTRUCTOR : WHITTLE_DECL_CONSTRUCTOR);
}

/* `*pointer` says that the name is already known to be no function. */
static bool add_derivations(whittle_grammar *g, whittle_cxx_reading *r, whittle_decl *decl,
                            bool *pointer)
{
    bool starred = false;
    for (;;) {
        if (whittle_cxx_at(g, "* & && ...") ||
            whittle_grammar_token(g, g->at)->keyword == WHITTLE_KEYWORD_QUALIFIER) {
            decl->flags |= whittle_cxx_at(g, "...") ? WHITTLE_DECL_PACK : 0;
            starred = true;
            whittle_grammar_take(g);
        } else if (!whittle_grammar_skip_attributes(g) && !skip_member_pointer(g)) {
            break;
        }
    }

    if (at_grouping(g, decl)) {
        uint32_t outer = whittle_grammar_enter(g, '(');
        bool fits = outer && add_derivations(g, r, decl, pointer);
        if (!outer || !whittle_grammar_leave(g, outer) || !fits)
            return false;
    } else if (decl->kind == WHITTLE_DECL_VARIABLE && whittle_grammar_mark(g, g->at) == '[') {
        decl->name = g->at + 1; /* a structured binding goes by its first name */
    } else {
        read_declared_name(g, r, decl);
    }

    for (uint32_t mark;
         whittle_grammar_skip_attributes(g), (mark = whittle_grammar_mark(g, g->at));) {
        if (mark == '(' && decl->kind == WHITTLE_DECL_VARIABLE && !*pointer) {
            if (at_direct_initializer(g, decl))
                break;
            decl->kind = WHITTLE_DECL_FUNCTION;
            return whittle_cxx_parameters(g, r, decl);
        }
        if (mark != '(' && mark != '[')
            break;
        *pointer = true;
        whittle_grammar_skip(g);
        while (mark == '(' && whittle_cxx_at(g, "const volatile & && noexcept throw"))
            whittle_grammar_take(g);
    }
    *pointer |= starred;
    return true;
}

whittle_decl *whittle_cxx_declarator(whittle_grammar *g, whittle_cxx_reading *r,
                                     whittle_decl_kind kind)
{
    whittle_decl *decl = whittle_cxx_declare(g, r, kind);
    decl->declarator = g->at;
    bool pointer = false;
    if (!add_derivations(g, r, decl, &pointer))
        return NULL;

    /* The header of `template <class T> void A<T>::f()` is that of the class. */
    uint32_t qualifier = decl->name ? whittle_qualifier_of(g->snapshot, decl->name) : 0;
    if (qualifier && whittle_opens_angles(g->snapshot, qualifier + 1) &&
        decl->header <= decl->node->first + 1)
        decl->header = 0;
    whittle_cxx_learn(g, decl);

    if (decl->kind == WHITTLE_DECL_FUNCTION) {
        if (!whittle_cxx_function_tail(g, r, decl))
            return NULL;
    } else {
        if (whittle_grammar_token(g, g->at)->keyword == WHITTLE_KEYWORD_ASM) {
            whittle_grammar_take(g);
            whittle_grammar_skip(g);
            whittle_grammar_skip_attributes(g);
        }
        if (g->record && whittle_grammar_mark(g, g->at) == ':')
            whittle_grammar_skip_to(g, ",;");
        add_initializer(g, r, decl);
    }
    decl->end = g->taken;
    return decl->name || kind >= WHITTLE_DECL_PARAMETER || g->record ? decl : NULL;
}
