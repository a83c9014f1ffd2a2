/* One run of the command, and whether it shows the same failure. */
#include "modes/crash/state.h"

#include "base/shell.h"
#include "workspace/mapping.h"

#include <string.h>

whittle_command whittle_crash_command(whittle_arena *arena, const whittle_crash *crash,
                                      const whittle_strings *call, double limit)
{
    bool as_typed = crash->typed.count && call->items == crash->given.items;
    call = as_typed ? &crash->typed : call;
    whittle_command command = { .arguments = *call,
                                .folder = as_typed ? crash->input->origin : NULL,
                                .environment = whittle_tool_environment(arena),
                                .time_limit = limit,
                                .locate_faults = crash->signature.wants_fault };
    WHITTLE_EACH (assignment, &crash->assignments)
        WHITTLE_PUSH(arena, &command.environment, *assignment);

    /* After a crash, clang would run again to write a reproducer. */
    if (crash->direct && crash->compiler.family == WHITTLE_FAMILY_CLANG &&
        !whittle_strings_contain(call, "-cc1"))
        command.arguments = whittle_call_with(arena, call, "-fno-crash-diagnostics");

    /* A busy machine makes no hang, so the clock only ends a run that has stopped working. */
    if (crash->kind == WHITTLE_CRASH_SPINS) {
        command.cpu_limit = limit;
        command.time_limit = 30 * (limit + 1);
    }
    return command;
}

const char *whittle_crash_line(whittle_arena *arena, const whittle_crash *crash,
                               const whittle_strings *call)
{
    whittle_buffer line = { .arena = arena };
    WHITTLE_EACH (assignment, &crash->assignments) {
        const char *value = strchr(*assignment, '=') + 1;
        whittle_buffer_format(&line, "%.*s%s ", (int)(value - *assignment), *assignment,
                              whittle_shell_quote(arena, value));
    }
    whittle_buffer_string(&line, crash->direct ? whittle_shell_join(arena, call) : call->items[2]);
    return whittle_buffer_view(&line).bytes;
}

static bool same_signature(const whittle_crash *crash, const whittle_signature *seen)
{
    const whittle_signature *own = &crash->signature;
    if (!crash->coarse)
        return strcmp(own->text, seen->text) == 0;
    return own->unplaced == seen->unplaced && strncmp(own->text, seen->text, own->unplaced) == 0;
}

whittle_call_result whittle_crash_classify(whittle_arena *arena, const whittle_crash *crash,
                                           const whittle_outcome *outcome, whittle_signature *seen)
{
    bool crashed = whittle_signature_extract(arena, crash->rules, outcome, seen);
    bool ended = outcome->ending == WHITTLE_EXITED || outcome->ending == WHITTLE_SIGNALLED;
    bool fails = false;
    switch (crash->kind) {
    case WHITTLE_CRASH_SIGNATURE:
        /* A crash on invalid code is a lesser bug than the user's. */
        fails = crashed && same_signature(crash, seen) &&
                (crash->settings.allow_invalid || seen->errors <= crash->signature.errors);
        break;
    case WHITTLE_CRASH_MATCH:
        fails = ended && (whittle_pattern_find(arena, crash->match, outcome->err, NULL) ||
                          whittle_pattern_find(arena, crash->match, outcome->out, NULL));
        break;
    case WHITTLE_CRASH_SPINS:
        /* One that floods us with errors runs out of room too. */
        fails = outcome->ending == WHITTLE_OUT_OF_CPU || outcome->ending == WHITTLE_OUT_OF_ROOM;
        fails &= crash->settings.allow_invalid || crash->signature.errors || !seen->errors;
        break;
    case WHITTLE_CRASH_BLOCKS:
        fails = outcome->ending == WHITTLE_OUT_OF_TIME && whittle_crash_was_idle(outcome);
        break;
    }
    if (fails)
        return WHITTLE_CALL_FAILS;
    return outcome->ending == WHITTLE_EXITED && outcome->code == 0 && !crashed ? WHITTLE_CALL_WORKS
                                                                               : WHITTLE_CALL_OTHER;
}

bool whittle_crash_was_idle(const whittle_outcome *outcome)
{
    return outcome->cpu_seconds < outcome->seconds / 50;
}

whittle_status whittle_crash_try(const whittle_crash *crash, whittle_arena *arena,
                                 const whittle_fileset *files, const whittle_strings *call,
                                 whittle_outcome *outcome, whittle_error *error)
{
    /* A call that no longer crashes has more to do than the original had. */
    double limit = whittle_crash_hangs(crash) ? crash->hang_limit : 30 + 10 * crash->seconds;
    whittle_command command = whittle_crash_command(arena, crash, call, limit);
    return whittle_run_once(arena, crash->runner, crash->input, files, &command, outcome, error);
}

static whittle_status judge_within(const whittle_crash *crash, whittle_trial *trial, double limit,
                                   whittle_error *error)
{
    whittle_command command = whittle_crash_command(trial->arena, crash, &crash->call, limit);
    command.watch = trial->watch;
    WHITTLE_TRY(whittle_slot_fill(trial->slot, crash->input, trial->files, error));
    WHITTLE_TRY(whittle_slot_run(trial->slot, trial->arena, &command, &trial->outcome, error));

    whittle_signature seen;
    whittle_call_result result =
        whittle_crash_classify(trial->arena, crash, &trial->outcome, &seen);
    trial->answer = WHITTLE_ANSWER_NO;
    if (result == WHITTLE_CALL_FAILS)
        trial->answer = WHITTLE_ANSWER_YES;
    else if (trial->outcome.ending == WHITTLE_OUT_OF_TIME)
        trial->answer = WHITTLE_ANSWER_TIMED_OUT;
    else if (trial->outcome.ending == WHITTLE_INTERRUPTED ||
             (crash->oracle.discerning && result == WHITTLE_CALL_OTHER))
        trial->answer = WHITTLE_ANSWER_UNKNOWN;
    else if (seen.text && !(crash->signature.text && same_signature(crash, &seen)))
        whittle_other_crashes_note(crash->others, trial->arena, trial->files, &seen);
    return WHITTLE_OK;
}

whittle_status whittle_crash_judge(whittle_oracle *oracle, whittle_trial *trial,
                                   whittle_error *error)
{
    const whittle_crash *crash = (whittle_crash *)oracle;
    return judge_within(crash, trial,
                        whittle_crash_hangs(crash) ? crash->hang_limit : trial->time_limit, error);
}

/* A short limit keeps the search quick, but takes a slow compile for a hang. */
whittle_status whittle_crash_audit(whittle_oracle *oracle, whittle_trial *trial,
                                   whittle_error *error)
{
    const whittle_crash *crash = (whittle_crash *)oracle;
    return judge_within(crash, trial, WHITTLE_CRASH_AUDIT_FACTOR * crash->hang_limit, error);
}
