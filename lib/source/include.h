/* The headers that a text names. Conditions are not evaluated. */
#ifndef WHITTLE_SOURCE_INCLUDE_H
#define WHITTLE_SOURCE_INCLUDE_H

#include "source/lexer.h"

typedef struct whittle_include {
    const char *name;     /* NULL if a macro gives it, which only a preprocessor can follow */
    bool quoted;          /* or else it is in angle brackets */
    bool plain;           /* the directive is #include itself */
    bool defined;         /* no directive includes it, but a macro is defined as its name */
    const char *hash;     /* where the directive starts in the text */
    whittle_text operand; /* the name there, with its quotes or brackets */
} whittle_include;

typedef WHITTLE_LIST(whittle_include) whittle_includes;

/* Of #include, #include_next, #import and #embed, in their order. */
whittle_includes whittle_includes_of(whittle_arena *arena, whittle_text text);

#endif
