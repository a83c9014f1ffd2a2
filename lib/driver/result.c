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

void whittle_result_set_report(whittle_result *result, const whittle_fileset *attachments,
                               const char *report, const char *json)
{
    whittle_arena *arena = whittle_arena_new(result->arena);
    whittle_fileset copy = whittle_fileset_copy(arena, attachments);
    report = report ? whittle_format(arena, "%s", report) : NULL;
    result->json = json ? whittle_format(arena, "%s", json) : NULL;
    result->report = report;
    result->attachments = copy;
    whittle_arena_free(result->report_arena);
    result->report_arena = arena;
}

void whittle_result_set_search(whittle_result *result, const whittle_engine_progress *progress)
{
    whittle_engine_progress *kept = &result->search;

    kept->refused = progress->refused;
    kept->pass = NULL;
    for (size_t i = 0; i < progress->passes.count; i++) {
        whittle_pass_record tally = progress->passes.items[i];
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

static void add_text(whittle_result *result, whittle_fact fact, whittle_text text)
{
    add_fact(result, fact, text.size ? whittle_text_copy(result->facts_arena, text).bytes : NULL);
}

static void add_reproduction(whittle_result *result, const whittle_finding *finding)
{
    add_fact(result, WHITTLE_FACT_TITLE, finding->title);
    add_fact(result, WHITTLE_FACT_TOOL_VERSION, finding->tool_version);
    add_fact(result, WHITTLE_FACT_TARGET, finding->target);
    add_fact(result, WHITTLE_FACT_FAILING_COMMAND, finding->failing_command);
    add_fact(result, WHITTLE_FACT_WORKING_COMMAND, finding->working_command);
    add_text(result, WHITTLE_FACT_EXPECTED, finding->expected);
    add_text(result, WHITTLE_FACT_ACTUAL, finding->actual);
    add_text(result, WHITTLE_FACT_BACKTRACE, finding->backtrace);
    whittle_result_add_facts(result, WHITTLE_FACT_OTHER_FAILURE, &finding->other_failures);
}

static void add_filing(whittle_result *result, const whittle_finding *finding)
{
    whittle_result_add_facts(result, WHITTLE_FACT_FAILING_VERSION, &finding->failing_versions);
    whittle_result_add_facts(result, WHITTLE_FACT_WORKING_VERSION, &finding->working_versions);
    whittle_result_add_facts(result, WHITTLE_FACT_FAILING_LEVEL, &finding->failing_levels);
    whittle_result_add_facts(result, WHITTLE_FACT_WORKING_LEVEL, &finding->working_levels);
    add_fact(result, WHITTLE_FACT_RANGE, finding->range);
    add_fact(result, WHITTLE_FACT_FIXED_IN, finding->fixed_in);
    add_fact(result, WHITTLE_FACT_COMPONENT, finding->component);
    add_fact(result, WHITTLE_FACT_KEYWORD, finding->keyword);
    add_fact(result, WHITTLE_FACT_GUILTY_PASS, finding->pass);
    add_fact(result, WHITTLE_FACT_REGRESSION_TEST, finding->test);
    add_fact(result, WHITTLE_FACT_PREPROCESSED, finding->preprocessed);
    add_fact(result, WHITTLE_FACT_IR, finding->ir);
    add_fact(result, WHITTLE_FACT_IR_COMMAND, finding->ir_command);
}

void whittle_result_set_facts(whittle_result *result, const whittle_finding *finding)
{
    whittle_arena *fresh = whittle_arena_new(result->arena);
    whittle_arena_free(result->facts_arena);
    result->facts_arena = fresh;
    result->facts = (__typeof__(result->facts)){ 0 };

    add_fact(result, WHITTLE_FACT_OUTPUT, result->folder);
    add_fact(result, WHITTLE_FACT_SIGNATURE, finding->signature);
    add_fact(result, WHITTLE_FACT_KIND, finding->kind);
    add_fact(result, WHITTLE_FACT_FAILURE, finding->failure);
    result->weak = finding->weak;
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
    WHITTLE_EACH (probe, &finding->probes) {
        add_fact(result, WHITTLE_FACT_PROBE_NAME, probe->name);
        add_fact(result, WHITTLE_FACT_PROBE_RESULT, whittle_probe_result_name(probe->result));
        add_fact(result, WHITTLE_FACT_PROBE_DETAIL, probe->detail ? probe->detail : "");
    }
    add_reproduction(result, finding);
    add_filing(result, finding);
}
