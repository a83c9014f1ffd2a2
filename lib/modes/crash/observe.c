/* Sees the failure once, then looks for the cheapest command that shows the same: the compiler's
 * own call in place of a script, and the earliest stage that still crashes. */
#include "modes/crash/crash.h"

#include "base/fs.h"
#include "base/shell.h"
#include "cmdline/mapping.h"
#include "modes/crash/state.h"

#include <string.h>

/* Of the time after which the original hangs, what a candidate gets. */
static const double candidate_share = 0.05;

static void map_line(whittle_crash *self)
{
    whittle_diagnosis *diagnosis = &self->diagnosis;
    const whittle_strings *command = &diagnosis->settings.command;
    whittle_strings words = whittle_shell_split(diagnosis->arena, "sh -c");

    self->given.line = whittle_map_line(diagnosis->arena, diagnosis->input, command->items[2]);
    WHITTLE_PUSH(diagnosis->arena, &words, self->given.line);
    self->given.call = whittle_call_parse(diagnosis->arena, &words);
    if (diagnosis->input->overlaid)
        self->given.typed = *command;
}

static whittle_status map_words(whittle_crash *self, whittle_error *error)
{
    whittle_arena *arena = self->diagnosis.arena;
    const whittle_input *input = self->diagnosis.input;
    const whittle_strings *command = &self->diagnosis.settings.command;
    whittle_strings mapped = whittle_map_arguments(arena, input, command), words = { 0 };

    WHITTLE_EACH (word, &mapped) {
        bool leads = words.count == 0;
        if (leads && (*word)[strcspn(*word, "=/")] == '=')
            WHITTLE_PUSH(arena, &self->assignments, *word);
        else if (!leads || strcmp(*word, "env") != 0 || word + 1 == mapped.items + mapped.count ||
                 *word[1] == '-')
            WHITTLE_PUSH(arena, &words, *word);
    }
    if (words.count == 0)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "the command names no program");
    self->given.call = whittle_call_parse(arena, &words);

    if (input->overlaid &&
        (strcmp(input->origin, input->root) != 0 ||
         strcmp(whittle_shell_join(arena, command), whittle_shell_join(arena, &mapped)) != 0)) {
        if (self->assignments.count > 0 && strcmp(command->items[0], "env") != 0)
            WHITTLE_PUSH(arena, &self->given.typed, "env");
        WHITTLE_APPEND(arena, &self->given.typed, command);
    }
    const char *program = words.items[0];
    if (whittle_path_search(arena, program) || whittle_fileset_find(&input->extras, program))
        return WHITTLE_OK;
    return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "cannot run %s: %s", program,
                        strchr(program, '/') ? "there is no such program"
                                             : "it is not installed, or not in PATH");
}

whittle_status whittle_crash_start(whittle_diagnosis *diagnosis, whittle_error *error)
{
    whittle_crash *self = (whittle_crash *)diagnosis;
    const whittle_oracle_settings *settings = &diagnosis->settings;
    const whittle_strings *command = &settings->command;
    double limit = whittle_first_run_seconds(&diagnosis->input->files);

    diagnosis->one_sided = true;
    diagnosis->original.commands = &self->given;
    diagnosis->hang.original = settings->timeout > 0 ? settings->timeout : limit;
    diagnosis->hang.least = diagnosis->hang.most =
        settings->timeout > 0 ? settings->timeout : candidate_share * limit;
    self->others = whittle_other_crashes_new(diagnosis->arena);
    if (settings->match)
        WHITTLE_TRY(
            whittle_pattern_compile(diagnosis->arena, settings->match, &self->match, error));

    if (command->count != 3 || strcmp(command->items[0], "sh") != 0 ||
        strcmp(command->items[1], "-c") != 0)
        return map_words(self, error);
    map_line(self);
    return WHITTLE_OK;
}

static whittle_status run_original(whittle_crash *self, whittle_observation *out,
                                   whittle_error *error)
{
    whittle_diagnosis *diagnosis = &self->diagnosis;
    return whittle_subject_try(&diagnosis->original,
                               &(whittle_setup){ .cpu_limit = diagnosis->hang.original }, out,
                               error);
}

/* Makes this the failure to keep. */
static void adopt(whittle_crash *self, const whittle_observation *seen)
{
    whittle_diagnosis *diagnosis = &self->diagnosis;
    whittle_finding *finding = diagnosis->finding;
    whittle_failure_kind kind = seen->failure.kind;

    diagnosis->original.sides[WHITTLE_FAILING] = *seen;
    diagnosis->evidence.failure = seen->failure;
    self->signature = *(const whittle_signature *)seen->details;
    self->signature.wants_fault &= !self->match;
    diagnosis->evidence.features = self->signature.text ? WHITTLE_TOOL_CRASHES : 0;

    /* A candidate has to do the original's work before it can be seen to wait. */
    if (kind == WHITTLE_FAILURE_STALL)
        diagnosis->hang.least = diagnosis->hang.most =
            WHITTLE_MIN(diagnosis->hang.original,
                        WHITTLE_MAX(diagnosis->hang.most, 3 * seen->outcome.cpu_seconds));

    finding->failure = whittle_failure_name(self->signature.text ? WHITTLE_FAILURE_CRASH : kind);
    finding->weak = whittle_failure_is_hang(kind) || seen->failure.signature.weak;
    finding->signature = kind == WHITTLE_FAILURE_HANG    ? "hang"
                         : kind == WHITTLE_FAILURE_STALL ? "hang without using CPU"
                         : self->match                   ? diagnosis->settings.match
                                                         : self->signature.text;
}

