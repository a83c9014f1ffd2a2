#include "modes/release/isolate/coverage.h"

#include "diagnose/sites/sites.h"
#include "syntax/definitions.h"

#include <string.h>

extern const char whittle_embedded_coverage_hook_h[];

/* One that the compiler evaluates, or takes its type from, needs its body as it is. */
static whittle_definitions list_functions(whittle_arena *arena, const whittle_snapshot *snapshot)
{
    whittle_definitions all = whittle_definitions_of(arena, snapshot), kept = { 0 };

    WHITTLE_EACH (function, &all)
        if (!whittle_definition_says(snapshot, function, "constexpr consteval auto") &&
            whittle_token_mark(&snapshot->tokens[function->body.first]) == '{')
            WHITTLE_PUSH(arena, &kept, *function);
    return kept;
}

whittle_text whittle_coverage_instrument(whittle_arena *arena, const whittle_snapshot *snapshot,
                                         const char *path)
{
    whittle_definitions functions = list_functions(arena, snapshot);
    whittle_sites sites = { .arena = arena, .snapshot = snapshot };
    whittle_buffer text = { .arena = arena };

    WHITTLE_EACH (function, &functions) {
        whittle_sites_add(&sites, function->token);
        whittle_site_insert(&sites, function->body.first + 1,
                            whittle_format(arena, "whittle_ran(%td);", function - functions.items));
    }
    whittle_buffer_format(&text,
                          "#define WHITTLE_FUNCTIONS %zu\n#define WHITTLE_COVERAGE \"%s\"\n%s",
                          functions.count + 1, whittle_text_escape(arena, whittle_text_of(path)),
                          whittle_embedded_coverage_hook_h);
    whittle_buffer_text(&text, whittle_sites_text(&sites));
    return whittle_buffer_view(&text);
}

whittle_text whittle_coverage_apply(whittle_arena *arena, const whittle_snapshot *snapshot,
                                    whittle_text list)
{
    whittle_definitions functions = list_functions(arena, snapshot);
    whittle_sites sites = { .arena = arena, .snapshot = snapshot };
    bool *ran = WHITTLE_ARRAY(arena, bool, functions.count + 1);

    for (size_t at = 0; at + sizeof(unsigned) <= list.size; at += sizeof(unsigned)) {
        unsigned number;
        memcpy(&number, list.bytes + at, sizeof number);
        ran[WHITTLE_MIN(number, functions.count)] = true;
    }
    WHITTLE_EACH (function, &functions) {
        if (ran[function - functions.items])
            continue;
        whittle_sites_add(&sites, function->token);
        whittle_site_replace(&sites, function->body.first, function->body.end,
                             "{ __builtin_abort(); }");
    }
    return whittle_sites_text(&sites);
}
