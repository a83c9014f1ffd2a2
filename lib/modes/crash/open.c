/* Sees the failure once, then looks for the cheapest command that shows the same: the compiler's
 * own call in place of a script, and the earliest stage that still crashes. */
#include "modes/crash/crash.h"

#include "base/fs.h"
#include "modes/crash/state.h"
#include "workspace/mapping.h"
#include "workspace/words.h"

#include <string.h>

static whittle_status map_command(whittle_crash *crash, whittle_input *input, whittle_error *error)
{
    whittle_arena *arena = crash->arena;
    const whittle_strings *command = &crash->settings.command;
    crash->direct = command->count != 3 || strcmp(command->items[0], "sh") != 0 ||
                    strcmp(command->items[1], "-c") != 0;
    if (!crash->direct) {
        crash->given = whittle_shell_split(arena, "sh -c");
        WHITTLE_PUSH(arena, &crash->given, whittle_map_line(arena, input, command->items[2]));
        crash->compiler = (whittle_compiler){ .verbose = "" };
        if (input->overlaid)
            crash->typed = *command;
        return WHITTLE_OK;
    }

    whittle_strings mapped = whittle_map_arguments(arena, input, command);
    WHITTLE_EACH (word, &mapped) {
        bool leads = crash->given.count == 0;
        if (leads && (*word)[strcspn(*word, "=/")] == '=')
            WHITTLE_PUSH(arena, &crash->assignments, *word);
        else if (!leads || strcmp(*word, "env") != 0 || word + 1 == mapped.items + mapped.count ||
                 *word[1] == '-')
            WHITTLE_PUSH(arena, &crash->given, *word);
    }
    if (crash->given.count == 0)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "the command names no program");
    const char *program = crash->given.items[0];
    if (input->overlaid &&
        (strcmp(input->origin, input->root) != 0 ||
         strcmp(whittle_shell_join(arena, command), whittle_shell_join(arena, &mapped)) != 0)) {
        if (crash->assignments.count && strcmp(command->items[0], "env") != 0)
            WHITTLE_PUSH(arena, &crash->typed, "env");
        WHITTLE_EACH (word, command)
            WHITTLE_PUSH(arena, &crash->typed, *word);
    }
    if (!whittle_path_search(arena, program) && !whittle_fileset_find(&input->extras, program))
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "cannot run %s: %s", program,
                            strchr(program, '/') ? "there is no such program"
                                                 : "it is not installed, or not in PATH");
    return whittle_compiler_describe(arena, crash->runner, &crash->given, &crash->compiler, error);
}

static whittle_status run_original(const whittle_crash *crash, whittle_outcome *outcome,
                                   whittle_error *error)
{
    whittle_command command =
        whittle_crash_command(crash->arena, crash, &crash->given, 3 * crash->patience + 1);
    command.cpu_limit = crash->patience;
    return whittle_run_once(crash->arena, crash->runner, crash->input, &crash->input->files,
                            &command, outcome, error);
}

/* Settles what the failure is, or returns false. */
static bool recognise(whittle_crash *crash, const whittle_outcome *outcome)
{
    whittle_signature seen;
    bool crashed = whittle_signature_extract(crash->arena, crash->rules, outcome, &seen);
    crash->seconds = outcome->seconds;
    if (crash->match) {
        crash->kind = WHITTLE_CRASH_MATCH;
        crash->signature = seen;
        crash->signature.wants_fault = false;
        return whittle_crash_classify(crash->arena, crash, outcome, &seen) == WHITTLE_CALL_FAILS;
    }
    bool stopped = outcome->ending == WHITTLE_OUT_OF_TIME ||
                   outcome->ending == WHITTLE_OUT_OF_CPU || outcome->ending == WHITTLE_OUT_OF_ROOM;
    if (stopped)
        crash->kind = outcome->ending == WHITTLE_OUT_OF_TIME && whittle_crash_was_idle(outcome)
                          ? WHITTLE_CRASH_BLOCKS
                          : WHITTLE_CRASH_SPINS;
    if (stopped || crashed)
        crash->signature = seen;
    return stopped || crashed;
}

static whittle_status see_failure(whittle_crash *crash, whittle_error *error)
{
    /* Some crashes depend on where memory happens to lie, and a quick command can afford to be
     * asked again. */
    enum {
        TRIES = 4
    };
    whittle_outcome outcome = { 0 };
    double spent = 0;
    for (int i = 0; i < TRIES && spent < 1; i++, spent += outcome.seconds) {
        WHITTLE_TRY(run_original(crash, &outcome, error));
        if (!recognise(crash, &outcome))
            continue;
        if (crash->signature.wants_fault) {
            WHITTLE_TRY(run_original(crash, &outcome, error));
            recognise(crash, &outcome);
        }
        return WHITTLE_OK;
    }
    bool refused = !crash->match && outcome.ending == WHITTLE_EXITED && outcome.code != 0;
    return whittle_fail(error, WHITTLE_ERR_UNINTERESTING, "%s%s\n$ %s\nIt %s",
                        crash->match ? "nothing that the command prints matches the pattern"
                                     : "the command does not crash",
                        refused ? " (name the files that it lacks with --extra, or keep an "
                                  "ordinary message with --match)"
                                : "",
                        whittle_crash_line(crash->arena, crash, &crash->given),
                        whittle_outcome_describe(crash->arena, &outcome));
}

