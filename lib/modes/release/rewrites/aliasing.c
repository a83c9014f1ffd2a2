/* Two ways to reach an object by another type without breaking the aliasing rules. */
#include "modes/release/rewrites/rewrites.h"

#include <string.h>

/* A word of a type that the aliasing rules apply to. */
static bool is_type_word(const whittle_snapshot *snapshot, uint32_t at)
{
    const whittle_token *token = &snapshot->tokens[at];
    const whittle_token_facts *facts = &snapshot->facts[at];

    if (token->keyword == WHITTLE_KEYWORD_TYPE)
        return !whittle_token_is(token, "void") && !whittle_token_is(token, "char");
    return whittle_node_is(facts->node, WHITTLE_NODE_TYPEDEF_NAME) ||
           (facts->entity && facts->entity->kind == WHITTLE_ENTITY_TYPEDEF) ||
           (token->kind == WHITTLE_TOKEN_NAME && token->size > 2 &&
            memcmp(token->at + token->size - 2, "_t", 2) == 0);
}

static bool is_read(const whittle_sites *sites, const whittle_node *node)
{
    const whittle_node *user = node->parent;

    return !(user->kind == WHITTLE_NODE_ASSIGN && user->child == node) &&
           user->kind != WHITTLE_NODE_PARENTHESES && user->kind != WHITTLE_NODE_POSTFIX &&
           !(user->kind == WHITTLE_NODE_PREFIX && !whittle_word_at(sites, user->op, "-"));
}

/* *(float *)p  ->  *(float *)memcpy(&(float){ 0 }, p, sizeof(float)) */
void whittle_rewrite_memcpy(whittle_sites *sites)
{
    WHITTLE_EACH_NODE (cast, sites->snapshot, WHITTLE_NODE_CAST) {
        const whittle_node *name = cast->child, *operand = name->next, *star = cast->parent;
        if (star->kind != WHITTLE_NODE_PREFIX ||
            whittle_mark_at(sites->snapshot, star->op) != '*' || !operand ||
            whittle_mark_at(sites->snapshot, name->end - 1) != '*' || !is_read(sites, star) ||
            whittle_is_in_cxx(sites, cast->first))
            continue;
        const char *type = whittle_spelling(
            sites, name->first + whittle_word_at(sites, name->first, "const"), name->end - 1);
        whittle_sites_add(sites, cast->first)->fixes = true;
        whittle_site_replace(
            sites, operand->first, operand->end,
            whittle_format(sites->arena, "__builtin_memcpy(&(%s){ 0 }, %s, sizeof(%s))", type,
                           whittle_spelling(sites, operand->first, operand->end), type));
    }
}

/* float *p  ->  __typeof__(float __attribute__((may_alias))) *p */
void whittle_rewrite_may_alias(whittle_sites *sites)
{
    const whittle_snapshot *snapshot = sites->snapshot;

    WHITTLE_EACH_SOURCE_TOKEN (first, sites) {
        uint32_t end = first;
        while (is_type_word(snapshot, end))
            end++;
        uint32_t star = end + whittle_word_at(sites, end, "const");
        if (end > first && whittle_mark_at(sites->snapshot, star) == '*') {
            uint32_t start = whittle_word_at(sites, first - 1, "::") ? first - 2 : first;
            whittle_sites_add(sites, first)->fixes = true;
            whittle_site_replace(sites, start, end,
                                 whittle_format(sites->arena,
                                                "__typeof__(%s __attribute__((may_alias)))",
                                                whittle_spelling(sites, start, end)));
        }
        first = WHITTLE_MAX(first, end - 1);
    }
}
