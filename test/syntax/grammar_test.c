#include "source/soup.h"

#include <string.h>

static const char *const kinds[WHITTLE_NODE_KINDS] = {
    [WHITTLE_NODE_TYPEDEF_NAME] = "type",
    [WHITTLE_NODE_RECORD] = "record",
    [WHITTLE_NODE_ENUM] = "enum",
    [WHITTLE_NODE_ENUMERATOR] = "enumerator",
    [WHITTLE_NODE_DECLARATOR] = "name",
    [WHITTLE_NODE_LIST] = "list",
    [WHITTLE_NODE_PIECE] = "piece",
    [WHITTLE_NODE_FUNCTION] = "function",
    [WHITTLE_NODE_DECLARATION] = "declare",
    [WHITTLE_NODE_OPAQUE] = "opaque",
    [WHITTLE_NODE_IF] = "if",
    [WHITTLE_NODE_FOR] = "for",
    [WHITTLE_NODE_DO] = "do",
    [WHITTLE_NODE_CASE] = "case",
    [WHITTLE_NODE_LABEL] = "label",
    [WHITTLE_NODE_OPERAND] = "operand",
    [WHITTLE_NODE_PREFIX] = "",
    [WHITTLE_NODE_POSTFIX] = "",
    [WHITTLE_NODE_BINARY] = "",
    [WHITTLE_NODE_ASSIGN] = "",
    [WHITTLE_NODE_CONDITIONAL] = "",
    [WHITTLE_NODE_CALL] = "call",
    [WHITTLE_NODE_CAST] = "cast",
    [WHITTLE_NODE_COMPOUND] = "compound",
};

/* The source, with `kind<...>` around the nodes of the kinds above. */
static void outline(whittle_buffer *out, const whittle_program *program, const whittle_node *node,
                    const char **copied)
{
    if (node->first == node->end)
        return;
    whittle_text text = whittle_program_text(program, node->first, node->end);
    whittle_buffer_add(out, *copied, (size_t)(text.bytes - *copied));
    *copied = text.bytes;
    if (kinds[node->kind])
        whittle_buffer_format(out, "%s<", kinds[node->kind]);
    WHITTLE_EACH_CHILD (child, node)
        outline(out, program, child, copied);
    whittle_buffer_add(out, *copied, (size_t)(text.bytes + text.size - *copied));
    *copied = text.bytes + text.size;
    whittle_buffer_string(out, kinds[node->kind] ? ">" : "");
}

static const char *tree(const char *text, bool in_block)
{
    whittle_arena *arena = whittle_test_arena();
    const whittle_program *program =
        whittle_test_program(arena, NULL, in_block ? whittle_format(arena, "{%s}", text) : text);
    const char *copied = program->files.items[0].text.bytes;
    whittle_buffer out = { .arena = arena };
    outline(&out, program, whittle_snapshot_build(arena, program)->first_of_kind[WHITTLE_NODE_UNIT],
            &copied);
    return whittle_format(arena, "%.*s", (int)out.size - 2 * in_block, out.bytes + in_block);
}

#define assert_unit(text, wanted) assert_string_equal(tree(text, false), wanted)
#define assert_block(text, wanted) assert_string_equal(tree(text, true), wanted)

static void reads_declarations(void **state)
{
    (void)state;
    assert_unit("int *a[2] = {0}, (*b)(int);",
                "declare<int name<*a[2] = list<{0}>>, name<(*b)(declare<int>)>;>");
    assert_unit("struct s { int a : 1, : 0; } b;",
                "declare<record<struct s { declare<int name<a : 1>, name<: 0>;> }> name<b>;>");
    assert_unit("enum { A = 1, B, };",
                "declare<enum<enum { enumerator<A = 1>, enumerator<B>, }>;>");
    assert_unit("API FILE *f(size_t n) {}",
                "function<type<API> type<FILE> name<*f(declare<type<size_t> name<n>>)> {}>");
    assert_unit("main() {}", "function<name<main()> {}>");
    assert_unit("int f(a) int a; {}",
                "function<int name<f(declare<name<a>>)> declare<int name<a>;> {}>");
}

