#include "modes/release/project/screening.h"

#include "base/shell.h"

#include <string.h>

static const char run_end[] = " ends whittle's run\n";

whittle_screening whittle_screening_of(whittle_arena *arena, const whittle_suite *suite,
                                       const whittle_suite_run *run)
{
    whittle_screening screening = { 0 };

    WHITTLE_EACH (other, suite)
        if (!other->repeats && !other->screened &&
            strcmp(other->execs[WHITTLE_FAILING]->program, run->execs[WHITTLE_FAILING]->program) ==
                0)
            WHITTLE_PUSH(arena, &screening, other);
    return screening;
}

whittle_invocation whittle_screening_invocation(whittle_arena *arena,
                                                const whittle_screening *screening,
                                                whittle_side side, const char *home)
{
    whittle_buffer all = { .arena = arena };

    WHITTLE_EACH (run, screening) {
        whittle_build alone = { .home = home, .run = (*run)->sides[side] };
        whittle_buffer_format(&all, "(%s) 2>/dev/null; printf ' %%s%%s' $? %s\n",
                              whittle_invocation_line(arena, &alone, home, NULL),
                              whittle_shell_quote(arena, run_end));
    }
    return (whittle_invocation){ .folder = home,
                                 .setting = "",
                                 .before = "",
                                 .program = whittle_buffer_view(&all).bytes,
                                 .after = "" };
}

/* Of each run that came to its end, with its status. */
static whittle_texts outputs_of(whittle_arena *arena, const whittle_observation *seen)
{
    const char *folder = ((const whittle_program_run *)seen->details)->folder;
    whittle_text rest = whittle_text_replace(arena, seen->outcome.out, folder, ".");
    whittle_texts all = { 0 };

    for (const char *end; (end = memmem(rest.bytes, rest.size, run_end, sizeof run_end - 1));) {
        size_t size = (size_t)(end - rest.bytes);
        WHITTLE_PUSH(arena, &all, (whittle_text){ rest.bytes, size });
        rest = (whittle_text){ end + sizeof run_end - 1, rest.size - size - (sizeof run_end - 1) };
    }
    return all;
}

void whittle_screening_read(whittle_arena *arena, const whittle_screening *screening,
                            const whittle_observation seen[2])
{
    whittle_texts actual = outputs_of(arena, &seen[WHITTLE_FAILING]);
    whittle_texts expected = outputs_of(arena, &seen[WHITTLE_WORKING]);

    for (size_t i = 0; i < screening->count; i++) {
        whittle_suite_run *run = screening->items[i];
        run->screened = true;
        if (i >= actual.count || i >= expected.count)
            continue;
        whittle_text output = actual.items[i];
        run->succeeds = output.size >= 2 && memcmp(output.bytes + output.size - 2, " 0", 2) == 0;
        run->agrees = whittle_suite_prints_alike(arena, run, output, expected.items[i]);
    }
}
