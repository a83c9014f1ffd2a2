#ifndef WHITTLE_SOURCE_LAYOUT_H
#define WHITTLE_SOURCE_LAYOUT_H

#include "source/lexer.h"

/* Prints one file's tokens readably, and repoints them into the text that it returns. Outside
 * directives, the layout of C depends on the tokens alone. */
whittle_text whittle_lay_out(whittle_arena *arena, whittle_token *tokens, size_t count,
                             whittle_language language);

#endif
