/* Words as /bin/sh reads them. */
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

/* The text of each word and operator. */
whittle_strings whittle_shell_split(whittle_arena *arena, const char *line);

/* Quotes only where that is needed. */
const char *whittle_shell_quote(whittle_arena *arena, const char *word);
const char *whittle_shell_join(whittle_arena *arena, const whittle_strings *words);

#endif
