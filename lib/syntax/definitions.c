/* A scope is read head by head. A head ends at a `;` or at a `{`, and what it held says whether the
 * braces are a function's body, another scope, or neither. */
#include "syntax/definitions.h"

#include "base/wordlist.h"

#include <ctype.h>
#include <string.h>

enum {
    DEEPEST_SCOPE = 64
};

typedef struct reader {
    whittle_arena *arena;
    const whittle_snapshot *snapshot;
    whittle_definitions found;
} reader;

typedef struct head {
    uint32_t first;
    uint32_t name, parameters; /* of a function; the latter is its `(` */
    uint32_t scope;            /* the word `namespace`, `class`, `struct` or `union` */
    bool named;                /* whatever follows is not the name */
    bool assigns, initialises; /* there was a `=`, or a constructor's `:` */
} head;

static uint32_t code_from(const reader *self, uint32_t at)
{
    while (!whittle_token_is_code(&self->snapshot->tokens[at]))
        at++;
    return at;
}

static uint32_t code_before(const reader *self, uint32_t at)
{
    do
        at--;
    while (at > 0 && !whittle_token_is_code(&self->snapshot->tokens[at]));
    return at;
}

static uint32_t mark(const reader *self, uint32_t at)
{
    return whittle_token_mark(&self->snapshot->tokens[at]);
}

static bool is_among(const reader *self, uint32_t at, const char *words)
{
    return whittle_wordlist_has(words, whittle_token_text(&self->snapshot->tokens[at]));
}

static bool is_name(const reader *self, uint32_t at)
{
    return self->snapshot->tokens[at].kind == WHITTLE_TOKEN_NAME &&
           !is_among(self, at, "alignas decltype explicit final noexcept requires throw");
}

/* How many `<` the token opens; negative if it closes some. */
static int angles(const reader *self, uint32_t at)
{
    uint32_t code = mark(self, at);
    return (code == '<') - (code == '>') - 2 * (code == WHITTLE_PAIR('>', '>'));
}

/* The token after the template arguments that `at` opens. */
static uint32_t after_angles(const reader *self, uint32_t at, uint32_t end)
{
    int depth = 0;

    do {
        depth += angles(self, at);
        at = code_from(self, whittle_skip(self->snapshot, at));
    } while (depth > 0 && at < end && mark(self, at) != ';' && mark(self, at) != '{');
    return at;
}

/* The word that ends at `at`, if need be with its template arguments. */
static uint32_t word_ending_at(const reader *self, uint32_t at, uint32_t first)
{
    for (int depth = angles(self, at); depth < 0 && at > first;) {
        at = code_before(self, at);
        depth += angles(self, at);
        if (depth == 0)
            return code_before(self, at);
    }
    return at;
}

static const char *spelling(const reader *self, uint32_t at)
{
    return whittle_text_copy(self->arena, whittle_token_text(&self->snapshot->tokens[at])).bytes;
}

static const char *qualified_name(const reader *self, const head *from, const char *scope)
{
    uint32_t at = code_before(self, from->name);
    const char *name = spelling(self, from->name);

    if (is_among(self, from->name, "operator") || mark(self, from->name + 1) == '(')
        for (uint32_t part = from->name + 1; part < from->parameters; part++)
            name = whittle_format(self->arena, "%s%s%s", name,
                                  mark(self, part) || mark(self, part - 1) == '(' ? "" : " ",
                                  spelling(self, part));
    if (mark(self, at) == '~') {
        name = whittle_format(self->arena, "~%s", name);
        at = code_before(self, at);
    }
    while (at > from->first && is_among(self, at, "::")) {
        at = word_ending_at(self, code_before(self, at), from->first);
        if (!is_name(self, at))
            break;
        name = whittle_format(self->arena, "%s::%s", spelling(self, at), name);
        at = code_before(self, at);
    }
    return whittle_format(self->arena, "%s%s", scope, name);
}

