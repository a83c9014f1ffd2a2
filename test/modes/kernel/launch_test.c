/* Reading, writing and shrinking launches. */
#include "modes/kernel/device/dumps.h"
#include "modes/kernel/launch/data.h"
#include "modes/kernel/launch/shrink.h"

#include "modes/kernel/sim/sim.h"
#include "support/support.h"

#include <string.h>

#define HEAD "k.cl\nk\n4 1 1\n2 1 1\n"
#define REST "<size=8 fill=0>\n<size=16>\n<size=4> 1\n"

static whittle_parameter parameters[] = {
    { "out", "float*", WHITTLE_SPACE_GLOBAL },
    { "table", "ulong*", WHITTLE_SPACE_CONSTANT, true },
    { "tile", "cell*", WHITTLE_SPACE_LOCAL },
    { "n", "int", WHITTLE_SPACE_PRIVATE },
};
static whittle_entry_point entry = { "k", { 0 }, { parameters, 4, 4 } };
static const whittle_entry_points entries = { &entry, 1, 1 };

static int add_layouts(void **state)
{
    (void)state;
    parameters[0].layout = whittle_cl_scalar("float");
    parameters[1].layout = whittle_cl_scalar("ulong");
    parameters[3].layout = whittle_cl_scalar("int");
    return 0;
}

static whittle_launch read_launch(const char *text, const whittle_entry_points *kernels)
{
    whittle_launch launch;
    whittle_error error;
    if (whittle_launch_read(whittle_test_arena(), "k.sim", whittle_text_of(text), kernels, &launch,
                            &error))
        fail_msg("%s\n%s", error.message, text);
    return launch;
}

static const char *written(const whittle_launch *launch)
{
    return whittle_launch_write(whittle_test_arena(), launch).bytes;
}

static void names_and_types_each_argument(void **state)
{
    (void)state;
    const char *expected = HEAD "\n<size=12 float range=0.5:0.25:1 wo dump> # out\n"
                                "<size=16 ulong> # table\n255 18446744073709551615\n"
                                "<size=16 uchar> # tile\n"
                                "<size=4 int fill=-3> # n\n";
    whittle_launch launch =
        read_launch("\xEF\xBB\xBF# Saved on Windows.\r\nk.cl k\r\n4 1 1 2 1 1\r\n"
                    "<size=12 dump wo range=0.5:0.25:1>\r\n"
                    "< hex size=16 > ff # one\r\n-1\r\n"
                    "<size=16><size=4 fill=-3>",
                    &entries);
    assert_string_equal(written(&launch), expected);
    whittle_launch again = read_launch(expected, NULL);
    assert_string_equal(written(&again), expected);

    const float values[] = { 0.5F, 0.75F, 1 };
    whittle_text bytes = whittle_kernel_arg_bytes(whittle_test_arena(), &again.arguments.items[0]);
    assert_int_equal(bytes.size, sizeof values);
    assert_memory_equal(bytes.bytes, values, sizeof values);
}

static void takes_a_program_with_spaces(void **state)
{
    (void)state;
    whittle_launch launch = read_launch("my kernel.cl\nk\n1 1 1\n1 1 1\n<null>\n" REST, &entries);
    assert_string_equal(launch.kernel, "k");
    assert_true(launch.arguments.items[0].null);
}

