/* All that the report says about a crash. The searches run on the result, where they are cheap;
 * only a workaround has to be shown to work on the original. */
#include "modes/crash/state.h"

#include "base/shell.h"
#include "diagnose/reproduce.h"
#include "workspace/mapping.h"

#include <math.h>
#include <string.h>

typedef struct subject {
    const whittle_crash *crash;
    const whittle_fileset *files;
} subject;

/* The signature without what differs between two builds of a compiler. */
static const char *across_versions(whittle_arena *arena, const whittle_signature *signature)
{
    const whittle_pattern *detail =
        whittle_pattern_of(arena, "\\.c(?:c|pp)?:\\d+|(?: at| <) \\S+\\+0x\\S+");
    return whittle_pattern_replace(arena, detail, whittle_text_of(signature->text), "").bytes;
}

static whittle_status ask(void *context, const whittle_strings *call, whittle_call_result *result,
                          whittle_text *messages, whittle_error *error)
{
    const subject *about = context;
    const whittle_crash *crash = about->crash;
    whittle_arena *arena = crash->arena;
    whittle_outcome outcome;
    whittle_signature seen;
    WHITTLE_TRY(whittle_crash_try(crash, arena, about->files, call, &outcome, error));
    *result = whittle_crash_classify(arena, crash, &outcome, &seen);
    *messages = outcome.err;
    if (seen.text && crash->kind == WHITTLE_CRASH_SIGNATURE &&
        strcmp(call->items[0], crash->call.items[0]) != 0 &&
        strcmp(across_versions(arena, &seen), across_versions(arena, &crash->signature)) == 0)
        *result = WHITTLE_CALL_FAILS;
    return WHITTLE_OK;
}

static whittle_flag_search search_on(subject *about)
{
    const whittle_crash *crash = about->crash;
    return (whittle_flag_search){ crash->arena, crash->runner, &crash->compiler, ask, about };
}

static const char *script_body(const whittle_crash *crash, const whittle_strings *call)
{
    whittle_arena *arena = crash->arena;
    const char *line = whittle_crash_line(arena, crash, call);
    if (crash->direct)
        line = whittle_script_with_variable(arena, line, call->items[0]);
    else
        line = whittle_format(arena, "(%s\n)", line);

    if (whittle_crash_hangs(crash)) {
        double limit = WHITTLE_MIN(crash->patience, WHITTLE_CRASH_AUDIT_FACTOR * crash->hang_limit);
        if (!crash->direct)
            line = whittle_shell_join(arena, call);
        return whittle_format(arena, "timeout %.0f %s%s >\"$log\" 2>&1\n[ $? -eq 124 ]\n",
                              ceil(limit), crash->assignments.count ? "env " : "", line);
    }
    if (crash->match) {
        const char *pattern = whittle_format(arena, "(?m)%s", crash->settings.match);
        return whittle_format(arena, "%s >\"$log\" 2>&1\ngrep -aqzP %s \"$log\"\n", line,
                              whittle_shell_quote(arena, pattern));
    }
    bool stays_valid = !crash->settings.allow_invalid && crash->signature.errors == 0;
    return whittle_format(arena, "export LLVM_DISABLE_SYMBOLIZATION=1\n%s >\"$log\" 2>&1\n%s%s%s\n",
                          line, crash->signature.signal ? "status=$?\n" : "",
                          whittle_signature_condition(arena, &crash->signature),
                          stays_valid ? " &&\n    ! grep -aqE '^[^ ].*:[0-9]+: error: ' \"$log\""
                                      : "");
}

static const char *title_of(const whittle_crash *crash, const whittle_finding *finding,
                            const whittle_strings *call)
{
    static const char long_form[] = "internal compiler error";
    whittle_buffer title = { .arena = crash->arena };
    if (crash->direct)
        whittle_buffer_format(&title, "%s: ", crash->compiler.version);
    const char *text = crash->signature.text ? crash->signature.text : finding->signature;
    if (whittle_starts_with(text, long_form)) {
        whittle_buffer_string(&title, "ICE");
        text += strlen(long_form);
        text += whittle_starts_with(text, ": in ");
    }
    const char *callers = strstr(text, " < ");
    whittle_buffer_add(&title, text, callers ? (size_t)(callers - text) : strlen(text));

    /* The flags that the failure needs, if they are few. */
    whittle_strings flags = { 0 };
    for (size_t i = 1; crash->direct && i < call->count; i++) {
        const char *word = call->items[i];
        bool is_value = whittle_option_takes_value(call->items[i - 1]);
        if (strcmp(word, "-o") == 0)
            i++;
        else if (is_value || (*word == '-' && strcmp(word, "-c") != 0 && strcmp(word, "-S") != 0 &&
                              strcmp(word, "-fsyntax-only") != 0))
            WHITTLE_PUSH(crash->arena, &flags, word);
    }
    if (flags.count && flags.count <= 6)
        whittle_buffer_format(&title, " with %s", whittle_shell_join(crash->arena, &flags));
    return whittle_buffer_view(&title).bytes;
}

