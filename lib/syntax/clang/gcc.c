/* libstdc++ as g++ preprocesses it makes integer sequences with a built-in that clang lacks, and
 * that no macro can stand in for. So libclang reads a copy, in which offsets stay as they were:
 *
 *     sequence<T, __integer_pack(N)...>   ->   __make_integer_seq<sequence,T, N>
 */
#include "source/lexer.h"
#include "syntax/clang/reading.h"

#include <string.h>

const char whittle_gcc_header[] =
    "#ifndef __whittle_pack\n"
    "#define __whittle_pack __whittle_pack\n"
    "template <template <__SIZE_TYPE__...> class S> struct __whittle_indices {\n"
    "    template <class T, T... I> using type = S<I...>;\n"
    "};\n"
    "template <template <__SIZE_TYPE__...> class S, __SIZE_TYPE__ N> using __whittle_pack =\n"
    "    __make_integer_seq<__whittle_indices<S>::template type, __SIZE_TYPE__, N>;\n"
    "#endif\n";

static whittle_text between(const whittle_token *first, const whittle_token *end)
{
    return (whittle_text){ first->at, (size_t)(end->at - first->at) };
}

static void restate(whittle_arena *arena, const whittle_tokens *tokens, const whittle_token *pack)
{
    const whittle_token *open = pack - 1, *dots = pack + 2, *end = tokens->items + tokens->count;
    while (open > tokens->items + 1 && !whittle_token_is(open, "<"))
        open--;
    while (dots < end - 1 && !whittle_token_is(dots, "..."))
        dots++;
    const whittle_token *name = open - 1;
    while (name > tokens->items + 1 && whittle_token_is(name - 1, "::"))
        name -= 2;
    const char *text = whittle_format(
        arena, "%s<%.*s,%.*s%.*s", open + 1 == pack ? "__whittle_pack" : "__make_integer_seq",
        WHITTLE_SHOW(between(name, open)), WHITTLE_SHOW(between(open + 1, pack)),
        WHITTLE_SHOW(between(pack + 2, WHITTLE_MAX(dots - 1, pack + 2))));
    whittle_text old = between(name, dots);
    old.size += dots->size;
    if (strlen(text) > old.size)
        return;
    memset((char *)old.bytes, ' ', old.size);
    for (char *to = (char *)old.bytes; *text;)
        *to++ = *text++;
}

bool whittle_restate_for_clang(whittle_arena *arena, whittle_text *text)
{
    if (!whittle_text_contains(*text, "__integer_pack"))
        return false;
    *text = whittle_text_copy(arena, *text);
    whittle_tokens tokens = { 0 };
    whittle_lex(arena, *text, WHITTLE_LANGUAGE_CXX, &tokens);
    for (size_t i = 2; i + 3 < tokens.count; i++)
        if (whittle_token_is(&tokens.items[i], "__integer_pack") &&
            whittle_token_is(&tokens.items[i + 1], "(") &&
            !(tokens.items[i].flags & WHITTLE_IN_DIRECTIVE))
            restate(arena, &tokens, &tokens.items[i]);
    return true;
}
