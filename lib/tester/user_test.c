/* C-Reduce's convention: the test is given no argument, and finds the candidate under its own
 * name in the working directory. */
#include "tester/user_test.h"

#include "base/fs.h"
#include "base/shell.h"
#include "runner/outcome.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct script_oracle {
    whittle_oracle oracle;
    whittle_user_test_options options;
    whittle_strings words;
} script_oracle;

static whittle_answer answer_for(const whittle_outcome *outcome)
{
    switch (outcome->ending) {
    case WHITTLE_EXITED:
        return outcome->code == 0 ? WHITTLE_ANSWER_YES : WHITTLE_ANSWER_NO;
    case WHITTLE_SIGNALLED:
        return whittle_outcome_killed(outcome) ? WHITTLE_ANSWER_UNKNOWN : WHITTLE_ANSWER_NO;
    case WHITTLE_OUT_OF_TIME:
    case WHITTLE_OUT_OF_CPU:
        return WHITTLE_ANSWER_TIMED_OUT;
    case WHITTLE_OUT_OF_ROOM:
        return WHITTLE_ANSWER_NO;
    default:
        return WHITTLE_ANSWER_UNKNOWN;
    }
}

static whittle_status judge(whittle_oracle *oracle, whittle_trial *trial, whittle_error *error)
{
    const script_oracle *self = (script_oracle *)oracle;
    bool reuses = oracle->incremental && !trial->checks;
    const whittle_user_test_options *options = &self->options;
    const whittle_command command = { .arguments = self->words,
                                      .time_limit = trial->time_limit,
                                      .watch = trial->watch,
                                      .caching = reuses ? WHITTLE_CACHE_REUSE : WHITTLE_CACHE_OFF };
    whittle_outcome *outcome = &trial->outcome;
    WHITTLE_TRY(whittle_slot_fill(trial->slot, options->input, trial->files, error));
    WHITTLE_TRY(whittle_slot_run(trial->slot, trial->arena, &command, outcome, error));
    if (outcome->ending == WHITTLE_NOT_STARTED) {
        const char *program = self->words.items[0];
        char text[128];
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "cannot run the test %s: %s%s", program,
                            strerror_r(outcome->code, text, sizeof text),
                            access(program, X_OK) == 0 ? " (check its #! line)" : "");
    }

    trial->answer = answer_for(outcome);
    if (options->on_also_interesting && outcome->ending == WHITTLE_EXITED && outcome->code != 0 &&
        outcome->code == options->also_interesting)
        return options->on_also_interesting(options->context, trial->arena, trial->files, error);
    return WHITTLE_OK;
}

whittle_status whittle_user_test_find(whittle_arena *arena, const char *name, const char **path,
                                      whittle_error *error)
{
    struct stat about;
    bool here = stat(name, &about) == 0;
    const char *found = here ? name : whittle_path_search(arena, name);
    if (!found)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "the test %s does not exist", name);
    if (here && S_ISDIR(about.st_mode))
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "the test %s is a folder", name);
    if (access(found, X_OK) != 0)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                            "the test %s is not executable; run chmod +x on it", name);
    /* Not tidied as text, since `..` after a link leads elsewhere. */
    *path = strstr(found, "..")
                ? whittle_path_join(arena, whittle_path_absolute(arena, NULL, "."), found)
                : whittle_path_absolute(arena, NULL, found);
    return WHITTLE_OK;
}

whittle_status whittle_user_test_open(whittle_arena *arena,
                                      const whittle_user_test_options *options,
                                      whittle_oracle **out, whittle_error *error)
{
    *out = NULL;
    script_oracle *self = WHITTLE_NEW(arena, script_oracle);
    *self = (script_oracle){ .oracle.judge = judge, .options = *options };
    if (options->path) {
        const char *path = NULL;
        WHITTLE_TRY(whittle_user_test_find(arena, options->path, &path, error));
        WHITTLE_PUSH(arena, &self->words, path);
    } else {
        /* Lines written for C-Vise, and lines tried at a prompt, expect bash. */
        const char *bash = whittle_path_search(arena, options->shell ? options->shell : "bash");
        if (!bash && options->shell)
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "the shell %s is not installed",
                                options->shell);
        const char *shell = bash ? whittle_path_absolute(arena, NULL, bash) : "/bin/sh";
        const char *words[] = { shell, "-c", options->line, whittle_path_base(shell) };
        for (size_t i = 0; i < WHITTLE_COUNT(words); i++)
            WHITTLE_PUSH(arena, &self->words, words[i]);
    }
    WHITTLE_APPEND(arena, &self->words, &options->arguments);
    self->oracle.line = whittle_shell_join(arena, &self->words);
    *out = &self->oracle;
    return WHITTLE_OK;
}
