/* One run of the command, and how it failed. */
#include "modes/crash/state.h"

#include "base/fs.h"
#include "base/shell.h"
#include "diagnose/flags/options.h"
#include "runner/environment.h"

#include <string.h>

/* By its name alone until it has been asked, which sorting many inputs never does. The tool need
 * not be a compiler, so clang-tidy must not pass for one. */
static bool is_clang(const whittle_crash *crash, const whittle_call *call)
{
    const char *name = whittle_path_base(call->program);

    if (crash->compiler.program)
        return crash->compiler.family == WHITTLE_FAMILY_CLANG;
    if (!whittle_starts_with(name, "clang"))
        return false;
    name += strlen("clang");
    return name[strspn(name, "+-.0123456789")] == '\0';
}

static void set_limits(const whittle_subject *subject, const whittle_setup *setup,
                       whittle_command *command)
{
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    whittle_failure_kind kind = diagnosis->evidence.failure.kind;

    if (diagnosis->triage_limit > 0) {
        command->time_limit = diagnosis->triage_limit;
    } else if (setup->cpu_limit > 0) {
        command->cpu_limit = setup->cpu_limit;
        command->time_limit = 3 * setup->cpu_limit + 1;
    } else if (kind == WHITTLE_FAILURE_HANG) {
        /* A busy machine makes no hang, so the clock only ends a run that has stopped working. */
        command->cpu_limit = whittle_subject_hang_limit(subject);
        command->time_limit = 30 * (command->cpu_limit + 1);
    } else if (kind == WHITTLE_FAILURE_STALL) {
        command->time_limit = whittle_subject_hang_limit(subject);
    } else if (subject->explains) {
        /* A call that no longer crashes has more to do than the original had. */
        command->time_limit = 30 + 10 * diagnosis->original.sides[WHITTLE_FAILING].outcome.seconds;
    }
}

whittle_command whittle_crash_command(const whittle_subject *subject, const whittle_setup *setup)
{
    const whittle_crash *crash = whittle_crash_of(subject);
    const whittle_tool_call *tool = subject->commands;
    whittle_arena *arena = subject->arena;
    whittle_call call = tool->typed.count > 0
                            ? whittle_call_parse(arena, &tool->typed)
                            : whittle_call_with_override(arena, &tool->call, &setup->override);

    /* After a crash, clang would run again to write a reproducer. */
    if (!tool->line && is_clang(crash, &tool->call) &&
        !whittle_call_last(&call, WHITTLE_ROLE_FRONT_END))
        call = whittle_call_append(arena, &call, "-fno-crash-diagnostics");

    whittle_command command = {
        .arguments = whittle_call_words(arena, &call),
        .folder = tool->typed.count > 0 ? crash->diagnosis.input->origin : NULL,
        .environment = whittle_tool_environment(arena),
        .locate_faults = crash->signature.wants_fault,
    };
    WHITTLE_APPEND(arena, &command.environment, &crash->assignments);
    set_limits(subject, setup, &command);
    return command;
}

const char *whittle_crash_line(whittle_arena *arena, const whittle_crash *crash,
                               const whittle_tool_call *tool)
{
    whittle_buffer line = { .arena = arena };

    WHITTLE_EACH (assignment, &crash->assignments) {
        const char *value = strchr(*assignment, '=') + 1;
        whittle_buffer_format(&line, "%.*s%s ", (int)(value - *assignment), *assignment,
                              whittle_shell_quote(arena, value));
    }
    whittle_buffer_string(&line, tool->line ? tool->line : whittle_call_line(arena, &tool->call));
    return whittle_buffer_view(&line).bytes;
}

