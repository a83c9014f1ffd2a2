/* A script says yes or no and nothing else, so there is no signature and nothing to diagnose. */
#include "batch/script.h"

#include "base/fs.h"
#include "cmdline/words.h"
#include "diagnose/mode.h"
#include "diagnose/scripts/script.h"
#include "tester/user_test.h"

#include <string.h>

/* The words; one that does not apply is empty. */
enum {
    PATH,
    LINE,
    FILE_PATH,
    FILE_NAME
};

whittle_strings whittle_batch_script_words(whittle_arena *arena, const whittle_batch *batch,
                                           const char *file)
{
    const whittle_batch_request *request = batch->request;
    const char *path = batch->script;
    const char *words[] = { [PATH] = path ? path : "",
                            [LINE] = path ? "" : request->model.test.line,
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
            file->name = words[FILE_NAME];

    /* On a second try, the file has that name already. */
    if (whittle_fileset_find(&input->files, words[FILE_NAME]))
        return words[FILE_NAME];
    return *name == '-' ? whittle_format(arena, "./%s", name) : name;
}

static whittle_status open_test(whittle_arena *arena, const char *const *words,
                                const char *argument, whittle_input *input, whittle_oracle **out,
                                whittle_error *error)
{
    whittle_user_test_options options = { .path = *words[PATH] ? words[PATH] : NULL,
                                          .line = words[LINE],
                                          .input = input };
    input->own_test = true;
    WHITTLE_PUSH(arena, &options.arguments, argument);
    return whittle_user_test_open(arena, &options, out, error);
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
    WHITTLE_TRY(whittle_oracle_ask(oracle, false, runner, &trial, error));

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

/* A diagnosis without a mode: all that the scripts need. */
typedef struct described_test {
    whittle_diagnosis diagnosis;
    whittle_oracle *test;
} described_test;

static whittle_status judge(whittle_oracle *oracle, whittle_trial *trial, whittle_error *error)
{
    whittle_oracle *test = ((described_test *)oracle)->test;
    return test->judge(test, trial, error);
}

static whittle_status describe(whittle_oracle *oracle, whittle_finding *finding,
                               whittle_error *error)
{
    whittle_diagnosis *diagnosis = (whittle_diagnosis *)oracle;
    whittle_subject subject = { .diagnosis = diagnosis,
                                .arena = diagnosis->arena,
                                .files = &diagnosis->input->files };
    whittle_script script = { .body = whittle_format(diagnosis->arena, "%s >\"$log\" 2>&1",
                                                     finding->failing_command) };
    return whittle_scripts_publish(&subject, &script, finding, error);
}

whittle_status whittle_batch_script_open(whittle_arena *arena, whittle_runner *runner,
                                         const whittle_oracle_settings *settings,
                                         whittle_input *input, whittle_finding *finding,
                                         whittle_oracle **out, whittle_error *error)
{
    const char *const *words = settings->command.items;
    const char *argument = place_file(arena, words, input);
    described_test *self = WHITTLE_NEW(arena, described_test);
    self->diagnosis = (whittle_diagnosis){ .oracle = { .judge = judge, .describe = describe },
                                           .arena = arena,
                                           .runner = runner,
                                           .input = input };
    *out = &self->diagnosis.oracle;

    const char *test = *words[PATH] ? whittle_shell_quote(arena, words[PATH])
                                    : whittle_format(arena, "bash -c %s bash",
                                                     whittle_shell_quote(arena, words[LINE]));
    finding->kind = "script";
    finding->failure = "interesting";
    finding->weak = true;
    finding->title = whittle_format(arena, "The test accepts %s", argument);
    finding->failing_command =
        whittle_format(arena, "%s %s", test, whittle_shell_quote(arena, argument));
    return open_test(arena, words, argument, input, &self->test, error);
}
