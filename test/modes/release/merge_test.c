/* Joining preprocessed units, and cutting the result down. */
#include "base/pattern.h"
#include "modes/release/isolate/merge/merge.h"
#include "modes/release/isolate/slice.h"
#include "support/support.h"

#define SYSTEM(header, text)                                                                       \
    "#include <" header ">\n# 1 \"/usr/include/" header "\" 1 3 4\n" text "\n# 2 \"u.c\" 2\n"

static const struct row {
    const char *label, *units[3], *expected;
    bool opaque, cxx;
    const char *harness; /* if not NULL, the result is sliced; "" keeps main */
} rows[] = {
    { "a header's text stands once",
      { "typedef int n; n f(void);", "typedef int n; n f(void); n f(void) { return 1; }" },
      "typedef int n; n f(void); n f(void) { return 1; }" },
    { "each unit keeps its own variable",
      { "static int n; int f() { return n; }", "static int n; int g(int m) { return n + m; }" },
      "static int n; int f() { return n; } static int n_2; int g(int m) { return n_2 + m; }" },
    { "the same text means something else if a name in it does",
      { "enum { N = 1 }; static int f() { return N; }",
        "enum { N = 2 }; static int f() { return N; }",
        "enum { N = 2 }; static int f() { return N; } int g() { return f(); }" },
      "enum { N = 1 }; static int f() { return N; } enum { N_2 = 2 }; "
      "static int f_2() { return N_2; } int g() { return f_2(); }" },
    { "tags get a number, and members do not",
      { "struct s { int s; };", "struct s { long s; }; long f(struct s *p) { return p->s; }" },
      "struct s { int s; }; struct s_2 { long s; }; long f(struct s_2 *p) { return p->s; }" },
    { "a static gives way to a later external",
      { "static int f() { return 1; }", "int f() { return 2; }" },
      "static int f_2() { return 1; } int f() { return 2; }" },
    { "and a typedef to an old-style parameter",
      { "typedef int code; code c;", "int f(code, n) int code, n; { return code + n; }" },
      "typedef int code_2; code_2 c; int f(code, n) int code, n; { return code + n; }" },
    { "and a static to the system's",
      { "static int y1;", SYSTEM("math.h", "extern double y1(double);") "int a;" },
      "#include <math.h> static int y1_2; int a;" },
    { "but a tag only to the system's tags",
      { SYSTEM("unistd.h", "int link(int);") "struct link; struct link { int a; };" },
      "#include <unistd.h> struct link; struct link { int a; };" },
    { "a pointer to constants is a variable",
      { "static const char *name;", "static const char *name;" },
      "static const char *name; static const char *name_2;" },
    { "a type of the system's is no new name",
      { SYSTEM("stddef.h", "typedef long size_t;") "typedef size_t (*f)(size_t); size_t (g)(f);" },
      "#include <stddef.h> typedef size_t (*f)(size_t); size_t (g)(f);" },
    { "expanded text is not expanded again",
      { "#define _GNU_SOURCE\n#define OWN 1\n" SYSTEM(
          "signal.h",
          "#define si_pid fields.si_pid") "int f(void) { return info.fields.si_pid; }" },
      "#define _GNU_SOURCE #include <signal.h> #undef si_pid "
      "int f(void) { return info.fields.si_pid; }" },
    { "a system macro's expansion and the project's own -isystem header stay",
      { "int a =\n# 1 \"u.c\" 3 4\n(-1)\n# 1 \"u.c\"\n;\n"
        "#include <own.h>\n# 1 \"include/own.h\" 1 3\nint b;\n# 2 \"u.c\" 2\n" },
      "int a = (-1) ; int b;" },
    { "C++ has private names in namespaces, and members that only look static",
      { "namespace n { struct s { static void f(); }; } namespace n { namespace { int k = 1; } }",
        "namespace n { struct s { static void f(); }; } "
        "namespace n { namespace { int k = 2; } void s::f() { k++; } }" },
      "namespace n { struct s { static void f(); }; } namespace n { namespace { int k = 1; } } "
      "namespace n { } namespace n { namespace { int k_2 = 2; } void s::f() { k_2++; } }",
      .cxx = true },
    { "a class of C++ stands once, however each unit's macros spell it",
      { "namespace n { class __attribute__((visibility(\"default\"))) c { int f() { return 1; } }; "
        "int g(int = 0); }",
        "namespace n { class c { int f() { return (1); } }; int g(int = 0); int h(); } class c "
        "{};" },
      "namespace n { class __attribute__((visibility(\"default\"))) c { int f() { return 1; } }; "
      "int g(int = 0); } namespace n { int h(); } class c {};",
      .cxx = true },
    { "but not one without a name, nor a unit's own variable",
      { "enum { a }; namespace { int k; }", "enum { b }; namespace { int k; }" },
      "enum { a }; namespace { int k; } enum { b }; namespace { int k_2; }",
      .cxx = true },
    { "a function that a typedef declares is the one that is defined",
      { "int f() { return 0; }",
        "typedef int t(void); static t f, g; t *p = g; static int f(void) { return g(); } "
        "static int g(void) { return f(); }" },
      "int f() { return 0; } typedef int t(void); static t f_2, g; t *p = g; "
      "static int f_2(void) { return g(); } static int g(void) { return f_2(); }" },
    { "other units' functions become opaque",
      { "int f() { return 1; }", "int g() { return 2; } static int h() {} int main() {}" },
      "int f() { return 1; } __attribute__((weak)) int g() { return 2; } static int h() {} "
      "int main() {}",
      .opaque = true },
    { "a slice keeps what main reaches, and pragmas",
      { "#pragma pack(1)\nstruct s { int a; }; struct t { int a; }; int f(struct s *); int g();\n"
        "int main() { return f(0); }",
        "int g() { return 0; }" },
      "#pragma pack(1) struct s { int a; }; int f(struct s *); int main() { return f(0); }",
      .harness = "" },
    { "or what a new main does",
      { "int f(); int g(); int main(int, char **); int main(int n, char **a) { return f(); }" },
      "int g(); int main() { g(); }",
      .harness = "int main() { g(); }" },
};

