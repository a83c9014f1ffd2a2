#include "source/soup.h"

#include <string.h>

static whittle_program *apply(const whittle_program *parent, whittle_edit edit)
{
    return whittle_program_apply(whittle_test_arena(), parent, &(whittle_edits){ &edit, 1, 1 },
                                 false);
}

static whittle_program *program_of(const char *text)
{
    return whittle_test_program(whittle_test_arena(), NULL, text);
}

static const char *edited(const char *text, uint32_t first, uint32_t end, const char *with)
{
    whittle_edit edit = { first, end, whittle_text_of(with) };
    return apply(program_of(text), edit)->files.items[0].text.bytes;
}

static void closes_gaps(void **state)
{
    (void)state;
    assert_string_equal(edited("a b c", 2, 3, ""), "a c");
    assert_string_equal(edited("a\n  b\nc\n", 2, 3, ""), "a\nc\n");
    assert_string_equal(edited("a\r\n  b\r\nc b\r\n", 2, 3, ""), "a\r\nc b\r\n");
    assert_string_equal(edited("a b\r\nc", 2, 3, ""), "a\r\nc");
    assert_string_equal(edited("== Makefile\na:\n\tb c\n", 3, 4, ""), "a:\n\tc\n");
}

static void never_joins_tokens(void **state)
{
    (void)state;
    assert_string_equal(edited("a+b", 2, 3, ""), "a b");
    assert_string_equal(edited("a-b", 3, 4, "-1"), "a- -1");
    assert_string_equal(edited("a/b", 3, 4, "*p"), "a/ *p");
    assert_string_equal(edited("a+1", 1, 2, "0xe"), "0xe +1");
    assert_string_equal(edited("a.b", 1, 2, "1"), "1 .b");
    assert_string_equal(edited("size.b+1", 3, 4, "e"), "size.e+1");
}

static void keeps_directives_on_their_own_lines(void **state)
{
    (void)state;
    assert_string_equal(edited("#define A 1 \\\n  2\nb", 5, 6, ""), "#define A 1 \\\n\nb");
    assert_string_equal(edited("#define A 1 \\\r\n  2\r\nb", 5, 6, ""), "#define A 1 \\\r\n\r\nb");
    assert_string_equal(edited("a\n#endif\n", 2, 2, ";"), "a\n;\n#endif\n");
    assert_string_equal(edited("a\n# 1 \"b\"\n", 2, 2, ";"), "a\n;\n# 1 \"b\"\n");
    assert_string_equal(edited("#endif", 3, 3, "a"), "#endif\na");
    assert_string_equal(edited("// a", 2, 2, "b"), "// a\nb");
}

static void drops_a_file_with_its_border(void **state)
{
    (void)state;
    const whittle_program *both = program_of("== a.c\na b\n== b.c\nc\n");
    whittle_arena *arena = whittle_test_arena();
    assert_string_equal(whittle_test_spelling(arena, apply(both, (whittle_edit){ 0, 3 }), true),
                        "== b.c\nc");
    assert_string_equal(whittle_test_spelling(arena, apply(both, (whittle_edit){ 1, 3 }), true),
                        "== a.c\n\n== b.c\nc");
    assert_string_equal(
        whittle_test_spelling(arena, apply(both, (whittle_edit){ 3, 3, { "d", 1 } }), true),
        "== a.c\na b d\n== b.c\nc");
}

static void orders_programs_strictly(void **state)
{
    (void)state;
    static const char *const rising[] = { "a;",      "b;",     "aa;",         "a; /* c */",
                                          "void a;", "int a;", "#define a\n", "#include <a>\n" };
    for (size_t i = 0; i < WHITTLE_COUNT(rising); i++)
        for (size_t j = 0; j < WHITTLE_COUNT(rising); j++)
            assert_int_equal(whittle_program_smaller(program_of(rising[i]), program_of(rising[j])),
                             i < j);
}

static void protects_marked_regions(void **state)
{
    (void)state;
    const whittle_program *program =
        program_of("\"whittle:keep\" /* whittle:keep */ a // whittle:end\n b");
    for (uint32_t i = 1; i < program->count; i++)
        assert_int_equal(!!(program->tokens[i].flags & WHITTLE_PROTECTED), i >= 2 && i <= 4);
}

/* Two files of tokens that all differ, so that a token's text tells where it came from. */
static whittle_program *distinct_tokens(whittle_arena *arena, uint64_t *seed)
{
    static const char *const gaps[] = { " ", "\n", "\r\n", "  ", "\n\t" };
    whittle_buffer text = { .arena = arena };
    for (int i = 0; i < 40; i++)
        whittle_buffer_format(&text, "%st%d%s",
                              i == 0    ? "== a.c\n"
                              : i == 20 ? "\n== b.c\n"
                                        : "",
                              i, gaps[whittle_test_random(seed, WHITTLE_COUNT(gaps))]);
    return whittle_test_program(arena, NULL, whittle_buffer_view(&text).bytes);
}

