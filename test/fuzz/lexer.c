/* In every language, tokens are not empty, lie in the text, and come in order. */
#include "source/lexer.h"
#include "fuzz.h"

void whittle_fuzz(whittle_arena *arena, whittle_text input)
{
    /* With no NUL after it, so that reading past the end is seen. */
    input.bytes = whittle_arena_copy(arena, input.bytes, input.size, 1);
    for (int language = 0; language <= WHITTLE_LANGUAGE_BINARY; language++) {
        whittle_tokens tokens = { 0 };
        whittle_lex(arena, input, (whittle_language)language, &tokens);
        const char *end = input.bytes;
        WHITTLE_EACH (token, &tokens) {
            assert(token->size > 0 && token->at >= end);
            end = token->at + token->size;
        }
        assert(end <= input.bytes + input.size);
    }
}