/* TEST(a, b) { ... } */
static bool is_macro_call(const reader *self, const head *from, const char *scope)
{
    const char *name = spelling(self, from->name);

    if (from->name != from->first ||
        whittle_ends_with(scope, whittle_format(self->arena, "%s::", name)))
        return false;
    while (*name && !islower((unsigned char)*name))
        name++;
    return !*name;
}

/* `at` is a `(`. Returns the token to go on with. */
static uint32_t read_parentheses(const reader *self, head *into, uint32_t at)
{
    uint32_t name = word_ending_at(self, code_before(self, at), into->first);
    uint32_t inside = code_from(self, at + 1);

    /* void (*handler(int))(int) */
    if (!into->named && (mark(self, inside) == '*' || mark(self, inside) == '&'))
        return inside;
    /* int PREFIX(scan)(char *s), where a macro makes the name */
    if (!into->named && into->name && at == whittle_skip(self->snapshot, into->parameters) &&
        mark(self, into->name + 1) == '(') {
        into->parameters = at;
    } else if (!into->named && name >= into->first && is_name(self, name)) {
        /* What looked like the function was a macro, which may be a declaration of its own. */
        if (into->name)
            into->first = code_from(self, whittle_skip(self->snapshot, into->parameters));
        into->name = name;
        into->parameters = at;
    }
    return whittle_skip(self->snapshot, at);
}

static uint32_t read_operator(const reader *self, head *into, uint32_t at, uint32_t end)
{
    into->name = at;
    into->named = true;
    at = whittle_skip(self->snapshot, at + 1);
    while (at < end && mark(self, at) != '(' && mark(self, at) != ';')
        at++;
    into->parameters = at;
    return at;
}

/* Takes in a token that does not end the head. Returns the token to go on with. */
static uint32_t read_token(const reader *self, head *into, uint32_t at, uint32_t end)
{
    uint32_t next = code_from(self, whittle_skip(self->snapshot, at));

    if (is_among(self, at, "template") && mark(self, next) == '<' && !into->named) {
        *into = (head){ .first = after_angles(self, next, end) };
        return into->first;
    }
    if (mark(self, at) == '(')
        return read_parentheses(self, into, at);
    if (is_among(self, at, "operator") && !into->named &&
        !(mark(self, next) == ',' || mark(self, next) == ';'))
        return read_operator(self, into, at, end);
    if (is_name(self, at) && mark(self, next) == '<' && !into->assigns)
        return after_angles(self, next, end);

    if (is_among(self, at, "public protected private") && mark(self, next) == ':') {
        *into = (head){ .first = code_from(self, next + 1) };
        return into->first;
    }
    if (at == into->first &&
        (mark(self, at) == '[' || self->snapshot->tokens[at].kind == WHITTLE_TOKEN_STRING ||
         (is_among(self, at, "extern") &&
          self->snapshot->tokens[next].kind == WHITTLE_TOKEN_STRING)))
        into->first = next;
    else if (is_among(self, at, "namespace class struct union") && !into->named)
        *into = (head){ .first = into->first, .scope = at, .assigns = into->assigns };
    into->assigns |= mark(self, at) == '=';
    into->initialises |= into->name && mark(self, at) == ':';
    into->named |= into->assigns || into->initialises ||
                   (into->name && is_among(self, at, "-> noexcept requires"));
    return next;
}

/* "outer::inner::" for the namespace or class whose braces open at `brace`. */
static const char *inner_scope(const reader *self, const head *from, uint32_t brace,
                               const char *outer)
{
    const char *name = "";

    for (uint32_t at = from->scope + 1; from->scope && at < brace && mark(self, at) != ':';) {
        if (is_name(self, at) && whittle_token_is_code(&self->snapshot->tokens[at]))
            name = whittle_format(self->arena, "%s%s::", is_among(self, at - 1, "::") ? name : "",
                                  spelling(self, at));
        at = mark(self, at) == '<' ? after_angles(self, at, brace)
                                   : whittle_skip(self->snapshot, at);
    }
    return whittle_format(self->arena, "%s%s", outer, name);
}

