/* A source, and what it becomes with all the sites of a rewrite. Spaces are not compared. */
#include "modes/release/rewrites/rewrites.h"
#include "support/support.h"

#include "base/pattern.h"

#define ASM(operands) "__asm__ __volatile__(\"\" : : " operands " : \"memory\");"
#define BARRIER(operands) "(({ " ASM(operands) " }), "
#define STORED(value) "({ volatile __auto_type value_ = (" value "); value_; })"
#define STORED_IN_CXX(value)                                                                       \
    "({ auto value_ = (" value "); __asm__(\"\" : \"+m\"(value_)); value_; })"
#define PACKED "__attribute__((packed))"

static void trap_at_x(whittle_sites *sites)
{
    WHITTLE_EACH_SOURCE_TOKEN (at, sites)
        if (whittle_word_at(sites, at, "x"))
            whittle_trap_expression(sites, at);
}

static void plain_as_signed(whittle_sites *sites)
{
    sites->context = "signed";
    whittle_rewrite_plain_char(sites);
}

static const struct row {
    const char *name;
    whittle_site_finder *find;
    const char *before, *after, *file;
} rows[] = {
    { "a barrier hides the locals of a statement", whittle_rewrite_barriers,
      "int g; int f(int a) { register int r = g; while (g); return a + r; }",
      "int g; int f(int a) { register int r = " BARRIER("") "g); while (" BARRIER(
          "") "g));"
              "return " BARRIER("\"g\"(&a)") STORED("a + r") "); }" },
    { "a statement may be a macro's", whittle_rewrite_barriers,
      "void f(void) { DECLARE(v); if (1) CHECK(0); else; }",
      "void f(void) { " ASM("") "DECLARE(v); if (1) { " ASM("") "CHECK(0); } else; }" },
    { "none where a constant has to stand", whittle_rewrite_barriers,
      "void f(void) { static int a = N + 1; char s[N + 1] = TEXT; switch (0) { case N + 1:; } }" },
    { "nor in a constexpr function", whittle_rewrite_barriers,
      "constexpr int f(int a) { return a + a; }", .file = "p.cpp" },
    { "the operations of a method, and not those beside it", whittle_rewrite_ieee,
      "namespace n { double k = a * b; class C : B { public: double f(D &d) const { "
      "std::cout << d.x; return d.x - k; } }; }",
      "namespace n { double k = a * b; class C : B { public: double f(D &d) const { "
      "std::cout << d.x; return " STORED_IN_CXX("d.x - k") "; } }; }",
      "p.cpp" },
    { "output", whittle_rewrite_output, "void f() { std::puts(g()); log.write(1); cout << 1; }",
      "void f() { __builtin_printf(\"-\\n\", g()); log.write(1);"
      "(__builtin_puts(\"-\"), std::ostream(0).flush()) << 1; }",
      "p.cpp" },
    { "exit statuses", whittle_rewrite_status,
      "int f(void) { exit(2); return 1; } int main(void) { return f() + 1; }",
      "int f(void) { exit(0 * (2)); return 1; } int main(void) { return 0 * (f() + 1); }" },
    { "a trap goes off only if the token is evaluated", trap_at_x,
      "int f(void) { if (a) b = x + 1; return a && -x; }",
      "int f(void) { if (a) (__builtin_trap(), b = x + 1); return a && (__builtin_trap(), -x); }" },

    { "arguments in order", whittle_rewrite_right_first, "void k(void) { f(g(), 1, a[0, 1]); }",
      "void k(void) { ({ __auto_type operand_0_1 = ((void)0, a[0, 1]);"
      "__auto_type operand_0_0 = ((void)0, g()); f(operand_0_0, 1, operand_0_1); }); }" },
    { "attributes that promise", whittle_rewrite_attribute,
      "[[gnu::pure]] int f(void) __attribute__((cold, __const__)); _Noreturn void g(void);",
      "int f(void) __attribute__((cold)); void g(void);" },
    { "an attribute's namespace in C++", whittle_rewrite_attribute,
      "[[nodiscard, gnu::const]] int f();", "[[nodiscard]] int f();", "p.cpp" },
    { "plain char", plain_as_signed, "char a; unsigned char b; signed char c;",
      "signed char a; unsigned char b; signed char c;" },

    { "enums", whittle_rewrite_short_enums, "typedef enum e { A } t; enum e v;",
      "typedef enum " PACKED " e { A } t; enum e v;" },
    { "structs", whittle_rewrite_packed_structs, "struct s { int a; }; struct s v;",
      "struct " PACKED " s { int a; }; struct s v;" },
    { "bit-fields", whittle_rewrite_plain_bitfields,
      "struct s { int a : 2, b : 2; signed int c : 2; _Bool d : 1; word e : 2; };",
      "struct s { unsigned int a : 2, b : 2; signed int c : 2; _Bool d : 1; word e : 2; };" },
    { "constants", whittle_rewrite_single_constants,
      "double v[] = { 1., .5e-3, 2.f, 0x1e, 0x1p2 };",
      "double v[] = { 1.f, .5e-3f, 2.f, 0x1e, 0x1p2f };" },
    { "OpenMP", whittle_rewrite_openmp, "int omp;\n#pragma omp parallel\n",
      "int omp;\n#pragma ignored parallel\n" },
};

static const char *without_spaces(whittle_arena *arena, whittle_text text)
{
    return whittle_pattern_replace(arena, whittle_pattern_of(arena, " "), text, "").bytes;
}

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_arena *arena = whittle_test_arena();
    whittle_fileset files = { 0 };

    WHITTLE_PUSH(arena, &files,
                 (whittle_file){ row->file ? row->file : "p.c", whittle_text_of(row->before) });
    whittle_sites sites = { .arena = arena,
                            .snapshot = whittle_snapshot_build(
                                arena, whittle_program_new(arena, &files, false)) };
    row->find(&sites);
    assert_string_equal(
        without_spaces(arena, whittle_sites_edit(arena, &files, &sites).items[0].text),
        without_spaces(arena, whittle_text_of(row->after ? row->after : row->before)));
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, name, check_row);
    return whittle_test_run(NULL, NULL);
}
