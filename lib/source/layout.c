/* One statement a line, four spaces a level, and a space wherever most C styles have one. The
 * rules look at neighbouring tokens only, so any text gets a layout. */
#include "source/layout.h"

#include <string.h>

enum {
    WIDTH = 96,
    DEEPEST_INDENT = 12
};

typedef enum shape {
    SHAPE_BLOCK,
    SHAPE_LOOP,   /* the block of a `do` */
    SHAPE_RECORD, /* broken into lines, and followed by more of its declaration */
    SHAPE_LIST,   /* initialisers or enumerators, on one line */
    SHAPE_CAST,
    SHAPE_HEAD, /* the parentheses of if, for, while or switch */
    SHAPE_SQUARE,
    SHAPE_GROUP
} shape;

typedef struct printer {
    whittle_buffer out;
    bool cxx;
    WHITTLE_LIST(uint8_t) open; /* the shapes of the brackets that we are in */
    size_t indent, line_start;

    const whittle_token *previous, *earlier; /* code only */
    const whittle_token *statement;          /* its first token; NULL before that */
    const whittle_token *tag;                /* the `struct` whose body may still follow */
    size_t tag_depth;
    bool after_operand, after_prefix, after_question, has_value, break_due;
    size_t open_questions;
    shape closed; /* of the last bracket that was closed */
} printer;

static bool mark_in(const whittle_token *token, const char *marks)
{
    return token && whittle_token_is_one_of(token, marks);
}

static bool is(const whittle_token *token, const char *spelling)
{
    return token && whittle_token_is(token, spelling);
}

static bool is_step(const whittle_token *token)
{
    return is(token, "++") || is(token, "--");
}

static bool is_specifier(const whittle_token *token)
{
    return token && token->keyword >= WHITTLE_KEYWORD_TYPE && token->keyword <= WHITTLE_KEYWORD_TAG;
}

static bool is_quoted(const whittle_token *token)
{
    return token->kind == WHITTLE_TOKEN_STRING || token->kind == WHITTLE_TOKEN_CHARACTER;
}

static shape innermost(const printer *p)
{
    return p->open.count ? p->open.items[p->open.count - 1] : SHAPE_BLOCK;
}

static shape shape_of_brace(const printer *p)
{
    if (p->tag && p->tag_depth == p->open.count)
        return is(p->tag, "enum") ? SHAPE_LIST : SHAPE_RECORD;
    if (mark_in(p->previous, "("))
        return SHAPE_BLOCK;
    if (mark_in(p->previous, "=,") || innermost(p) == SHAPE_LIST ||
        (mark_in(p->previous, ")") && p->closed == SHAPE_CAST))
        return SHAPE_LIST;
    return is(p->previous, "do") ? SHAPE_LOOP : SHAPE_BLOCK;
}

static shape shape_of_parenthesis(const printer *p, const whittle_token *next)
{
    if (p->previous && p->previous->keyword == WHITTLE_KEYWORD_STATEMENT &&
        !is(p->previous, "return") && !is(p->previous, "else") && !is(p->previous, "do"))
        return SHAPE_HEAD;
    bool follows_word =
        p->previous && p->previous->keyword && p->previous->keyword != WHITTLE_KEYWORD_STATEMENT;
    return !p->after_operand && !follows_word && is_specifier(next) ? SHAPE_CAST : SHAPE_GROUP;
}

/* Is this `*`, which follows a name, part of a declarator? */
static bool declares_pointer(const printer *p, const whittle_token *next)
{
    return p->previous->kind == WHITTLE_TOKEN_NAME &&
           (p->previous == p->statement || is_specifier(p->earlier) || mark_in(next, "),") ||
            (p->indent == 0 && !p->has_value && mark_in(p->earlier, "(,")));
}

static bool is_prefix(const printer *p, const whittle_token *token, const whittle_token *next)
{
    if (mark_in(token, "!~"))
        return true;
    if (p->after_operand)
        return mark_in(token, "*") && declares_pointer(p, next);
    return mark_in(token, "*&+-.") || is_step(token) || is(token, "&&");
}

/* Without knowing which names are types, C++ can be sure of its spaces only beside these. */
static bool ends_type(const whittle_token *token)
{
    return is_specifier(token) || is(token, "class") || is(token, "typename") || is(token, "bool");
}

static bool is_tight_in_cxx(const printer *p, const whittle_token *token)
{
    const whittle_token *previous = p->previous;
    bool declares = ends_type(p->earlier) && (mark_in(previous, "*&") || is(previous, "&&"));
    return mark_in(token, ";,)") || mark_in(previous, "(") || is(previous, "::") || declares ||
           (mark_in(token, ">") &&
            (ends_type(previous) || mark_in(previous, "*&") || is(previous, "...")));
}