static whittle_failure_kind kind_of(const whittle_subject *subject, const whittle_outcome *outcome,
                                    bool crashed)
{
    const whittle_pattern *match = whittle_crash_of(subject)->match;
    bool ended = outcome->ending == WHITTLE_EXITED || outcome->ending == WHITTLE_SIGNALLED;

    if (match && ended &&
        (whittle_pattern_find(subject->arena, match, outcome->err, NULL) ||
         whittle_pattern_find(subject->arena, match, outcome->out, NULL)))
        return WHITTLE_FAILURE_MESSAGE;
    /* It slept for longer than it worked: the wait for a CPU is in neither figure. */
    if (outcome->ending == WHITTLE_OUT_OF_TIME && outcome->cpu_seconds < outcome->seconds / 2)
        return WHITTLE_FAILURE_STALL;
    /* One that floods us with errors runs out of room. */
    if (!ended && outcome->ending != WHITTLE_NOT_STARTED)
        return WHITTLE_FAILURE_HANG;
    if (crashed)
        return WHITTLE_FAILURE_CRASH;
    return ended && outcome->code == 0 ? WHITTLE_FAILURE_NONE : WHITTLE_FAILURE_BUILD_ERROR;
}

static void classify(const whittle_subject *subject, whittle_observation *seen)
{
    const whittle_crash *crash = whittle_crash_of(subject);
    const whittle_signature *own = &crash->signature;
    whittle_failure_kind original = crash->diagnosis.evidence.failure.kind;
    whittle_signature *signature = WHITTLE_NEW(subject->arena, whittle_signature);
    bool crashed = whittle_signature_of(subject->arena, crash->diagnosis.settings.rules,
                                        &seen->outcome, subject->files, signature);

    if (crashed && crash->coarse && whittle_signatures_agree_unplaced(own, signature))
        signature->text = own->text;
    seen->details = signature;
    seen->failure = (whittle_failure){ .kind = kind_of(subject, &seen->outcome, crashed) };
    if (seen->failure.kind == WHITTLE_FAILURE_CRASH)
        seen->failure.signature = *signature;

    /* A crash on invalid code is a lesser bug than the user's. */
    bool invalid =
        original == WHITTLE_FAILURE_CRASH
            ? signature->errors > own->errors
            : original == WHITTLE_FAILURE_HANG && signature->errors > 0 && own->errors == 0;
    if (invalid && !crash->diagnosis.settings.allow_invalid)
        seen->obstacle = "the compiler finds errors in the source";
    if (original == WHITTLE_FAILURE_HANG && seen->outcome.ending == WHITTLE_OUT_OF_TIME)
        seen->obstacle = "it did not get the processor time that makes a hang";
}

/* The signature without what differs between two builds of a compiler. */
static const char *across_versions(whittle_arena *arena, const char *signature)
{
    const whittle_pattern *detail =
        whittle_pattern_of(arena, "\\.c(?:c|pp)?:\\d+|(?: at| <) \\S+\\+0x\\S+");
    return whittle_pattern_replace(arena, detail, whittle_text_of(signature), "").bytes;
}

whittle_status whittle_crash_run(whittle_subject *subject, const whittle_setup *setup,
                                 whittle_observation *out, whittle_error *error)
{
    const whittle_crash *crash = whittle_crash_of(subject);
    whittle_command command = whittle_crash_command(subject, setup);
    const char *own = crash->signature.text;

    WHITTLE_TRY(whittle_subject_execute(subject, &command, &out->outcome, error));
    classify(subject, out);

    const char *text = out->failure.signature.text;
    if (!text || (own && strcmp(text, own) == 0))
        return WHITTLE_OK;
    if (own && setup->override.compiler &&
        strcmp(across_versions(subject->arena, text), across_versions(subject->arena, own)) == 0)
        out->failure.signature.text = own;
    else if (!subject->explains && !crash->diagnosis.oracle.discerning)
        whittle_other_crashes_note(crash->others, subject->arena, subject->files, out->details);
    return WHITTLE_OK;
}

whittle_status whittle_crash_try(const whittle_subject *subject, const whittle_tool_call *tool,
                                 whittle_observation *out, whittle_error *error)
{
    whittle_subject other = *subject;
    unsigned runs = whittle_runs_to_show(&subject->diagnosis->evidence.tally);

    other.commands = tool;
    return whittle_subject_try_until(&other, &(whittle_setup){ 0 }, runs, ~(unsigned)WHITTLE_WORKS,
                                     out, error);
}
