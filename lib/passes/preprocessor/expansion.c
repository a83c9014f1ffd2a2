#include "passes/preprocessor/expansion.h"

#include "passes/idiom.h"

enum {
    LONGEST = 5000,
    DEEPEST = 40
};

typedef struct macro {
    whittle_indices parameters; /* the last may be the `...` */
    bool takes_arguments, variadic;
    uint32_t body, end;
} macro;

/* The macros being expanded, which are not expanded again. */
typedef struct nest {
    const whittle_entity *entity;
    const struct nest *outer;
    int depth;
} nest;

typedef WHITTLE_LIST(whittle_tokens) argument_list;

static void expand_all(whittle_expander *x, const whittle_tokens *in, const nest *inside,
                       whittle_tokens *out);

whittle_expander whittle_expander_new(whittle_draft *d)
{
    whittle_expander x = {
        .d = d, .macros = WHITTLE_ARRAY(d->arena, const whittle_entity *, d->snapshot->symbol_count)
    };
    WHITTLE_EACH_ENTITY (entity, d, WHITTLE_KIND(MACRO))
        x.macros[entity->symbol] = entity;
    return x;
}

/* X-macros are defined several times, and a use takes the definition before it. */
static macro read_macro(const whittle_expander *x, const whittle_entity *entity)
{
    const whittle_draft *d = x->d;
    const whittle_node *directive = entity->declarations.items[0];
    WHITTLE_EACH (each, &entity->declarations)
        if ((*each)->first < x->use)
            directive = *each;

    uint32_t open = directive->op + 2;
    macro m = { .body = open, .end = directive->end };
    if (open == m.end || (d->tokens[open].flags & WHITTLE_FOLLOWS_SPACE) ||
        d->facts[open].partner < open)
        return m;
    m.takes_arguments = true;
    m.body = d->facts[open].partner + 1;
    for (uint32_t i = open + 1; i + 1 < m.body; i++) {
        m.variadic |= whittle_token_is(&d->tokens[i], "...");
        if (i == open + 1 || whittle_token_mark(&d->tokens[i - 1]) == ',')
            WHITTLE_PUSH(d->arena, &m.parameters, i);
    }
    return m;
}

/* Returns where the call ends, or 0 if `open` opens none. */
static size_t read_arguments(const whittle_expander *x, const macro *m, const whittle_tokens *in,
                             size_t open, argument_list *out)
{
    if (open == in->count || whittle_token_mark(&in->items[open]) != '(')
        return 0;
    for (size_t i = open + 1, first = i, depth = 0; i < in->count; i++) {
        uint32_t mark = whittle_token_mark(&in->items[i]);
        bool takes_rest = m->variadic && out->count + 1 == m->parameters.count;
        if (!depth && (mark == ')' || (mark == ',' && !takes_rest))) {
            WHITTLE_PUSH(x->d->arena, out,
                         (whittle_tokens){ .items = in->items + first, .count = i - first });
            first = i + 1;
            if (mark == ')')
                return first;
        }
        depth += mark == '(';
        depth -= mark == ')';
    }
    return 0;
}

/* NULL if the token is no parameter. */
static const whittle_tokens *argument_for(const whittle_draft *d, const macro *m,
                                          const argument_list *arguments, uint32_t token)
{
    static const whittle_tokens nothing = { 0 };
    for (size_t i = 0; token < m->end && d->facts[token].symbol && i < m->parameters.count; i++) {
        uint32_t symbol = d->facts[m->parameters.items[i]].symbol;
        if (symbol ? symbol == d->facts[token].symbol
                   : whittle_token_is(&d->tokens[token], "__VA_ARGS__"))
            return i < arguments->count ? &arguments->items[i] : &nothing;
    }
    return NULL;
}

