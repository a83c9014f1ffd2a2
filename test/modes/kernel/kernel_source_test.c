#include "modes/kernel/probes/source.h"
#include "modes/kernel/verdict/rules.h"
#include "support/support.h"

static whittle_fileset program(const char *text)
{
    return whittle_fileset_with(whittle_test_arena(), &(whittle_fileset){ 0 }, "k.cl",
                                whittle_text_of(text));
}

static const struct row {
    const char *text;
    unsigned features;
} rows[] = {
    { "/* float\n#if __SPIR__ */ char *s = \"atomic_add\";", 0 },
    { "float4 x = native_sin(y);", WHITTLE_CL_FLOATS | WHITTLE_CL_UNSPECIFIED },
    { "#if A && \\\n defined(cl_khr_fp64)\n#endif", WHITTLE_CL_DEVICE_MACROS },
    { "#ifdef A\n__kernel void k();\n#define B __LINE__\n#endif", 0 },
    { "int x = __OPTIMIZE__;", WHITTLE_CL_OPTION_MACROS },
};

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_fileset files = program(row->text);
    assert_int_equal(whittle_cl_features(whittle_test_arena(), &files), row->features);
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

int main(void)
{
    WHITTLE_ADD_ROWS(rows, text, check_row);
    WHITTLE_ADD_TEST(edits_change_only_tokens);
    return whittle_test_run(NULL, NULL);
}