static whittle_triage triage(const whittle_crash *self, whittle_failure_kind kind)
{
    if (whittle_failure_is_hang(kind))
        return self->match || self->diagnosis.triage_limit > 0 ? WHITTLE_TRIAGE_TIMED_OUT
                                                               : WHITTLE_TRIAGE_FAILS;
    if (kind == (self->match ? WHITTLE_FAILURE_MESSAGE : WHITTLE_FAILURE_CRASH))
        return WHITTLE_TRIAGE_FAILS;

    /* A tool may crash only now and then on invalid code too, so that is worth another try. */
    return kind != WHITTLE_FAILURE_NONE && self->diagnosis.triage_limit > 0
               ? WHITTLE_TRIAGE_REJECTED
               : WHITTLE_TRIAGE_WORKS;
}

/* Frames that differ between two runs of the original cannot be asked of a candidate. */
static whittle_status check_frames(whittle_crash *self, whittle_error *error)
{
    whittle_observation seen = self->diagnosis.original.sides[WHITTLE_FAILING], again;
    whittle_signature *own = &seen.failure.signature;

    if (!own->text || !own->text[own->unplaced])
        return WHITTLE_OK;
    WHITTLE_TRY(run_original(self, &again, error));
    self->coarse = again.comparison != WHITTLE_SAME_FAILURE &&
                   whittle_signatures_agree_unplaced(own, &again.failure.signature);
    if (self->coarse) {
        own->weak = true;
        own->text = whittle_format(self->diagnosis.arena, "%.*s", (int)own->unplaced, own->text);
        own->uncalled = own->unplaced;
        own->patterns.count = own->unplaced_patterns;
        seen.details = whittle_arena_copy(self->diagnosis.arena, own, 1, sizeof *own);
        adopt(self, &seen);
        again.comparison = WHITTLE_SAME_FAILURE;
    }
    whittle_tally_add(&self->diagnosis.evidence.tally, &again);
    return WHITTLE_OK;
}

whittle_status whittle_crash_observe(whittle_diagnosis *diagnosis, whittle_triage *out,
                                     whittle_error *error)
{
    whittle_crash *self = (whittle_crash *)diagnosis;
    whittle_observation *seen = &diagnosis->original.sides[WHITTLE_FAILING], again;

    WHITTLE_TRY(run_original(self, seen, error));
    *out = triage(self, seen->failure.kind);
    if (*out != WHITTLE_TRIAGE_FAILS && diagnosis->triage_limit > 0) {
        whittle_fail(error, WHITTLE_ERR_UNINTERESTING, "%s",
                     whittle_outcome_describe(diagnosis->arena, &seen->outcome));
        return WHITTLE_OK;
    }
    if (*out != WHITTLE_TRIAGE_FAILS) {
        bool refused =
            !self->match && seen->outcome.ending == WHITTLE_EXITED && seen->outcome.code != 0;
        whittle_fail(error, WHITTLE_ERR_UNINTERESTING, "%s%s\n$ %s\nIt %s",
                     self->match ? "nothing that the command prints matches the pattern"
                                 : "the command does not crash",
                     refused ? " (name the files that it lacks with --extra, or keep an ordinary "
                               "message with --match)"
                             : "",
                     whittle_crash_line(diagnosis->arena, self, &self->given),
                     whittle_outcome_describe(diagnosis->arena, &seen->outcome));
        return WHITTLE_OK;
    }
    adopt(self, seen);
    if (self->signature.wants_fault) {
        WHITTLE_TRY(run_original(self, &again, error));
        if (again.failure.kind == WHITTLE_FAILURE_CRASH)
            adopt(self, &again);
    }
    return check_frames(self, error);
}

/* The command must stumble over an #error in place of each source. */
static whittle_status prove(const whittle_crash *self, whittle_error *error)
{
    const whittle_diagnosis *diagnosis = &self->diagnosis;
    whittle_fileset poisoned = whittle_map_poison(diagnosis->arena, diagnosis->input);
    whittle_subject subject = diagnosis->original;
    whittle_observation seen;

    subject.files = &poisoned;
    subject.watch = true;
    WHITTLE_TRY(whittle_subject_try(&subject, &(whittle_setup){ 0 }, &seen, error));
    return whittle_map_check(diagnosis->arena, diagnosis->input, &seen.outcome,
                             seen.comparison == WHITTLE_SAME_FAILURE, error);
}