static whittle_edits random_edits(whittle_arena *arena, const whittle_program *program,
                                  uint64_t *seed, const char *text)
{
    whittle_edits edits = { 0 };
    for (size_t file = 0; file < program->files.count; file++) {
        uint32_t stop = program->parts[file].end, at = program->parts[file].border;
        while ((at += 1 + whittle_test_random(seed, 25)) <= stop) {
            uint32_t end = at + whittle_test_random(seed, 5);
            end = WHITTLE_MIN(end, stop);
            bool deletes = at < end && whittle_test_random(seed, 4);
            WHITTLE_PUSH(arena, &edits,
                         (whittle_edit){ at, end, whittle_text_of(deletes ? "" : text) });
            at = end;
        }
    }
    return edits;
}

/* Which of two insertions at one place goes first is open, and one at a token that the other
 * list takes away has lost its place. */
static bool inserts_at_edit(const whittle_edits *a, const whittle_edits *b)
{
    WHITTLE_EACH (insertion, a)
        WHITTLE_EACH (edit, b)
            if (insertion->first == insertion->end && insertion->first == edit->first)
                return true;
    return false;
}

static void merged_edits_equal_edits_in_turn(void **state)
{
    (void)state;
    size_t compared = 0;
    for (uint64_t round = 0; round < whittle_test_rounds(3000); round++) {
        whittle_arena *arena = whittle_arena_new(whittle_test_arena());
        uint64_t seed = round;
        const whittle_program *parent = distinct_tokens(arena, &seed);
        whittle_edits a = random_edits(arena, parent, &seed, round % 2 ? "x" : "x x");
        whittle_edits b = random_edits(arena, parent, &seed, "y"), merged;
        if (whittle_edits_merge(arena, &a, &b, &merged) && !inserts_at_edit(&b, &a)) {
            const whittle_program *half = whittle_program_apply(arena, parent, &a, round % 3);
            whittle_move move = whittle_program_match(arena, parent, half);
            whittle_edits rest = whittle_edits_move(arena, &b, &move);
            const whittle_program *in_turn = whittle_program_apply(arena, half, &rest, false);
            const whittle_program *at_once = whittle_program_apply(arena, parent, &merged, false);
            assert_string_equal(whittle_test_spelling(arena, in_turn, true),
                                whittle_test_spelling(arena, at_once, true));
            compared++;
        }
        whittle_arena_free(arena);
    }
    assert_true(compared > 1000);
}

static void refuses_to_merge_rivals(void **state)
{
    (void)state;
    whittle_edit cut = { 1, 4 }, put = { 3, 5, { "a", 1 } };
    whittle_edits merged;
    assert_false(whittle_edits_merge(whittle_test_arena(), &(whittle_edits){ &cut, 1, 1 },
                                     &(whittle_edits){ &put, 1, 1 }, &merged));
}

static void ids_survive_edits(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < whittle_test_rounds(1000); round++) {
        whittle_arena *arena = whittle_arena_new(whittle_test_arena());
        uint64_t seed = round;
        const whittle_program *parent = distinct_tokens(arena, &seed);
        whittle_edits edits = random_edits(arena, parent, &seed, "x y");
        const whittle_program *child = whittle_program_apply(arena, parent, &edits, round % 2);
        whittle_move move = whittle_program_match(arena, parent, child);

        bool *touched = WHITTLE_ARRAY(arena, bool, parent->count);
        WHITTLE_EACH (edit, &edits)
            memset(touched + edit->first, 1, edit->end - edit->first);
        for (uint32_t i = 0; i < parent->count; i++) {
            const whittle_token *old = &parent->tokens[i], *now = &child->tokens[move.to[i]];
            assert_int_equal(move.kept[i], now->id == old->id);
            assert_true(touched[i] ||
                        (move.kept[i] &&
                         whittle_text_equal(whittle_token_text(old), whittle_token_text(now))));
        }
        bool *seen = WHITTLE_ARRAY(arena, bool, child->next_id);
        for (uint32_t i = 0; i < child->count; i++) {
            assert_false(seen[child->tokens[i].id]);
            seen[child->tokens[i].id] = true;
        }
        whittle_arena_free(arena);
    }
}

static void trims_blank_lines(void **state)
{
    (void)state;
    whittle_arena *arena = whittle_test_arena();
    const whittle_program *text = whittle_test_program(arena, "a.txt", "\n a\r\n \r\n\n  b\n\n");
    whittle_edits edits = { 0 };
    for (uint32_t i = 1; i <= text->count; i++)
        WHITTLE_PUSH(arena, &edits, (whittle_edit){ i, i, { "", 0 }, .trims = true });
    assert_true(whittle_text_is(
        whittle_program_apply(arena, text, &edits, false)->files.items[0].text, " a\r\n  b\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trims_blank_lines),
        cmocka_unit_test(closes_gaps),
        cmocka_unit_test(never_joins_tokens),
        cmocka_unit_test(keeps_directives_on_their_own_lines),
        cmocka_unit_test(drops_a_file_with_its_border),
        cmocka_unit_test(orders_programs_strictly),
        cmocka_unit_test(protects_marked_regions),
        cmocka_unit_test(merged_edits_equal_edits_in_turn),
        cmocka_unit_test(refuses_to_merge_rivals),
        cmocka_unit_test(ids_survive_edits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
