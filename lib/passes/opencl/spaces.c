/* Moves things to the commonest address space, and spells OpenCL's qualifiers the short way.
 * Pointers have to agree, so each change is made everywhere. Dropping a qualifier is the job of
 * the qualifiers pass.
 *
 *     __kernel void k(__constant int *p)   ->   kernel void k(constant int *p)
 *                                          or   __kernel void k(global int *p)
 */
#include "passes/idiom.h"

static bool is_word(const whittle_token *token, const char *word)
{
    size_t prefix = token->size > 2 && token->at[0] == '_' && token->at[1] == '_' ? 2 : 0;
    return token->kind == WHITTLE_TOKEN_KEYWORD &&
           whittle_text_is((whittle_text){ token->at + prefix, token->size - prefix }, word);
}

void whittle_pass_spaces(whittle_draft *d)
{
    static const char *const words[] = { "constant",  "private",    "generic",
                                         "local",     "global",     "kernel",
                                         "read_only", "write_only", "read_write" };
    static const char *const movable[] = { "constant", "private", "generic", "local" };
    uint32_t count = d->snapshot->program->count;
    for (uint32_t i = 1; i < count; i++)
        for (size_t k = 0; k < WHITTLE_COUNT(words); k++)
            if (is_word(&d->tokens[i], words[k]) && d->tokens[i].at[0] == '_')
                whittle_put(d, i, i + 1, "%s", words[k]);
    whittle_offer(d, 2);

    for (size_t k = 0; k < WHITTLE_COUNT(movable); k++) {
        for (uint32_t i = 1; i < count; i++)
            if (is_word(&d->tokens[i], movable[k]))
                whittle_put(d, i, i + 1, "global");
        whittle_offer(d, 1);
    }
}