static void add_quoted(whittle_arena *arena, whittle_tokens *out, const whittle_tokens *argument)
{
    whittle_buffer text = { .arena = arena };
    whittle_buffer_string(&text, "\"");
    WHITTLE_EACH (token, argument) {
        if (token > argument->items && (token->flags & WHITTLE_FOLLOWS_SPACE))
            whittle_buffer_string(&text, " ");
        for (const char *at = token->at; at < token->at + token->size; at++)
            whittle_buffer_format(&text, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    }
    whittle_buffer_string(&text, "\"");
    whittle_lex(arena, whittle_buffer_view(&text), WHITTLE_LANGUAGE_C, out);
}

static void add_pasted(whittle_arena *arena, whittle_tokens *out, const whittle_token *right)
{
    whittle_text left = whittle_token_text(&out->items[--out->count]);
    whittle_lex(arena,
                whittle_text_of(whittle_format(arena, "%.*s%.*s", WHITTLE_SHOW(left),
                                               WHITTLE_SHOW(whittle_token_text(right)))),
                WHITTLE_LANGUAGE_C, out);
}

static bool is_paste(const whittle_draft *d, const macro *m, uint32_t token)
{
    return token < m->end && whittle_token_mark(&d->tokens[token]) == WHITTLE_PAIR('#', '#');
}

static whittle_tokens substitute(whittle_expander *x, const macro *m,
                                 const argument_list *arguments, const nest *inside)
{
    const whittle_draft *d = x->d;
    whittle_tokens out = { 0 };
    bool has_left = false; /* of a ## */
    for (uint32_t i = m->body; i < m->end; i++) {
        whittle_token token = d->tokens[i];
        const whittle_tokens *argument = argument_for(d, m, arguments, i);
        bool pastes = is_paste(d, m, i - 1) && has_left;
        size_t before = out.count;
        if (is_paste(d, m, i) || token.kind == WHITTLE_TOKEN_COMMENT)
            continue;

        if (whittle_token_mark(&token) == '#' && argument_for(d, m, arguments, i + 1)) {
            add_quoted(d->arena, &out, argument_for(d, m, arguments, ++i));
        } else if (argument && !is_paste(d, m, i - 1) && !is_paste(d, m, i + 1)) {
            expand_all(x, argument, inside, &out);
        } else {
            /* GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if nothing follows. */
            const whittle_tokens *words =
                argument ? argument : &(whittle_tokens){ .items = &token, .count = 1 };
            bool comma = pastes && whittle_token_mark(&out.items[out.count - 1]) == ',';
            out.count -= comma && !words->count;
            WHITTLE_EACH (word, words) {
                if (pastes && !comma && word == words->items)
                    add_pasted(d->arena, &out, word);
                else
                    WHITTLE_PUSH(d->arena, &out, *word);
            }
        }
        has_left = out.count && (pastes || out.count > before);
    }
    return out;
}

static const whittle_entity *macro_named(const whittle_expander *x, const whittle_token *token,
                                         const nest *inside)
{
    if (token->kind != WHITTLE_TOKEN_NAME || inside->depth == DEEPEST)
        return NULL;
    const whittle_entity *entity = x->macros[whittle_snapshot_symbol(x->d->snapshot, token)];
    for (; inside; inside = inside->outer)
        if (inside->entity == entity)
            return NULL;
    return !x->only || entity == x->only ? entity : NULL;
}

static void expand_all(whittle_expander *x, const whittle_tokens *in, const nest *inside,
                       whittle_tokens *out)
{
    for (size_t i = 0, end; i < in->count && x->budget; i = end) {
        x->budget--;
        const whittle_entity *entity = macro_named(x, &in->items[i], inside);
        macro m = entity ? read_macro(x, entity) : (macro){ 0 };
        argument_list arguments = { 0 };
        end = m.takes_arguments ? read_arguments(x, &m, in, i + 1, &arguments) : i + 1;
        if (!entity || !end) {
            WHITTLE_PUSH(x->d->arena, out, in->items[i]);
            end = i + 1;
            continue;
        }
        whittle_tokens body =
            substitute(x, &m, &arguments,
                       &(nest){ .entity = NULL, .outer = inside, .depth = inside->depth + 1 });
        expand_all(x, &body,
                   &(nest){ .entity = entity, .outer = inside, .depth = inside->depth + 1 }, out);
    }
}

whittle_edit whittle_expand(whittle_expander *x, uint32_t use)
{
    const whittle_draft *d = x->d;
    const whittle_edit nothing = { .first = use, .end = use, .text = { "", 0 } };
    x->use = use;
    x->budget = LONGEST;
    uint32_t end = use + 1;
    if (read_macro(x, d->facts[use].entity).takes_arguments) {
        if (whittle_token_mark(&d->tokens[end]) != '(' || !d->facts[end].partner)
            return nothing;
        end = d->facts[end].partner + 1;
    }

    whittle_tokens call = { 0 }, result = { 0 };
    for (uint32_t i = use; i < end; i++)
        if (d->tokens[i].kind != WHITTLE_TOKEN_COMMENT)
            WHITTLE_PUSH(d->arena, &call, d->tokens[i]);
    expand_all(x, &call, &(nest){ 0 }, &result);

    whittle_buffer text = { .arena = d->arena };
    WHITTLE_EACH (token, &result)
        whittle_buffer_format(&text, "%s%.*s", text.size ? " " : "",
                              WHITTLE_SHOW(whittle_token_text(token)));
    return x->budget
               ? (whittle_edit){ .first = use, .end = end, .text = whittle_buffer_view(&text) }
               : nothing;
}
