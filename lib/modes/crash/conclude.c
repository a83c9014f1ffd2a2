/* All that the report says about a crash. The searches run on the result, where they are cheap;
 * only a workaround has to be shown to work on the original. */
#include "modes/crash/state.h"

#include "base/shell.h"
#include "diagnose/filing/filing.h"
#include "diagnose/flags/options.h"
#include "diagnose/scripts/script.h"

#include <math.h>
#include <string.h>

static bool hangs(const whittle_subject *subject)
{
    return whittle_failure_is_hang(subject->diagnosis->evidence.failure.kind);
}

static const char *script_body(const whittle_subject *subject)
{
    const whittle_crash *crash = whittle_crash_of(subject);
    const whittle_tool_call *tool = subject->commands;
    whittle_arena *arena = subject->arena;
    const char *line = whittle_crash_line(arena, crash, tool);

    if (hangs(subject)) {
        whittle_subject confirming = *subject;
        confirming.confirming = true;
        line = tool->line ? whittle_format(arena, "sh -c %s", whittle_shell_quote(arena, line))
                          : whittle_script_with_variable(arena, line, tool->call.program);
        return whittle_format(arena, "timeout %.0f %s%s >\"$log\" 2>&1\n[ $? -eq 124 ]\n",
                              ceil(whittle_subject_hang_limit(&confirming)),
                              crash->assignments.count > 0 ? "env " : "", line);
    }
    line = tool->line ? whittle_format(arena, "(%s\n)", line)
                      : whittle_script_with_variable(arena, line, tool->call.program);
    if (crash->match) {
        const char *pattern = whittle_format(arena, "(?m)%s", crash->diagnosis.settings.match);
        return whittle_format(arena, "%s >\"$log\" 2>&1\ngrep -aqzP %s \"$log\"\n", line,
                              whittle_shell_quote(arena, pattern));
    }

    bool stays_valid = !crash->diagnosis.settings.allow_invalid && crash->signature.errors == 0;
    return whittle_format(arena, "export LLVM_DISABLE_SYMBOLIZATION=1\n%s >\"$log\" 2>&1\n%s%s%s\n",
                          line, crash->signature.signal ? "status=$?\n" : "",
                          whittle_signature_condition(arena, &crash->signature),
                          stays_valid ? " &&\n    ! grep -aqE '^[^ ].*:[0-9]+: error: ' \"$log\""
                                      : "");
}

static const char *title_of(const whittle_subject *subject, const whittle_finding *finding)
{
    enum {
        MOST_WORDS = 6
    };
    static const char long_form[] = "internal compiler error";
    const whittle_crash *crash = whittle_crash_of(subject);
    const whittle_tool_call *tool = subject->commands;
    const char *text = crash->signature.text ? crash->signature.text : finding->signature;
    whittle_buffer title = { .arena = subject->arena };

    if (crash->compiler.version)
        whittle_buffer_format(&title, "%s: ", crash->compiler.version);
    const char *end = text + (crash->signature.text ? crash->signature.uncalled : strlen(text));
    if (whittle_starts_with(text, long_form)) {
        whittle_buffer_string(&title, "ICE");
        text += strlen(long_form);
        text += whittle_starts_with(text, ": in ");
    }
    whittle_buffer_add(&title, text, (size_t)(end - text));

    /* The flags that the failure needs, if they are few. */
    whittle_call options = whittle_call_without(
        subject->arena, &tool->call, WHITTLE_ROLE_INPUT | WHITTLE_ROLE_OUTPUT | WHITTLE_ROLE_STAGE);
    options.program = NULL;
    size_t words = whittle_call_words(subject->arena, &options).count;
    if (!tool->line && words > 0 && words <= MOST_WORDS)
        whittle_buffer_format(&title, " with %s", whittle_call_line(subject->arena, &options));
    return whittle_buffer_view(&title).bytes;
}