static bool wants_space(const printer *p, const whittle_token *token)
{
    const whittle_token *previous = p->previous;
    bool as_written = previous->kind == WHITTLE_TOKEN_OTHER || token->kind == WHITTLE_TOKEN_OTHER;
    if (p->cxx && !as_written && is_tight_in_cxx(p, token))
        return false;
    if (p->cxx && ((ends_type(previous) && mark_in(token, "*&")) || mark_in(previous, ",") ||
                   (is(previous, "template") && mark_in(token, "<"))))
        return true;
    if (p->cxx)
        as_written |= strchr("<>:[&*", previous->at[0]) || strchr("<>:&*", token->at[0]) ||
                      (token->kind == WHITTLE_TOKEN_NAME && is_quoted(previous));
    if (as_written)
        return token->flags & WHITTLE_FOLLOWS_SPACE;

    if (mark_in(token, ";,)]") || mark_in(previous, "([.") || is(previous, "->") || p->after_prefix)
        return false;
    if (mark_in(previous, "{") || mark_in(token, "}"))
        return innermost(p) != SHAPE_LIST && !(mark_in(previous, "{") && mark_in(token, "}"));
    if (mark_in(previous, ")") && p->closed == SHAPE_CAST)
        return false;

    /* C23 reads the `::` of [[gnu::unused]] as one token. */
    if (mark_in(previous, ":") && (mark_in(token, ":") || innermost(p) == SHAPE_SQUARE))
        return p->after_question;
    if (mark_in(token, ":") && !p->open_questions)
        return innermost(p) > SHAPE_LOOP && innermost(p) != SHAPE_SQUARE;
    if (mark_in(token, "(") && previous->keyword)
        return (is_specifier(previous) &&
                !(p->earlier && p->earlier->keyword == WHITTLE_KEYWORD_ASM)) ||
               previous->keyword == WHITTLE_KEYWORD_STATEMENT;
    if (mark_in(token, "([.") || is(token, "->") || is_step(token))
        return !p->after_operand;
    return true;
}

static void start_line(printer *p, size_t indent)
{
    if (p->out.size > p->line_start)
        whittle_buffer_add(&p->out, "\n", 1);
    p->line_start = p->out.size;
    for (size_t i = 0; i < WHITTLE_MIN(indent, DEEPEST_INDENT); i++)
        whittle_buffer_add(&p->out, "    ", 4);
    p->break_due = false;
}

static void put(printer *p, const whittle_token *token, bool space)
{
    if (p->out.size > p->line_start) {
        char last = p->out.bytes[p->out.size - 1];
        bool joins = whittle_would_join(last, *token->at) &&
                     (last != *token->at || last != (p->cxx ? '>' : ':'));
        if (last != ' ' && (space || joins))
            whittle_buffer_add(&p->out, " ", 1);
    }
    whittle_buffer_add(&p->out, token->at, token->size);
}

/* Does the line go on after the `}` just printed? */
static bool continues_brace(const printer *p, const whittle_token *token)
{
    return mark_in(p->previous, "}") &&
           (mark_in(token, ";,)") || is(token, "else") || p->closed == SHAPE_LOOP ||
            (p->cxx && mark_in(token, "(") && !(token->flags & WHITTLE_STARTS_LINE)));
}

static void place(printer *p, const whittle_token *token, bool line_is_taken)
{
    bool closes_block = mark_in(token, "}") && innermost(p) < SHAPE_LIST && p->open.count;
    p->indent -= closes_block;
    if (!line_is_taken &&
        (continues_brace(p, token) || (closes_block && mark_in(p->previous, "{"))))
        p->break_due = false;
    else if (p->break_due || closes_block || line_is_taken)
        start_line(p, p->indent - (p->indent && (is(token, "case") || is(token, "default"))));
    else if (p->out.size - p->line_start > WIDTH && !p->after_operand && !mark_in(token, "{") &&
             p->previous->kind == WHITTLE_TOKEN_PUNCTUATOR && wants_space(p, token))
        start_line(p, p->indent + 1);
}

/* Between `struct` and its body stand only a name, attributes and base types. */
static void follow_tag(printer *p, const whittle_token *token, size_t depth)
{
    if (token->keyword == WHITTLE_KEYWORD_TAG || (p->cxx && is(token, "class") && !p->tag)) {
        p->tag = token;
        p->tag_depth = depth;
    } else if (p->tag && depth == p->tag_depth && whittle_token_mark(token) &&
               !mark_in(token, ":") && p->previous->keyword != WHITTLE_KEYWORD_ATTRIBUTE) {
        p->tag = NULL;
    }
}

