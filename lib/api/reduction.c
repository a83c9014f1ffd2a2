/* A run with the caller's own test: a script, a shell line or a callback.
 *
 * Nothing on disk changes until the test has shown that it is worth running: it must accept the
 * original, and refuse the same files emptied. Then come the backup and the engine. */
#include "api/reducer.h"

#include "api/explain.h"
#include "base/fs.h"
#include "tester/callback.h"
#include "tester/script.h"
#include "workspace/workspace.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_DESCRIPTORS = 16 /* where a program's logs are */
};

typedef struct reduction {
    whittle_reducer *reducer;
    const whittle_request *request;
    whittle_arena *arena;
    whittle_error *error;

    whittle_layout layout;
    WHITTLE_LIST(struct stat) logs;
    whittle_input input;
    whittle_workspace *workspace; /* NULL unless in place */
    whittle_runner *runner;       /* NULL for a callback */
    whittle_oracle *oracle;
    whittle_tester *tester;
    whittle_trial first;
} reduction;

static whittle_answer ask_callback(void *context, whittle_arena *arena,
                                   const whittle_fileset *files)
{
    const whittle_request *request = context;
    (void)arena;
    whittle_judgement judgement = request->judge(request->judge_context, whittle_files_of(files));
    if (judgement == WHITTLE_INTERESTING)
        return WHITTLE_ANSWER_YES;
    return judgement == WHITTLE_NOT_INTERESTING ? WHITTLE_ANSWER_NO : WHITTLE_ANSWER_UNKNOWN;
}

/* Runs on the tester's threads, so mkdir() is what hands out the numbers. */
static whittle_status save_also_interesting(void *context, whittle_arena *arena,
                                            const whittle_fileset *files, whittle_error *error)
{
    const char *folder;
    (void)context;
    for (unsigned number = 1;; number++) {
        folder = whittle_format(arena, "whittle-extra-%04u", number);
        if (mkdir(folder, 0777) == 0)
            break;
        if (errno != EEXIST)
            return whittle_fail_errno(error, "cannot make the folder %s", folder);
    }
    WHITTLE_EACH (file, files)
        WHITTLE_TRY(whittle_file_write(whittle_path_join(arena, folder, file->name), file->text,
                                       file->mode, error));
    return WHITTLE_OK;
}

static whittle_status open_oracle(reduction *run, whittle_oracle **out)
{
    const whittle_request *request = run->request;

    if (request->method == WHITTLE_METHOD_CALLBACK) {
        *out = whittle_callback_open(run->arena, ask_callback, &run->reducer->request,
                                     request->concurrent);
        return WHITTLE_OK;
    }
    whittle_script_options options = {
        .path = request->method == WHITTLE_METHOD_SCRIPT ? request->test : NULL,
        .line = request->method == WHITTLE_METHOD_COMMAND ? request->test : NULL,
        .input = &run->input,
        .also_interesting = (int)request->also_interesting,
        .on_also_interesting = request->also_interesting > 0 ? save_also_interesting : NULL,
    };
    return whittle_script_open(run->arena, &options, out, run->error);
}

/* In `nohup whittle ./test.sh .`, nohup.out is no input, and its growth is no edit. */
static bool is_own_log(void *context, const char *path, bool is_folder)
{
    const reduction *run = context;
    struct stat about;
    if (is_folder || stat(path, &about) != 0)
        return false;
    WHITTLE_EACH (log, &run->logs)
        if (log->st_dev == about.st_dev && log->st_ino == about.st_ino)
            return true;
    return false;
}

/* The files that this process has open for writing alone. They are found by name, since the
 * descriptors belong to the host and its other threads. */
static void find_own_logs(reduction *run)
{
    for (int file = STDOUT_FILENO; file < FIRST_DESCRIPTORS; file++) {
        const char *path = whittle_format(run->arena, "/proc/self/fd/%d", file);
        struct stat link, about;
        if (lstat(path, &link) == 0 && !(link.st_mode & S_IRUSR) && stat(path, &about) == 0)
            WHITTLE_PUSH(run->arena, &run->logs, about);
    }
}