whittle_status whittle_crash_describe(whittle_subject *original, whittle_finding *finding,
                                      whittle_error *error)
{
    const whittle_crash *crash = whittle_crash_of(original);
    const whittle_tool_call *tool = original->commands;
    const char *verbose = crash->compiler.verbose;

    finding->title = title_of(original, finding);
    finding->tool_version = verbose && *verbose ? verbose : NULL;
    finding->target = crash->compiler.target;
    finding->failing_command = whittle_crash_line(original->arena, crash, tool);
    finding->expected = whittle_text_of(
        crash->match && !crash->signature.text
            ? "The command prints no such message."
            : "The command finishes, and either succeeds or reports an error in the source.");

    whittle_script script = { .compiler = tool->line ? NULL : tool->call.program,
                              .body = script_body(original) };
    return whittle_scripts_publish(original, &script, finding, error);
}

/* Leaves out a long run of warnings, which would crowd the crash out of the report. */
static whittle_text from_the_crash(whittle_arena *arena, whittle_text output)
{
    enum {
        LONG_RUN = 1000
    };
    const whittle_pattern *start = whittle_pattern_of(
        arena, "^(?![ \\t])(?!.*warning: ).*(?:error[: ]|ERROR|during \\w+ pass|Assertion|"
               "UNREACHABLE|PLEASE submit|Stack dump)");
    whittle_match match;
    if (!whittle_pattern_find(arena, start, output, &match))
        return output;
    size_t before = (size_t)(match.groups[0].bytes - output.bytes);
    return before < LONG_RUN ? output
                             : (whittle_text){ output.bytes + before, output.size - before };
}

/* One more run, with a backtrace that people can read. A hang gets all the time that the original
 * had. */
static whittle_status show_failure(whittle_subject *subject, whittle_finding *finding,
                                   whittle_error *error)
{
    enum {
        SYMBOLISING_SECONDS = 60
    };
    whittle_arena *arena = subject->arena;
    double limit = subject->diagnosis->hang.original;
    whittle_command command = whittle_crash_command(
        subject,
        &(whittle_setup){ .cpu_limit = limit + (hangs(subject) ? 0 : SYMBOLISING_SECONDS) });
    whittle_buffer output = { .arena = arena };
    whittle_outcome outcome;

    WHITTLE_EACH (setting, &command.environment)
        if (whittle_starts_with(*setting, "LLVM_DISABLE_SYMBOLIZATION"))
            *setting = "LLVM_DISABLE_SYMBOLIZATION";
    if (subject->diagnosis->evidence.failure.kind == WHITTLE_FAILURE_STALL)
        command.time_limit = limit;
    WHITTLE_TRY(whittle_subject_execute(subject, &command, &outcome, error));
    whittle_buffer_text(&output, outcome.out);
    whittle_buffer_text(&output, outcome.err);

    /* clang's invitation to attach files that are gone by now. */
    const whittle_pattern *invitation = whittle_pattern_of(
        arena, "(?s)^\\S+: error: \\w+(?: frontend)? command failed[^\\n]*\\n\\K.*");
    finding->backtrace = whittle_pattern_replace(
        arena, invitation, from_the_crash(arena, whittle_buffer_view(&output)), "");

    outcome.out.size = outcome.err.size = 0;
    const char *ending = whittle_outcome_describe(arena, &outcome);
    if (outcome.ending == WHITTLE_OUT_OF_CPU)
        ending = whittle_format(arena, "was still running after %.3g s of CPU time", limit);
    else if (hangs(subject) && outcome.ending == WHITTLE_EXITED)
        ending = whittle_format(arena, "is slow but does end: it took %.3g s", outcome.seconds);
    finding->actual = whittle_text_of(whittle_format(arena, "The command %s.", ending));
    return WHITTLE_OK;
}

