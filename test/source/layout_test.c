#include "source/soup.h"

#include <string.h>

static const whittle_program *laid_out(whittle_arena *arena, const whittle_program *program)
{
    return whittle_program_apply(arena, program, &(whittle_edits){ 0 }, true);
}

static const char *layout_of(const char *name, const char *text)
{
    whittle_arena *arena = whittle_test_arena();
    return laid_out(arena, whittle_test_program(arena, name, text))->files.items[0].text.bytes;
}

/* C that is laid out as it should be comes back from being put on one line, all spaced out. */
static void assert_look(const char *text)
{
    whittle_arena *arena = whittle_test_arena();
    const char *flat = whittle_test_spelling(arena, whittle_test_program(arena, NULL, text), false);
    assert_string_equal(layout_of(NULL, flat), text);
}

static void lays_out_declarations(void **state)
{
    (void)state;
    assert_look("typedef struct s {\n    int a : 3, *b[2];\n    struct s *next;\n} t;\n");
    assert_look("enum e {A, B = 1};\nint a[2][1] = {{1}, {-2}};\nt b = {.a = 1, [2] = 3};\n");
    assert_look("t *f(t *a, const t **b, int (*c)(void), ...);\nvoid g(void) {}\nint a;\n");
    assert_look("struct __attribute__((packed)) {\n    char a;\n} b;\n");
    assert_look("__attribute__((noinline)) int f(void);\nt *const a, *b;\n");
    assert_look("[[gnu::unused]] int a;\n");
}

static void lays_out_statements(void **state)
{
    (void)state;
    assert_look("void f(int a) {\n"
                "    for (;;) {\n"
                "        if (a) *p = 1;\n"
                "        else {\n"
                "            break;\n"
                "        }\n"
                "    }\n"
                "    do {\n"
                "        a++;\n"
                "    } while (--a);\n"
                "    switch (a) {\n"
                "    case 1:\n"
                "        return;\n"
                "    default:\n"
                "        ;\n"
                "    }\n"
                "    for (a = 0; a < 2; a++);\n"
                "}\n");
}

static void lays_out_expressions(void **state)
{
    (void)state;
    assert_look("int a = -b * *c - -d + (long)&e->f[1].g, h = i ? j(1, 2) : !sizeof(int);\n");
    assert_look("int a = - -b + (struct s){1}.c, d = e++ + ++f;\n");
    assert_look("void f(void) {\n    asm volatile(\"\" : \"+r\"(a) :: \"memory\");\n}\n");
}

static void keeps_the_spaces_that_matter(void **state)
{
    (void)state;
    assert_string_equal(
        layout_of(NULL,
                  "int a\n  #  define A (x)  \\\r\n  +1\r\n#define B(x) #x\n#include <a/b.h>\n;"),
        "int a\n#define A (x) +1\n#define B(x) #x\n#include <a/b.h>\n;\n");
    assert_string_equal(layout_of(NULL, "a; // b\nc;"), "a;\n// b\nc;\n");
    assert_string_equal(layout_of("a.cpp", "template<class > int * f(a< int >* );"),
                        "template <class> int *f(a< int>*);\n");
    assert_string_equal(layout_of("a.cpp", "std::map<a,b<c>> *d=\"e\"_f;"),
                        "std::map<a, b<c>> *d = \"e\"_f;\n");
    assert_string_equal(layout_of("a.py", "if a:\n\tb ( )"), "if a:\n\tb ( )");
}

static void breaks_long_lines(void **state)
{
    (void)state;
    whittle_buffer text = { .arena = whittle_test_arena() };
    whittle_buffer_string(&text, "int a[] = {");
    for (int i = 0; i < 200; i++)
        whittle_buffer_string(&text, i < 100 ? "100," : "100+");
    whittle_buffer_string(&text, "1};");
    whittle_text rest = whittle_text_of(layout_of(NULL, whittle_buffer_view(&text).bytes));
    for (whittle_text line; whittle_text_next_line(&rest, &line);)
        assert_in_range(line.size, 1, 110);
}

static bool have_same_tokens(const whittle_program *a, const whittle_program *b, uint8_t flags)
{
    bool same = a->count == b->count;
    for (uint32_t i = 1; same && i < a->count; i++) {
        const whittle_token *left = &a->tokens[i], *right = &b->tokens[i];
        same = whittle_text_equal(whittle_token_text(left), whittle_token_text(right)) &&
               left->kind == right->kind && !((left->flags ^ right->flags) & flags) &&
               whittle_token_opens_directive(left) == whittle_token_opens_directive(right);
    }
    return same;
}

static void keeps_the_tokens_and_is_idempotent(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < whittle_test_rounds(4000); round++) {
        whittle_arena *arena = whittle_arena_new(whittle_test_arena());
        uint64_t seed = round;
        const char *name = round % 2 ? "a.c" : "a.cpp";
        whittle_text text = round % 50 < 2 ? whittle_test_mutant(arena, &seed, 5)
                                           : whittle_test_soup(arena, &seed, 30);
        const whittle_program *before = whittle_test_file(arena, name, text);
        const whittle_program *after = laid_out(arena, before);
        whittle_text once = after->files.items[0].text;
        const whittle_program *read = whittle_test_file(arena, name, once);
        whittle_text twice = laid_out(arena, read)->files.items[0].text;

        if (!have_same_tokens(before, read, WHITTLE_IN_DIRECTIVE) ||
            !have_same_tokens(after, read, WHITTLE_IN_DIRECTIVE | WHITTLE_STARTS_LINE) ||
            !whittle_text_equal(once, twice))
            fail_msg("round %d:\n%s\n-- once:\n%s-- twice:\n%s", (int)round, text.bytes, once.bytes,
                     twice.bytes);
        whittle_arena_free(arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lays_out_declarations),
        cmocka_unit_test(lays_out_statements),
        cmocka_unit_test(lays_out_expressions),
        cmocka_unit_test(keeps_the_spaces_that_matter),
        cmocka_unit_test(breaks_long_lines),
        cmocka_unit_test(keeps_the_tokens_and_is_idempotent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
