/* Most files of a corpus work, so each gets the one run that shows as much. It is gathered and
 * mapped as for a reduction, so that it fails here as it will there. Only where two builds differ
 * does the oracle take over, with the repeats that tell a failure from noise. */
#include "batch/work/sort.h"

#include "base/fs.h"
#include "batch/script.h"
#include "cmdline/mapping.h"
#include "cmdline/words.h"
#include "input/load.h"
#include "modes/kernel/kernel.h"
#include "modes/release/release.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
    PROGRAM_SECONDS = 10, /* of CPU time, for what a release command builds */
    MOST_DETAIL = 400,
    TRIES = 5,
    FIRST_WAIT_MICROSECONDS = 100000
};

typedef struct sorting {
    const whittle_batch *batch;
    whittle_arena *arena;
    whittle_error *error;
    whittle_oracle_settings settings;
    whittle_input input;
    double time_limit;
    bool watch;
    bool killed; /* the last command was ended from outside, which says nothing of the file */
    whittle_record record;
} sorting;

static whittle_status settle(sorting *self, whittle_file_status status, const char *detail)
{
    self->record.status = status;
    self->record.detail = whittle_format(self->arena, "%.*s", MOST_DETAIL, detail);
    return WHITTLE_OK;
}

static whittle_status fail_with(sorting *self, const char *signature, bool weak)
{
    self->record.signature = signature;
    self->record.weak = weak;
    return settle(self, WHITTLE_FILE_FAILED, "");
}

static bool succeeded(const whittle_outcome *outcome)
{
    return outcome->ending == WHITTLE_EXITED && outcome->code == 0;
}

static bool was_stopped(const whittle_outcome *outcome)
{
    return outcome->ending == WHITTLE_OUT_OF_TIME || outcome->ending == WHITTLE_OUT_OF_CPU ||
           outcome->ending == WHITTLE_OUT_OF_ROOM;
}

/* For a run that does not show a failure. */
static whittle_status settle_by(sorting *self, const whittle_outcome *outcome)
{
    if (succeeded(outcome))
        return settle(self, WHITTLE_FILE_OK, "");
    return settle(self, was_stopped(outcome) ? WHITTLE_FILE_TIMEOUT : WHITTLE_FILE_REJECTED,
                  whittle_outcome_describe(self->arena, outcome));
}

static whittle_status check_ending(sorting *self, const whittle_outcome *outcome)
{
    self->killed = outcome->ending == WHITTLE_SIGNALLED &&
                   (outcome->code == SIGKILL || outcome->code == SIGTERM);
    if (self->killed || outcome->ending == WHITTLE_INTERRUPTED)
        return whittle_fail(self->error, WHITTLE_ERR_SYSTEM, "%s",
                            whittle_outcome_describe(self->arena, outcome));
    return WHITTLE_OK;
}

static whittle_status run(sorting *self, whittle_command *command, whittle_outcome *out)
{
    command->time_limit = self->time_limit;
    command->watch = self->watch;
    WHITTLE_TRY(whittle_run_once(self->arena, self->batch->model.runner, &self->input,
                                 &self->input.files, command, out, self->error));
    if (out->ending == WHITTLE_NOT_STARTED && command->arguments.count)
        return whittle_fail(self->error, WHITTLE_ERR_ARGUMENT, "%s %s", command->arguments.items[0],
                            whittle_outcome_describe(self->arena, out));
    return check_ending(self, out);
}

static whittle_command line_command(sorting *self, const char *line)
{
    whittle_command command =
        whittle_line_command(&self->input, line, whittle_map_line(self->arena, &self->input, line));
    command.environment = whittle_tool_environment(self->arena);
    return command;
}

static whittle_command crash_command(sorting *self)
{
    whittle_arena *arena = self->arena;
    const whittle_strings *given = &self->settings.command;
    if (given->count == 3 && strcmp(given->items[0], "sh") == 0 &&
        strcmp(given->items[1], "-c") == 0)
        return line_command(self, given->items[2]);

    whittle_command command = { .arguments = whittle_map_arguments(arena, &self->input, given),
                                .environment = whittle_tool_environment(arena) };
    whittle_strings *words = &command.arguments;
    for (; words->count > 1 && words->items[0][strcspn(words->items[0], "=/")] == '=';
         words->items++, words->capacity = --words->count)
        WHITTLE_PUSH(arena, &command.environment, words->items[0]);

    /* After a crash, clang would run again to write a reproducer. */
    const char *name = words->count ? whittle_path_base(words->items[0]) : "";
    if (whittle_pattern_find(arena, self->batch->clang, whittle_text_of(name), NULL) &&
        !whittle_strings_contain(words, "-cc1"))
        WHITTLE_PUSH(arena, words, "-fno-crash-diagnostics");
    return command;
}