static whittle_status load(reduction *run)
{
    /* Nor may that command reduce the test. */
    const char *script = run->request->method == WHITTLE_METHOD_SCRIPT
                             ? whittle_path_real(run->arena, run->request->test)
                             : NULL;

    whittle_selection selection = whittle_layout_select(run->arena, &run->layout, script);
    selection.sources = run->request->sources;
    selection.skip = is_own_log;
    selection.context = run;
    run->input.own_test = true;
    WHITTLE_TRY(whittle_input_load(run->arena, &selection, &run->input, run->error));
    return whittle_load_check(&run->input.files, run->error);
}

static whittle_status try_original(reduction *run)
{
    if (!run->oracle)
        WHITTLE_TRY(open_oracle(run, &run->oracle));

    whittle_tester_options options = { .oracle = run->oracle,
                                       .runner = run->runner,
                                       .jobs = whittle_reducer_jobs(run->reducer, run->arena),
                                       .timeout = run->request->oracle.timeout,
                                       .max_seconds = run->request->max_seconds,
                                       .max_tests = (size_t)run->request->max_tests,
                                       .cancelled = &run->reducer->cancelled };
    WHITTLE_TRY(whittle_tester_new(run->arena, &options, &run->tester, run->error));
    return whittle_tester_begin(run->tester, run->arena, &run->input.files, &run->first,
                                run->error);
}

static whittle_status try_emptied(reduction *run, whittle_answer *answer)
{
    whittle_fileset *emptied = WHITTLE_NEW(run->arena, whittle_fileset);
    WHITTLE_EACH (file, &run->input.files)
        WHITTLE_PUSH(run->arena, emptied, (whittle_file){ file->name, { "", 0 }, file->mode });

    /* A machine that stalls for a moment must not let a useless test empty the user's files. */
    for (int tries = 0; tries < 3; tries++) {
        WHITTLE_TRY(whittle_tester_ask(run->tester, emptied, answer, run->error));
        if (*answer == WHITTLE_ANSWER_YES || *answer == WHITTLE_ANSWER_NO)
            break;
    }
    return WHITTLE_OK;
}

static whittle_status check_test(reduction *run)
{
    const whittle_request *request = run->request;
    whittle_test_case test = {
        .script = request->method == WHITTLE_METHOD_SCRIPT ? request->test : NULL,
        .line = request->method == WHITTLE_METHOD_COMMAND ? request->test : NULL,
        .input = &run->input,
        .places = &run->layout.places,
    };
    whittle_answer answer;

    whittle_status status = try_original(run);
    if (status == WHITTLE_ERR_ARGUMENT)
        return whittle_explain_unstartable(run->arena, &test, run->error);
    if (status != WHITTLE_OK || request->skip_checks)
        return status;
    if (run->first.answer != WHITTLE_ANSWER_YES)
        return whittle_explain_refusal(run->arena, &test, &run->first, run->error);
    WHITTLE_TRY(try_emptied(run, &answer));
    return answer == WHITTLE_ANSWER_YES ? whittle_explain_vacuous(run->arena, &test, run->error)
                                        : WHITTLE_OK;
}

static bool is_complaint(whittle_status status)
{
    return status == WHITTLE_ERR_UNINTERESTING || status == WHITTLE_ERR_VACUOUS;
}

/* For sub/a.c, C-Vise's tests expect sub/a.c and C-Reduce's expect a.c. */
static whittle_status check_either_layout(reduction *run)
{
    whittle_status first = check_test(run);
    bool refused =
        first == WHITTLE_OK ? run->first.answer != WHITTLE_ANSWER_YES : is_complaint(first);
    if (!refused || !run->runner)
        return first;

    whittle_places nested = run->layout.places;
    nested.items = whittle_arena_copy(run->arena, nested.items, nested.count, sizeof *nested.items);
    if (!whittle_layout_flatten(&run->layout))
        return first;

    const char *complaint = whittle_format(run->arena, "%s", run->error->message);
    WHITTLE_TRY(load(run));
    whittle_status second = check_test(run);
    if (is_complaint(second))
        return whittle_fail(run->error, first, "%s", complaint);
    if (second != WHITTLE_OK || run->first.answer == WHITTLE_ANSWER_YES)
        return second;

    /* With the checks skipped, and no sign of what the test expects. */
    run->layout.places = nested;
    return load(run);
}

static whittle_status on_best(void *context, const whittle_fileset *best, whittle_error *error)
{
    reduction *run = context;
    whittle_results_set_best(&run->reducer->results, best);
    if (run->workspace)
        WHITTLE_TRY(whittle_workspace_save(run->workspace, best, false, error));
    whittle_reducer_tell_best(run->reducer);
    return WHITTLE_OK;
}

