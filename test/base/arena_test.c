#include "support/support.h"

static void count_release(void *counter)
{
    ++*(int *)counter;
}

static void freeing_an_arena_frees_its_children(void **state)
{
    (void)state;
    int released = 0;
    whittle_arena *parent = whittle_arena_new(whittle_test_arena());
    whittle_arena *early = whittle_arena_new(parent);
    whittle_arena_defer(early, count_release, &released);
    whittle_arena_defer(whittle_arena_new(parent), count_release, &released);

    whittle_arena_free(early);
    assert_int_equal(released, 1);
    whittle_arena_free(parent);
    assert_int_equal(released, 2);
}

static whittle_status ask_too_much(void *arena)
{
    whittle_arena_alloc(arena, SIZE_MAX / 2, 4);
    return WHITTLE_OK;
}

static void exhaustion_is_a_status(void **state)
{
    (void)state;
    whittle_error error;
    whittle_arena *child = whittle_arena_new(whittle_test_arena());
    assert_int_equal(whittle_arena_guard(whittle_test_arena(), ask_too_much, child, &error),
                     WHITTLE_ERR_MEMORY);
    assert_string_equal(error.message, "out of memory");
}

static void lists_keep_their_items_as_they_grow(void **state)
{
    (void)state;
    WHITTLE_LIST(int) numbers = { 0 };
    for (int i = 0; i < 10000; i++)
        WHITTLE_PUSH(whittle_test_arena(), &numbers, i);
    int expected = 0;
    WHITTLE_EACH (number, &numbers)
        assert_int_equal(*number, expected++);
    assert_int_equal(expected, 10000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(freeing_an_arena_frees_its_children),
        cmocka_unit_test(exhaustion_is_a_status),
        cmocka_unit_test(lists_keep_their_items_as_they_grow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
