/* Cuts any bytes into tokens. Nothing is an error, and only white space lies between tokens.
 *
 * Directives are lexed like code and flagged. A line marker is a comment. Files that are not
 * source code are cut into words, quoted strings and single characters. */
#ifndef WHITTLE_SOURCE_LEXER_H
#define WHITTLE_SOURCE_LEXER_H

#include "source/fileset.h"

#include <string.h>

typedef enum whittle_token_kind {
    WHITTLE_TOKEN_BORDER, /* empty; stands before each file of a program and after the last */
    WHITTLE_TOKEN_NAME,
    WHITTLE_TOKEN_KEYWORD,
    WHITTLE_TOKEN_NUMBER,
    WHITTLE_TOKEN_STRING,
    WHITTLE_TOKEN_CHARACTER,
    WHITTLE_TOKEN_PUNCTUATOR,
    WHITTLE_TOKEN_COMMENT,
    WHITTLE_TOKEN_OTHER /* a stray byte or quote, or a whole binary file */
} whittle_token_kind;

typedef enum whittle_keyword {
    WHITTLE_KEYWORD_NONE,
    WHITTLE_KEYWORD_TYPE,      /* int, unsigned, float4 */
    WHITTLE_KEYWORD_QUALIFIER, /* const, __global */
    WHITTLE_KEYWORD_STORAGE,   /* static, typedef, inline, __kernel */
    WHITTLE_KEYWORD_TAG,       /* struct, union, enum */
    WHITTLE_KEYWORD_ATTRIBUTE, /* followed by a parenthesised group */
    WHITTLE_KEYWORD_TYPEOF,
    WHITTLE_KEYWORD_SIZEOF,
    WHITTLE_KEYWORD_PREFIX, /* __extension__, __real__ */
    WHITTLE_KEYWORD_ASM,
    WHITTLE_KEYWORD_STATEMENT
} whittle_keyword;

enum {
    WHITTLE_STARTS_LINE = 1,
    WHITTLE_FOLLOWS_SPACE = 2,
    WHITTLE_IN_DIRECTIVE = 4,
    WHITTLE_PROTECTED = 8 /* between whittle:keep and whittle:end */
};

typedef struct whittle_token {
    const char *at;
    uint32_t size;
    uint32_t id;   /* set by the program, and kept across edits */
    uint32_t code; /* a word's hash; a punctuator's characters, see WHITTLE_PAIR */
    uint8_t kind, keyword, flags;
} whittle_token;

typedef WHITTLE_LIST(whittle_token) whittle_tokens;

/* The code of a punctuator is its first character plus 256 times the code of the rest. A
 * digraph has the code of what it stands for. */
#define WHITTLE_PAIR(a, b) ((uint32_t)(a) | (uint32_t)(b) << 8)

typedef enum whittle_lex_filter {
    WHITTLE_LEX_ALL,
    WHITTLE_LEX_CODE,      /* all but comments */
    WHITTLE_LEX_DIRECTIVES /* of those, only what lies in a directive */
} whittle_lex_filter;

/* Both append tokens of `text`, which point into it. */
void whittle_lex_only(whittle_arena *arena, whittle_text text, whittle_language language,
                      whittle_lex_filter filter, whittle_tokens *out);

static inline void whittle_lex(whittle_arena *arena, whittle_text text, whittle_language language,
                               whittle_tokens *out)
{
    whittle_lex_only(arena, text, language, WHITTLE_LEX_ALL, out);
}

whittle_keyword whittle_keyword_of(whittle_text word, whittle_language language);

/* Would these two characters, side by side, be lexed as part of one token? */
bool whittle_would_join(char left, char right);

/* Does `text` end in a number that `next` would continue, as in `1` `.` or `0xe` `+`? */
bool whittle_would_extend_number(whittle_text text, char next);

static inline whittle_text whittle_token_text(const whittle_token *token)
{
    return (whittle_text){ token->at, token->size };
}

/* The punctuator's code, or 0 for any other token. */
static inline uint32_t whittle_token_mark(const whittle_token *token)
{
    return token->kind == WHITTLE_TOKEN_PUNCTUATOR ? token->code : 0;
}

/* Is it a punctuator of one character, and that among `marks`? */
static inline bool whittle_token_is_one_of(const whittle_token *token, const char *marks)
{
    uint32_t mark = whittle_token_mark(token);
    return mark && mark < 128 && strchr(marks, (int)mark);
}

static inline bool whittle_token_is(const whittle_token *token, const char *spelling)
{
    return token->size && token->at[0] == spelling[0] &&
           whittle_text_is(whittle_token_text(token), spelling);
}

/* Neither a comment nor part of a directive. */
static inline bool whittle_token_is_code(const whittle_token *token)
{
    return token->kind != WHITTLE_TOKEN_COMMENT && !(token->flags & WHITTLE_IN_DIRECTIVE);
}

/* The `#` that opens a directive. */
static inline bool whittle_token_opens_directive(const whittle_token *token)
{
    return (token->flags & WHITTLE_IN_DIRECTIVE) && (token->flags & WHITTLE_STARTS_LINE);
}

static inline bool whittle_language_is_source(whittle_language language)
{
    return language < WHITTLE_LANGUAGE_TEXT;
}

static inline bool whittle_language_is_c(whittle_language language)
{
    return language == WHITTLE_LANGUAGE_C || language == WHITTLE_LANGUAGE_OPENCL;
}

static inline bool whittle_language_is_cxx(whittle_language language)
{
    return language == WHITTLE_LANGUAGE_CXX || language == WHITTLE_LANGUAGE_CUDA;
}

#endif