static void record(const reduction *run, const whittle_engine_progress *progress)
{
    whittle_results *results = &run->reducer->results;
    whittle_results_set_progress(results, progress);
    results->tests = whittle_tester_tests(run->tester);
    results->rate_before = whittle_tester_rate_before(run->tester);
    results->rate = whittle_tester_rate(run->tester);
}

static void on_progress(void *context, const whittle_engine_progress *progress)
{
    const reduction *run = context;
    record(run, progress);
    whittle_reducer_tell_progress(run->reducer);
}

static whittle_status prepare(reduction *run)
{
    const whittle_request *request = run->request;
    whittle_results *results = &run->reducer->results;
    whittle_strings notes = { 0 };

    WHITTLE_TRY(whittle_layout_plan(run->arena, &request->paths, &request->extras, &run->layout,
                                    run->error));
    if (request->in_place)
        WHITTLE_TRY(
            whittle_workspace_open(run->arena, &run->layout.places, &run->workspace, run->error));
    find_own_logs(run);
    WHITTLE_TRY(load(run));

    whittle_arena *counting = whittle_arena_new(run->arena);
    results->tokens_before = whittle_fileset_tokens(counting, &run->input.files);
    results->progress.tokens = results->tokens_before;
    results->bytes_before = whittle_fileset_bytes(&run->input.files);
    whittle_arena_free(counting);
    whittle_reducer_tell_progress(run->reducer);

    if (request->method != WHITTLE_METHOD_CALLBACK)
        WHITTLE_TRY(whittle_reducer_start_runner(run->reducer, run->arena, &run->runner));
    WHITTLE_TRY(check_either_layout(run));
    if (run->first.answer == WHITTLE_ANSWER_YES)
        whittle_results_set_best(results, &run->input.files);

    if (run->workspace)
        WHITTLE_TRY(whittle_workspace_begin(run->workspace, &run->input.files, !request->no_backup,
                                            &notes, run->error));
    WHITTLE_EACH (note, &notes)
        whittle_reducer_tell_note(run->reducer, *note);
    return WHITTLE_OK;
}

static whittle_status search(reduction *run)
{
    whittle_results *results = &run->reducer->results;
    whittle_engine_progress progress = { .tokens = results->tokens_before };
    whittle_engine_job job = { .settings = &run->request->engine,
                               .files = &run->input.files,
                               .input = &run->input,
                               .execs = &run->first.outcome.execs,
                               .tester = run->tester,
                               .runner = run->runner,
                               .on_best = on_best,
                               .on_progress = on_progress,
                               .context = run };

    WHITTLE_EACH (source, &run->request->sources)
        WHITTLE_PUSH(run->arena, &job.named, source->name);
    WHITTLE_EACH (place, &run->layout.places)
        if (!place->is_folder)
            WHITTLE_PUSH(run->arena, &job.named, place->name);

    results->stage = "reducing";
    on_progress(run, &progress);
    whittle_status status = whittle_engine_run(run->arena, &job, &progress, run->error);
    record(run, &progress);
    results->budget_spent = status == WHITTLE_OK && whittle_tester_spent(run->tester);
    return status;
}

whittle_status whittle_reducer_reduce(whittle_reducer *reducer, whittle_arena *arena)
{
    const whittle_request *request = &reducer->request;
    if (request->paths.count == 0 && (request->in_place || request->sources.count == 0))
        return whittle_fail(&reducer->error, WHITTLE_ERR_ARGUMENT, "the reducer has no %s",
                            request->in_place ? "path to reduce in place" : "input");

    /* Not on the stack: the tester's threads may read it until the arena is freed. */
    reduction *run = WHITTLE_NEW(arena, reduction);
    *run = (reduction){ reducer, request, arena, &reducer->error };
    WHITTLE_TRY(prepare(run));
    WHITTLE_TRY(search(run));

    if (!reducer->results.best_arena)
        return whittle_fail(run->error, WHITTLE_ERR_UNINTERESTING,
                            "the test accepted neither the original nor any candidate");
    if (!run->workspace)
        return WHITTLE_OK;
    return whittle_workspace_save(run->workspace, &reducer->results.best, true, run->error);
}
