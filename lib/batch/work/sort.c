/* Each file is gathered as for a reduction and shown to the mode, so that it fails here as it will
 * there. */
#include "batch/work/sort.h"

#include "base/fs.h"
#include "batch/fuzzers.h"
#include "batch/script.h"
#include "cmdline/words.h"
#include "input/load.h"
#include "input/used.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    REHEARSAL_SECONDS = 10,
    MOST_DETAIL = 400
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

static whittle_status look_at(sorting *self, const whittle_oracle_settings *settings,
                              whittle_first_look *look)
{
    const whittle_driver_request *model = &self->batch->model;
    const whittle_mode *mode = whittle_driver_mode(model->kind);
    whittle_input *input = whittle_arena_copy(self->arena, &self->input, 1, sizeof *input);
    *look = (whittle_first_look){ .time_limit = self->time_limit, .watch = self->watch };
    self->killed = false;
    WHITTLE_TRY(mode ? whittle_mode_look(mode, self->arena, model->runner, settings, input, look,
                                         self->error)
                     : whittle_batch_script_look(self->arena, model->runner, settings, input, look,
                                                 self->error));

    const whittle_outcome *outcome = &look->outcome;
    self->killed = whittle_outcome_killed(outcome);
    if (self->killed)
        return whittle_fail(self->error, WHITTLE_ERR_SYSTEM, "%s",
                            whittle_outcome_describe(self->arena, outcome));
    return WHITTLE_OK;
}

static whittle_status record_failure(sorting *self, whittle_first_look *look)
{
    /* A pattern picks the files. Where they crash, each is known by its own crash. */
    if (self->settings.match) {
        whittle_oracle_settings plain = self->settings;
        whittle_first_look again;
        plain.match = NULL;
        WHITTLE_TRY(look_at(self, &plain, &again));
        if (again.triage == WHITTLE_TRIAGE_FAILS)
            *look = again;
    }

    /* Any number of bugs make a program crash or print nonsense. */
    bool of_a_tool = look->kind == WHITTLE_FAILURE_CRASH ||
                     look->kind == WHITTLE_FAILURE_BUILD_CRASH ||
                     look->kind == WHITTLE_FAILURE_BUILD_ERROR;
    self->record.signature = look->finding.signature;
    self->record.weak = look->finding.weak || !of_a_tool;
    return settle(self, WHITTLE_FILE_FAILED, "");
}

static whittle_status sort_once(sorting *self)
{
    whittle_first_look look;
    whittle_status status = look_at(self, &self->settings, &look);
    if (status == WHITTLE_ERR_ARGUMENT || status == WHITTLE_ERR_LIMIT)
        return settle(self, WHITTLE_FILE_UNUSABLE, self->error->message);
    WHITTLE_TRY(status);
    if (look.triage == WHITTLE_TRIAGE_FAILS)
        return record_failure(self, &look);
    if (look.triage == WHITTLE_TRIAGE_WORKS)
        return settle(self, WHITTLE_FILE_OK, "");
    return settle(self,
                  look.triage == WHITTLE_TRIAGE_TIMED_OUT ? WHITTLE_FILE_TIMEOUT
                                                          : WHITTLE_FILE_REJECTED,
                  look.reason);
}

