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

int main(void)
{
    WHITTLE_ADD_TEST(escaping_keeps_every_byte_and_makes_no_trigraph);
    WHITTLE_ADD_TEST(lines_keep_their_endings);
    return whittle_test_run(NULL, NULL);
}