static void refuses_with_the_line(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        { "", "k.sim:1: expected the name" },
        { "k.cl\nother\n", "k.sim:2: the program has no kernel 'other'; it has: k" },
        { "k.cl\nk\n4 1\n<size=4>", "k.sim:4: the global size needs three positive numbers" },
        { "k.cl\nk\n4 1 1\n0 1 1\n", "k.sim:4: the work-group size needs three positive" },
        { "k.cl\rk\r4 1 1\rauto\roffset 1 x", "k.sim:5: the offset needs" },
        { HEAD "dimensions 4", "k.sim:5: there are 1, 2 or 3" },
        { HEAD "<size=4 struct=int,,4>", "k.sim:5: expected members" },
        { HEAD "<size=4 struct=char*2000>", "k.sim:5: expected members" },
        { HEAD "<size=8 struct=int,float range=0:1:1>", "k.sim:5: a range needs a type" },
        { HEAD "<image2d=4 format=r:float>", "k.sim:5: an image2d needs 2" },
        { HEAD "<image2d=4x4 fill=0>", "k.sim:5: an image is given as" },
        { HEAD "<image2d=4x4 format=r:float fill=0>", "k.sim:5: 'out' has the type float*" },
        { HEAD "<sampler=clamp>", "k.sim:5: expected sampler=" },
        { HEAD "<size=8 share=table at=4>\n" REST, "k.sim:8: 'out' does not lie within" },
        { HEAD "<size=8 share=out>\n" REST, "k.sim:8: 'out' does not lie within" },
        { "k.cl\nk\n99999 99999 1\n", "k.sim:3: the global size is past" },
        { HEAD "\n\n7\n", "k.sim:7: expected a header" },
        { HEAD "<size=4 fill=0\n" REST, "k.sim:5: the header lacks its '>'" },
        { HEAD "<fill=0>\n" REST, "k.sim:5: the header lacks size" },
        { HEAD "<size=4 dunp>\n" REST, "k.sim:5: unknown word 'dunp'" },
        { HEAD "<size=6 fill=0>\n" REST, "k.sim:5: size=6 is no whole number" },
        { HEAD "<size=4 fill=0 range=1:1:1>\n" REST, "k.sim:5: only one of" },
        { HEAD "<size=8 range=1:1:3>\n" REST, "k.sim:5: the range has 3 values" },
        { HEAD "<size=8 range=1:0:1>\n" REST, "k.sim:5: expected range=" },
        { HEAD "<size=8>\n1\n" REST, "k.sim:5: 'out' needs 2 values, but has 1" },
        { HEAD "<size=8>\n1\nx\n" REST, "k.sim:7: 'x' is not a value of type float" },
        { HEAD "<size=1 char> 128\n" REST, "k.sim:5: '128' is not a value of type char" },
        { HEAD "<size=9999999999996 fill=0>\n" REST, "k.sim:5: the arguments take more than" },
        { HEAD "<null>\n<null>\n<size=4 dump>\n", "k.sim:7: 'tile' is no buffer" },
        { HEAD "<null>\n<null>\n<size=4>\n<size=8> 1 2",
          "k.sim:8: 'n' has the type int and needs" },
        { HEAD "<null>\n\n", "k.sim:5: the file ends before the argument for 'table'" },
        { HEAD "<null>\n" REST "5\n", "k.sim:9: '5' follows the last" },
    };
    for (size_t i = 0; i < WHITTLE_COUNT(rows); i++) {
        whittle_launch launch;
        whittle_error error = { "accepted" };
        whittle_launch_read(whittle_test_arena(), "k.sim", whittle_text_of(rows[i][0]), &entries,
                            &launch, &error);
        if (!whittle_starts_with(error.message, rows[i][1]))
            fail_msg("got \"%s\", not \"%s\"", error.message, rows[i][1]);
    }
}

static void floats_survive_their_text(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (int round = 0; round < 2000; round++) {
        /* The top bit of the exponent stays clear, so the value is finite. */
        uint32_t words[] = { whittle_test_random(&seed, 1U << 30),
                             whittle_test_random(&seed, 1U << 30) };
        const whittle_cl_type type = whittle_cl_scalar(round % 2 ? "float" : "double");
        const whittle_element *element = type.members->element;
        whittle_value value = whittle_cl_load(&type, (const char *)words, 0);
        whittle_launch launch =
            read_launch(whittle_format(whittle_test_arena(), HEAD "<size=%zu %s> # a\n%s",
                                       element->size, element->name,
                                       whittle_element_show(whittle_test_arena(), element, value)),
                        NULL);
        assert_memory_equal(
            whittle_kernel_arg_bytes(whittle_test_arena(), launch.arguments.items).bytes, words,
            element->size);
    }
}