static whittle_status sort_crash(sorting *self)
{
    const whittle_batch *batch = self->batch;
    whittle_command command = crash_command(self);
    whittle_outcome outcome, again;
    whittle_signature signature, placed;
    WHITTLE_TRY(run(self, &command, &outcome));

    bool crashed = whittle_signature_extract(self->arena, batch->rules, &outcome, &signature);
    bool wanted = !batch->match ||
                  whittle_pattern_find(self->arena, batch->match, outcome.err, NULL) ||
                  whittle_pattern_find(self->arena, batch->match, outcome.out, NULL);
    if (was_stopped(&outcome) || !wanted || (!crashed && !batch->match))
        return settle_by(self, &outcome);
    if (!crashed)
        return fail_with(self, self->settings.match, true);

    if (signature.wants_fault) {
        command.locate_faults = true;
        WHITTLE_TRY(run(self, &command, &again));
        if (whittle_signature_extract(self->arena, batch->rules, &again, &placed))
            signature = placed;
    }
    return fail_with(self, signature.text, signature.weak);
}

/* WHITTLE_ERR_UNINTERESTING if the oracle sees no failure. */
static whittle_status consult(sorting *self, const whittle_mode *mode)
{
    whittle_finding finding = { 0 };
    whittle_oracle *oracle;
    whittle_status status =
        whittle_mode_open(mode, self->arena, self->batch->model.runner, &self->settings,
                          &self->input, &finding, &oracle, self->error);
    if (status == WHITTLE_ERR_ARGUMENT || status == WHITTLE_ERR_LIMIT)
        return settle(self, WHITTLE_FILE_UNUSABLE, self->error->message);
    WHITTLE_TRY(status);

    /* Any number of bugs make a program crash or print nonsense. */
    bool telling =
        strcmp(finding.failure, "build-crash") == 0 || strcmp(finding.failure, "build-error") == 0;
    return fail_with(self, finding.signature, finding.weak || !telling);
}

static whittle_status run_side(sorting *self, const char *line, whittle_outcome *out)
{
    whittle_command command = line_command(self, line);
    command.built_cpu_limit = self->settings.timeout > 0 ? self->settings.timeout : PROGRAM_SECONDS;
    return run(self, &command, out);
}

/* What the built program printed on standard error, without the compiler's warnings. */
static whittle_text program_errors(const whittle_outcome *outcome)
{
    WHITTLE_EACH (exec, &outcome->execs)
        if (exec->built && exec->err_offset <= outcome->err.size)
            return (whittle_text){ outcome->err.bytes + exec->err_offset,
                                   outcome->err.size - exec->err_offset };
    return (whittle_text){ "", 0 };
}

static whittle_status sort_release(sorting *self)
{
    whittle_input untouched = self->input;
    whittle_outcome debug, release;

    /* Generated programs often loop for ever, and that is no finding. */
    WHITTLE_TRY(run_side(self, self->settings.debug, &debug));
    if (was_stopped(&debug))
        return settle_by(self, &debug);
    WHITTLE_TRY(run_side(self, self->settings.release, &release));
    bool works = succeeded(&debug) && succeeded(&release);
    if ((works && whittle_text_equal(debug.out, release.out) &&
         whittle_text_equal(program_errors(&debug), program_errors(&release))) ||
        (!succeeded(&debug) && !succeeded(&release)))
        return settle_by(self, &debug);

    self->input = untouched;
    whittle_status status = consult(self, &whittle_release_mode);
    if (status != WHITTLE_ERR_UNINTERESTING)
        return status;
    return works ? settle(self, WHITTLE_FILE_OK, "")
                 : settle(self, WHITTLE_FILE_REJECTED, self->error->message);
}

