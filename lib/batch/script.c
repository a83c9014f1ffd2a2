/* A script says yes or no and nothing else, so there is no signature and nothing to diagnose. */
#include "batch/script.h"

#include "base/fs.h"
#include "cmdline/words.h"
#include "diagnose/mode.h"
#include "diagnose/script.h"
#include "tester/script.h"

#include <string.h>

/* The words; one that does not apply is empty. */
enum {
    PATH,
    LINE,
    FILE_PATH,
    FILE_NAME
};

whittle_status whittle_batch_script_check(whittle_arena *arena,
                                          const whittle_batch_request *request,
                                          whittle_error *error)
{
    const char *name = request->options.file_name;
    whittle_oracle *unused;
    if (name && (strchr(name, '/') || !name[strspn(name, ".")]))
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "'%s' is no plain name for a file", name);
    if (!request->script)
        return WHITTLE_OK;
    return whittle_script_open(arena, &(whittle_script_options){ .path = request->script }, &unused,
                               error);
}

const char *whittle_batch_script_path(whittle_arena *arena, const whittle_batch_request *request)
{
    if (!request->script)
        return NULL;
    const char *found =
        whittle_path_is_file(request->script) ? NULL : whittle_path_search(arena, request->script);
    return whittle_path_absolute(arena, NULL, found ? found : request->script);
}

whittle_strings whittle_batch_script_words(whittle_arena *arena,
                                           const whittle_batch_request *request, const char *file)
{
    const char *path = whittle_batch_script_path(arena, request);
    const char *words[] = { [PATH] = path ? path : "",
                            [LINE] = path ? "" : request->line,
                            [FILE_PATH] = whittle_path_absolute(arena, NULL, file),
                            [FILE_NAME] =
                                request->options.file_name ? request->options.file_name : "" };
    size_t count = WHITTLE_COUNT(words);
    return (whittle_strings){ .items = whittle_arena_copy(arena, words, count, sizeof *words),
                              .count = count,
                              .capacity = count };
}

/* Gives the file the name that the test expects, and returns the test's argument. */
static const char *place_file(whittle_arena *arena, const char *const *words, whittle_input *input)
{
    const char *name = whittle_path_below(input->root, words[FILE_PATH]);
    WHITTLE_EACH (file, &input->files)
        if (*words[FILE_NAME] && strcmp(file->name, name) == 0)
            return file->name = words[FILE_NAME];
    return *name == '-' ? whittle_format(arena, "./%s", name) : name;
}

static whittle_status open_test(whittle_arena *arena, const char *const *words,
                                const char *argument, whittle_input *input, whittle_oracle **out,
                                whittle_error *error)
{
    whittle_script_options options = { .path = *words[PATH] ? words[PATH] : NULL,
                                       .line = words[LINE],
                                       .input = input };
    input->own_test = true;
    WHITTLE_PUSH(arena, &options.arguments, argument);
    return whittle_script_open(arena, &options, out, error);
}

static whittle_status judge_once(whittle_runner *runner, whittle_oracle *oracle,
                                 whittle_trial *trial, whittle_error *error)
{
    whittle_arena *holding = whittle_arena_new(trial->arena);
    trial->slot = whittle_slot_hold(holding, runner);
    whittle_status status = oracle->judge(oracle, trial, error);
    whittle_arena_free(holding);
    return status;
}

whittle_status whittle_batch_script_look(whittle_arena *arena, whittle_runner *runner,
                                         const whittle_oracle_settings *settings,
                                         whittle_input *input, whittle_first_look *look,
                                         whittle_error *error)
{
    const char *const *words = settings->command.items;
    whittle_oracle *oracle;
    whittle_trial trial = {
        .arena = arena, .files = &input->files, .time_limit = look->time_limit, .watch = look->watch
    };
    WHITTLE_TRY(open_test(arena, words, place_file(arena, words, input), input, &oracle, error));
    WHITTLE_TRY(judge_once(runner, oracle, &trial, error));

    bool ended = trial.outcome.ending < WHITTLE_OUT_OF_TIME;
    look->triage = trial.answer == WHITTLE_ANSWER_YES ? WHITTLE_TRIAGE_FAILS
                   : ended                            ? WHITTLE_TRIAGE_WORKS
                                                      : WHITTLE_TRIAGE_TIMED_OUT;
    look->finding = (whittle_finding){ .signature = "", .weak = true };
    look->reason = whittle_outcome_describe(arena, &trial.outcome);
    look->outcome = trial.outcome;
    look->execs = trial.outcome.execs;
    return WHITTLE_OK;
}

static whittle_status diagnose(whittle_oracle *oracle, whittle_finding *finding,
                               whittle_error *error)
{
    (void)oracle, (void)finding, (void)error;
    return WHITTLE_OK;
}

static whittle_status conclude(whittle_oracle *oracle, const whittle_fileset *result,
                               whittle_finding *finding, whittle_error *error)
{
    (void)oracle, (void)result, (void)finding, (void)error;
    return WHITTLE_OK;
}

static whittle_status refuse_vacuous(whittle_arena *arena, whittle_runner *runner,
                                     whittle_oracle *oracle, const whittle_input *input,
                                     double time_limit, whittle_error *error)
{
    whittle_fileset emptied = { 0 };
    WHITTLE_EACH (file, &input->files)
        WHITTLE_PUSH(arena, &emptied,
                     (whittle_file){ .name = file->name, .text = { "", 0 }, .mode = file->mode });

    /* One yes may be a false positive of a test that is only unreliable. */
    for (int i = 0; i < 2; i++) {
        whittle_trial trial = { .arena = arena, .files = &emptied, .time_limit = time_limit };
        WHITTLE_TRY(judge_once(runner, oracle, &trial, error));
        if (trial.answer != WHITTLE_ANSWER_YES)
            return WHITTLE_OK;
    }
    return whittle_fail(error, WHITTLE_ERR_VACUOUS,
                        "the test accepts an empty file too; it has to look at the file that its "
                        "argument names");
}

whittle_status whittle_batch_script_open(whittle_arena *arena, whittle_runner *runner,
                                         const whittle_oracle_settings *settings,
                                         whittle_input *input, whittle_finding *finding,
                                         whittle_oracle **out, whittle_error *error)
{
    const char *const *words = settings->command.items;
    const char *argument = place_file(arena, words, input);
    WHITTLE_TRY(open_test(arena, words, argument, input, out, error));

    /* This run shows which files the test needs, and where it writes. */
    whittle_trial original = { .arena = arena, .files = &input->files };
    WHITTLE_TRY(judge_once(runner, *out, &original, error));
    WHITTLE_TRY(refuse_vacuous(arena, runner, *out, input,
                               settings->timeout > 0 ? settings->timeout : 60, error));
    (*out)->diagnose = diagnose;
    (*out)->conclude = conclude;

    const char *test = *words[PATH] ? whittle_shell_quote(arena, words[PATH])
                                    : whittle_format(arena, "bash -c %s bash",
                                                     whittle_shell_quote(arena, words[LINE]));
    finding->kind = "script";
    finding->failure = "interesting";
    finding->weak = true;
    finding->title = whittle_format(arena, "The test accepts %s", argument);
    finding->failing_command =
        whittle_format(arena, "%s %s", test, whittle_shell_quote(arena, argument));
    whittle_script script = { .body = whittle_format(arena, "%s >\"$log\" 2>&1",
                                                     finding->failing_command) };
    whittle_diagnosis bare = { .runner = runner, .input = input };
    whittle_subject subject = { .diagnosis = &bare, .arena = arena, .files = &input->files };
    return whittle_scripts_publish(&subject, &script, finding, error);
}
