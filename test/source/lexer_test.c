#include "source/soup.h"

#include <string.h>

static const char *const names[] = { "a.c", "a.cl", "a.cpp", "a.f90" };

/* Each token after a letter for its kind, and `#` if it lies in a directive. */
static const char *lexed(const char *name, const char *text)
{
    whittle_arena *arena = whittle_test_arena();
    const whittle_program *program = whittle_test_program(arena, name, text);
    whittle_buffer out = { .arena = arena };
    for (uint32_t i = 1; i < program->count; i++) {
        const whittle_token *token = &program->tokens[i];
        whittle_buffer_format(&out, "%s%s%c:%.*s", i > 1 ? " " : "",
                              token->flags & WHITTLE_IN_DIRECTIVE ? "#" : "",
                              "-wknscp/o"[token->kind], WHITTLE_SHOW(whittle_token_text(token)));
    }
    return whittle_buffer_view(&out).bytes;
}

static void takes_the_longest_token(void **state)
{
    (void)state;
    assert_string_equal(lexed("a.c", "a+++b<<=c->d...e/=f"),
                        "w:a p:++ p:+ w:b p:<<= w:c p:-> w:d p:... w:e p:/= w:f");
    assert_string_equal(lexed("a.c", "1e+5 0x1p-3f .5 1'000 1+2 0xe+1"),
                        "n:1e+5 n:0x1p-3f n:.5 n:1'000 n:1 p:+ n:2 n:0xe+1");
    assert_string_equal(lexed("a.c", "L\"a\\\"\" u8\"b\" x\"c\" '\\''"),
                        "s:L\"a\\\"\" s:u8\"b\" w:x s:\"c\" c:'\\''");
    assert_string_equal(lexed("a.c", "caf\xe9 $x"), "w:caf\xe9 w:$x");
}

static void knows_each_language(void **state)
{
    (void)state;
    assert_string_equal(lexed("a.c", "int global uint4 a::b"),
                        "k:int w:global w:uint4 w:a p:: p:: w:b");
    assert_string_equal(lexed("a.cl", "global uint4 uint5"), "k:global k:uint4 w:uint5");
    assert_string_equal(lexed("a.cpp", "v<::b> R\"x(\")\n)x\""),
                        "w:v p:< p::: w:b p:> s:R\"x(\")\n)x\"");
    assert_string_equal(lexed("a.f90", "# int // x\\\n"), "p:# w:int p:/ p:/ w:x p:\\");
}

static void follows_directives(void **state)
{
    (void)state;
    assert_string_equal(lexed("a.c", "#if a \\\r\n b\r\nc # d"),
                        "#p:# #k:if #w:a #w:b w:c p:# w:d");
    assert_string_equal(lexed("a.c", "/**/ %:a /*\n*/ b\nc"),
                        "/:/**/ #p:%: #w:a #/:/*\n*/ #w:b w:c");
    assert_string_equal(lexed("a.c", "\xEF\xBB\xBF#a\n# 1 \"b\"\r\n#line 2"),
                        "#p:# #w:a /:# 1 \"b\" /:#line 2");
    assert_string_equal(lexed("a.c", "// a \\\n b\nc"), "/:// a \\\n b w:c");
}

static void goes_on_after_what_is_never_closed(void **state)
{
    (void)state;
    assert_string_equal(lexed("a.c", "\"a b\n\"c\""), "o:\" w:a w:b s:\"c\"");
    assert_string_equal(lexed("a.c", "a /* b"), "w:a p:/ p:* w:b");
}

static void gives_a_digraph_the_code_of_its_bracket(void **state)
{
    (void)state;
    const whittle_program *program =
        whittle_test_program(whittle_test_arena(), NULL, "<: :> <% %>");
    assert_int_equal(program->count, 5);
    for (uint32_t i = 0; i < 4; i++)
        assert_int_equal(whittle_token_mark(&program->tokens[i + 1]), "[]{}"[i]);
}

static void assert_blank(const char *from, const char *to)
{
    assert_true(from <= to);
    for (; from < to; from++)
        assert_true(strchr(" \t\n\v\f\r", *from) ||
                    (*from == '\\' && (from[1] == '\n' || !memcmp(from + 1, "\r\n", 2))));
}

static void loses_no_byte(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < whittle_test_rounds(4000); round++) {
        whittle_arena *arena = whittle_arena_new(whittle_test_arena());
        uint64_t seed = round;
        whittle_text text = whittle_test_soup(arena, &seed, 40);
        char *bytes = whittle_arena_copy(arena, text.bytes, text.size + 1, 1);
        for (size_t i = 0; round % 3 == 0 && i < text.size; i += 1 + whittle_test_random(&seed, 4))
            bytes[i] = (char)whittle_test_random(&seed, 256);

        const whittle_program *program =
            whittle_test_file(arena, names[round % 4], (whittle_text){ bytes, text.size });
        const char *next = bytes;
        if (program->parts[0].language != WHITTLE_LANGUAGE_BINARY &&
            whittle_starts_with(bytes, "\xEF\xBB\xBF"))
            next += 3;
        for (uint32_t i = 1; i < program->count; i++) {
            assert_blank(next, program->tokens[i].at);
            assert_true(program->tokens[i].size > 0);
            next = program->tokens[i].at + program->tokens[i].size;
        }
        assert_blank(next, bytes + text.size);
        whittle_arena_free(arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_the_longest_token),
        cmocka_unit_test(knows_each_language),
        cmocka_unit_test(follows_directives),
        cmocka_unit_test(goes_on_after_what_is_never_closed),
        cmocka_unit_test(gives_a_digraph_the_code_of_its_bracket),
        cmocka_unit_test(loses_no_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