/* A call that was seen in the slot, as if the user had typed it in the original tree. */
static whittle_call own_call(const whittle_diagnosis *diagnosis, const whittle_exec *exec,
                             const char *slot)
{
    whittle_arena *arena = diagnosis->arena;
    whittle_input there = *diagnosis->input;
    whittle_strings words = { 0 };

    there.origin = whittle_path_absolute(arena, there.root, exec->folder);
    WHITTLE_EACH (word, &exec->arguments)
        WHITTLE_PUSH(arena, &words,
                     whittle_text_replace(arena, whittle_text_of(*word), slot, there.root).bytes);
    words = whittle_map_arguments(arena, &there, &words);
    return whittle_call_parse(arena, &words);
}

/* Makes the call the given one, if it fails alike. */
static whittle_status move_to(whittle_crash *self, whittle_call call, bool *moved,
                              whittle_error *error)
{
    whittle_tool_call tool = { .call = call };
    whittle_observation seen;

    WHITTLE_TRY(whittle_crash_try(&self->diagnosis.original, &tool, &seen, error));
    *moved = seen.comparison == WHITTLE_SAME_FAILURE;
    if (!*moved)
        return WHITTLE_OK;
    self->given = tool;
    /* The shell may have told of the signal in words of its own. */
    if (seen.failure.kind == WHITTLE_FAILURE_CRASH && !self->coarse)
        adopt(self, &seen);
    return WHITTLE_OK;
}

/* A build stops soon after a crash, so the guilty call is among the last. */
static whittle_status leave_the_shell(whittle_crash *self, whittle_error *error)
{
    enum {
        MOST_TRIED = 16
    };
    whittle_subject subject = self->diagnosis.original;
    whittle_arena *holding = whittle_arena_new(subject.arena);
    whittle_observation seen = { 0 };
    bool moved = false;

    subject.watch = true;
    subject.slot = whittle_slot_hold(holding, self->diagnosis.runner);
    whittle_status status = whittle_subject_try(&subject, &(whittle_setup){ 0 }, &seen, error);
    const char *slot = whittle_format(subject.arena, "%s", whittle_slot_folder(subject.slot));
    whittle_arena_free(holding);
    WHITTLE_TRY(status);

    const whittle_execs *execs = &seen.outcome.execs;
    for (size_t i = execs->count, tried = 0; i-- > 0 && tried < MOST_TRIED && !moved;) {
        tried += execs->items[i].compiler;
        if (execs->items[i].compiler)
            WHITTLE_TRY(
                move_to(self, own_call(&self->diagnosis, &execs->items[i], slot), &moved, error));
    }
    return WHITTLE_OK;
}

/* The report gives the mapped call, so that is the one to vary, if it fails like the typed one. */
static whittle_status leave_the_folder(whittle_crash *self, whittle_error *error)
{
    bool moved;

    WHITTLE_TRY(move_to(self, self->given.call, &moved, error));
    if (!moved)
        self->given.line = whittle_call_line(self->diagnosis.arena, &self->given.call);
    return WHITTLE_OK;
}

static whittle_status find_stage(whittle_crash *self, whittle_error *error)
{
    whittle_subject *original = &self->diagnosis.original;
    const whittle_call *given = &self->given.call;
    const whittle_argument *own = whittle_call_last(given, WHITTLE_ROLE_STAGE);
    const char *stage = own ? own->name : "";
    const char *stages[] = { self->signature.pass ? NULL : "-fsyntax-only",
                             strcmp(stage, "-S") == 0 ? NULL : "-S" };

    if (self->compiler.family == WHITTLE_FAMILY_OTHER || strcmp(stage, "-E") == 0 ||
        strcmp(stage, "-fsyntax-only") == 0)
        return WHITTLE_OK;
    for (size_t i = 0; i < WHITTLE_COUNT(stages) && original->commands == &self->given; i++) {
        whittle_observation seen;
        if (!stages[i])
            continue;
        self->cheapest.call = whittle_call_replace(
            original->arena, given, WHITTLE_ROLE_STAGE | WHITTLE_ROLE_OUTPUT, stages[i]);
        WHITTLE_TRY(whittle_crash_try(original, &self->cheapest, &seen, error));
        if (seen.comparison == WHITTLE_SAME_FAILURE)
            original->commands = &self->cheapest;
    }
    return WHITTLE_OK;
}

whittle_status whittle_crash_settle(whittle_diagnosis *diagnosis, whittle_error *error)
{
    whittle_crash *self = (whittle_crash *)diagnosis;

    WHITTLE_TRY(prove(self, error));
    if (self->given.line)
        WHITTLE_TRY(leave_the_shell(self, error));
    else if (self->given.typed.count > 0)
        WHITTLE_TRY(leave_the_folder(self, error));
    if (self->given.line)
        return WHITTLE_OK;

    WHITTLE_TRY(whittle_compiler_describe(diagnosis->arena, diagnosis->runner, &self->given.call,
                                          &self->compiler, error));
    return find_stage(self, error);
}
