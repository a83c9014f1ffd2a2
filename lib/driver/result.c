#include "driver/result.h"

#include "report/report.h"

#include <string.h>

void whittle_result_set_best(whittle_result *result, const whittle_fileset *best)
{
    /* The old best goes last, so that it is still there if memory runs out. */
    whittle_arena *arena = whittle_arena_new(result->arena);
    whittle_fileset copy = whittle_fileset_copy(arena, best);
    result->tokens = whittle_fileset_tokens(arena, &copy);
    result->best = copy;
    whittle_arena_free(result->best_arena);
    result->best_arena = arena;
}

void whittle_result_set_search(whittle_result *result, const whittle_engine_progress *progress)
{
    whittle_engine_progress *kept = &result->search;

    kept->refused = progress->refused;
    kept->pass = NULL;
    for (size_t i = 0; i < progress->passes.count; i++) {
        whittle_pass_tally tally = progress->passes.items[i];
        bool known = i < kept->passes.count && strcmp(kept->passes.items[i].name, tally.name) == 0;
        tally.name =
            known ? kept->passes.items[i].name : whittle_format(result->arena, "%s", tally.name);
        if (i < kept->passes.count)
            kept->passes.items[i] = tally;
        else
            WHITTLE_PUSH(result->arena, &kept->passes, tally);
        if (progress->pass && strcmp(progress->pass, tally.name) == 0)
            kept->pass = tally.name;
    }
}

static void add_fact(whittle_result *result, whittle_fact fact, const char *text)
{
    whittle_arena *arena = result->facts_arena;
    if (text)
        WHITTLE_PUSH(
            arena, &result->facts,
            (whittle_known_fact){ .fact = fact, .text = whittle_format(arena, "%s", text) });
}

void whittle_result_add_facts(whittle_result *result, whittle_fact fact,
                              const whittle_strings *texts)
{
    WHITTLE_EACH (text, texts)
        add_fact(result, fact, *text);
}

void whittle_result_set_facts(whittle_result *result, const whittle_finding *finding)
{
    whittle_arena *fresh = whittle_arena_new(result->arena);
    whittle_arena_free(result->facts_arena);
    result->facts_arena = fresh;
    result->facts = (__typeof__(result->facts)){ 0 };

    add_fact(result, WHITTLE_FACT_OUTPUT, result->folder);
    add_fact(result, WHITTLE_FACT_SIGNATURE, finding->signature);
    if (!finding->decided)
        return;
    add_fact(result, WHITTLE_FACT_VERDICT, whittle_cause_name(finding->cause));
    add_fact(result, WHITTLE_FACT_LOCATION, finding->location);
    add_fact(result, WHITTLE_FACT_FUNCTION, finding->function);
    add_fact(result, WHITTLE_FACT_FUNCTION_WORKAROUND, finding->function_workaround);
    whittle_result_add_facts(result, WHITTLE_FACT_EVIDENCE, &finding->evidence);
    whittle_result_add_facts(result, WHITTLE_FACT_WORKAROUND, &finding->workarounds);
    whittle_result_add_facts(result, WHITTLE_FACT_NEEDED, &finding->needed);
    whittle_result_add_facts(result, WHITTLE_FACT_ALSO_FAILS, &finding->also_fails);
}