static whittle_status sort_kernel(sorting *self)
{
    whittle_status status = consult(self, &whittle_kernel_mode);
    if (status != WHITTLE_ERR_UNINTERESTING)
        return status;
    const char *why = self->error->message;
    if (whittle_starts_with(why, "both sides build"))
        return settle(self, WHITTLE_FILE_OK, why);
    return settle(self,
                  strstr(why, "does not end within") ? WHITTLE_FILE_TIMEOUT : WHITTLE_FILE_REJECTED,
                  why);
}

static whittle_status sort_script(sorting *self)
{
    whittle_outcome outcome;
    WHITTLE_TRY(whittle_batch_script_try(self->arena, self->batch->model.runner, &self->settings,
                                         &self->input, self->time_limit, false, &outcome,
                                         self->error));
    WHITTLE_TRY(check_ending(self, &outcome));
    if (succeeded(&outcome))
        return fail_with(self, "", true);
    return was_stopped(&outcome) ? settle_by(self, &outcome) : settle(self, WHITTLE_FILE_OK, "");
}

/* A failed fork or a killed process is tried again, and is never taken for the file's doing. */
static whittle_status sort_patiently(sorting *self)
{
    static whittle_status (*const sorters[])(sorting *) = {
        [WHITTLE_INVESTIGATE_CRASH] = sort_crash,
        [WHITTLE_INVESTIGATE_RELEASE] = sort_release,
        [WHITTLE_INVESTIGATE_KERNEL] = sort_kernel,
        [WHITTLE_INVESTIGATE_OTHER] = sort_script,
    };
    for (int tries = 1;; tries++) {
        self->killed = false;
        whittle_status status = sorters[self->batch->model.kind](self);
        if (whittle_runner_cancelled(self->batch->model.runner))
            return whittle_fail(self->error, WHITTLE_ERR_CANCELLED, "cancelled");
        if (status != WHITTLE_ERR_SYSTEM)
            return status;
        if (tries == TRIES)
            return self->killed ? settle(self, WHITTLE_FILE_UNUSABLE, self->error->message)
                                : status;
        usleep((useconds_t)FIRST_WAIT_MICROSECONDS << (tries - 1));
    }
}

/* Source may hold a stray NUL, but not a sprinkling of control codes. */
static bool looks_binary(whittle_text text)
{
    size_t seen = WHITTLE_MIN(text.size, 4096), controls = 0;
    for (size_t i = 0; i < seen; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        controls += byte < '\t' || (byte > '\r' && byte < ' ');
    }
    return controls >= 3 && controls * 20 > seen;
}

/* Names are left out, so that two copies of a file are reduced once. */
static whittle_id hash_content(const sorting *self)
{
    whittle_fileset all = { 0 };
    whittle_text launch = { "", 0 };
    whittle_error ignored;
    if (self->settings.launch)
        whittle_file_read(self->arena, self->settings.launch, &launch, &ignored);
    WHITTLE_PUSH(self->arena, &all, (whittle_file){ "", launch });
    WHITTLE_EACH (file, &self->input.files)
        WHITTLE_PUSH(self->arena, &all, (whittle_file){ "", file->text });
    whittle_fileset extras;
    whittle_load_rest(self->arena, &self->input.extras, &extras, &ignored);
    WHITTLE_EACH (file, &extras)
        WHITTLE_PUSH(self->arena, &all, *file);
    whittle_hash hash = whittle_fileset_hash(&all);
    return whittle_id_of((whittle_text){ (const char *)&hash, sizeof hash });
}

