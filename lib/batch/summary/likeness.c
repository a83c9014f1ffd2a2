/* A program at fault keeps its author's names through a reduction, so the names are numbered here
 * in the order in which they appear. */
#include "batch/summary/likeness.h"

#include "syntax/snapshot.h"

#include <xxhash.h>

/* A function that is only declared is some library's, and its name is its meaning. */
static bool is_own(const whittle_entity *entity)
{
    if (!entity || !entity->definition)
        return false;
    return entity->kind != WHITTLE_ENTITY_FUNCTION ||
           whittle_node_is(entity->definition->parent, WHITTLE_NODE_FUNCTION);
}

/* A kernel's launch names its file, and is no part of the bug's shape. */
static whittle_fileset sources_if_any(whittle_arena *arena, const whittle_fileset *files)
{
    whittle_fileset sources = { 0 };
    WHITTLE_EACH (file, files)
        if (whittle_language_is_source(whittle_file_language(file)))
            WHITTLE_PUSH(arena, &sources, *file);
    return sources.count ? sources : *files;
}

whittle_likeness whittle_likeness_of(whittle_arena *arena, const whittle_fileset *files,
                                     bool rename)
{
    whittle_arena *scratch = whittle_arena_new(arena);
    whittle_fileset sources = sources_if_any(scratch, files);
    const whittle_program *program = whittle_program_new(scratch, &sources, false);
    const whittle_snapshot *snapshot = whittle_snapshot_build(scratch, program);
    uint64_t *numbers = WHITTLE_ARRAY(scratch, uint64_t, snapshot->entities.count), named = 0;

    whittle_likeness out = { 0 };
    uint64_t run[3] = { 0 };
    for (uint32_t i = 1; i < program->count; i++) {
        const whittle_token *token = &program->tokens[i];
        const whittle_entity *entity = snapshot->facts[i].entity;
        if (token->kind == WHITTLE_TOKEN_COMMENT || token->kind == WHITTLE_TOKEN_BORDER)
            continue;
        bool own = rename && is_own(entity) && !whittle_token_is(token, "main");
        if (own && !numbers[entity->index])
            numbers[entity->index] = ++named;
        uint64_t code = own ? numbers[entity->index] : XXH3_64bits(token->at, token->size);
        out.text = XXH3_64bits_withSeed(&code, sizeof code, out.text);

        /* One more name would shift every number, so in the sketch all names are alike. */
        run[0] = run[1], run[1] = run[2], run[2] = own ? 1 : code;
        uint64_t bit = XXH3_64bits(run, sizeof run) % (8 * sizeof out.sketch);
        out.sketch[bit / 64] |= (uint64_t)1 << bit % 64;
    }
    whittle_arena_free(scratch);
    return out;
}

double whittle_likeness_distance(const whittle_likeness *a, const whittle_likeness *b)
{
    int either = 0, one = 0;
    for (size_t i = 0; i < WHITTLE_COUNT(a->sketch); i++) {
        either += __builtin_popcountll(a->sketch[i] | b->sketch[i]);
        one += __builtin_popcountll(a->sketch[i] ^ b->sketch[i]);
    }
    return either ? (double)one / either : 0;
}
