/* What names refer to, and what the exact builder adds. */
#include "source/programs.h"

#include <string.h>

static const whittle_program *program_of(const char *text)
{
    return whittle_test_program(whittle_test_arena(), NULL, text);
}

static const whittle_snapshot *lexical(const char *text)
{
    return whittle_snapshot_build(whittle_test_arena(), program_of(text));
}

static const whittle_snapshot *exact(const char *text, const char *flags)
{
    return whittle_test_exact(whittle_test_arena(), program_of(text), flags);
}

/* For each `x` in turn a letter for its kind and a digit for its entity, or `-` for none. */
static const char *bindings(const whittle_snapshot *snapshot)
{
    whittle_arena *arena = whittle_test_arena();
    whittle_buffer out = { .arena = arena };
    int *numbers = WHITTLE_ARRAY(arena, int, snapshot->entities.count), last = 0;
    for (uint32_t i = 0; i < snapshot->program->count; i++) {
        const whittle_entity *entity = snapshot->facts[i].entity;
        if (!whittle_token_is(&snapshot->tokens[i], "x"))
            continue;
        whittle_buffer_string(&out, out.size ? " " : "");
        if (entity && !numbers[entity->index])
            numbers[entity->index] = ++last;
        if (entity)
            whittle_buffer_format(&out, "%c%d", "vpfteTFlmc"[entity->kind], numbers[entity->index]);
        else
            whittle_buffer_string(&out, "-");
    }
    return whittle_buffer_view(&out).bytes;
}

#define assert_bound(text, wanted) assert_string_equal(bindings(lexical(text)), wanted)

static void follows_scopes(void **state)
{
    (void)state;
    assert_bound("int x; void f(int x) { x; { int x = x; } x; } int *p = &x;",
                 "v1 p2 p2 v3 v3 p2 v1");
    assert_bound("void f() { for (int x;;) x; x; }", "v1 v1 -");
    assert_bound("void f(int x); void g(void (*h)(int x)) { x; }", "p1 p2 -");
    assert_bound("void f() { int x; x; } int x;", "v1 v1 v2");
    assert_bound("void f() { struct x { int a; }; } struct x { int b; };", "T1 T2");
    assert_bound("int x; void f() { extern int x; x; }", "v1 v1 v1");
    assert_bound("void f() { int x(void); x(); } int x(void) {}", "f1 f1 f1");
    assert_bound("int x; int f(x) long x; { x; } int g(x) int x; { x; }", "v1 p2 p2 p2 p3 p3 p3");
}

static void keeps_name_spaces_apart(void **state)
{
    (void)state;
    assert_bound("struct x { int x; } x; void f() { goto x; x: x.x; sizeof(struct x); }",
                 "T1 F2 v3 l4 l4 v3 F2 T1");
    assert_bound("typedef int x; x a; void f() { enum { x }; x; }", "t1 t1 e2 e2");
    assert_bound("void f() { x: ; } void g() { x: goto x; }", "l1 l2 l2");
}

static void binds_in_directives_opaque_text_and_other_files(void **state)
{
    (void)state;
    assert_bound("#define x 1\n#define F(x) x\n#if x\n#error x\n#endif\nint a = x;",
                 "m1 - - m1 - m1");
    assert_bound("#define x(a, b) a##b\nint x(c, d); int x;", "m1 m1 v2");
    assert_bound("int x;\n#define x y\nint x() {}", "v1 m2 m2");
    assert_bound("int x;\n#define A x\n@ x;", "v1 v1 v1");
    assert_bound("== a.c\nint y = x();\n== b.h\nint x();\n== b.c\nint x() {}\n== Makefile\nx",
                 "f1 f1 f1 -");
}

static void finds_the_definition_and_counts_uses(void **state)
{
    (void)state;
    const whittle_snapshot *s = lexical("int f(); int f() { f(); } int a = f();");
    const whittle_entity *f = s->facts[2].entity;
    assert_int_equal(f->declarations.count, 2);
    assert_int_equal(f->definition->parent->kind, WHITTLE_NODE_FUNCTION);
    assert_int_equal(f->uses.count, 2);
    assert_int_equal(f->outside_uses, 1);
}

