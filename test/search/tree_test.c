/* The tree of versions: who stands, who is given up, and how tokens are followed. */

#include "search/tree.h"
#include "source/soup.h"

typedef whittle_version_node node;

static void count_end(void *ended)
{
    ++*(int *)ended;
}

static node *add(whittle_tree *tree, node *parent, int *ended)
{
    whittle_program_version version = { .arena = whittle_arena_new(tree->arena) };
    whittle_arena_defer(version.arena, count_end, ended);
    return whittle_tree_add(tree, &version, (whittle_hash){ 0 }, parent);
}

/* A root and three untested versions below it, of which the last is the head. All are held. */
static whittle_tree chain(node *nodes[4], int *ended)
{
    whittle_tree tree = { .arena = whittle_arena_new(whittle_test_arena()) };
    for (size_t i = 0; i < 4; i++) {
        nodes[i] = add(&tree, i ? nodes[i - 1] : NULL, ended);
        nodes[i]->joins = i;
        whittle_tree_move_head(&tree, nodes[i]);
    }
    return tree;
}

static void a_version_vouches_for_those_above_it_only(void **state)
{
    (void)state;
    node *nodes[4];
    int ended = 0;
    whittle_tree tree = chain(nodes, &ended);
    double before = whittle_tree_join_chance(&tree);
    whittle_tree_vouch(&tree, nodes[2]);
    assert_int_equal(nodes[1]->standing, WHITTLE_STANDS);
    assert_int_equal(nodes[2]->standing, WHITTLE_STANDS);
    assert_int_equal(nodes[3]->standing, WHITTLE_UNTESTED);
    assert_true(whittle_tree_join_chance(&tree) > before);
    whittle_arena_free(tree.arena);
}

static void going_back_abandons_what_lies_below(void **state)
{
    (void)state;
    node *nodes[4];
    int ended = 0;
    whittle_tree tree = chain(nodes, &ended);
    whittle_tree_move_head(&tree, nodes[1]);
    assert_int_equal(nodes[1]->standing, WHITTLE_UNTESTED);
    assert_true(whittle_is_given_up(nodes[2]) && whittle_is_given_up(nodes[3]));

    whittle_tree_move_head(&tree, add(&tree, NULL, &ended));
    assert_true(whittle_is_given_up(nodes[1]));
    assert_int_equal(nodes[0]->standing, WHITTLE_STANDS);
    whittle_arena_free(tree.arena);
}

static void a_version_lives_while_an_untested_one_needs_it(void **state)
{
    (void)state;
    node *nodes[4];
    int ended = 0;
    whittle_tree tree = chain(nodes, &ended);
    for (size_t i = 0; i < 4; i++)
        whittle_tree_hold(&nodes[i], NULL);
    assert_int_equal(ended, 0);
    whittle_tree_vouch(&tree, tree.head);
    assert_int_equal(ended, 3);
    whittle_arena_free(tree.arena);
}

static const whittle_program *without(const whittle_program *program, uint32_t first, uint32_t end)
{
    whittle_edit edit = { .first = first, .end = end };
    return whittle_program_apply(whittle_test_arena(), program, &(whittle_edits){ &edit, 1, 1 },
                                 false);
}

static void edits_are_carried_between_siblings(void **state)
{
    (void)state;
    whittle_arena *arena = whittle_test_arena();
    const whittle_program *root = whittle_test_file(arena, "a.txt", whittle_text_of("a b c d e\n"));
    const whittle_program *left = without(root, 1, 3), *right = without(root, 4, 5);
    whittle_move move = whittle_program_match(arena, left, right);

    whittle_edit edit = { .first = 1, .end = 3 }; /* c and d */
    whittle_edits moved = whittle_edits_move(arena, &(whittle_edits){ &edit, 1, 1 }, &move);
    const whittle_program *joined = whittle_program_apply(arena, right, &moved, false);
    assert_true(whittle_text_is(joined->files.items[0].text, "a b e\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_version_vouches_for_those_above_it_only),
        cmocka_unit_test(going_back_abandons_what_lies_below),
        cmocka_unit_test(a_version_lives_while_an_untested_one_needs_it),
        cmocka_unit_test(edits_are_carried_between_siblings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
