#include "source/include.h"

#include "base/wordlist.h"

/* A header's name is no string: it has no escapes, and `//` may stand in it. */
static void read_operand(whittle_arena *arena, const char *at, const char *end,
                         whittle_include *out)
{
    if (*at != '"' && *at != '<')
        return;
    const char *last = at + 1;
    while (last < end && !strchr(*at == '"' ? "\"\r\n" : ">\r\n", *last))
        last++;
    if (last == end || last == at + 1 || strchr("\r\n", *last))
        return;
    out->quoted = *at == '"';
    out->operand = (whittle_text){ at, (size_t)(last + 1 - at) };
    out->name = whittle_text_copy(arena, (whittle_text){ at + 1, out->operand.size - 2 }).bytes;
}

static bool looks_like_header(const char *name)
{
    return name && (strstr(name, ".h") || strstr(name, ".inc") || strstr(name, ".def"));
}

whittle_includes whittle_includes_of(whittle_arena *arena, whittle_text text)
{
    whittle_arena *scratch = whittle_arena_new(arena);
    whittle_tokens tokens = { 0 };
    whittle_includes includes = { 0 };

    /* As C++, so that a raw string hides nothing that follows it. */
    if (whittle_text_contains(text, "#") || whittle_text_contains(text, "%:"))
        whittle_lex_only(scratch, text, WHITTLE_LANGUAGE_CXX, WHITTLE_LEX_DIRECTIVES, &tokens);
    for (size_t i = 0; i + 2 < tokens.count; i++) {
        const whittle_token *hash = &tokens.items[i];
        if (!whittle_token_opens_directive(hash))
            continue;
        whittle_include include = { .hash = hash->at,
                                    .plain = whittle_token_is(hash + 1, "include"),
                                    .defined = whittle_token_is(hash + 1, "define") };
        size_t operand = i + 2 + include.defined;
        if (operand == tokens.count || (tokens.items[operand].flags & WHITTLE_STARTS_LINE) ||
            !(include.defined || whittle_wordlist_has("include include_next import embed",
                                                      whittle_token_text(hash + 1))))
            continue;
        read_operand(arena, tokens.items[operand].at, text.bytes + text.size, &include);
        if (!include.defined || looks_like_header(include.name))
            WHITTLE_PUSH(arena, &includes, include);
    }
    whittle_arena_free(scratch);
    return includes;
}