/* The outermost node with this text. */
static const whittle_node *node_of(const whittle_snapshot *snapshot, const char *text)
{
    WHITTLE_EACH_NODE (unit, snapshot, WHITTLE_NODE_UNIT)
        WHITTLE_EACH_INSIDE (node, unit)
            if (whittle_text_is(whittle_program_text(snapshot->program, node->first, node->end),
                                text))
                return node;
    fail_msg("no node is %s", text);
    return NULL;
}

static const char *type_of(const whittle_snapshot *snapshot, const char *text)
{
    const whittle_type *type = node_of(snapshot, text)->type;
    return !type ? "none" : type->spelling ? type->spelling : "nameless";
}

static const char *value_of(const whittle_snapshot *snapshot, const char *text)
{
    const char *value = node_of(snapshot, text)->value;
    return value ? value : "none";
}

static void knows_types(void **state)
{
    (void)state;
    const whittle_snapshot *s = exact("typedef const unsigned char T; struct { T *const p; } s, *t;"
                                      "long f(T c) { return *s.p + (c) + 1.f + (t + 1)->p[0]; }",
                                      NULL);
    assert_true(s->exact);
    assert_string_equal(type_of(s, "s.p"), "const unsigned char *");
    assert_string_equal(type_of(s, "*s.p"), "unsigned char");
    assert_string_equal(type_of(s, "(c)"), "unsigned char");
    assert_string_equal(type_of(s, "*s.p + (c)"), "int");
    assert_string_equal(type_of(s, "*s.p + (c) + 1.f"), "float");
    assert_string_equal(type_of(s, "t + 1"), "nameless");
    assert_string_equal(type_of(s, "f(T c)"), "long");
    assert_true(node_of(s, "*s.p")->type->is_unsigned);
    assert_int_equal(node_of(s, "*s.p")->type->size, 1);

    s = exact("== a.cl\nkernel void k(global uint4 *p) { *p = (uint4)(1, 2, 3, 4); p->xy; }", NULL);
    assert_string_equal(type_of(s, "(uint4)(1, 2, 3, 4)"), "uint4");
    assert_string_equal(type_of(s, "p->xy"), "uint2");
}

static void knows_values(void **state)
{
    (void)state;
    const char *text =
        "enum { A = 2, B }; int g; void f() { sizeof(long); B * N; -1u; 1 / 4.f; 2. * 3;"
        "g + 1; 1 / 0.; char c = 256 + 2; }";
    const whittle_snapshot *s = exact(text, "-DN=-5 --target=i386-linux-gnu");
    assert_string_equal(value_of(s, "B"), "3");
    assert_string_equal(value_of(s, "sizeof(long)"), "4");
    assert_string_equal(value_of(s, "B * N"), "-15");
    assert_string_equal(value_of(s, "-1u"), "4294967295u");
    assert_string_equal(value_of(s, "1 / 4.f"), "0.25f");
    assert_string_equal(value_of(s, "2. * 3"), "6.");
    assert_string_equal(value_of(s, "g + 1"), "none");
    assert_string_equal(value_of(s, "1 / 0."), "none");
}

static void is_not_misled_by_how_a_file_is_saved(void **state)
{
    (void)state;
    const whittle_snapshot *s =
        exact("\xEF\xBB\xBF/* caf\xe9 */\r\nint a<:2:> = <% 1 +\\\r\n 2, 3 * 4 %>;", NULL);
    assert_string_equal(value_of(s, "3 * 4"), "12");
}

static void tells_fields_of_one_name_apart(void **state)
{
    (void)state;
    const char *text =
        "struct a { int x; } a; struct b { int x; } b; int f() { return a.x + b.x; }";
    assert_true(node_of(lexical(text), "a.x")->entity->ambiguous);
    const whittle_snapshot *s = exact(text, NULL);
    assert_string_equal(bindings(s), "F1 F2 F1 F2");
    assert_false(node_of(s, "a.x")->entity->ambiguous);
    assert_int_equal(node_of(s, "a.x")->entity->outside_uses, 1);
}