static whittle_status search_cure(whittle_subject *subject, whittle_probe *out, bool *found,
                                  whittle_error *error)
{
    const whittle_tool_call *tool = subject->commands;
    whittle_compiler_call failing = { .call = tool->call,
                                      .compiler = whittle_crash_of(subject)->compiler };

    *out = (whittle_probe){ .question = WHITTLE_ASK_CURE, .context = &failing, .workaround = true };
    return whittle_workaround_search(subject, out, found, error);
}

static whittle_status find_workaround(whittle_subject *result, whittle_finding *finding,
                                      whittle_error *error)
{
    const whittle_crash *crash = whittle_crash_of(result);
    const whittle_strings *levels = &finding->working_levels;
    whittle_tool_call working = *(const whittle_tool_call *)result->commands;
    whittle_subject original = crash->diagnosis.original;
    whittle_probe probe;
    bool found;

    WHITTLE_TRY(search_cure(result, &probe, &found, error));
    finding->pass = probe.pass;
    if (probe.meaning)
        WHITTLE_PUSH(result->arena, &finding->evidence, probe.meaning);

    /* For OpenCL, or a crash at -O0, the way out may be a higher level. */
    if (!found && (levels->count == 0 || strcmp(levels->items[0], "-Ofast") == 0))
        return WHITTLE_OK;
    if (!found) {
        probe.name = whittle_strings_contain(levels, "-O1") ? "-O1" : levels->items[0];
        probe.setup = whittle_setup_of(result->arena, WHITTLE_FAILING, probe.name);
    }
    working.call = whittle_call_with_override(result->arena, &working.call, &probe.setup.override);
    finding->working_command = whittle_crash_line(result->arena, crash, &working);
    WHITTLE_TRY(whittle_workaround_verify(result, &crash->given, &probe, finding, error));
    if (finding->workarounds.count > 0 || result->files == original.files)
        return WHITTLE_OK;

    /* The original reaches the fault by more ways than the result does. */
    original.deadline = result->deadline;
    WHITTLE_TRY(search_cure(&original, &probe, &found, error));
    return found ? whittle_workaround_verify(result, &crash->given, &probe, finding, error)
                 : WHITTLE_OK;
}

static whittle_status ask_call(void *subject, const whittle_call *call, bool *fails,
                               whittle_error *error)
{
    whittle_observation seen;

    WHITTLE_TRY(whittle_crash_try(subject, &(whittle_tool_call){ .call = *call }, &seen, error));
    *fails = seen.comparison == WHITTLE_SAME_FAILURE;
    return WHITTLE_OK;
}

static whittle_status explain(whittle_subject subject, whittle_finding *finding,
                              whittle_error *error)
{
    whittle_crash *crash = (whittle_crash *)subject.diagnosis;
    whittle_tool_call tool = *(const whittle_tool_call *)subject.commands;
    bool varies = crash->compiler.program;

    if (varies) {
        WHITTLE_TRY(whittle_options_drop(&subject, &tool.call, 0, ask_call, &subject, error));
        WHITTLE_TRY(whittle_compiler_describe(subject.arena, crash->diagnosis.runner, &tool.call,
                                              &crash->compiler, error));
    }
    subject.commands = &tool;
    WHITTLE_TRY(whittle_crash_describe(&subject, finding, error));
    WHITTLE_TRY(show_failure(&subject, finding, error));
    if (!varies)
        return WHITTLE_OK;

    whittle_filing filing = { .subject = &subject,
                              .failing = { .call = tool.call, .compiler = crash->compiler },
                              .given = &crash->given,
                              .whole = crash->assignments.count == 0 };
    WHITTLE_TRY(whittle_filing_survey(&filing, finding, error));
    WHITTLE_TRY(find_workaround(&subject, finding, error));
    return whittle_filing_complete(&filing, finding, error);
}

whittle_status whittle_crash_conclude(whittle_subject *result, whittle_finding *finding,
                                      whittle_error *error)
{
    WHITTLE_TRY(explain(*result, finding, error));
    return whittle_other_crashes_save(whittle_crash_of(result)->others, result, finding, error);
}