static void read_scope(reader *self, uint32_t at, uint32_t end, const char *scope, unsigned depth)
{
    head now = { .first = code_from(self, at) }, old_style = { 0 };

    while ((at = code_from(self, at)) < end) {
        uint32_t after = whittle_skip(self->snapshot, at), before = code_before(self, at);

        /* An attribute must not land in a branch of #if that the name is not in. */
        if (!now.name && (self->snapshot->tokens[at - 1].flags & WHITTLE_IN_DIRECTIVE))
            now.first = at;
        if (mark(self, at) != ';' && mark(self, at) != '{') {
            head earlier = now;
            at = read_token(self, &now, at, end);
            /* int f(a) int a; { */
            if (earlier.name && mark(self, before) == ')' && !mark(self, after - 1))
                old_style = earlier;
            continue;
        }
        if (mark(self, at) == '{' && now.initialises &&
            (is_name(self, before) || angles(self, before) < 0)) {
            at = after;
            continue;
        }
        if (mark(self, at) == '{' && mark(self, before) == ';')
            now = old_style;
        if (mark(self, at) == '{' && after > at + 1 && !now.assigns) {
            if (!now.name && depth < DEEPEST_SCOPE)
                read_scope(self, at + 1, after - 1, inner_scope(self, &now, at, scope), depth + 1);
            else if (now.name && !is_macro_call(self, &now, scope))
                WHITTLE_PUSH(self->arena, &self->found,
                             (whittle_definition){ .name = qualified_name(self, &now, scope),
                                                   .token = now.name,
                                                   .attribute = now.first,
                                                   .body = { at, after } });
            old_style = (head){ 0 };
        }
        at = after;
        now = (head){ .first = code_from(self, at) };
    }
}

whittle_definitions whittle_definitions_of(whittle_arena *arena, const whittle_snapshot *snapshot)
{
    reader self = { .arena = arena, .snapshot = snapshot };

    for (size_t i = 0; i < snapshot->program->files.count; i++) {
        const whittle_part *part = &snapshot->program->parts[i];
        if (whittle_language_is_source(part->language))
            read_scope(&self, part->border + 1, part->end, "", 0);
    }
    return self.found;
}

typedef struct visit {
    const whittle_definition *function;
    uint32_t at; /* the next token to look at */
} visit;

whittle_definitions whittle_definitions_callees_first(whittle_arena *arena,
                                                      const whittle_snapshot *snapshot)
{
    whittle_definitions all = whittle_definitions_of(arena, snapshot), ordered = { 0 };
    whittle_indices *namesakes = WHITTLE_ARRAY(arena, whittle_indices, snapshot->symbol_count + 1);
    bool *met = WHITTLE_ARRAY(arena, bool, all.count);
    WHITTLE_LIST(visit) path = { 0 };

    for (uint32_t i = (uint32_t)all.count; i-- > 0;)
        if (snapshot->facts[all.items[i].token].symbol)
            WHITTLE_PUSH(arena, &namesakes[snapshot->facts[all.items[i].token].symbol], i);

    /* Operators and destructors are called without being named, so they go first. */
    for (size_t turn = 0; turn < 2 * all.count; turn++) {
        size_t next = turn % all.count;
        const char *name = all.items[next].name;
        if (turn < all.count && !strstr(name, "operator") && !strchr(name, '~'))
            continue;
        do {
            if (!met[next]) {
                met[next] = true;
                WHITTLE_PUSH(
                    arena, &path,
                    (visit){ .function = &all.items[next], .at = all.items[next].token + 1 });
            }
            if (path.count == 0)
                break;
            visit *top = &path.items[path.count - 1];
            whittle_indices *named = &namesakes[snapshot->facts[top->at].symbol];
            if (top->at == top->function->body.end) {
                WHITTLE_PUSH(arena, &ordered, *top->function);
                path.count--;
            } else if (named->count > 0) {
                next = named->items[--named->count];
            } else {
                top->at++;
            }
        } while (path.count > 0);
    }
    return ordered;
}

bool whittle_definition_says(const whittle_snapshot *snapshot, const whittle_definition *function,
                             const char *words)
{
    return whittle_program_says(snapshot->program, function->attribute, function->token, words);
}
