/* A run with the user's own test: a script, a shell line or a callback.
 *
 * Nothing on disk changes until the test has shown that it is worth running: it must accept the
 * original, and refuse the same files emptied. Then come the backup and the engine. */
#include "driver/state.h"

#include "base/fs.h"
#include "driver/explain.h"
#include "tester/user_test.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_DESCRIPTORS = 16 /* where a program's logs are */
};

typedef WHITTLE_LIST(struct stat) inodes;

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

static whittle_status open_oracle(whittle_driver *driver)
{
    const whittle_own_test *test = &driver->request->test;
    if (test->judge) {
        driver->oracle =
            whittle_callback_open(driver->arena, test->judge, test->context, test->concurrent);
        return WHITTLE_OK;
    }
    whittle_user_test_options options = {
        .path = test->script,
        .line = test->line,
        .shell = test->shell,
        .input = &driver->input,
        .also_interesting = test->also_interesting,
        .on_also_interesting = test->also_interesting ? save_also_interesting : NULL,
    };
    return whittle_user_test_open(driver->arena, &options, &driver->oracle, driver->error);
}

/* The files that this process has open for writing alone: in `nohup whittle ./test.sh .`, nohup.out
 * is no input, and its growth is no edit. They are found by name, since the descriptors belong to
 * the host and its other threads. */
static inodes find_own_logs(whittle_arena *arena)
{
    inodes logs = { 0 };
    for (int file = STDOUT_FILENO; file < FIRST_DESCRIPTORS; file++) {
        const char *path = whittle_format(arena, "/proc/self/fd/%d", file);
        struct stat link, about;
        if (lstat(path, &link) == 0 && !(link.st_mode & S_IRUSR) && stat(path, &about) == 0)
            WHITTLE_PUSH(arena, &logs, about);
    }
    return logs;
}

static bool is_own_log(void *context, const char *path, bool is_folder)
{
    const inodes *logs = context;
    struct stat about;
    if (is_folder || stat(path, &about) != 0)
        return false;
    WHITTLE_EACH (log, logs)
        if (log->st_dev == about.st_dev && log->st_ino == about.st_ino)
            return true;
    return false;
}

static whittle_status load(whittle_driver *driver)
{
    const whittle_driver_request *request = driver->request;
    inodes logs = find_own_logs(driver->arena);

    /* Nor may a folder that holds the test have it reduced. */
    const char *script =
        request->test.script ? whittle_path_real(driver->arena, request->test.script) : NULL;

    whittle_selection selection = whittle_layout_select(driver->arena, &driver->layout, script);
    selection.sources = request->sources;
    selection.skip = is_own_log;
    selection.context = &logs;
    driver->input.own_test = true;
    WHITTLE_TRY(whittle_input_load(driver->arena, &selection, &driver->input, driver->error));
    return whittle_load_check(&driver->input.files, driver->error);
}

static whittle_status check_test(whittle_driver *driver)
{
    whittle_status status = driver->oracle ? WHITTLE_OK : open_oracle(driver);
    if (status == WHITTLE_OK)
        status = whittle_driver_try_original(driver);
    if (status == WHITTLE_ERR_ARGUMENT)
        return whittle_explain_unstartable(driver);
    if (status != WHITTLE_OK || driver->request->test.skip_checks)
        return status;
    return driver->first.answer == WHITTLE_ANSWER_YES ? whittle_driver_try_emptied(driver)
                                                      : whittle_explain_refusal(driver);
}

static bool is_complaint(whittle_status status)
{
    return status == WHITTLE_ERR_UNINTERESTING || status == WHITTLE_ERR_VACUOUS;
}

/* For sub/a.c, C-Vise's tests expect sub/a.c and C-Reduce's expect a.c. */
static whittle_status check_either_layout(whittle_driver *driver)
{
    whittle_status first = check_test(driver);
    bool refused =
        first == WHITTLE_OK ? driver->first.answer != WHITTLE_ANSWER_YES : is_complaint(first);
    if (!refused || driver->request->test.judge)
        return first;

    whittle_places nested = driver->layout.places;
    nested.items =
        whittle_arena_copy(driver->arena, nested.items, nested.count, sizeof *nested.items);
    if (!whittle_layout_flatten(&driver->layout))
        return first;

    const char *complaint = whittle_format(driver->arena, "%s", driver->error->message);
    WHITTLE_TRY(load(driver));
    whittle_status second = check_test(driver);
    if (is_complaint(second))
        return whittle_fail(driver->error, first, "%s", complaint);
    if (second != WHITTLE_OK || driver->first.answer == WHITTLE_ANSWER_YES)
        return second;

    /* With the checks skipped, and no sign of what the test expects. */
    driver->layout.places = nested;
    return load(driver);
}

static whittle_status prepare(whittle_driver *driver)
{
    const whittle_driver_request *request = driver->request;
    whittle_arena *arena = driver->arena;
    whittle_strings notes = { 0 };

    WHITTLE_TRY(whittle_layout_plan(arena, &request->paths, &request->extras, &driver->layout,
                                    driver->error));
    if (request->in_place)
        WHITTLE_TRY(whittle_workspace_open(arena, &driver->layout.places, &driver->workspace,
                                           driver->error));
    WHITTLE_TRY(load(driver));
    whittle_driver_measure(driver);
    WHITTLE_TRY(whittle_driver_enter(driver, "checking"));
    WHITTLE_TRY(check_either_layout(driver));
    driver->oracle->incremental = driver->input.files.count > 1 &&
                                  whittle_execs_compile_several(&driver->first.outcome.execs) &&
                                  !request->engine.no_cache;
    if (driver->first.answer == WHITTLE_ANSWER_YES)
        whittle_result_set_best(driver->out, &driver->input.files);

    if (driver->workspace)
        WHITTLE_TRY(whittle_workspace_begin(driver->workspace, &driver->input.files,
                                            !request->no_backup, &notes, driver->error));
    WHITTLE_EACH (note, &notes)
        whittle_driver_note(driver, *note);

    WHITTLE_EACH (source, &request->sources)
        WHITTLE_PUSH(arena, &driver->named, source->name);
    WHITTLE_EACH (place, &driver->layout.places)
        if (!place->is_folder)
            WHITTLE_PUSH(arena, &driver->named, place->name);
    return WHITTLE_OK;
}

whittle_status whittle_drive_own_test(whittle_driver *driver)
{
    const whittle_driver_request *request = driver->request;
    whittle_result *out = driver->out;
    whittle_engine_job job;
    if (request->paths.count == 0 && (request->in_place || request->sources.count == 0))
        return whittle_fail(driver->error, WHITTLE_ERR_ARGUMENT, "the reducer has no %s",
                            request->in_place ? "path to reduce in place" : "input");

    WHITTLE_TRY(prepare(driver));
    WHITTLE_TRY(whittle_driver_reduce(driver, &job, &out->finished));
    if (!out->best_arena)
        return whittle_fail(driver->error, WHITTLE_ERR_UNINTERESTING,
                            "the test accepted neither the original nor any candidate");
    if (!driver->workspace)
        return WHITTLE_OK;
    return whittle_workspace_save(driver->workspace, &out->best, true, driver->error);
}