static bool offers(const whittle_launches *launches, const char *part)
{
    WHITTLE_EACH (launch, launches)
        if (strstr(written(launch), part))
            return true;
    return false;
}

static void shrinks_sizes_and_data(void **state)
{
    (void)state;
    whittle_launch launch = read_launch("k.cl k 64 1 1 16 1 1\n"
                                        "<size=1024 int range=1:2:511 dump> # out\n"
                                        "<size=1024 int fill=9> # gone\n",
                                        NULL);

    whittle_launches launches = whittle_launch_shrink(whittle_test_arena(), &launch, &entry);
    assert_true(offers(&launches, "\n16 1 1\n16 1 1\n"));
    assert_true(offers(&launches, "\n8 1 1\n2 1 1\n"));
    assert_true(offers(&launches, "<size=256 int range=1:2:127 dump>"));
    assert_true(offers(&launches, "<size=1024 int fill=0 dump>"));
    assert_true(offers(&launches, "\n8 1 1\n2 1 1\n\n<size=128 int range=1:2:63 dump>"));
    WHITTLE_EACH (smaller, &launches) {
        const char *text = written(smaller);
        assert_true(smaller == launches.items
                        ? !strstr(text, "gone")
                        : strstr(text, "<size=1024 int fill=9> # gone") != NULL);
        assert_true(read_launch(text, NULL).arguments.items[0].dump);
    }
}

static void an_argument_goes_with_its_parameter(void **state)
{
    (void)state;
    whittle_launch launch = read_launch(HEAD "<size=4 float fill=1 dump>\n" REST, &entries);
    whittle_parameter left[] = { parameters[3], { "out", "float*", WHITTLE_SPACE_LOCAL } };
    whittle_entry_point reduced = { "k", { 0 }, { left, 2, 2 } };
    launch = whittle_launch_fit(whittle_test_arena(), &launch, &reduced);
    assert_string_equal(written(&launch), HEAD "\n<size=4 int> # n\n1\n<size=4 float> # out\n");
}

static void writes_our_own_words_as_it_reads_them(void **state)
{
    (void)state;
    const char *text = "k.cl\nk\n6 2 1\nauto\noffset 0 3 0\ndimensions 2\n\n"
                       "<size=32 struct=char,3,float*2,4> # cells\n-1 0.5 2\n3 4 5\n"
                       "<size=8 int share=cells at=16 dump> # part\n"
                       "<size=64 ushort file=a.bin ro> # table\n"
                       "<image2d_array=2x1x3 format=rg:unorm_int8 fill=7 dump> # layers\n"
                       "<sampler=repeat:linear:normalized> # pick\n";
    whittle_launch launch = read_launch(text, NULL);
    assert_string_equal(written(&launch), text);
    assert_int_equal(whittle_kernel_arg_size(&launch.arguments.items[3]), 12);

    const struct {
        char kind;
        float x, y, padding;
    } second = { 3, 4, 5, 0 };
    whittle_text bytes = whittle_kernel_arg_bytes(whittle_test_arena(), launch.arguments.items);
    assert_int_equal(bytes.bytes[16], second.kind);
    assert_memory_equal(bytes.bytes + 20, &second.x, 12);
}

static const char *settled(const void *bytes, size_t size, whittle_fileset *files)
{
    whittle_launch launch = read_launch(
        whittle_format(whittle_test_arena(), HEAD "<size=%zu float file=f> # a", size), NULL);
    launch.arguments.items->data = (whittle_text){ bytes, size };
    *files = whittle_launch_settle(whittle_test_arena(), &launch, files);
    return written(&launch) + strlen(HEAD "\n");
}

