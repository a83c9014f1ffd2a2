#include "toolchain/standard.h"

#include <string.h>

/* By how the names end. */
static const struct step {
    const char *end, *earlier;
    bool same; /* it is the working name */
} steps[] = {
    { "++26", "++2c", true },   { "++2c", "++2b" },
    { "++23", "++2b", true },   { "++2b", "++2a" },
    { "++20", "++2a", true },   { "c2y", "c2x" },
    { "gnu2y", "gnu2x" },       { "c23", "c2x", true },
    { "gnu23", "gnu2x", true }, { "iso9899:2024", "c2x", true },
    { "c2x", "c11" },           { "gnu2x", "gnu11" },
    { "c17", "c11" },           { "gnu17", "gnu11" },
    { "c18", "c11" },           { "gnu18", "gnu11" },
};

static const char *step_back(whittle_arena *arena, const char *standard, bool only_same)
{
    for (const struct step *step = steps; step < steps + WHITTLE_COUNT(steps); step++)
        if (whittle_ends_with(standard, step->end) && (step->same || !only_same))
            return whittle_format(arena, "%.*s%s", (int)(strlen(standard) - strlen(step->end)),
                                  standard, step->earlier);
    return NULL;
}

const char *whittle_standard_working_name(whittle_arena *arena, const char *standard)
{
    const char *name = step_back(arena, standard, true);
    return name ? name : standard;
}

const char *whittle_standard_before(whittle_arena *arena, const char *standard)
{
    return step_back(arena, standard, false);
}