/* Leaves the status pending if the file can be run. */
static whittle_status gather(sorting *self, const char *file)
{
    whittle_investigation job = whittle_batch_job(self->batch, self->arena, file);
    whittle_strings named;
    char reason[128];
    self->record = (whittle_record){ .file = file, .signature = "", .detail = "" };
    if (access(file, R_OK) != 0)
        return settle(self, WHITTLE_FILE_UNREADABLE, strerror_r(errno, reason, sizeof reason));
    if (!whittle_path_is_file(file))
        return settle(self, WHITTLE_FILE_UNREADABLE, "not a regular file");

    whittle_status status = whittle_investigation_gather(self->arena, &job, &self->settings,
                                                         &self->input, &named, self->error);
    if (status == WHITTLE_ERR_MEMORY)
        return status;
    const whittle_file *own =
        status == WHITTLE_OK ? whittle_fileset_find(&self->input.files, named.items[0]) : NULL;
    if (own ? looks_binary(own->text) : whittle_path_is_product(file))
        return settle(self, WHITTLE_FILE_BINARY, "");
    if (status != WHITTLE_OK)
        return settle(self, WHITTLE_FILE_UNUSABLE, self->error->message);

    double timeout = self->settings.timeout;
    self->record.content = hash_content(self);
    self->record.bytes = whittle_fileset_bytes(&self->input.files);
    self->record.timeout = (uint64_t)(timeout * 1000);
    self->time_limit = timeout > 0 ? timeout : 60 + 30 * (double)self->record.bytes / 1e6;
    return WHITTLE_OK;
}

static bool still_holds(const whittle_record *earlier, const whittle_record *now)
{
    if (now->status != WHITTLE_FILE_PENDING)
        return earlier->status == now->status && strcmp(earlier->detail, now->detail) == 0;
    return earlier->status != WHITTLE_FILE_PENDING && earlier->status < WHITTLE_FILE_UNREADABLE &&
           earlier->content == now->content &&
           (earlier->status != WHITTLE_FILE_TIMEOUT || earlier->timeout == now->timeout);
}

whittle_status whittle_sort_file(whittle_batch *batch, whittle_arena *arena,
                                 const whittle_record *earlier, bool only_check,
                                 whittle_error *error)
{
    sorting self = { batch, arena, error };
    WHITTLE_TRY(gather(&self, earlier->file));
    if (still_holds(earlier, &self.record))
        return WHITTLE_OK;

    /* What is no longer true is struck out first, so that nothing is planned on it meanwhile. */
    bool runs = self.record.status == WHITTLE_FILE_PENDING;
    self.record.generation = earlier->generation + 1;
    if (!runs || earlier->status != WHITTLE_FILE_PENDING)
        WHITTLE_TRY(whittle_ledger_append(&batch->ledger, arena, &self.record, error));
    if (!runs || only_check)
        return WHITTLE_OK;
    WHITTLE_TRY(sort_patiently(&self));
    self.record.generation++;
    return whittle_ledger_append(&batch->ledger, arena, &self.record, error);
}

static whittle_status rehearse(sorting *self, whittle_execs *out)
{
    const whittle_oracle_settings *settings = &self->settings;
    whittle_command commands[2];
    size_t count = 0;
    if (self->batch->model.kind == WHITTLE_INVESTIGATE_CRASH) {
        commands[count++] = crash_command(self);
    } else if (self->batch->model.kind == WHITTLE_INVESTIGATE_RELEASE) {
        commands[count++] = line_command(self, settings->debug);
        commands[count++] = line_command(self, settings->release);
    }
    for (size_t i = 0; i < WHITTLE_MAX(count, 1); i++) {
        whittle_outcome outcome = { 0 };
        whittle_status status =
            count ? run(self, &commands[i], &outcome)
                  : whittle_batch_script_try(self->arena, self->batch->model.runner, settings,
                                             &self->input, self->time_limit, true, &outcome,
                                             self->error);
        if (status != WHITTLE_OK && !self->killed)
            return status;
        WHITTLE_EACH (exec, &outcome.execs)
            WHITTLE_PUSH(self->arena, out, *exec);
    }
    return WHITTLE_OK;
}

whittle_status whittle_sort_rehearse(const whittle_batch *batch, whittle_arena *arena,
                                     const whittle_strings *files, whittle_execs *out,
                                     whittle_error *error)
{
    WHITTLE_EACH (file, files) {
        sorting self = { batch, whittle_arena_new(arena), error, .watch = true };
        WHITTLE_TRY(gather(&self, *file));
        if (self.record.status != WHITTLE_FILE_PENDING) {
            whittle_arena_free(self.arena);
            continue;
        }
        WHITTLE_EACH (source, &self.input.files)
            source->text = whittle_text_of("int main(void) { return 0; }\n");
        self.time_limit = WHITTLE_MIN(self.time_limit, PROGRAM_SECONDS);
        return rehearse(&self, out);
    }
    return WHITTLE_OK;
}