static void writes_bytes_as_plainly_as_is_exact(void **state)
{
    (void)state;
    whittle_fileset files = { 0 };
    const uint32_t odd_nan[] = { 0x7FC00001, 0 };
    assert_string_equal(settled(odd_nan, 8, &files), "<size=8 float file=launch-a.bin> # a\n");
    assert_memory_equal(files.items->text.bytes, odd_nan, 8);
    assert_string_equal(settled((float[]){ 2, 2 }, 8, &files), "<size=8 float fill=2> # a\n");
    assert_int_equal(files.count, 0);
    assert_string_equal(settled((float[]){ 0, -0.0F }, 8, &files), "<size=8 float> # a\n0 -0\n");
    assert_string_equal(settled((float[]){ 5, 3, 1, -1 }, 16, &files),
                        "<size=16 float range=5:-2:-1> # a\n");
}

static whittle_mismatch compared(const char *name, whittle_text expected, whittle_text actual)
{
    whittle_arena *arena = whittle_test_arena();
    whittle_launch launch = read_launch(HEAD "<size=32 int fill=0 dump> # out", NULL);
    whittle_parameter out = { "out", "float3*", WHITTLE_SPACE_GLOBAL,
                              .layout = whittle_cl_builtin(arena, "float3*") };
    return whittle_dumps_compare(arena, &launch,
                                 &(whittle_entry_point){ "k", { 0 }, { &out, 1, 1 } },
                                 &(whittle_dumps){ &(whittle_dump){ name, expected }, 1, 1 },
                                 &(whittle_dumps){ &(whittle_dump){ name, actual }, 1, 1 }, 0);
}

static void compares_members_and_lines(void **state)
{
    (void)state;
    const float expected[] = { 1000, 0, 3, 0, 4, 5, 6, 0 };
    const float actual[] = { 1000, 0.001F, 3, 9, 4, 5, 7, 9 };
    whittle_mismatch mismatch = compared("out", (whittle_text){ (const char *)expected, 32 },
                                         (whittle_text){ (const char *)actual, 32 });
    assert_string_equal(mismatch.actual.bytes, "out[0].m1 = 0.001\nout[1].m2 = 7\n");
    assert_int_equal(mismatch.gross, 1);

    const whittle_text lines = whittle_text_of("0: 1\n1: 2\n");
    assert_int_equal(compared(WHITTLE_PRINTED, lines, whittle_text_of("1: 2\n0: 1\n")).count, 0);
    assert_int_equal(compared(WHITTLE_PRINTED, lines, whittle_text_of("0: 2\n1: 1\n")).gross, 2);
    assert_int_equal(compared(WHITTLE_PRINTED, lines, whittle_text_of("0: 1\n")).gross, 1);
}

static void cuts_keep_a_part_within_its_whole(void **state)
{
    (void)state;
    whittle_launch launch = read_launch(HEAD "<size=4096 int fill=0> # out\n"
                                             "<size=1024 int share=out at=2048> # table\n"
                                             "<size=4 int fill=3000> # n\n",
                                        NULL);
    assert_true(whittle_launch_truncate(whittle_test_arena(), &launch, 64, &entry));
    assert_false(whittle_launch_lower(whittle_test_arena(), &launch, 100, 2999, &entry));
    assert_true(whittle_launch_lower(whittle_test_arena(), &launch, 100, 3000, &entry));
    assert_string_equal(written(&launch), HEAD "\n<size=2112 int fill=0> # out\n"
                                               "<size=64 int share=out at=2048> # table\n"
                                               "<size=4 int fill=93> # n\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_and_types_each_argument),
        cmocka_unit_test(takes_a_program_with_spaces),
        cmocka_unit_test(refuses_with_the_line),
        cmocka_unit_test(floats_survive_their_text),
        cmocka_unit_test(shrinks_sizes_and_data),
        cmocka_unit_test(an_argument_goes_with_its_parameter),
        cmocka_unit_test(writes_our_own_words_as_it_reads_them),
        cmocka_unit_test(writes_bytes_as_plainly_as_is_exact),
        cmocka_unit_test(compares_members_and_lines),
        cmocka_unit_test(cuts_keep_a_part_within_its_whole),
    };
    return cmocka_run_group_tests(tests, add_layouts, NULL);
}
