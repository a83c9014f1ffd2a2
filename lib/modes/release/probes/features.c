/* Comments, strings and mere declarations say nothing of what a program does, so this reads the
 * snapshot. */
#include "modes/release/probes/features.h"

#include "base/wordlist.h"

#include <ctype.h>
#include <string.h>

/* Names, each with a space on both sides. */
static const struct {
    unsigned feature;
    const char *functions; /* of libraries */
    const char *words;
} table[] = {
    { WHITTLE_HAS_THREADS, .functions = " pthread_create thrd_create _ZNSt6thread4joinEv "
                                        "_ZNSt6thread6detachEv " },
    { WHITTLE_HAS_THREADS | WHITTLE_HAS_OPENMP,
      .functions = " GOMP_parallel GOMP_parallel_sections __kmpc_fork_call " },
    { WHITTLE_HAS_CLOCK,
      .functions = " clock clock_gettime gettimeofday timespec_get getrusage omp_get_wtime "
                   "_ZNSt6chrono3_V212steady_clock3nowEv _ZNSt6chrono3_V212system_clock3nowEv "
                   "_ZNSt3__16chrono12steady_clock3nowEv _ZNSt3__16chrono12system_clock3nowEv " },
    { WHITTLE_HAS_PUNNING, .functions = " malloc calloc realloc aligned_alloc alloca ",
      .words = " union reinterpret_cast static_cast " },
    { WHITTLE_HAS_RESTRICT, .words = " restrict __restrict __restrict__ " },
    { WHITTLE_HAS_INLINE, .words = " inline " },
    { WHITTLE_HAS_FLOATS, .words = " float double " },
    { WHITTLE_HAS_COMPLEX, .words = " complex _Complex __complex__ " },
    { WHITTLE_HAS_ROUNDING_MODE, .functions = " fesetround " },
    { WHITTLE_HAS_MEMCMP, .functions = " memcmp __builtin_memcmp " },
    { WHITTLE_HAS_RECORDS, .words = " struct union " },
    { WHITTLE_HAS_OPTIMIZE_MACRO, .words = " __OPTIMIZE__ " },
};

static unsigned look_up(whittle_text name, bool is_function, bool is_word)
{
    unsigned features = 0;

    for (size_t i = 0; i < WHITTLE_COUNT(table); i++)
        if ((is_function && table[i].functions && whittle_wordlist_has(table[i].functions, name)) ||
            (is_word && table[i].words && whittle_wordlist_has(table[i].words, name)))
            features |= table[i].feature;
    return features;
}

/* Whether the name is that of a function which is called here, and defined elsewhere. */
static bool calls_library(const whittle_snapshot *snapshot, uint32_t at)
{
    const whittle_token_facts *facts = &snapshot->facts[at];
    const whittle_entity *entity = facts->entity;

    if (whittle_token_mark(&snapshot->tokens[at + 1]) != '(' ||
        (facts->node && facts->node->kind != WHITTLE_NODE_NAME))
        return false;
    return !entity || !entity->definition ||
           (entity->kind == WHITTLE_ENTITY_FUNCTION &&
            !whittle_node_is(entity->definition->parent, WHITTLE_NODE_FUNCTION));
}

static bool formats_address(const whittle_token *string)
{
    for (uint32_t i = 0; i < string->size; i++) {
        if (string->at[i] != '%')
            continue;
        while (++i < string->size &&
               (isdigit((unsigned char)string->at[i]) || string->at[i] == '-'))
            continue;
        if (i < string->size && string->at[i] == 'p')
            return true;
    }
    return false;
}

/* A cast to a pointer, a `void *`, or a pointer type by another name. A null pointer is none. */
static bool may_pun(const whittle_snapshot *snapshot, uint32_t star)
{
    const whittle_token *before = &snapshot->tokens[star - 1], *after = before + 2;
    const whittle_entity *next = snapshot->facts[star + 1].entity;

    while (before->keyword == WHITTLE_KEYWORD_QUALIFIER)
        before--;
    if (whittle_token_mark(after) == ')')
        return !whittle_token_is(after + 1, "0");
    return whittle_token_is(before, "void") || (next && next->kind == WHITTLE_ENTITY_TYPEDEF);
}

static unsigned features_at(const whittle_snapshot *snapshot, uint32_t at)
{
    const whittle_token *token = &snapshot->tokens[at];

    if (token->kind == WHITTLE_TOKEN_STRING)
        return formats_address(token) ? WHITTLE_HAS_ADDRESS_FORMAT : 0;
    if (whittle_token_mark(token) == '*')
        return may_pun(snapshot, at) ? WHITTLE_HAS_PUNNING : 0;
    if (token->kind != WHITTLE_TOKEN_NAME && token->kind != WHITTLE_TOKEN_KEYWORD)
        return 0;
    return look_up(whittle_token_text(token), calls_library(snapshot, at), true);
}

unsigned whittle_features_of(const whittle_snapshot *snapshot, const whittle_strings *imports)
{
    const whittle_program *program = snapshot->program;
    unsigned features = 0;

    for (size_t i = 0; i < program->files.count; i++) {
        const whittle_part *part = &program->parts[i];
        features |= whittle_language_is_cxx(part->language) ? WHITTLE_HAS_CXX : 0;
        if (whittle_language_is_source(part->language))
            for (uint32_t at = part->border + 1; at < part->end; at++)
                features |= features_at(snapshot, at);
    }
    WHITTLE_EACH (name, imports)
        features |= look_up(whittle_text_of(*name), true, false);
    return features;
}
