/* The bits of a recorded argument, and the call that the harness makes of them. */
#include "modes/release/isolate/harness/harness.h"
#include "support/support.h"

static const struct row {
    const char *label;
    whittle_shape shape;
    uint16_t size;
    uint64_t bits;
    const char *call;
} rows[] = {
    /* ISO C90 and C++14 have no hexadecimal form. */
    { "a double is decimal", WHITTLE_SHAPE_REAL, 8, 0x3fb999999999999a, "= m1(0.1)" },
    { "a float", WHITTLE_SHAPE_REAL, 4, 0x3dcccccd, "= m1(0.1f)" },
    { "negative zero", WHITTLE_SHAPE_REAL, 8, 0x8000000000000000, "= m1(-0.)" },
    { "infinity", WHITTLE_SHAPE_REAL, 4, 0xff800000, "= m1(-__builtin_inf())" },
    { "a negative short", WHITTLE_SHAPE_SIGNED, 2, 0xfffe, "= m1(-2)" },
    { "the greatest number", WHITTLE_SHAPE_UNSIGNED, 8, UINT64_MAX, "= m1(18446744073709551615u)" },
};

static void check_row(void **state)
{
    enum {
        ADDRESS = 4096
    };
    const struct row *row = *state;
    whittle_arena *arena = whittle_test_arena();
    const whittle_layout_type type = { .shape = row->shape, .size = row->size };
    whittle_routine function = { .name = "f", .result = &type };
    const whittle_recording recording = { .info = &(whittle_debuginfo){ 0 } };
    whittle_recorded_call call = { .function = &function };
    whittle_fileset files =
        whittle_fileset_with(arena, &(whittle_fileset){ 0 }, "p.c", whittle_text_of("int f();"));
    whittle_sites sites = { .arena = arena,
                            .snapshot = whittle_snapshot_build(
                                arena, whittle_program_new(arena, &files, false)) };
    whittle_harness harness;

    WHITTLE_PUSH(arena, &function.parameters, (whittle_datum){ .type = &type });
    WHITTLE_PUSH(arena, &call.records,
                 (whittle_call_record){ .kind = WHITTLE_RECORD_ARGUMENT, .address = ADDRESS });
    WHITTLE_PUSH(arena, &call.records,
                 (whittle_call_record){ .kind = WHITTLE_RECORD_READ,
                                        .size = row->size,
                                        .known = 0xFF,
                                        .address = ADDRESS,
                                        .value = row->bits });
    whittle_memory memory = whittle_memory_of(arena, &recording, &call, false);
    assert_true(whittle_harness_write(&memory, &function, &sites, false, &harness));
    if (!whittle_text_contains(whittle_text_of(harness.call), row->call))
        fail_msg("%s", harness.call);
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, label, check_row);
    return whittle_test_run(NULL, NULL);
}
