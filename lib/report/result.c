/* result.json. Every key is always there: what is not known is null, or an empty list. */
#include "report/json.h"

enum {
    RESULT_FORMAT = 1
};

const char *whittle_cause_name(whittle_cause cause)
{
    static const char *const names[] = {
        [WHITTLE_CAUSE_UNKNOWN] = "unknown",
        [WHITTLE_CAUSE_COMPILER_BUG] = "compiler-bug",
        [WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR] = "undefined-behaviour",
        [WHITTLE_CAUSE_FLOATING_POINT] = "floating-point",
        [WHITTLE_CAUSE_CONFIGURATION] = "configuration",
    };
    return names[cause];
}

const char *whittle_probe_result_name(whittle_probe_result result)
{
    static const char *const names[] = {
        [WHITTLE_PROBE_NOT_RUN] = "not run",     [WHITTLE_PROBE_CLEAN] = "clean",
        [WHITTLE_PROBE_FOUND] = "found",         [WHITTLE_PROBE_CURES] = "cures",
        [WHITTLE_PROBE_NO_EFFECT] = "no effect", [WHITTLE_PROBE_AGREES] = "agrees",
        [WHITTLE_PROBE_DISAGREES] = "disagrees",
    };
    return names[result];
}

typedef struct writer {
    whittle_arena *arena;
    const whittle_publisher *publisher;
} writer;

static void set_string(const writer *write, json_t *object, const char *key, const char *string)
{
    whittle_json_set(write->arena, object, key, whittle_json_string(write->publisher, string));
}

static void set_strings(const writer *write, json_t *object, const char *key,
                        const whittle_strings *strings)
{
    json_t *array = whittle_json_set(write->arena, object, key, json_array());
    WHITTLE_EACH (string, strings)
        whittle_json_append(write->arena, array, whittle_json_string(write->publisher, *string));
}

static void set_count(const writer *write, json_t *object, const char *key, size_t count)
{
    whittle_json_set(write->arena, object, key, json_integer((json_int_t)count));
}

static void set_sides(const writer *write, json_t *top, const char *key,
                      const whittle_strings *failing, const whittle_strings *working)
{
    json_t *sides = whittle_json_set(write->arena, top, key, json_object());
    set_strings(write, sides, "failing", failing);
    set_strings(write, sides, "working", working);
}

static void set_finding(const writer *write, json_t *top, const whittle_finding *finding)
{
    whittle_arena *arena = write->arena;
    set_string(write, top, "kind", finding->kind);
    set_string(write, top, "failure", finding->failure);
    set_string(write, top, "title", finding->title);
    set_string(write, top, "signature", finding->signature);
    whittle_json_set(arena, top, "weak", json_boolean(finding->weak));
    set_string(write, top, "verdict", whittle_cause_name(finding->cause));
    set_string(write, top, "location", finding->location);
    set_strings(write, top, "evidence", &finding->evidence);
    set_strings(write, top, "workarounds", &finding->workarounds);
    set_string(write, top, "function", finding->function);
    set_string(write, top, "function_workaround", finding->function_workaround);

    json_t *probes = whittle_json_set(arena, top, "probes", json_array());
    WHITTLE_EACH (probe, &finding->probes) {
        json_t *each = whittle_json_append(arena, probes, json_object());
        set_string(write, each, "name", probe->name);
        set_string(write, each, "result", whittle_probe_result_name(probe->result));
        set_string(write, each, "detail", probe->detail);
    }
    json_t *conditions = whittle_json_set(arena, top, "conditions", json_object());
    set_strings(write, conditions, "needed", &finding->needed);
    set_strings(write, conditions, "also_fails", &finding->also_fails);

    set_string(write, top, "target", finding->target);
    set_string(write, top, "failing_command", finding->failing_command);
    set_string(write, top, "working_command", finding->working_command);
    set_sides(write, top, "versions", &finding->failing_versions, &finding->working_versions);
    set_sides(write, top, "levels", &finding->failing_levels, &finding->working_levels);
    set_string(write, top, "range", finding->range);
    set_string(write, top, "fixed_in", finding->fixed_in);
    set_string(write, top, "component", finding->component);
    set_string(write, top, "keyword", finding->keyword);
    set_string(write, top, "pass", finding->pass);
    set_string(write, top, "regression_test", finding->test);
    set_string(write, top, "preprocessed", finding->preprocessed);
    set_string(write, top, "ir", finding->ir);
    set_string(write, top, "ir_command", finding->ir_command);
    set_strings(write, top, "other_failures", &finding->other_failures);
}

whittle_text whittle_report_json(whittle_arena *arena, const whittle_report *report)
{
    writer write = { .arena = arena,
                     .publisher = whittle_publisher_new(arena, report->root, report->scratch) };
    json_t *top = whittle_json_own(arena, json_object());
    set_count(&write, top, "format", RESULT_FORMAT);
    whittle_json_set(arena, top, "finished", json_boolean(report->finished));
    set_finding(&write, top, report->finding);

    json_t *files = whittle_json_set(arena, top, "files", json_array());
    WHITTLE_EACH (file, report->files)
        whittle_json_append(arena, files, whittle_json_string(write.publisher, file->name));
    set_count(&write, top, "tokens_before", report->tokens_before);
    set_count(&write, top, "tokens_after", report->tokens_after);
    set_count(&write, top, "bytes_before", report->bytes_before);
    set_count(&write, top, "bytes_after", report->bytes_after);
    set_count(&write, top, "tests", report->tests);
    whittle_json_set(arena, top, "seconds", json_real(report->seconds));
    whittle_json_set_history(arena, top, &report->history);
    return whittle_json_text(arena, top, JSON_INDENT(2));
}
