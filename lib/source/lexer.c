#include "source/lexer.h"

#include <string.h>

/* The layer that captures an application links no library. */
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    RECENT_WORDS = 512,
    FEW_WORDS = 8
};

typedef struct recent_word {
    uint64_t hash;
    uint8_t keyword;
} recent_word;

typedef struct lexer {
    const char *at, *end;
    whittle_language language;
    const char *unclosed_until[2]; /* a quote of each kind before here is known to be stray */
    bool no_comment_closes;

    /* In C++, for each level of brackets: how many `<` may have opened template arguments. */
    uint8_t angles[UINT8_MAX + 1], level;

    /* Most words recur soon, which spares looking them up as keywords. */
    recent_word *recent;
    size_t recent_mask;
} lexer;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word(char c)
{
    return ((c | 32) >= 'a' && (c | 32) <= 'z') || is_digit(c) || c == '_' || c == '$' ||
           (c & 0x80);
}

static bool among(const char *set, char c)
{
    return c && strchr(set, c);
}

bool whittle_would_join(char left, char right)
{
    if (is_word(left))
        return is_word(right) || right == '"' || right == '\'';
    if (left == '.')
        return right == '.' || is_digit(right);
    if (right == '=')
        return among("+-*/%&|^<>=!", left);
    if (left == right)
        return among("+-&|<>#:/", left);
    return (left == '-' && right == '>') || (left == '/' && right == '*') ||
           (left == '<' && among(":%", right)) || (left == '%' && among(":>", right)) ||
           (left == ':' && right == '>');
}

bool whittle_would_extend_number(whittle_text text, char next)
{
    enum {
        LONGEST_NUMBER = 64
    };
    const char *end = text.bytes + text.size, *start = end;
    if (!text.size || !(next == '.' || (among("+-", next) && among("eEpP", end[-1]))))
        return false;
    while (start > text.bytes && end - start < LONGEST_NUMBER && is_word(start[-1]))
        start--;
    return start < end && is_digit(*start);
}

static char peek(const lexer *l, size_t ahead)
{
    return ahead < (size_t)(l->end - l->at) ? l->at[ahead] : '\0';
}

/* The length of a backslash and the line end after it, or 0. */
static size_t splice(const lexer *l)
{
    if (peek(l, 0) != '\\')
        return 0;
    return peek(l, 1) == '\n' ? 2 : peek(l, 1) == '\r' && peek(l, 2) == '\n' ? 3 : 0;
}

static uint8_t skip_space(lexer *l)
{
    uint8_t flags = 0;
    while (l->at < l->end) {
        char c = *l->at;
        size_t step = c == ' ' || (c >= '\t' && c <= '\r') || c == '\0';
        if (!step && whittle_language_is_source(l->language))
            step = splice(l);
        if (!step)
            break;
        flags |= WHITTLE_FOLLOWS_SPACE | (c == '\n' ? WHITTLE_STARTS_LINE : 0);
        l->at += step;
    }
    return flags;
}

static void skip_line(lexer *l)
{
    while (l->at < l->end && *l->at != '\n' && !(*l->at == '\r' && peek(l, 1) == '\n'))
        l->at += WHITTLE_MAX(splice(l), 1);
}

/* A quote that is not closed on its line stands alone, and the rest is lexed as usual. */
static whittle_token_kind take_quoted(lexer *l)
{
    const char *open = l->at++;
    const char **unclosed = &l->unclosed_until[*open == '"'];
    if (!*unclosed || open >= *unclosed) {
        while (l->at < l->end && *l->at != *open && *l->at != '\n')
            l->at += *l->at == '\\' && l->at + 1 < l->end ? WHITTLE_MAX(splice(l), 2) : 1;
        if (peek(l, 0) == *open) {
            l->at++;
            return *open == '"' ? WHITTLE_TOKEN_STRING : WHITTLE_TOKEN_CHARACTER;
        }
        *unclosed = l->at;
    }
    l->at = open + 1;
    return WHITTLE_TOKEN_OTHER;
}

