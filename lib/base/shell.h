/* Words and their quotes, as /bin/sh reads them and as two simpler readers do. */
#ifndef WHITTLE_BASE_SHELL_H
#define WHITTLE_BASE_SHELL_H

#include "base/text.h"

typedef struct whittle_shell_word {
    const char *text;  /* without its quotes; nothing is expanded */
    size_t begin, end; /* where it stands in the line */
    bool is_operator;  /* one of ; && || | & ( ) < > >> >& and newline */
    bool expands;      /* holds a variable, a substitution or a wildcard */
} whittle_shell_word;

typedef WHITTLE_LIST(whittle_shell_word) whittle_shell_words;

/* Comments are left out, and an open quote runs to the end. */
whittle_shell_words whittle_shell_scan(whittle_arena *arena, const char *line);

/* Whether the next command starts after it in any case but a failure: && ; or a newline. */
bool whittle_shell_ends_command(const whittle_shell_word *word);

/* The text of each word and operator. */
whittle_strings whittle_shell_split(whittle_arena *arena, const char *line);

typedef struct whittle_quoting whittle_quoting;

/* A compiler's @file knows both quotes and backslashes; clBuildProgram knows double quotes. */
extern const whittle_quoting whittle_response_file, whittle_build_options;

/* Splits at white space that is not quoted. Nothing else is special: -DF(x)=(x<1) is one word. */
whittle_shell_words whittle_quoted_scan(whittle_arena *arena, const char *line,
                                        const whittle_quoting *quoting);

/* Puts `text` wherever the line has `mark`. It stays text, whatever quotes the mark is in. */
const char *whittle_shell_substitute(whittle_arena *arena, const char *line, const char *mark,
                                     const char *text);

/* Quotes only where that is needed. */
const char *whittle_shell_quote(whittle_arena *arena, const char *word);
const char *whittle_shell_join(whittle_arena *arena, const whittle_strings *words);

#endif
