#include "search/tree.h"

/* At first, one join in so many is assumed to lose the failure. */
enum {
    JOINS_PER_LOSS = 12
};

whittle_version_node *whittle_tree_add(whittle_tree *tree, const whittle_program_version *version,
                                       whittle_hash hash, whittle_version_node *parent)
{
    whittle_arena_adopt(tree->arena, version->arena);
    whittle_version_node *node = WHITTLE_NEW(version->arena, whittle_version_node);
    *node = (whittle_version_node){ .version = *version,
                                    .hash = hash,
                                    .standing = parent ? WHITTLE_UNTESTED : WHITTLE_STANDS,
                                    .holders = 1,
                                    .evidence = 1 };
    whittle_tree_hold(&node->parent, parent);
    return node;
}

void whittle_tree_hold(whittle_version_node **place, whittle_version_node *node)
{
    whittle_version_node *old = *place;
    *place = node;
    if (node)
        node->holders++;
    while (old && --old->holders == 0) {
        whittle_version_node *parent = old->parent;
        whittle_arena_free(old->version.arena);
        old = parent;
    }
}

void whittle_tree_move_head(whittle_tree *tree, whittle_version_node *node)
{
    for (whittle_version_node *old = tree->head; old && old != node && old != node->parent;
         old = old->parent)
        if (old->standing == WHITTLE_UNTESTED)
            old->standing = WHITTLE_ABANDONED;
    whittle_tree_hold(&tree->head, node);
    whittle_arena_free(tree->view);
    tree->view = whittle_arena_new(tree->arena);
    tree->moves++;
}

void whittle_tree_vouch(whittle_tree *tree, whittle_version_node *node)
{
    for (whittle_version_node *each = node; each->standing == WHITTLE_UNTESTED;
         each = each->parent) {
        each->standing = WHITTLE_STANDS;
        tree->joins_stood += each->joins;
    }
    node->standing = WHITTLE_STANDS;
    whittle_tree_hold(&node->parent, NULL);
}

double whittle_tree_join_chance(const whittle_tree *tree)
{
    return 1 - (double)(tree->unions_fallen + 1) /
                   (double)(tree->joins_stood + tree->unions_fallen + JOINS_PER_LOSS);
}

/* A hash table of positions, in which 0 is free. */
static uint32_t *place_for(uint32_t *places, size_t mask, const whittle_program *program,
                           uint32_t id)
{
    size_t i = (id * 0x9E3779B1U) & mask;
    while (places[i] && program->tokens[places[i] - 1].id != id)
        i = (i + 1) & mask;
    return &places[i];
}

whittle_move whittle_versions_match(whittle_arena *arena, const whittle_program *from,
                                    const whittle_program *to)
{
    whittle_move move = { .to = WHITTLE_ARRAY(arena, uint32_t, from->count + 1),
                          .kept = WHITTLE_ARRAY(arena, bool, from->count + 1) };
    whittle_arena *scratch = whittle_arena_new(arena);
    size_t size = 2;
    while (size < 2 * (size_t)to->count)
        size *= 2;
    uint32_t *places = WHITTLE_ARRAY(scratch, uint32_t, size);
    for (uint32_t i = 0; i < to->count; i++)
        *place_for(places, size - 1, to, to->tokens[i].id) = i + 1;

    move.to[from->count] = to->count;
    move.kept[from->count] = true;
    for (uint32_t i = from->count; i-- > 0;) {
        uint32_t place = *place_for(places, size - 1, to, from->tokens[i].id);
        move.kept[i] = place && place <= move.to[i + 1];
        move.to[i] = move.kept[i] ? place - 1 : move.to[i + 1];
    }
    whittle_arena_free(scratch);
    return move;
}

const whittle_move *whittle_tree_match_head(whittle_tree *tree, whittle_version_node *from)
{
    if (from->to_head_at != tree->moves)
        from->to_head =
            whittle_versions_match(tree->view, from->version.program, tree->head->version.program);
    from->to_head_at = tree->moves;
    return &from->to_head;
}
