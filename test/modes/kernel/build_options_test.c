#include "modes/kernel/device/options.h"

#include "support/support.h"

static const char *parsed(const char *line, size_t files, unsigned roles)
{
    whittle_arena *arena = whittle_test_arena();
    whittle_input input = { .root = "/project", .folder = "build", .files.count = files };
    whittle_call options = whittle_cl_options_parse(arena, line, &input, "src/k.cl");
    options = whittle_call_only(arena, &options, roles);
    return whittle_cl_options_line(arena, &options);
}

static void keeps_each_option_whole(void **state)
{
    (void)state;
    const char *line = " -D N=4  -cl-mad-enable -DF(x)=(x<1) -DS=\"a -w\" -w -cl-opt-disable ";
    assert_string_equal(parsed(line, 1, WHITTLE_ROLE_LANGUAGE), "-D N=4 -DF(x)=(x<1) -DS=\"a -w\"");
    assert_string_equal(parsed(line, 1, WHITTLE_ROLE_MATH | WHITTLE_ROLE_LEVEL),
                        "-cl-mad-enable -cl-opt-disable");
    assert_string_equal(parsed("-D", 1, ~0U), "-D");
}

static void maps_include_folders_into_the_job(void **state)
{
    (void)state;
    assert_string_equal(parsed("-I ../inc -I/project -I/usr/x -I \"../my inc\"", 1, ~0U),
                        "-Iinc -I. -I/usr/x -I \"my inc\"");
    assert_string_equal(parsed("", 2, ~0U), "-Isrc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_each_option_whole),
        cmocka_unit_test(maps_include_folders_into_the_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