/* Updates what is known once `token` is printed. */
static void advance(printer *p, const whittle_token *token, const whittle_token *next)
{
    bool prefix = is_prefix(p, token, next), in_lines = innermost(p) < SHAPE_LIST;
    bool operand = token->kind != WHITTLE_TOKEN_PUNCTUATOR && !token->keyword;
    size_t depth = p->open.count;
    p->statement = p->statement ? p->statement : token;
    p->after_question = mark_in(token, ":") && p->open_questions;

    if (mark_in(token, "{([")) {
        shape opened = mark_in(token, "{")   ? shape_of_brace(p)
                       : mark_in(token, "(") ? shape_of_parenthesis(p, next)
                                             : SHAPE_SQUARE;
        WHITTLE_PUSH(p->out.arena, &p->open, opened);
        p->break_due = opened < SHAPE_LIST;
        p->indent += p->break_due;
    } else if (mark_in(token, "})]")) {
        p->closed = p->open.count ? innermost(p) : SHAPE_GROUP;
        if (p->open.count && (p->closed >= SHAPE_LIST || mark_in(token, "}")))
            p->open.count--;
        p->break_due = p->closed <= SHAPE_LOOP;
        operand = p->closed >= SHAPE_SQUARE || p->closed == SHAPE_LIST;
    } else if (p->after_question) {
        p->open_questions--;
    } else if (mark_in(token, ":")) {
        bool labels = innermost(p) <= SHAPE_LOOP || (p->cxx && in_lines);
        p->break_due = labels && (p->previous == p->statement || is(p->statement, "case"));
    } else {
        p->break_due = mark_in(token, ";") && in_lines;
        p->open_questions += mark_in(token, "?");
        p->has_value |= mark_in(token, "=");
        operand |= is_step(token) && !prefix;
    }

    if (p->break_due) {
        p->statement = NULL;
        p->has_value = false;
        p->open_questions = 0;
    }
    follow_tag(p, token, depth);
    p->after_operand = operand;
    p->after_prefix = prefix;
    p->earlier = p->previous;
    p->previous = token;
}

static whittle_text print(whittle_arena *arena, const whittle_token *tokens, size_t count,
                          whittle_language language)
{
    printer p = { .out = { .arena = arena }, .cxx = whittle_language_is_cxx(language) };
    whittle_buffer_reserve(&p.out, count * 6);

    bool line_is_taken = false; /* by a directive or comment */
    for (size_t i = 0; i < count; i++) {
        const whittle_token *token = &tokens[i];
        bool space = token->flags & WHITTLE_FOLLOWS_SPACE;
        if (token->flags & WHITTLE_IN_DIRECTIVE) {
            if (token->flags & WHITTLE_STARTS_LINE)
                start_line(&p, 0);
            space &= !i || !whittle_token_opens_directive(token - 1);
            line_is_taken = true;
        } else if (token->kind == WHITTLE_TOKEN_COMMENT) {
            start_line(&p, *token->at == '#' ? 0 : p.indent);
            line_is_taken = true;
        } else {
            place(&p, token, line_is_taken);
            space = p.previous && wants_space(&p, token);
            line_is_taken = false;
        }
        put(&p, token, space);
        if (!line_is_taken)
            advance(&p, token, i + 1 < count ? token + 1 : NULL);
    }
    start_line(&p, 0);
    return whittle_buffer_view(&p.out);
}

static bool reads_the_same(const whittle_token *tokens, size_t count, const whittle_tokens *read)
{
    bool same = read->count == count;
    for (size_t i = 0; same && i < count; i++)
        same = read->items[i].size == tokens[i].size && read->items[i].kind == tokens[i].kind &&
               !((read->items[i].flags ^ tokens[i].flags) & WHITTLE_IN_DIRECTIVE) &&
               whittle_token_opens_directive(&read->items[i]) ==
                   whittle_token_opens_directive(&tokens[i]);
    return same;
}

void whittle_lay_out(whittle_arena *arena, whittle_text *text, whittle_token *tokens, size_t count,
                     whittle_language language)
{
    whittle_arena *scratch = whittle_arena_new(arena);
    whittle_text printed = print(scratch, tokens, count, language);
    whittle_tokens read = { .items = WHITTLE_ARRAY(scratch, whittle_token, count + 1),
                            .capacity = count + 1 };
    whittle_lex(scratch, printed, language, &read);

    if (reads_the_same(tokens, count, &read)) {
        *text = whittle_text_copy(arena, printed);
        for (size_t i = 0; i < count; i++) {
            tokens[i].at = text->bytes + (read.items[i].at - printed.bytes);
            tokens[i].flags = read.items[i].flags;
        }
    }
    whittle_arena_free(scratch);
}
