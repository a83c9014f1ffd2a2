/* The output folder's side of an investigation: claiming it, keeping it up to date, and carrying on
 * from what an earlier run left there. */
#include "driver/investigator.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/shell.h"

void whittle_investigator_tell(whittle_investigator *job)
{
    whittle_investigation_result *out = job->out;
    out->seconds = job->output.earlier.seconds + whittle_now() - job->started;
    out->tests = job->other_tests + (job->tester ? whittle_tester_tests(job->tester) : 0);
    if (job->asked->on_progress)
        job->asked->on_progress(job->asked->context, out);
}

/* The commands and the sources. Extras are left out, since a log that grows in the project's
 * folder is one; a resumed result is tested again in any case. */
static whittle_hash key_of(const whittle_investigator *job)
{
    const whittle_oracle_settings *settings = &job->settings;
    const char *given[] = { whittle_shell_join(job->arena, &settings->command),
                            settings->match,
                            settings->debug,
                            settings->release,
                            settings->debug_device,
                            settings->release_device,
                            whittle_format(job->arena, "%d %d %a", job->asked->kind,
                                           settings->diagnose_only, settings->tolerance) };
    whittle_fileset all = { 0 };
    for (size_t i = 0; i < WHITTLE_COUNT(given); i++)
        WHITTLE_PUSH(job->arena, &all,
                     (whittle_file){ "", whittle_text_of(given[i] ? given[i] : "") });
    WHITTLE_EACH (file, &job->input->files)
        WHITTLE_PUSH(job->arena, &all, *file);

    return whittle_fileset_hash(&all);
}

whittle_status whittle_investigator_claim(whittle_investigator *job, whittle_error *error)
{
    whittle_output_request request = { job->folder,
                                       job->asked->output ? job->asked->output : "whittle-out",
                                       job->asked->exact_output, key_of(job) };
    const char *path = whittle_path_absolute(job->arena, job->folder, request.name);
    if (request.exact && !job->asked->files.count && whittle_path_below(path, job->input->root))
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "the output folder %s holds the input",
                            request.name);
    WHITTLE_TRY(whittle_output_claim(job->held, &request, &job->output, error));
    job->out->folder = whittle_format(job->arena, "%s", job->output.shown);
    job->out->resumed = job->output.resumed;
    job->other_tests = job->output.earlier.tests;
    WHITTLE_EACH (point, &job->output.earlier.history)
        WHITTLE_PUSH(job->arena, &job->out->history, *point);
    return WHITTLE_OK;
}

whittle_status whittle_investigator_leave_attachments(whittle_investigator *job,
                                                      whittle_error *error)
{
    const whittle_fileset *files = &job->out->finding.attachments;
    const char *reason = whittle_format(job->arena, "%s", error->message);
    WHITTLE_TRY(whittle_investigator_claim(job, error));
    WHITTLE_TRY(whittle_output_update(job->held, &job->output, NULL, files, error));
    WHITTLE_TRY(whittle_output_record(job->held, &job->output,
                                      &(whittle_output_state){ .finished = true }, error));
    return whittle_fail(error, WHITTLE_ERR_UNINTERESTING, "%s\nSee %s/%s.", reason,
                        job->output.shown, files->items[0].name);
}

static whittle_status record(const whittle_investigator *job, whittle_arena *scratch,
                             whittle_error *error)
{
    const whittle_investigation_result *out = job->out;
    whittle_output_state state = { out->finished, out->tests, out->seconds, out->history };
    return whittle_output_record(scratch, &job->output, &state, error);
}

whittle_status whittle_investigator_report(whittle_investigator *job, whittle_error *error)
{
    const whittle_investigation_result *out = job->out;
    whittle_arena *scratch = whittle_arena_new(job->held);
    whittle_investigator_tell(job);
    whittle_report report = {
        .finding = &out->finding,
        .files = &out->best,
        .extras = &job->input->extras,
        .root = job->input->root,
        .scratch = whittle_path_folder(scratch, whittle_runner_folder(job->runner)),
        .finished = out->finished,
        .tokens_before = out->tokens_before,
        .tokens_after = out->tokens_after,
        .bytes_before = out->bytes_before,
        .bytes_after = out->bytes_after,
        .tests = out->tests,
        .seconds = out->seconds,
        .history = out->history,
    };
    WHITTLE_TRY(whittle_output_report(scratch, &job->output, &report, error));
    WHITTLE_TRY(record(job, scratch, error));
    whittle_arena_free(scratch);
    return WHITTLE_OK;
}

whittle_status whittle_investigator_keep(whittle_investigator *job, const whittle_fileset *written,
                                         const whittle_fileset *best, whittle_error *error)
{
    whittle_investigation_result *out = job->out;
    whittle_arena *fresh = whittle_arena_new(job->arena), *scratch = whittle_arena_new(job->held);
    whittle_fileset copy = whittle_fileset_copy(fresh, best);
    WHITTLE_TRY(whittle_output_save(scratch, &job->output, best, error));
    WHITTLE_TRY(whittle_output_update(scratch, &job->output, written, best, error));
    out->best = copy;
    whittle_arena_free(job->best_arena);
    job->best_arena = fresh;

    out->tokens_after = whittle_fileset_tokens(scratch, &copy);
    out->bytes_after = whittle_fileset_bytes(&copy);
    whittle_investigator_tell(job);
    WHITTLE_PUSH(job->arena, &out->history,
                 (whittle_history_point){ out->tests, out->tokens_after });
    WHITTLE_TRY(record(job, scratch, error));
    whittle_arena_free(scratch);
    return WHITTLE_OK;
}

static whittle_status still_fails(whittle_investigator *job, const whittle_fileset *files,
                                  bool *fails, whittle_error *error)
{
    whittle_answer answer = WHITTLE_ANSWER_NO;
    if (files->count)
        WHITTLE_TRY(whittle_tester_ask(job->tester, files, &answer, error));
    *fails = answer == WHITTLE_ANSWER_YES;
    return *fails ? whittle_tester_confirm(job->tester, files, fails, error) : WHITTLE_OK;
}

whittle_status whittle_investigator_resume(whittle_investigator *job, whittle_error *error)
{
    whittle_arena *scratch = whittle_arena_new(job->held);
    whittle_fileset saved, present;
    WHITTLE_TRY(
        whittle_output_load(scratch, &job->output, &job->input->files, &saved, &present, error));
    const whittle_fileset *choices[] = { &present, &saved, &job->input->files };
    size_t choice = 0;
    for (bool fails; choice < 2; choice++) {
        WHITTLE_TRY(still_fails(job, choices[choice], &fails, error));
        if (fails)
            break;
    }
    WHITTLE_TRY(whittle_investigator_keep(job, &present, choices[choice], error));
    whittle_arena_free(scratch);
    return WHITTLE_OK;
}