static void sees_into_local_headers(void **state)
{
    (void)state;
    const whittle_snapshot *s = exact("== a.c\n#include <b.h>\nint a = B + 1;\n"
                                      "== sub/b.h\nenum { B = 6 * 7 };\n",
                                      "-Isub");
    assert_string_equal(value_of(s, "B + 1"), "43");
    assert_string_equal(value_of(s, "6 * 7"), "42");
}

static void reports_inactive_branches(void **state)
{
    (void)state;
    const whittle_snapshot *s = exact("#ifdef A\nint a;\n#else\nint b;\n#endif\n", "-DA");
    assert_int_equal(s->skipped.count, 1);
    assert_true(whittle_token_is(&s->tokens[s->skipped.items[0].first + 1], "else"));
}

static void borrows_what_is_used_of_system_headers(void **state)
{
    (void)state;
    const char *code = "uint8_t a = UINT8_MAX; div_t d; int f() { return strlen(NULL) + d.rem; }";
    whittle_arena *arena = whittle_test_arena();
    const whittle_snapshot *s =
        exact(whittle_format(
                  arena, "#include <stdint.h>\n#include <stdlib.h>\n#include <string.h>\n%s", code),
              NULL);
    assert_non_null(s->borrowed);
    assert_null(strstr(s->borrowed[0], "strcpy"));
    assert_in_range(strlen(s->borrowed[0]), 1, 400);

    const whittle_program *alone = program_of(whittle_format(arena, "%s%s", s->borrowed[0], code));
    whittle_units units = whittle_test_units(arena, alone, "-Wno-nonnull");
    whittle_parse parse;
    assert_int_equal(whittle_parser_read(whittle_test_parser(), arena, alone, &units, 0, &parse,
                                         &(whittle_error){ 0 }),
                     WHITTLE_OK);
    assert_false(parse.crashed);
    assert_int_equal(parse.diagnostics.count, 0);
}

static void outlives_a_crash_of_libclang(void **state)
{
    (void)state;
    const whittle_snapshot *s = exact("int a;\n#pragma clang __debug parser_crash\nint b;", NULL);
    assert_false(s->exact);
    assert_int_equal(s->entities.count, 2);

    s = exact("int a = 1 + 2; void f() {\n#pragma clang __debug parser_crash\n}", NULL);
    assert_string_equal(value_of(s, "1 + 2"), "3");
}

static bool always(void *asked)
{
    return *(bool *)asked = true;
}

static void gives_up_a_parse_when_cancelled(void **state)
{
    (void)state;
    whittle_arena *arena = whittle_arena_new(whittle_test_arena());
    whittle_buffer endless = { .arena = arena };
    for (int i = 0; i < 40; i++)
        whittle_buffer_format(&endless, "#define A%d A%d A%d\n", i, i + 1, i + 1);
    whittle_buffer_string(&endless, "#define A40\nA0\n");
    const whittle_program *program = program_of(whittle_buffer_view(&endless).bytes);
    whittle_units units = whittle_test_units(arena, program, NULL);

    bool asked = false;
    whittle_parser *parser = whittle_parser_new(arena, whittle_test_helpers(), NULL);
    whittle_parser_heed(parser, always, &asked);
    assert_int_equal(whittle_parser_read(parser, arena, program, &units, 0, &(whittle_parse){ 0 },
                                         &(whittle_error){ 0 }),
                     WHITTLE_ERR_CANCELLED);
    assert_true(asked);
    whittle_arena_free(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_scopes),
        cmocka_unit_test(keeps_name_spaces_apart),
        cmocka_unit_test(binds_in_directives_opaque_text_and_other_files),
        cmocka_unit_test(finds_the_definition_and_counts_uses),
        cmocka_unit_test(knows_types),
        cmocka_unit_test(knows_values),
        cmocka_unit_test(is_not_misled_by_how_a_file_is_saved),
        cmocka_unit_test(tells_fields_of_one_name_apart),
        cmocka_unit_test(sees_into_local_headers),
        cmocka_unit_test(reports_inactive_branches),
        cmocka_unit_test(borrows_what_is_used_of_system_headers),
        cmocka_unit_test(outlives_a_crash_of_libclang),
        cmocka_unit_test(gives_up_a_parse_when_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
