#include "base/shell.h"
#include "support/support.h"

static void splits_as_the_shell_does(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        { "gcc  -c\ta.c", "gcc|-c|a.c|" },
        { "a 'b c' \"d'e\" f\\ g ''", "a|b c|d'e|f g||" },
        { "a&&b;c>d 2>&1", "a|&&|b|;|c|>|d|2|>&|1|" },
        { "a $(b c; d) `e f`", "a|$(b c; d)|`e f`|" },
        { "a \\\n b # c\nd", "a|b|\n|d|" },
        { "\"a\\\"b\\n\" 'open", "a\"b\\n|open|" },
    };
    for (size_t i = 0; i < WHITTLE_COUNT(rows); i++) {
        whittle_strings words = whittle_shell_split(whittle_test_arena(), rows[i][0]);
        whittle_buffer seen = { .arena = whittle_test_arena() };
        WHITTLE_EACH (word, &words)
            whittle_buffer_format(&seen, "%s|", *word);
        assert_string_equal(whittle_buffer_view(&seen).bytes, rows[i][1]);
    }
}

static void assert_scan(const char *line, const whittle_quoting *quoting, const char *expected)
{
    whittle_shell_words words = whittle_quoted_scan(whittle_test_arena(), line, quoting);
    whittle_buffer seen = { .arena = whittle_test_arena() };
    WHITTLE_EACH (word, &words)
        whittle_buffer_format(&seen, "%s|", word->text);
    assert_string_equal(whittle_buffer_view(&seen).bytes, expected);
}

static void other_readers_know_only_quotes(void **state)
{
    (void)state;
    const char *line = " -DF(x)=(x<1)\r\n\"a b\" 'c\\'d' e\\ f #$(g h)";
    assert_scan(line, &whittle_response_file, "-DF(x)=(x<1)|a b|c'd|e f|#$(g|h)|");
    assert_scan(line, &whittle_build_options, "-DF(x)=(x<1)|a b|'c\\'d'|e\\|f|#$(g|h)|");
}

static void a_substituted_name_stays_text(void **state)
{
    (void)state;
    const char *line = "{} 'a{}' \"\\\"{}\" \\{}";
    assert_string_equal(whittle_shell_substitute(whittle_test_arena(), line, "{}", "$x y"),
                        "'$x y' 'a''$x y''' \"\\\"\"'$x y'\"\" \\{}");
}

static void any_word_survives_quoting(void **state)
{
    (void)state;
    static const char bytes[] = "ab '\"\\$`*#~;&|<(\n\t=\xe9";
    whittle_arena *arena = whittle_test_arena();
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        char word[8] = { 0 };
        for (uint32_t i = whittle_test_random(&seed, sizeof word); i-- > 0;)
            word[i] = bytes[whittle_test_random(&seed, sizeof bytes - 1)];
        whittle_shell_words back = whittle_shell_scan(arena, whittle_shell_quote(arena, word));
        assert_int_equal(back.count, 1);
        assert_string_equal(back.items[0].text, word);
        assert_false(back.items[0].expands || back.items[0].is_operator);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_as_the_shell_does),
        cmocka_unit_test(other_readers_know_only_quotes),
        cmocka_unit_test(a_substituted_name_stays_text),
        cmocka_unit_test(any_word_survives_quoting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