static void reads_gnu_and_c23(void **state)
{
    (void)state;
    assert_unit("__extension__ typeof(1) a asm(\"b\") __attribute__((c));",
                "declare<__extension__ typeof(1) name<a asm(\"b\") __attribute__((c))>;>");
    assert_unit("[[nodiscard]] bool f() <%%>", "function<[[nodiscard]] type<bool> name<f()> <%%>>");
    assert_unit("enum e : long { A };", "declare<enum<enum e : long { enumerator<A> }>;>");
    assert_unit("enum e a, b; struct { enum e : 2; };",
                "declare<enum<enum e> name<a>, name<b>;> "
                "declare<record<struct { declare<enum<enum e> name<: 2>;> }>;>");
    assert_block("case 1 ... 2: a ?: ({ &&b; });", "case<case 1 ... 2:> <a ?: ({ <&&b>; })>;");
    assert_block("asm(\"\" : \"=r\"(a) :: \"cc\");",
                 "asm(operand<\"\"> : operand<\"=r\"(a)> :: operand<\"cc\">);");
}

static void tells_types_from_values(void **state)
{
    (void)state;
    assert_block("typedef int T; T * a; (T)-a; { int T; T * a; (T)-a; } (T)*a;",
                 "declare<typedef int name<T>;> declare<type<T> name<* a>;> cast<(type<T>)<-a>>; "
                 "{ declare<int name<T>;> <T * a>; <(T)-a>; } cast<(type<T>)<*a>>;");
    assert_block("(size_t)a; (b) + c; (U){0};",
                 "cast<(type<size_t>)a>; <(b) + c>; compound<(type<U>)list<{0}>>;");
}

static void follows_precedence(void **state)
{
    (void)state;
    assert_block("a = b = c - d - e * -f++, g;", "<<a = <b = <<c - d> - <e * <-<f++>>>>>>, g>;");
    assert_block("a || b && c ? d : e ? f : g;", "<<a || <b && c>> ? d : <e ? f : g>>;");
}

static void reads_statements(void **state)
{
    (void)state;
    assert_block("if (a) if (b) c; else d; e;", "if<if (a) if<if (b) c; else d;>> e;");
    assert_block("for (int i;;) do x: ; while (0);",
                 "for<for (declare<int name<i>;>;) do<do label<x: ;> while (0);>>");
    assert_block("a =\n#if b\n1 /* c */ +\n#endif\n2;", "<a =\n#if b\n<1 /* c */ +\n#endif\n2>>;");
}

static void confines_what_does_not_fit(void **state)
{
    (void)state;
    assert_unit("MACRO(a, b) int c;", "opaque<MACRO(piece<a>, piece<b>)> declare<int name<c>;>");
    assert_block("EACH(a) { b++; } f(1 1, c); if (@) d; e e e e +; g++;",
                 "opaque<EACH(piece<a>) { <b++>; }> call<f(piece<1 1>, c)>; if<if (piece<@>) d;> "
                 "opaque<e e e e +;> <g++>;");
    assert_unit("void f() { (; } ); int a;",
                "function<void name<f()> { opaque<(;> }> opaque<);> declare<int name<a>;>");
}

/* Returns the height. */
static size_t check_nesting(const whittle_snapshot *snapshot, const whittle_node *node)
{
    size_t height = 0;
    uint32_t next = node->first;
    WHITTLE_EACH_CHILD (child, node) {
        assert_ptr_equal(child->parent, node);
        assert_true(next <= child->first && child->first <= child->end);
        next = child->end;
        size_t below = check_nesting(snapshot, child);
        height = WHITTLE_MAX(height, below + 1);
    }
    assert_true(next <= node->end);
    assert_true(!node->op || whittle_node_holds(node, node->op));
    if (node->entity)
        assert_ptr_equal(snapshot->facts[node->op].entity, node->entity);
    return height;
}

