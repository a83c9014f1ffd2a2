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

const whittle_move *whittle_tree_match_head(whittle_tree *tree, whittle_version_node *from)
{
    if (from->to_head_at != tree->moves)
        from->to_head =
            whittle_program_match(tree->view, from->version.program, tree->head->version.program);
    from->to_head_at = tree->moves;
    return &from->to_head;
}