/* What can be said without running anything. */
static void describe(const whittle_crash *crash, const whittle_strings *call,
                     whittle_finding *finding)
{
    whittle_arena *arena = crash->arena;
    finding->title = title_of(crash, finding, call);
    finding->tool_version = *crash->compiler.verbose ? crash->compiler.verbose : NULL;
    finding->target = crash->compiler.target;
    finding->failing_command = whittle_crash_line(arena, crash, call);
    finding->expected = whittle_text_of(
        crash->match && !crash->signature.text
            ? "The command prints no such message."
            : "The command finishes, and either succeeds or reports an error in the source.");
    whittle_script script = { .compiler = crash->direct ? call->items[0] : NULL,
                              .body = script_body(crash, call) };
    whittle_scripts_attach(arena, &script, crash->input, finding);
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

/* One more run, with a backtrace that people can read. */
static whittle_status show_failure(const subject *about, const whittle_strings *call,
                                   whittle_finding *finding, whittle_error *error)
{
    const whittle_crash *crash = about->crash;
    whittle_arena *arena = crash->arena;
    bool hang = whittle_crash_hangs(crash);
    whittle_command command =
        whittle_crash_command(arena, crash, call, crash->patience + (hang ? 0 : 60));
    whittle_strings quick = command.environment;
    command.environment = (whittle_strings){ 0 };
    WHITTLE_EACH (setting, &quick)
        if (!whittle_starts_with(*setting, "LLVM_DISABLE_SYMBOLIZATION"))
            WHITTLE_PUSH(arena, &command.environment, *setting);
    WHITTLE_PUSH(arena, &command.environment, "LLVM_DISABLE_SYMBOLIZATION");
    if (!hang && !command.folder)
        command.arguments = *call;

    whittle_outcome outcome;
    WHITTLE_TRY(whittle_run_once(arena, crash->runner, crash->input, about->files, &command,
                                 &outcome, error));
    whittle_buffer output = { .arena = arena };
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
        ending =
            whittle_format(arena, "was still running after %.3g s of CPU time", crash->patience);
    else if (hang && outcome.ending == WHITTLE_EXITED)
        ending = whittle_format(arena, "is slow but does end: it took %.3g s", outcome.seconds);
    finding->actual = whittle_text_of(whittle_format(arena, "The command %s.", ending));
    return WHITTLE_OK;
}

static void add_probe(const whittle_crash *crash, whittle_finding *finding, const char *name,
                      bool cures, const char *detail)
{
    WHITTLE_PUSH(
        crash->arena, &finding->probes,
        (whittle_probe_row){ name, cures ? WHITTLE_PROBE_CURES : WHITTLE_PROBE_NO_EFFECT, detail });
}

static whittle_strings cured(const whittle_crash *crash, const whittle_strings *call,
                             const char *flag)
{
    return whittle_starts_with(flag, "-O") ? whittle_call_at_level(crash->arena, call, flag)
                                           : whittle_call_with(crash->arena, call, flag);
}

/* Keeps those of the flags with which the user's own command succeeds on the original. */
static whittle_status verify_cure(const whittle_crash *crash, const whittle_cure *cure,
                                  whittle_finding *finding, whittle_error *error)
{
    subject original = { crash, &crash->input->files };
    WHITTLE_EACH (flag, &cure->flags) {
        bool tried = false;
        WHITTLE_EACH (probe, &finding->probes)
            tried |= strcmp(probe->name, *flag) == 0;
        if (tried)
            continue;
        whittle_strings call = cured(crash, &crash->given, *flag);
        whittle_call_result result;
        whittle_text messages;
        WHITTLE_TRY(ask(&original, &call, &result, &messages, error));
        if (result == WHITTLE_CALL_WORKS)
            WHITTLE_PUSH(crash->arena, &finding->workarounds, *flag);
        const char *built = whittle_starts_with(*flag, "-O")
                                ? "the original builds with it, in place of its own level"
                                : "the original builds with it";
        add_probe(crash, finding, *flag, result != WHITTLE_CALL_FAILS,
                  result == WHITTLE_CALL_WORKS ? built
                  : result == WHITTLE_CALL_OTHER
                      ? "but the original then fails in another way"
                      : "cures the reduced source, but not the original");
    }
    return WHITTLE_OK;
}

static whittle_status find_cure(subject *about, const whittle_strings *call,
                                whittle_finding *finding, whittle_error *error)
{
    const whittle_crash *crash = about->crash;
    whittle_flag_search search = search_on(about);
    whittle_cure cure;
    WHITTLE_TRY(whittle_flags_cure(&search, call, &cure, error));
    if (cure.pass)
        add_probe(crash, finding, "-opt-bisect-limit", true,
                  whittle_format(crash->arena, "the failure comes in with pass '%s'", cure.pass));

    /* For OpenCL, or a crash at -O0, the way out may be a higher level. */
    const whittle_strings *levels = &finding->working_levels;
    if (!cure.flags.count && levels->count)
        WHITTLE_PUSH(crash->arena, &cure.flags,
                     whittle_strings_contain(levels, "-O1") ? "-O1" : levels->items[0]);
    WHITTLE_TRY(verify_cure(crash, &cure, finding, error));
    if (cure.flags.count) {
        whittle_strings working = cured(crash, call, cure.flags.items[0]);
        finding->working_command = whittle_crash_line(crash->arena, crash, &working);
    }
    if (finding->workarounds.count || !cure.flags.count || about->files == &crash->input->files)
        return WHITTLE_OK;

    /* The original reaches the fault by more ways than the result does. */
    subject original = { crash, &crash->input->files };
    search = search_on(&original);
    WHITTLE_TRY(whittle_flags_cure(&search, &crash->call, &cure, error));
    return verify_cure(crash, &cure, finding, error);
}

static whittle_status explain(whittle_crash *crash, const whittle_fileset *files,
                              whittle_finding *finding, whittle_error *error)
{
    subject about = { crash, files };
    whittle_flag_search search = search_on(&about);
    whittle_strings call = crash->call;
    if (crash->direct) {
        WHITTLE_TRY(whittle_flags_reduce(&search, &call, error));
        WHITTLE_TRY(
            whittle_compiler_describe(crash->arena, crash->runner, &call, &crash->compiler, error));
    }
    describe(crash, &call, finding);
    WHITTLE_TRY(show_failure(&about, &call, finding, error));
    if (!crash->direct)
        return WHITTLE_OK;
    if (!whittle_strings_contain(&call, "-fsyntax-only"))
        WHITTLE_TRY(whittle_flags_levels(&search, &call, &finding->failing_levels,
                                         &finding->working_levels, error));
    WHITTLE_TRY(whittle_flags_versions(&search, &call, &finding->failing_versions,
                                       &finding->working_versions, error));
    return find_cure(&about, &call, finding, error);
}

whittle_status whittle_crash_diagnose(whittle_oracle *oracle, whittle_finding *finding,
                                      whittle_error *error)
{
    whittle_crash *crash = (whittle_crash *)oracle;
    const char *evidence = "The tool crashes, which no source should make it do.";
    finding->cause = WHITTLE_CAUSE_COMPILER_BUG;
    if (whittle_crash_hangs(crash)) {
        evidence = whittle_format(
            crash->arena, "The tool had not finished the original after %.3g s.", crash->patience);
    } else if (!crash->signature.text) {
        evidence = "The output matches the given pattern, but shows no crash.";
        finding->cause = WHITTLE_CAUSE_UNKNOWN;
    }
    WHITTLE_PUSH(crash->arena, &finding->evidence, evidence);
    describe(crash, &crash->call, finding);
    return crash->settings.diagnose_only ? explain(crash, &crash->input->files, finding, error)
                                         : WHITTLE_OK;
}

static whittle_status run_other(void *context, whittle_arena *arena, const whittle_fileset *files,
                                const whittle_strings *call, whittle_signature *out,
                                whittle_error *error)
{
    const whittle_crash *crash = context;
    whittle_outcome outcome;
    WHITTLE_TRY(whittle_crash_try(crash, arena, files, call, &outcome, error));
    whittle_crash_classify(arena, crash, &outcome, out);
    return WHITTLE_OK;
}

static const char *line_of_other(void *crash, whittle_arena *arena, const whittle_strings *call)
{
    return whittle_crash_line(arena, crash, call);
}

whittle_status whittle_crash_conclude(whittle_oracle *oracle, const whittle_fileset *result,
                                      whittle_finding *finding, whittle_error *error)
{
    whittle_crash *crash = (whittle_crash *)oracle;
    whittle_crash_runner runner = { .call = crash->call,
                                    .helper_folder = crash->settings.helper_folder,
                                    .context = crash,
                                    .run = run_other,
                                    .line = line_of_other };
    WHITTLE_TRY(explain(crash, result, finding, error));
    return whittle_other_crashes_save(crash->others, crash->arena, &runner, finding, error);
}
