#include "syntax/definitions.h"

#include "support/support.h"

#include <string.h>

/* In `source`, an @ stands wherever an attribute goes. */
static const struct row {
    const char *name, *file, *source, *functions;
    bool callees_first;
} rows[] = {
    { "plain functions", "p.c",
      "int g(void); struct s { int (*f)(int); } v = { 0 }; enum e { A = sizeof(int) };\n"
      "@static struct s *f(void) { return &v; } /* h() {} */ @main() { if (1) {} }",
      "f main" },
    { "an initialiser is no body", "p.c", "int *p = F(int) { 1 }, q[] = { G(2) };", "" },
    { "old style", "p.c", "@int f(a, b) int a; char *b; { return a; } @int g() {}", "f g" },
    { "one that returns a function", "p.c", "@void (*handler(int n))(int) { return 0; }",
      "handler" },
    { "attributes", "p.c",
      "@__attribute__((cold)) int __attribute__((used)) f(void) {}\n"
      "struct __attribute__((packed)) s { int a; };",
      "f" },
    { "directives", "p.c", "#define D(n) int n(void) {}\n#if A\nstatic\n#endif\n@int f(void) {}",
      "f" },
    { "macros", "p.c", "DECLARE(x)\n@int f(void) {} TEST(a, b) {}", "f" },
    { "a macro makes the name", "p.c", "@static int CALL PREFIX(scan)(char *s) {}",
      "PREFIX(scan)" },
    { "unbalanced", "p.c", "} int f( { operator", "" },
    { "scopes", "p.cpp",
      "namespace a::b { namespace { struct S final : T<int> { public: @S() : x{1}, y(2) {}\n"
      "@~S() {} @int get() const noexcept(true) { return [] { return 1; }(); } int x{0}; }; } }\n"
      "extern \"C\" { @int f() {} } extern \"C\" @int g() {}",
      "a::b::S::S a::b::S::~S a::b::S::get f g" },
    { "templates", "p.cpp",
      "template <class T = V<int>> @auto G<T>::at(T i) -> decltype(h(i)) {}\n"
      "template <> [[nodiscard]] @F<int(char)> k<int>(int) {}\n"
      "template <class T> struct B<T *> { template <int N> @void m() {} };",
      "G::at k B::m" },
    { "operators", "p.cpp",
      "struct V { @V &operator=(V) {} @int operator()(int) {} @operator bool() const {}\n"
      "V(V &&) = default; }; @bool operator<(V, V) {} auto l = [](int) { return 1; };",
      "V::operator= V::operator() V::operator bool operator<" },
    { "callees first", "p.c",
      "@int main() { a(); c(); } @int a() { b(); a(); } @int c() { b(); } @int b() { main(); }",
      "b a c main", true },
    { "operators before their callers", "p.cpp", "@int main() { x + y; } @V operator+(V, V) {}",
      "operator+ main", true },
};

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_arena *arena = whittle_test_arena();
    char *source = whittle_format(arena, "%s", row->source);
    whittle_fileset files = { 0 };
    const char *names = "";

    for (char *at = source; (at = strchr(at, '@'));)
        *at = ' ';
    WHITTLE_PUSH(arena, &files, (whittle_file){ row->file, whittle_text_of(source) });
    const whittle_snapshot *snapshot =
        whittle_snapshot_build(arena, whittle_program_new(arena, &files, false));
    whittle_definitions found = row->callees_first
                                    ? whittle_definitions_callees_first(arena, snapshot)
                                    : whittle_definitions_of(arena, snapshot);
    WHITTLE_EACH (function, &found) {
        size_t offset = (size_t)(snapshot->tokens[function->attribute].at - source);
        names = whittle_format(arena, "%s%s%s", names, *names ? " " : "", function->name);
        if (offset == 0 || row->source[offset - 1] != '@')
            fail_msg("the attribute of %s goes before: %s", function->name, source + offset);
        assert_int_equal(snapshot->facts[function->body.first].partner, function->body.end - 1);
    }
    assert_string_equal(names, row->functions);
}

/* Any tokens at all, as in input that does not compile. */
static void stays_within_any_text(void **state)
{
    static const char *const words[] = {
        "f",      "(",      ")",      "{",     "}", ";", "<",        ">",
        ">>",     "::",     ":",      "=",     "*", "~", "operator", "template",
        "struct", "extern", "public", "\"C\"", "[", "]", "\n#if\n",  "/**/"
    };
    uint64_t seed = 1;
    size_t total = 0;

    (void)state;
    for (int round = 0; round < 20000; round++) {
        whittle_arena *arena = whittle_arena_new(whittle_test_arena());
        whittle_buffer text = { .arena = arena };
        whittle_fileset files = { 0 };
        for (uint32_t count = whittle_test_random(&seed, 24); count > 0; count--)
            whittle_buffer_format(&text, "%s ",
                                  whittle_test_random(&seed, 12)
                                      ? words[whittle_test_random(&seed, WHITTLE_COUNT(words))]
                                      : "f() {}");
        WHITTLE_PUSH(arena, &files, (whittle_file){ "p.cpp", whittle_buffer_view(&text) });
        const whittle_program *program = whittle_program_new(arena, &files, false);
        whittle_definitions found =
            whittle_definitions_callees_first(arena, whittle_snapshot_build(arena, program));
        WHITTLE_EACH (function, &found)
            if (function->attribute > function->token || function->token >= function->body.first ||
                function->body.end > program->count)
                fail_msg("%s", whittle_buffer_view(&text).bytes);
        total += found.count;
        whittle_arena_free(arena);
    }
    assert_true(total > 0);
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, name, check_row);
    WHITTLE_ADD_TEST(stays_within_any_text);
    return whittle_test_run(NULL, NULL);
}
