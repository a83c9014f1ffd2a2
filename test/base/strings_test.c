#include "support/support.h"

static void escaping_keeps_every_byte_and_makes_no_trigraph(void **state)
{
    (void)state;
    static const char bytes[] = "a \"b\" \\ ?\?/ \n\0001\377%";
    assert_string_equal(
        whittle_text_escape(whittle_test_arena(), (whittle_text){ bytes, sizeof bytes - 1 }),
        "a \\\"b\\\" \\\\ ?\\?/ \\n\\0001\\377%");
}

static void lines_keep_their_endings(void **state)
{
    (void)state;
    whittle_texts lines = whittle_text_lines(whittle_test_arena(), whittle_text_of("a\r\n\nb"));

    assert_int_equal(lines.count, 3);
    assert_true(whittle_text_is(lines.items[0], "a\r\n"));
    assert_true(whittle_text_is(lines.items[1], "\n"));
    assert_true(whittle_text_is(lines.items[2], "b"));
    assert_int_equal(whittle_text_lines(whittle_test_arena(), whittle_text_of("")).count, 0);
}

static void every_occurrence_is_replaced_once(void **state)
{
    (void)state;
    static const char bytes[] = "aaa\0b aa", expected[] = "<aa>a\0b <aa>";
    whittle_arena *arena = whittle_test_arena();

    assert_true(whittle_text_equal(
        whittle_text_replace(arena, (whittle_text){ bytes, sizeof bytes - 1 }, "aa", "<aa>"),
        (whittle_text){ expected, sizeof expected - 1 }));
    assert_string_equal(whittle_text_replace(arena, (whittle_text){ 0 }, "a", "b").bytes, "");
}

int main(void)
{
    WHITTLE_ADD_TEST(every_occurrence_is_replaced_once);
    WHITTLE_ADD_TEST(escaping_keeps_every_byte_and_makes_no_trigraph);
    WHITTLE_ADD_TEST(lines_keep_their_endings);
    return whittle_test_run(NULL, NULL);
}