/* R"tag( ... )tag", from its first quote. */
static whittle_token_kind take_raw_string(lexer *l)
{
    char closer[20] = ")";
    size_t size = 1;
    while (size < 17 && peek(l, size) > ' ' && !among("()\\", peek(l, size))) {
        closer[size] = peek(l, size);
        size++;
    }
    if (peek(l, size) != '(')
        return take_quoted(l);
    closer[size++] = '"';
    const char *close = memmem(l->at, (size_t)(l->end - l->at), closer, size);
    l->at = close ? close + size : l->end;
    return WHITTLE_TOKEN_STRING;
}

static whittle_token_kind take_word(lexer *l, whittle_token *token)
{
    while (l->at < l->end && is_word(*l->at))
        l->at++;
    whittle_text word = { token->at, (size_t)(l->at - token->at) };

    if (word.size <= 3 && among("\"'", peek(l, 0)) && whittle_language_is_source(l->language)) {
        bool raw = l->at[-1] == 'R' && *l->at == '"' && whittle_language_is_cxx(l->language);
        whittle_text prefix = { word.bytes, word.size - raw };
        if (!prefix.size || (prefix.size == 1 && among("LuU", *word.bytes)) ||
            whittle_text_is(prefix, "u8"))
            return raw ? take_raw_string(l) : take_quoted(l);
    }

    uint64_t hash = XXH3_64bits(word.bytes, word.size);
    recent_word *recent = &l->recent[hash & l->recent_mask];
    if (recent->hash != hash)
        *recent = (recent_word){ .hash = hash, .keyword = whittle_keyword_of(word, l->language) };
    token->code = (uint32_t)(hash >> 32);
    token->keyword = recent->keyword;
    return token->keyword ? WHITTLE_TOKEN_KEYWORD : WHITTLE_TOKEN_NAME;
}

static whittle_token_kind take_number(lexer *l)
{
    for (l->at++; l->at < l->end; l->at++) {
        bool sign = among("+-", *l->at) && among("eEpP", l->at[-1]);
        bool separator = *l->at == '\'' && is_word(peek(l, 1)) && peek(l, 2) != '\'';
        if (!is_word(*l->at) && *l->at != '.' && !sign && !separator)
            break;
    }
    return WHITTLE_TOKEN_NUMBER;
}

static bool take_comment(lexer *l)
{
    if (peek(l, 1) == '/') {
        skip_line(l);
        return true;
    }
    if (peek(l, 1) != '*' || l->no_comment_closes)
        return false;
    const char *close = memmem(l->at + 2, (size_t)(l->end - l->at - 2), "*/", 2);
    if (close)
        l->at = close + 2;
    l->no_comment_closes = !close;
    return close != NULL;
}

static bool at_line_marker(const lexer *l)
{
    size_t i = 1;
    while (among(" \t", peek(l, i)))
        i++;
    return is_digit(peek(l, i)) || (among(" \t", peek(l, i + 4)) && !memcmp(l->at + i, "line", 4));
}

static uint32_t take_punctuator(lexer *l)
{
    static const struct compound {
        char text[5], meaning[4];
        bool cxx;
    } compounds[] = {
        { "%:%:", "##" },    { "...", "..." },    { "<<=", "<<=" },    { ">>=", ">>=" },
        { "<<<", "<<<", 1 }, { "<=>", "<=>", 1 }, { "->*", "->*", 1 }, { ">>>", ">>>", 1 },
        { "<::", "<", 1 },   { "::", "::", 1 },   { ".*", ".*", 1 },   { "<:", "[" },
        { ":>", "]" },       { "<%", "{" },       { "%>", "}" },       { "%:", "#" },
    };
    uint32_t first = (unsigned char)*l->at;
    if (!whittle_language_is_source(l->language) || among("(),;[]{}", *l->at) ||
        (first == '>' && peek(l, 1) == '>' && l->angles[l->level] > 1)) {
        l->at++;
        return first;
    }
    for (size_t i = 0; i < WHITTLE_COUNT(compounds); i++) {
        const struct compound *each = &compounds[i];
        if (each->text[0] != *l->at || (each->cxx && !whittle_language_is_cxx(l->language)))
            continue;
        size_t size = strlen(each->text);
        if (size <= (size_t)(l->end - l->at) && !memcmp(l->at, each->text, size)) {
            /* In `vector<::T>` the bracket is no digraph. */
            l->at += strcmp(each->text, "<::") == 0 ? 1 : size;
            return WHITTLE_PAIR(each->meaning[0], WHITTLE_PAIR(each->meaning[1], each->meaning[2]));
        }
    }
    char second = peek(l, 1);
    bool pair = !among(".:", (char)first) && (first != '/' || second == '=') &&
                whittle_would_join((char)first, second);
    l->at += 1 + pair;
    return pair ? WHITTLE_PAIR(first, second) : first;
}