static void check(void **state)
{
    const struct row *row = *state;
    whittle_arena *arena = whittle_test_arena();
    whittle_merger merger =
        whittle_merger_new(arena, row->cxx ? WHITTLE_LANGUAGE_CXX : WHITTLE_LANGUAGE_C);

    for (size_t i = 0; i < WHITTLE_COUNT(row->units) && row->units[i]; i++)
        whittle_merger_add(&merger, whittle_text_of(row->units[i]), "/project", "/project");
    whittle_text text = whittle_merger_finish(&merger, 1, row->opaque).text;
    if (row->harness) {
        whittle_fileset file = whittle_fileset_with(arena, &(whittle_fileset){ 0 }, "a.c", text);
        whittle_slice_request slicing = { .snapshot = whittle_snapshot_build(
                                              arena, whittle_program_new(arena, &file, false)),
                                          .harness = *row->harness ? row->harness : NULL };
        text = whittle_slice(arena, &slicing);
    }
    text = whittle_pattern_replace(arena, whittle_pattern_of(arena, "\\s+"), text, " ");
    text = whittle_pattern_replace(arena, whittle_pattern_of(arena, "^ | $"), text, "");
    assert_string_equal(text.bytes, row->expected);
}

static void functions_are_found_by_their_source_lines(void **state)
{
    (void)state;
    static const char unit[] = "# 1 \"../a.c\"\n#define NAME(n) one_##n\n#include \"b.c\"\n"
                               "# 1 \"../b.c\" 1\n\nint one_f(void)\n{\n}\n# 3 \"../a.c\" 2\n"
                               "# 1 \"../b.c\" 1\n\nint two_f(void)\n{\n}\n# 4 \"../a.c\" 2\n"
                               "static int g(void) {}\n";
    whittle_arena *arena = whittle_test_arena();
    whittle_merger merger = whittle_merger_new(arena, WHITTLE_LANGUAGE_C);

    whittle_merger_add(&merger, whittle_text_of(unit), "/project/build", "/project");
    whittle_merger_add(&merger, whittle_text_of("int g(void) {}"), "/project", "/project");
    whittle_merged merged = whittle_merger_finish(&merger, 1, false);
    whittle_strings twice = whittle_merged_functions_at(arena, &merged, "b.c:4");
    assert_int_equal(twice.count, 2);
    assert_string_equal(twice.items[0], "one_f");
    assert_string_equal(twice.items[1], "two_f");
    assert_int_equal(whittle_merged_functions_at(arena, &merged, "b.c:1").count, 0);
    whittle_strings numbered = whittle_merged_functions_at(arena, &merged, "a.c:4");
    assert_int_equal(numbered.count, 1);
    assert_string_equal(numbered.items[0], "g_2");
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, label, check);
    WHITTLE_ADD_TEST(functions_are_found_by_their_source_lines);
    return whittle_test_run(NULL, NULL);
}
