/* A .sim file is read or refused, and one that is read can be written and read again. */
#include "modes/kernel/sim/sim.h"
#include "fuzz.h"

void whittle_fuzz(whittle_arena *arena, whittle_text input)
{
    whittle_parameter parameters[] = { { "out", "float4*", WHITTLE_SPACE_GLOBAL },
                                       { "count", "int", WHITTLE_SPACE_PRIVATE },
                                       { "shared", "item_t*", WHITTLE_SPACE_LOCAL } };
    for (size_t i = 0; i < WHITTLE_COUNT(parameters); i++)
        parameters[i].layout = whittle_cl_builtin(arena, parameters[i].type);
    whittle_entry_point entry = { "k", .parameters.items = parameters };
    entry.parameters.count = whittle_fuzz_choose(&input, WHITTLE_COUNT(parameters) + 1);

    /* Half of the inputs start past the first lines, which chance would seldom get right. */
    whittle_buffer text = { .arena = arena };
    if (whittle_fuzz_choose(&input, 2))
        whittle_buffer_string(&text, "k.cl\nk\n4 1 1\n2 1 1\n");
    whittle_buffer_text(&text, input);

    whittle_launch launch, again;
    whittle_error error;
    whittle_launch_read(arena, "k.sim", whittle_buffer_view(&text), NULL, &launch, &error);
    if (whittle_launch_read(arena, "k.sim", whittle_buffer_view(&text),
                            &(whittle_entry_points){ &entry, 1 }, &launch, &error) != WHITTLE_OK)
        return;
    whittle_text written = whittle_launch_write(arena, &launch);
    whittle_status status = whittle_launch_read(arena, "k.sim", written, NULL, &again, &error);
    assert(status == WHITTLE_OK && again.arguments.count == launch.arguments.count);
}