static size_t check_tree(whittle_arena *arena, const whittle_program *program)
{
    const whittle_snapshot *snapshot = whittle_snapshot_build(arena, program);
    const whittle_node *unit = snapshot->first_of_kind[WHITTLE_NODE_UNIT];
    uint32_t token = unit->first;
    for (const whittle_node *item = unit->child; token < unit->end; token++) {
        item = item && item->end <= token ? item->next : item;
        assert_true((item && whittle_node_holds(item, token)) ||
                    program->tokens[token].kind == WHITTLE_TOKEN_COMMENT ||
                    (program->tokens[token].flags & WHITTLE_IN_DIRECTIVE));
        uint32_t partner = snapshot->facts[token].partner;
        assert_true(!partner || snapshot->facts[partner].partner == token);
    }
    return check_nesting(snapshot, unit);
}

static void nests_properly_on_any_input(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < whittle_test_rounds(3000); round++) {
        whittle_arena *arena = whittle_arena_new(whittle_test_arena());
        uint64_t seed = round;
        whittle_text text;
        if (round % 10)
            text = whittle_test_soup(arena, &seed, 40);
        else
            text = whittle_test_mutant(arena, &seed, 30);
        check_tree(arena, whittle_test_file(arena, round % 3 ? "a.c" : "a.cl", text));
        whittle_arena_free(arena);
    }
}

static void understands_all_of_the_tour(void **state)
{
    (void)state;
    whittle_arena *arena = whittle_test_arena();
    const whittle_snapshot *snapshot = whittle_snapshot_build(
        arena, whittle_test_file(arena, "a.c", whittle_test_mutant(arena, NULL, 0)));
    size_t opaque = 0;
    WHITTLE_EACH_NODE (node, snapshot, WHITTLE_NODE_OPAQUE)
        opaque++;
    assert_int_equal(opaque, 0);
}

static size_t height_of(const char *before, const char *opening, const char *closing, int count)
{
    whittle_arena *arena = whittle_arena_new(whittle_test_arena());
    whittle_buffer text = { .arena = arena };
    whittle_buffer_format(&text, "void f() { %s", before);
    for (int i = 0; i < 2 * count; i++)
        whittle_buffer_format(&text, "%s%s", i == count ? "a" : "", i < count ? opening : closing);
    whittle_buffer_string(&text, "; }");
    size_t height = check_tree(arena, whittle_test_file(arena, "a.c", whittle_buffer_view(&text)));
    whittle_arena_free(arena);
    return height;
}

/* Passes recurse over the tree. */
static void stays_shallow(void **state)
{
    (void)state;
    static const char *const forms[][3] = {
        { "", "(", ")" },      { "", "{", ";}" },           { "", "f(", ")" },
        { "", "-", "" },       { "", "", "[0]" },           { "", "a=", "" },
        { "", "a?a:", "" },    { "", "if (a); else ", "" }, { "", "(int)", "" },
        { "int ", "(*", ")" }, { "int b = ", "{", "}" },    { "", "struct {", ";}" },
        { "", "({", ";})" },   { "", "int f(", ")" },       { "", "f(", " @)" },
    };
    for (size_t i = 0; i < WHITTLE_COUNT(forms); i++)
        assert_in_range(height_of(forms[i][0], forms[i][1], forms[i][2], 3000), 1, 1000);
    assert_in_range(height_of("", "(", ".b.b.b.b.b.b.b.b.b.b.b.b.b.b.b+a+a+a+a+a+a+a+a)", 200), 1,
                    1000);
    assert_in_range(height_of("", "a+", "*a", 10000), 20, 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_declarations),
        cmocka_unit_test(reads_gnu_and_c23),
        cmocka_unit_test(tells_types_from_values),
        cmocka_unit_test(follows_precedence),
        cmocka_unit_test(reads_statements),
        cmocka_unit_test(confines_what_does_not_fit),
        cmocka_unit_test(nests_properly_on_any_input),
        cmocka_unit_test(understands_all_of_the_tour),
        cmocka_unit_test(stays_shallow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
