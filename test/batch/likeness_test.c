/* Which reduced programs count as the same. */
#include "batch/summary/likeness.h"
#include "support/support.h"

static whittle_likeness of(const char *name, const char *text, bool rename)
{
    whittle_file file = { name, whittle_text_of(text) };
    return whittle_likeness_of(whittle_test_arena(), &(whittle_fileset){ &file, 1 }, rename);
}

static void tells_same_from_different(void **state)
{
    static const struct {
        const char *one, *other;
        bool same;
    } rows[] = {
        { "int a;", "/* note */ int\r\n\ta ;", true },
        { "int f(int x) { return x; }", "int grow(int size) { return size; }", true },
        { "struct s { int a; } v;", "struct t { int b; } w;", true },
        { "int a, b; int f(void) { return a; }", "int a, b; int f(void) { return b; }", false },
        { "int a = 1;", "int a = 2;", false },
        { "double sin(double);", "double cos(double);", false },
        { "int a = INT_MAX;", "int a = INT_MIN;", false },
        { "int main(void) {}", "int other(void) {}", false },
    };
    (void)state;
    for (size_t i = 0; i < WHITTLE_COUNT(rows); i++)
        if ((of("a.c", rows[i].one, true).text == of("b.c", rows[i].other, true).text) !=
            rows[i].same)
            fail_msg("%s against %s", rows[i].one, rows[i].other);
    assert_true(of("a.c", "int a;", false).text != of("a.c", "int b;", false).text);
}

static void a_small_change_is_a_short_distance(void **state)
{
    whittle_likeness base = of("a.c", "int f(int a, int b) { return a * b + 1; }", true);
    whittle_likeness near = of("a.c", "int z; int f(int a, int b) { return a * b + 1; }", true);
    whittle_likeness far = of("a.c", "struct s { char c[3]; } *volatile p;", true);
    (void)state;
    assert_true(whittle_likeness_distance(&base, &base) == 0);
    assert_true(whittle_likeness_distance(&base, &near) < 0.3);
    assert_true(whittle_likeness_distance(&base, &far) > 0.9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tells_same_from_different),
        cmocka_unit_test(a_small_change_is_a_short_distance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
