#ifndef WHITTLE_SOURCE_LAYOUT_H
#define WHITTLE_SOURCE_LAYOUT_H

#include "source/lexer.h"

/* Replaces one file's text by a readable one, and repoints its tokens. Outside directives, the
 * layout of C depends on the tokens alone. A file is left as it is if other line breaks would
 * give it other tokens, as a stray quote, backslash or `#` can. */
void whittle_lay_out(whittle_arena *arena, whittle_text *text, whittle_token *tokens, size_t count,
                     whittle_language language);

#endif
