/* Expands a macro at all of its uses, those in other macros too, and deletes it. Macros that
 * the expansion uses stay for a later turn.
 *
 *     #define GET(n) get_##n(#n)
 *     GET(x)                         ->   get_x("x")
 */
#include "passes/idiom.h"

typedef struct macro {
    whittle_indices parameters; /* the last may be the `...` */
    bool takes_arguments, variadic;
    uint32_t body, end;
} macro;

static macro read_macro(whittle_draft *d, const whittle_node *directive)
{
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

static whittle_edit expansion_at(whittle_draft *d, uint32_t use, int depth);

/* The text of an argument, in which the macro that takes it is expanded too. */
static const char *read_argument(whittle_draft *d, const whittle_entity *entity, uint32_t first,
                                 uint32_t end, int depth)
{
    enum {
        DEEPEST = 8
    };
    whittle_buffer text = { .arena = d->arena };
    for (uint32_t i = first; i < end && depth < DEEPEST; i++) {
        if (d->facts[i].entity != entity || i < first)
            continue;
        whittle_edit inner = expansion_at(d, i, depth + 1);
        whittle_buffer_format(&text, "%s %.*s ", whittle_spell(d, first, i),
                              WHITTLE_SHOW(inner.text));
        first = inner.end;
    }
    whittle_buffer_string(&text, whittle_spell(d, first, end));
    return whittle_buffer_view(&text).bytes;
}

static whittle_strings read_arguments(whittle_draft *d, const macro *m, uint32_t open, int depth)
{
    whittle_strings arguments = { 0 };
    uint32_t close = d->facts[open].partner, first = open + 1;
    for (uint32_t i = first; i <= close;
         i = whittle_token_mark(&d->tokens[i]) == '(' ? whittle_skip(d->snapshot, i) : i + 1) {
        bool takes_rest = m->variadic && arguments.count + 1 == m->parameters.count;
        if (i == close || (whittle_token_mark(&d->tokens[i]) == ',' && !takes_rest)) {
            WHITTLE_PUSH(d->arena, &arguments,
                         read_argument(d, d->facts[open - 1].entity, first, i, depth));
            first = i + 1;
        }
    }
    return arguments;
}

/* NULL if the token is no parameter. */
static const char *argument_for(const whittle_draft *d, const macro *m,
                                const whittle_strings *arguments, uint32_t token)
{
    for (size_t i = 0; d->facts[token].symbol && i < m->parameters.count; i++) {
        uint32_t symbol = d->facts[m->parameters.items[i]].symbol;
        if (symbol ? symbol == d->facts[token].symbol
                   : whittle_token_is(&d->tokens[token], "__VA_ARGS__"))
            return i < arguments->count ? arguments->items[i] : "";
    }
    return NULL;
}

static void add_quoted(whittle_buffer *out, const char *text)
{
    whittle_buffer_string(out, "\"");
    for (; *text; text++)
        whittle_buffer_format(out, *text == '"' || *text == '\\' ? "\\%c" : "%c",
                              *text == '\n' ? ' ' : *text);
    whittle_buffer_string(out, "\"");
}

static whittle_text expand(whittle_draft *d, const macro *m, const whittle_strings *arguments)
{
    whittle_buffer out = { .arena = d->arena };
    bool paste = true;
    for (uint32_t i = m->body; i < m->end; i++) {
        const whittle_token *token = &d->tokens[i];
        bool pastes = whittle_token_mark(token) == WHITTLE_PAIR('#', '#');
        if (pastes || token->kind == WHITTLE_TOKEN_COMMENT) {
            paste |= pastes;
            continue;
        }
        const char *argument = argument_for(d, m, arguments, i);
        const char *quoted = whittle_token_mark(token) == '#' && i + 1 < m->end
                                 ? argument_for(d, m, arguments, i + 1)
                                 : NULL;

        /* GNU's `, ## __VA_ARGS__` drops the comma when nothing follows. */
        if (paste && argument && !*argument && out.size && out.bytes[out.size - 1] == ',')
            out.size--;
        whittle_buffer_string(&out, paste ? "" : " ");
        if (quoted)
            add_quoted(&out, quoted);
        else
            whittle_buffer_string(&out, argument ? argument : whittle_spell(d, i, i + 1));
        i += quoted != NULL;
        paste = false;
    }
    return whittle_buffer_view(&out);
}

/* X-macros are defined several times, and a use takes the definition before it. */
static const whittle_node *definition_for(const whittle_entity *entity, uint32_t use)
{
    const whittle_node *found = entity->declarations.items[0];
    WHITTLE_EACH (each, &entity->declarations)
        if ((*each)->first < use)
            found = *each;
    return found;
}

static const whittle_node *undef_at(const whittle_draft *d, uint32_t use)
{
    const whittle_node *directive = d->facts[use - 1].node;
    return whittle_node_is(directive, WHITTLE_NODE_DIRECTIVE) && directive->op == use - 1 &&
                   whittle_is_directive(d, directive, "undef")
               ? directive
               : NULL;
}

/* Changes no token if the macro takes arguments and has none here. */
static whittle_edit expansion_at(whittle_draft *d, uint32_t use, int depth)
{
    macro m = read_macro(d, definition_for(d->facts[use].entity, use));
    whittle_strings arguments = { 0 };
    uint32_t close = d->facts[use + 1].partner;
    if (!m.takes_arguments)
        return (whittle_edit){ use, use + 1, expand(d, &m, &arguments) };
    if (whittle_token_mark(&d->tokens[use + 1]) != '(' || !close)
        return (whittle_edit){ use, use, { "", 0 } };
    arguments = read_arguments(d, &m, use + 1, depth);
    return (whittle_edit){ use, close + 1, expand(d, &m, &arguments) };
}

static void expand_use(whittle_draft *d, uint32_t use)
{
    if (undef_at(d, use)) {
        whittle_drop(d, undef_at(d, use));
        return;
    }
    whittle_edit edit = expansion_at(d, use, 0);
    whittle_put_text(d, edit.first, edit.end, edit.text);
}

void whittle_pass_macros(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (entity, d, WHITTLE_KIND(MACRO)) {
        if (!entity->outside_uses)
            continue;
        WHITTLE_EACH (use, &entity->uses)
            if (d->facts[*use].holds)
                expand_use(d, *use);
        whittle_release(d, entity);
        whittle_offer(d, 1);
    }
}