static whittle_status fails_alike(const whittle_crash *crash, const whittle_strings *call,
                                  bool *alike, whittle_error *error)
{
    whittle_arena *scratch = whittle_arena_new(crash->arena);
    whittle_outcome outcome;
    whittle_signature seen;
    whittle_status status =
        whittle_crash_try(crash, scratch, &crash->input->files, call, &outcome, error);
    *alike = status == WHITTLE_OK &&
             whittle_crash_classify(scratch, crash, &outcome, &seen) == WHITTLE_CALL_FAILS;
    whittle_arena_free(scratch);
    return status;
}

/* Frames that differ between two runs of the original cannot be asked of a candidate. */
static whittle_status check_frames(whittle_crash *crash, whittle_error *error)
{
    whittle_signature *own = &crash->signature;
    if (crash->kind != WHITTLE_CRASH_SIGNATURE || !own->text || !own->text[own->unplaced])
        return WHITTLE_OK;
    whittle_outcome outcome;
    whittle_signature seen;
    WHITTLE_TRY(run_original(crash, &outcome, error));
    if (whittle_crash_classify(crash->arena, crash, &outcome, &seen) == WHITTLE_CALL_FAILS ||
        !seen.text || seen.unplaced != own->unplaced ||
        strncmp(seen.text, own->text, own->unplaced) != 0)
        return WHITTLE_OK;
    crash->coarse = own->weak = true;
    own->text = whittle_format(crash->arena, "%.*s", (int)own->unplaced, own->text);
    own->patterns.count = own->unplaced_patterns;
    return WHITTLE_OK;
}

static whittle_status prove(const whittle_crash *crash, whittle_error *error)
{
    whittle_arena *arena = crash->arena;
    whittle_fileset poisoned = whittle_map_poison(arena, crash->input);
    whittle_command command = whittle_crash_command(arena, crash, &crash->given, crash->patience);
    command.watch = true;
    whittle_outcome outcome;
    whittle_signature seen;
    WHITTLE_TRY(
        whittle_run_once(arena, crash->runner, crash->input, &poisoned, &command, &outcome, error));
    bool unchanged = whittle_crash_classify(arena, crash, &outcome, &seen) == WHITTLE_CALL_FAILS;
    return whittle_map_check(arena, crash->input, &outcome, unchanged, error);
}

/* A call that was seen in the slot, as if the user had typed it in the original tree. */
static whittle_strings own_call(const whittle_crash *crash, const whittle_exec *exec,
                                const char *slot)
{
    whittle_arena *arena = crash->arena;
    whittle_input there = *crash->input;
    there.origin = whittle_path_absolute(arena, there.root, exec->folder);
    whittle_strings call = { 0 };
    WHITTLE_EACH (word, &exec->arguments) {
        const char *at = strstr(*word, slot);
        WHITTLE_PUSH(arena, &call,
                     at ? whittle_format(arena, "%.*s%s%s", (int)(at - *word), *word, there.root,
                                         at + strlen(slot))
                        : *word);
    }
    return whittle_map_arguments(arena, &there, &call);
}

/* The compiler calls that the shell line makes, in order. */
static whittle_status watch_line(const whittle_crash *crash, whittle_execs *calls,
                                 whittle_error *error)
{
    whittle_arena *arena = crash->arena, *holding = whittle_arena_new(arena);
    whittle_slot *slot = whittle_slot_hold(holding, crash->runner);
    bool hang = whittle_crash_hangs(crash);
    whittle_command command =
        whittle_crash_command(arena, crash, &crash->given, hang ? crash->hang_limit : 0);
    command.watch = true;
    whittle_outcome outcome = { 0 };
    whittle_status status = whittle_slot_fill(slot, crash->input, &crash->input->files, error);
    if (status == WHITTLE_OK)
        status = whittle_slot_run(slot, arena, &command, &outcome, error);
    WHITTLE_EACH (exec, &outcome.execs)
        if (exec->compiler)
            WHITTLE_PUSH(
                arena, calls,
                (whittle_exec){ .arguments = own_call(crash, exec, whittle_slot_folder(slot)) });
    whittle_arena_free(holding);
    return status;
}

/* A build stops soon after a crash, so the guilty call is among the last. */
static whittle_status leave_the_shell(whittle_crash *crash, whittle_error *error)
{
    enum {
        MOST_TRIED = 16
    };
    whittle_execs calls = { 0 };
    WHITTLE_TRY(watch_line(crash, &calls, error));
    for (size_t i = calls.count; i-- > 0 && calls.count - i <= MOST_TRIED;) {
        const whittle_strings *call = &calls.items[i].arguments;
        WHITTLE_TRY(fails_alike(crash, call, &crash->direct, error));
        if (!crash->direct)
            continue;
        crash->given = *call;
        crash->typed = (whittle_strings){ 0 };

        /* The shell may have told of the signal in words of its own. */
        whittle_outcome outcome;
        if (crash->kind == WHITTLE_CRASH_SIGNATURE && !crash->coarse) {
            WHITTLE_TRY(run_original(crash, &outcome, error));
            recognise(crash, &outcome);
        }
        return whittle_compiler_describe(crash->arena, crash->runner, call, &crash->compiler,
                                         error);
    }
    return WHITTLE_OK;
}

