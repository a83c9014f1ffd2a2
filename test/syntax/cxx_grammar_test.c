/* The grammar of C++, what its names mean, and what the probes learn. */
#include "source/soup.h"
#include "support/sandbox.h"
#include "syntax/cxx.h"

static const whittle_snapshot *lexical(const char *text)
{
    whittle_arena *arena = whittle_test_arena();
    return whittle_snapshot_build_cxx(arena, whittle_test_program(arena, "a.cpp", text));
}

static const whittle_snapshot *exact(const char *text)
{
    whittle_arena *arena = whittle_test_arena();
    return whittle_test_exact(arena, whittle_test_program(arena, "a.cpp", text), "-std=c++17");
}

/* Each declaration as a letter for its kind, and its name. */
static const char *declarations(const char *text)
{
    const whittle_snapshot *s = lexical(text);
    whittle_buffer out = { .arena = s->arena };
    WHITTLE_EACH_DECL (decl, s)
        whittle_buffer_format(&out, "%s%c:%.*s", out.size ? " " : "", "?ncEefvtkusapT"[decl->kind],
                              decl -> name ? (int)s -> tokens[decl->name].size : 0,
                              s->tokens[decl->name].at);
    return whittle_buffer_view(&out).bytes;
}

static void reads_declarations(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        { "namespace a::b { struct s { s(); ~s(); } x, *y; }", "n:b c:s v:x v:y f:s f:s" },
        { "template <class T, int N = (1 > 2)> using u = v<v<T>>;", "t:u T:T T:N" },
        { "template <class T> T A<T>::operator()(T a) const { return a; }", "f:operator T:T p:a" },
        { "enum class e : int { a, b = 1 }; int (*p)(int), f(int);", "E:e e:a e:b v:p f:f p:" },
        { "int n; T a(n), b(U);", "v:n v:a f:b p:" },
        { "class c { public: operator bool() = delete; int m : 2; };", "c:c a: f:operator v:m" },
        { "template <class T> requires C<T> && (D<T>) T &f() requires E<T>;", "f:f T:T" },
        { "void f() { T x{ 1 }; g<T>(x); for (auto [k, v] : m) [](int q) {}; }",
          "f:f v:x v:k f: p:q" },
        { "MACRO(a, b) using std::x; static_assert(1);", "?: u:x s:" },
    };
    for (size_t i = 0; i < WHITTLE_COUNT(rows); i++)
        assert_string_equal(declarations(rows[i][0]), rows[i][1]);
}

static void leaves_nothing_of_the_tour_opaque(void **state)
{
    (void)state;
    const whittle_snapshot *s = lexical(whittle_test_get(whittle_test_fixture("syntax/tour.cpp")));
    WHITTLE_EACH_NODE (node, s, WHITTLE_NODE_OPAQUE)
        assert_true(whittle_token_is(&s->tokens[node->first], "try"));
    WHITTLE_EACH_DECL (decl, s)
        assert_int_not_equal(decl->kind, WHITTLE_DECL_OTHER);
}

/* For each use of the name, how many declarations it can mean. */
static const char *meanings(const char *text, const char *name)
{
    const whittle_snapshot *s = lexical(text);
    whittle_buffer out = { .arena = s->arena };
    for (uint32_t i = 0; i < s->program->count; i++)
        if (whittle_token_is(&s->tokens[i], name) && s->cxx->facts[i].means)
            whittle_buffer_format(&out, "%zu", s->cxx->facts[i].means->decls.count);
    return whittle_buffer_view(&out).bytes;
}

static void narrows_names_by_scope(void **state)
{
    (void)state;
    assert_string_equal(meanings("struct a { int m; int f() { return m; } }; struct b { int m; };"
                                 "int m; int g(a x) { return x.m + b::m + m; }",
                                 "m"),
                        "1211");
    assert_string_equal(meanings("int f(), f(int); int g(int f) { return f; } int h = f();", "f"),
                        "12");
}

static void tells_comparisons_from_templates(void **state)
{
    (void)state;
    const whittle_snapshot *s =
        lexical("template <int> int t; int a, b = a < 1 && a > t<(1 > 2)>;");
    size_t lists = 0;
    for (uint32_t i = 0; i < s->program->count; i++)
        lists += whittle_opens_angles(s, i);
    assert_int_equal(lists, 2);
}

static const whittle_decl *named(const whittle_snapshot *s, const char *name)
{
    WHITTLE_EACH_DECL (decl, s)
        if (whittle_token_is(&s->tokens[decl->name], name))
            return decl;
    fail_msg("nothing is called %s", name);
    return NULL;
}

static void sees_through_instantiations(void **state)
{
    (void)state;
    const whittle_snapshot *s =
        exact("#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\"\n"
              "template <class T, int N> struct used { T get() { return N; } void idle() {} };\n"
              "template <class> struct unused {};\n"
              "template <class U> auto call(U u) { return u.get(); }\n"
              "unused<int> *p; long a = call(used<long, 3>()) + call(used<long, 4>());");
    assert_true(named(s, "used")->instantiated);
    assert_false(named(s, "unused")->instantiated);
    assert_int_equal(named(s, "get")->callers.count, 1);
    assert_int_equal(named(s, "idle")->callers.count, 0);
    assert_string_equal(named(s, "T")->resolved, "long");
    assert_null(named(s, "N")->resolved);
    assert_string_equal(named(s, "call")->resolved, "long");
}

static void reads_the_integer_packs_of_gcc(void **state)
{
    (void)state;
    const whittle_snapshot *s =
        exact("template <class T, T... I> struct s {}; template <unsigned long... J> struct t {};\n"
              "template <int N> struct m { s<int, __integer_pack(N)...> a; t<__integer_pack(N)...> "
              "b; };\nm<2> c;");
    assert_string_equal(named(s, "I")->resolved, "0, 1");
    assert_string_equal(named(s, "J")->resolved, "0, 1");
}

static size_t errors_in(const char *header, const char *code)
{
    whittle_arena *arena = whittle_test_arena();
    const whittle_program *program = whittle_test_program(
        arena, NULL,
        whittle_format(arena, "== a.h\n%s\n== a.cpp\n#include \"a.h\"\n%s\n", header, code));
    whittle_units units = whittle_test_units(arena, program, NULL);
    whittle_parse parse;
    whittle_error error;
    assert_int_equal(
        whittle_parser_read(whittle_test_parser(), arena, program, &units, 0, &parse, &error),
        WHITTLE_OK);
    assert_false(parse.crashed);
    return parse.diagnostics.count;
}

static void keeps_no_stale_header_precompiled(void **state)
{
    (void)state;
    for (int round = 0; round < 4; round++) {
        assert_int_equal(errors_in("int a;", "int c = a;"), 0);
        assert_int_equal(errors_in("int a;", "int c = b;"), 1);
        assert_int_equal(errors_in("int b;", "int c = a;"), 1);
        assert_int_equal(errors_in("int a = b;", "int c;"), 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_declarations),
        cmocka_unit_test(leaves_nothing_of_the_tour_opaque),
        cmocka_unit_test(narrows_names_by_scope),
        cmocka_unit_test(tells_comparisons_from_templates),
        cmocka_unit_test(sees_through_instantiations),
        cmocka_unit_test(keeps_no_stale_header_precompiled),
        cmocka_unit_test(reads_the_integer_packs_of_gcc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