static whittle_token_kind take(lexer *l, whittle_token *token)
{
    bool source = whittle_language_is_source(l->language);
    char c = *l->at;
    if (is_digit(c) || (c == '.' && is_digit(peek(l, 1))))
        return take_number(l);
    if (is_word(c))
        return take_word(l, token);
    if (c == '"' || c == '\'')
        return take_quoted(l);
    if (source && c == '/' && take_comment(l))
        return WHITTLE_TOKEN_COMMENT;
    if (source && c == '#' && (token->flags & WHITTLE_STARTS_LINE) && at_line_marker(l)) {
        skip_line(l);
        return WHITTLE_TOKEN_COMMENT;
    }
    if (c < ' ' || (source && among("\\@`\x7f", c))) {
        l->at++;
        return WHITTLE_TOKEN_OTHER;
    }
    token->code = take_punctuator(l);
    return WHITTLE_TOKEN_PUNCTUATOR;
}

/* The `>>` that closes two lists of template arguments is two tokens, so that an edit can take
 * one list away. */
static void count_angles(lexer *l, const whittle_token *token, bool after_name)
{
    uint32_t mark = whittle_token_mark(token);
    uint8_t *open = &l->angles[l->level];
    if (mark == '<' && after_name && *open < UINT8_MAX)
        ++*open;
    else if (mark == '>' && *open)
        --*open;
    else if (mark == ';')
        *open = 0;
    else if (mark == '(' || mark == '[' || mark == '{')
        l->angles[++l->level] = 0;
    else if (mark == ')' || mark == ']' || mark == '}')
        l->level--;
}

void whittle_lex_only(whittle_arena *arena, whittle_text text, whittle_language language,
                      whittle_lex_filter filter, whittle_tokens *out)
{
    if (text.size == 0)
        return;
    if (language == WHITTLE_LANGUAGE_BINARY) {
        WHITTLE_PUSH(
            arena, out,
            (whittle_token){ .at = text.bytes, .size = text.size, .kind = WHITTLE_TOKEN_OTHER });
        return;
    }

    /* Passes lex thousands of short edits, for which clearing the whole table is the main cost. */
    recent_word recent[RECENT_WORDS];
    size_t slots = text.size < RECENT_WORDS ? FEW_WORDS : RECENT_WORDS;
    memset(recent, 0, slots * sizeof *recent);

    lexer l = { .at = text.bytes,
                .end = text.bytes + text.size,
                .language = language,
                .recent = recent,
                .recent_mask = slots - 1 };
    l.at = whittle_text_without_bom(text).bytes;

    bool in_directive = false, line_is_empty = true, after_name = false;
    for (uint8_t flags = skip_space(&l) | WHITTLE_STARTS_LINE; l.at < l.end;
         flags = skip_space(&l)) {
        if (flags & WHITTLE_STARTS_LINE) {
            in_directive = false;
            line_is_empty = true;
        }
        whittle_token token = { .at = l.at, .flags = flags };
        token.kind = take(&l, &token);
        token.size = (uint32_t)(l.at - token.at);

        if (line_is_empty && whittle_token_mark(&token) == '#' &&
            whittle_language_is_source(language)) {
            in_directive = true;
            token.flags |= WHITTLE_STARTS_LINE;
        }
        line_is_empty &= token.kind == WHITTLE_TOKEN_COMMENT;
        token.flags |= in_directive ? WHITTLE_IN_DIRECTIVE : 0;
        if (filter == WHITTLE_LEX_ALL ||
            (token.kind != WHITTLE_TOKEN_COMMENT && (filter == WHITTLE_LEX_CODE || in_directive)))
            WHITTLE_PUSH(arena, out, token);
        if (whittle_language_is_cxx(language) && !in_directive)
            count_angles(&l, &token, after_name);
        after_name = token.kind == WHITTLE_TOKEN_NAME;
    }
}