/* The report gives the mapped call, so that is the one to vary, if it fails like the typed one. */
static whittle_status leave_the_folder(whittle_crash *crash, whittle_error *error)
{
    whittle_strings typed = crash->typed;
    crash->typed = (whittle_strings){ 0 };
    WHITTLE_TRY(fails_alike(crash, &crash->given, &crash->direct, error));
    if (crash->direct)
        return WHITTLE_OK;
    const char *line = whittle_shell_join(crash->arena, &crash->given);
    crash->given = whittle_shell_split(crash->arena, "sh -c");
    WHITTLE_PUSH(crash->arena, &crash->given, line);
    crash->typed = typed;
    return WHITTLE_OK;
}

static whittle_strings at_stage(whittle_arena *arena, const whittle_strings *call,
                                const char *stage)
{
    whittle_strings rest = { 0 };
    for (size_t i = 0; i < call->count; i++) {
        const char *word = call->items[i];
        if (strcmp(word, "-o") == 0)
            i++;
        else if (strcmp(word, "-c") != 0 && strcmp(word, "-S") != 0 &&
                 strcmp(word, "-emit-obj") != 0)
            WHITTLE_PUSH(arena, &rest, word);
    }
    return whittle_call_before_files(arena, &rest, stage);
}

static whittle_status find_stage(whittle_crash *crash, whittle_error *error)
{
    const whittle_strings *given = &crash->given;
    crash->call = *given;
    if (!crash->direct || crash->compiler.family == WHITTLE_FAMILY_OTHER ||
        whittle_strings_contain(given, "-E") || whittle_strings_contain(given, "-fsyntax-only"))
        return WHITTLE_OK;

    const char *stages[] = { crash->signature.pass ? NULL : "-fsyntax-only",
                             whittle_strings_contain(given, "-S") ? NULL : "-S" };
    for (size_t i = 0; i < WHITTLE_COUNT(stages); i++) {
        if (!stages[i])
            continue;
        whittle_strings call = at_stage(crash->arena, given, stages[i]);
        bool alike;
        WHITTLE_TRY(fails_alike(crash, &call, &alike, error));
        if (alike) {
            crash->call = call;
            break;
        }
    }
    return WHITTLE_OK;
}

static void name_failure(const whittle_crash *crash, whittle_finding *finding)
{
    bool hang = whittle_crash_hangs(crash);
    finding->kind = "crash";
    finding->failure = hang ? "hang" : crash->signature.text ? "crash" : "message";
    finding->weak = hang || (!crash->match && crash->signature.weak);
    if (hang)
        finding->signature = crash->kind == WHITTLE_CRASH_SPINS ? "hang" : "hang without using CPU";
    else
        finding->signature = crash->match ? crash->settings.match : crash->signature.text;
}

whittle_status whittle_crash_open(whittle_arena *arena, whittle_runner *runner,
                                  const whittle_oracle_settings *settings, whittle_input *input,
                                  whittle_finding *finding, whittle_oracle **out,
                                  whittle_error *error)
{
    whittle_crash *crash = WHITTLE_NEW(arena, whittle_crash);
    *crash = (whittle_crash){
        .oracle = { .judge = whittle_crash_judge,
                    .diagnose = whittle_crash_diagnose,
                    .conclude = whittle_crash_conclude },
        .arena = arena,
        .runner = runner,
        .settings = *settings,
        .input = input,
        .rules = whittle_signature_rules_new(arena),
        .others = whittle_other_crashes_new(arena),
    };
    double megabytes = (double)whittle_fileset_bytes(&input->files) / 1e6;
    crash->patience = settings->timeout > 0 ? settings->timeout : 60 + 30 * megabytes;
    crash->hang_limit = settings->timeout > 0 ? settings->timeout : crash->patience / 20;
    if (settings->match)
        WHITTLE_TRY(whittle_pattern_compile(arena, settings->match, &crash->match, error));

    WHITTLE_TRY(map_command(crash, input, error));
    WHITTLE_TRY(see_failure(crash, error));
    WHITTLE_TRY(check_frames(crash, error));
    WHITTLE_TRY(prove(crash, error));
    if (!crash->direct)
        WHITTLE_TRY(leave_the_shell(crash, error));
    else if (crash->typed.count)
        WHITTLE_TRY(leave_the_folder(crash, error));
    WHITTLE_TRY(find_stage(crash, error));

    if (whittle_crash_hangs(crash) && crash->hang_limit < crash->patience)
        crash->oracle.audit = whittle_crash_audit;
    crash->oracle.suspect = crash->signature.function;
    name_failure(crash, finding);
    *out = &crash->oracle;
    return WHITTLE_OK;
}