/* A failed fork or a killed process is tried again, and is never taken for the file's doing. */
static whittle_status sort_with_retries(sorting *self)
{
    for (int retry = 0;; retry++) {
        whittle_status status = sort_once(self);
        if (whittle_runner_cancelled(self->batch->model.runner))
            return whittle_fail(self->error, WHITTLE_ERR_CANCELLED, "cancelled");
        if (status != WHITTLE_ERR_SYSTEM)
            return status;
        if (retry == WHITTLE_MACHINE_RETRIES)
            return self->killed ? settle(self, WHITTLE_FILE_UNUSABLE, self->error->message)
                                : status;
        usleep((useconds_t)(1e6 * whittle_retry_seconds(retry)));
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
    WHITTLE_PUSH(self->arena, &all, (whittle_file){ .name = "", .text = launch });
    WHITTLE_EACH (file, &self->input.files)
        WHITTLE_PUSH(self->arena, &all, (whittle_file){ .name = "", .text = file->text });
    whittle_fileset extras;
    whittle_load_rest(self->arena, &self->input.extras, &extras, &ignored);
    WHITTLE_APPEND(self->arena, &all, &extras);
    whittle_hash hash = whittle_fileset_hash(&all);
    return whittle_id_of((whittle_text){ (const char *)&hash, sizeof hash });
}

/* Leaves the status pending if the file can be run. */
static whittle_status gather(sorting *self, const char *file)
{
    whittle_driver_request job = whittle_batch_job(self->batch, self->arena, file);
    whittle_strings named;
    char reason[128];
    self->record = (whittle_record){ .file = file, .signature = "", .detail = "" };
    if (access(file, R_OK) != 0)
        return settle(self, WHITTLE_FILE_UNREADABLE, strerror_r(errno, reason, sizeof reason));
    if (!whittle_path_is_file(file))
        return settle(self, WHITTLE_FILE_UNREADABLE, "not a regular file");

    whittle_status status = whittle_driver_gather(self->arena, &job, &self->settings, &self->input,
                                                  &named, self->error);
    if (status == WHITTLE_ERR_MEMORY)
        return status;
    const whittle_file *own =
        status == WHITTLE_OK ? whittle_fileset_find(&self->input.files, named.items[0]) : NULL;
    /* What a fuzzer has found is worth a run, whatever it looks like. */
    if (!whittle_path_is_finding(file) &&
        (own ? looks_binary(own->text) : whittle_path_is_product(file)))
        return settle(self, WHITTLE_FILE_BINARY, "");
    if (status != WHITTLE_OK)
        return settle(self, WHITTLE_FILE_UNUSABLE, self->error->message);

    double timeout = self->settings.timeout;
    self->record.content = hash_content(self);
    self->record.bytes = whittle_fileset_bytes(&self->input.files);
    self->record.timeout = (uint64_t)(timeout * 1000);
    self->time_limit = timeout > 0 ? timeout : whittle_first_run_seconds(&self->input.files);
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
    sorting self = { .batch = batch, .arena = arena, .error = error };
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
    WHITTLE_TRY(sort_with_retries(&self));
    self.record.generation++;
    return whittle_ledger_append(&batch->ledger, arena, &self.record, error);
}

whittle_status whittle_sort_rehearse(const whittle_batch *batch, whittle_arena *arena,
                                     const whittle_strings *files, whittle_execs *out,
                                     whittle_error *error)
{
    WHITTLE_EACH (file, files) {
        sorting self = {
            .batch = batch, .arena = whittle_arena_new(arena), .error = error, .watch = true
        };
        WHITTLE_TRY(gather(&self, *file));
        if (self.record.status != WHITTLE_FILE_PENDING) {
            whittle_arena_free(self.arena);
            continue;
        }
        WHITTLE_EACH (source, &self.input.files)
            source->text = whittle_text_of("int main(void) { return 0; }\n");
        self.time_limit = WHITTLE_MIN(self.time_limit, REHEARSAL_SECONDS);
        whittle_input_trace(self.arena, batch->model.runner, &self.input);
        whittle_first_look look;
        whittle_status status = look_at(&self, &self.settings, &look);
        *out = look.execs;

        /* A script may turn a file down by its size. */
        if (status == WHITTLE_OK && look.triage == WHITTLE_TRIAGE_WORKS &&
            !whittle_input_was_read(self.arena, &self.input,
                                    batch->model.kind == WHITTLE_ORACLE_OWN))
            return whittle_fail(error, WHITTLE_ERR_VACUOUS,
                                "the command does not read its input: it never opened %s%s\n%s\n"
                                "Put {} where the file goes, or `< {}` in a line for sh -c. --name "
                                "sets the name of a file that has no ending.",
                                *file,
                                whittle_path_is_nameless(*file)
                                    ? whittle_format(self.arena, ", which it got as %s",
                                                     self.input.files.items[0].name)
                                    : "",
                                batch->description);
        return self.killed ? WHITTLE_OK : status;
    }
    return WHITTLE_OK;
}
