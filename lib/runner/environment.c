#include "runner/environment.h"

#include "base/pattern.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

whittle_strings whittle_tool_environment(whittle_arena *arena)
{
    /* The last three would have the compiler write to a file of the user's. */
    static const char *const settings[] = {
        "LLVM_DISABLE_SYMBOLIZATION=1",
        "LC_ALL=C",
        "GCC_COLORS=",
        "DEPENDENCIES_OUTPUT",
        "SUNPRO_DEPENDENCIES",
        "CLANG_CRASH_DIAGNOSTICS_DIR",
    };
    whittle_strings environment = { 0 };
    for (size_t i = 0; i < WHITTLE_COUNT(settings); i++)
        WHITTLE_PUSH(arena, &environment, settings[i]);
    return environment;
}

const char *whittle_quiet_make(whittle_arena *arena)
{
    /* The job server of a make that runs whittle is out of a job's reach. */
    const whittle_pattern *server = whittle_pattern_of(arena, " ?--jobserver-\\w+=\\S*");
    const char *given = getenv("MAKEFLAGS");
    const char *own =
        whittle_pattern_replace(arena, server, whittle_text_of(given ? given : ""), "").bytes;

    /* Only the first word may be letters without a dash. */
    bool letters = *own && !strchr("- ", *own) && own[strcspn(own, " =")] != '=';
    return whittle_format(arena, "MAKEFLAGS=s --no-print-directory%s%s",
                          letters ? " -"
                          : *own  ? " "
                                  : "",
                          own);
}

bool whittle_variable_is_inherited(const whittle_strings *added, const char *variable)
{
    for (char **ours = environ; *ours; ours++)
        if (strcmp(*ours, variable) == 0)
            return true;
    return whittle_strings_contain(added, variable);
}
