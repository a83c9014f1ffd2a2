#include "modes/kernel/options.h"

#include "support/support.h"

static const char *parsed(const char *line, size_t files, unsigned kinds)
{
    whittle_arena *arena = whittle_test_arena();
    whittle_input input = { .root = "/project", .folder = "build", .files.count = files };
    whittle_strings options = whittle_options_parse(arena, line, &input, "src/k.cl");
    options = whittle_options_pick(arena, &options, kinds);
    return whittle_options_line(arena, &options);
}

static void keeps_each_option_whole(void **state)
{
    (void)state;
    const char *line = " -D N=4  -cl-mad-enable -DF(x)=(x<1) -DS=\"a -w\" -w -cl-opt-disable ";
    assert_string_equal(parsed(line, 1, WHITTLE_OPTION_TEXT), "-D N=4 -DF(x)=(x<1) -DS=\"a -w\"");
    assert_string_equal(parsed(line, 1, WHITTLE_OPTION_MATH | WHITTLE_OPTION_LEVEL),
                        "-cl-mad-enable -cl-opt-disable");
    assert_string_equal(parsed("-D", 1, WHITTLE_OPTION_ANY), "-D");
}

static void maps_include_folders_into_the_job(void **state)
{
    (void)state;
    assert_string_equal(
        parsed("-I ../inc -I/project -I/usr/x -I \"../my inc\"", 1, WHITTLE_OPTION_ANY),
        "-Iinc -I. -I/usr/x -I \"my inc\"");
    assert_string_equal(parsed("", 2, WHITTLE_OPTION_ANY), "-Isrc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_each_option_whole),
        cmocka_unit_test(maps_include_folders_into_the_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
