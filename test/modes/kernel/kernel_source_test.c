#include "modes/kernel/probes/features.h"
#include "modes/kernel/probes/source.h"
#include "modes/kernel/report/host.h"
#include "support/support.h"

#include <string.h>

static whittle_fileset program(const char *text)
{
    return whittle_fileset_with(whittle_test_arena(), &(whittle_fileset){ 0 }, "k.cl",
                                whittle_text_of(text));
}

static const struct row {
    const char *text;
    unsigned features;
    size_t dimensions;
} rows[] = {
    { "/* float\n#if __SPIR__ */ char *s = \"atomic_add\";", 0 },
    { "float4 x = native_sin(y);", WHITTLE_CL_FLOATS | WHITTLE_CL_UNSPECIFIED },
    { "#if A && \\\n defined(cl_khr_fp64)\n#endif", WHITTLE_CL_DEVICE_MACROS },
    { "#ifdef A\n__kernel void k();\n#define B __LINE__\n#endif", 0 },
    { "int x = __OPTIMIZE__;", WHITTLE_CL_OPTION_MACROS },
    { "kernel void k() { f(get_local_id(1)); } void g() { get_global_id(2); }", WHITTLE_CL_GROUPS,
      2 },
    { "kernel void k() { sqrt(get_global_size(0)); int cost, length; }",
      WHITTLE_CL_INEXACT | WHITTLE_CL_RANGE },

    { "kernel void k() { if (a) atomic_inc(p); atom_sub(p, 2); }", 0 },
    { "kernel void k() { atomic_fetch_max_explicit(p, 1, o); }", 0 },
    { "kernel void k() { atomic_add(p, 1); atomic_max(p, 2); }", WHITTLE_CL_ORDER },
    { "kernel void k() { atomic_xchg(p, 1); }", WHITTLE_CL_ORDER },
    { "kernel void k() { x = (int)atomic_inc(p); }", WHITTLE_CL_ORDER },
    { "kernel void k() {} kernel void other() { x = atomic_inc(p); }", 0 },
    { "#define NEXT atomic_inc(p)\nint f() { return NEXT; } kernel void k() { g(); }", 0 },
    { "#define NEXT atomic_inc(p)\nint f() { return NEXT; } kernel void k() { f(); }",
      WHITTLE_CL_ORDER },
    { "#define F(n) f##n()\nint f1() { return atomic_inc(p); } kernel void k() { F(1); }",
      WHITTLE_CL_ORDER },
    { "kernel void k() { printf(\"a\" \"b\\n\"); }", 0 },
    { "kernel void k() { printf(\"%d \", 1); }", WHITTLE_CL_ORDER },
};

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_fileset files = program(row->text);
    whittle_cl_traits traits = whittle_cl_traits_of(whittle_test_arena(), &files, "k");
    assert_int_equal(traits.features, row->features);
    assert_int_equal(traits.dimensions, row->dimensions);
}

static void edits_change_only_tokens(void **state)
{
    (void)state;
    whittle_fileset files = program("\xEF\xBB\xBF#pragma OPENCL FP_CONTRACT /**/ ON\n"
                                    "_Pragma(\"OPENCL FP_CONTRACT ON\") ON; // FP_CONTRACT ON");
    assert_string_equal(
        whittle_cl_forbid_contraction(whittle_test_arena(), &files, "k.cl").items->text.bytes,
        "#pragma OPENCL FP_CONTRACT OFF\n#pragma OPENCL FP_CONTRACT /**/ OFF\n"
        "_Pragma(\"OPENCL FP_CONTRACT OFF\") ON; // FP_CONTRACT ON");
    files = program("#ifdef __OPTIMIZE__\n\"__OPTIMIZE__\"");
    assert_string_equal(
        whittle_cl_hide_option_macros(whittle_test_arena(), &files, "k.cl").items->text.bytes,
        "#ifdef whittle_undefined\n\"__OPTIMIZE__\"");
}

static whittle_text host_of(const whittle_fileset *files)
{
    const char *source = "k.cl";
    const whittle_host host = { .files = files,
                                .extras = &(whittle_fileset){ 0 },
                                .sources = { &source, 1 },
                                .builds = &(whittle_cl_build){ .device = "" },
                                .reports = { &(whittle_launcher_report){ .device = "" } } };
    return whittle_host_write(whittle_test_arena(), &host);
}

static void host_program_has_a_header_that_instantiates_itself(void **state)
{
    static const char *const headers[] = {
        "#ifndef T\n#define T float\n#include \"t.h\"\n#else\nT twice;\n#endif\n",
        "#ifndef T\n#define T float\n#include \"t.h\"\n#endif\n#if 1\nT twice;\n#endif\n",
    };
    (void)state;
    for (size_t i = 0; i < WHITTLE_COUNT(headers); i++) {
        whittle_fileset files = program("#include \"t.h\"\n");
        files =
            whittle_fileset_with(whittle_test_arena(), &files, "t.h", whittle_text_of(headers[i]));
        assert_non_null(strstr(strstr(host_of(&files).bytes, "T twice;") + 1, "T twice;"));
    }
}

static void host_program_has_headers_that_include_each_other(void **state)
{
    whittle_arena *arena = whittle_test_arena();
    whittle_fileset files = program("#if 0\n#include \"a.h\"\n#endif\n#include \"a.h\"\n");
    (void)state;
    for (const char *name = "abc"; *name; name++)
        files = whittle_fileset_with(
            arena, &files, whittle_format(arena, "%c.h", *name),
            whittle_text_of(whittle_format(
                arena,
                "/* */\n#ifndef %c\n#define %c\n#include \"%c.h\"\n#include \"%c.h\"\nint "
                "in_%c;\n#endif // %c\n",
                *name, *name, *name == 'a' ? 'b' : 'a', *name == 'c' ? 'b' : 'c', *name, *name)));

    whittle_text text = host_of(&files);
    assert_in_range(text.size, 1, 10000);
    assert_false(whittle_text_contains(text, "#include \\\""));

    /* The first #include is never reached. */
    assert_non_null(strstr(strstr(text.bytes, "int in_a;") + 1, "int in_a;"));
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, text, check_row);
    WHITTLE_ADD_TEST(edits_change_only_tokens);
    WHITTLE_ADD_TEST(host_program_has_headers_that_include_each_other);
    WHITTLE_ADD_TEST(host_program_has_a_header_that_instantiates_itself);
    return whittle_test_run(NULL, NULL);
}
