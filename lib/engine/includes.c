#include "engine/includes.h"

#include "base/fs.h"
#include "runner/command.h"

/* Each unit gets a copy of the headers of its own. */
enum {
    MOST_UNITS = 2
};

static bool is_worth_expanding(const whittle_engine_job *job, const whittle_program *program)
{
    bool includes = false;
    for (uint32_t i = 1; i < program->count; i++) {
        const whittle_token *token = &program->tokens[i];
        if (token->flags & WHITTLE_PROTECTED)
            return false;
        includes |= whittle_token_opens_directive(token - 1) &&
                    whittle_token_is(token, "include") && whittle_token_is(token + 1, "<");
    }
    return includes && job->runner && !job->frozen.count &&
           !whittle_strings_contain(&job->settings->removed_passes, "slice");
}

static const whittle_syntax_check *first_check(const whittle_dialect *dialect, const char *unit)
{
    WHITTLE_EACH (check, &dialect->checks)
        if (check->unit == unit)
            return check;
    return NULL;
}

static whittle_status preprocess(whittle_arena *arena, const whittle_engine_job *job,
                                 const whittle_syntax_check *check, whittle_text *out,
                                 whittle_error *error)
{
    const char *path = whittle_path_join(arena, whittle_runner_folder(job->runner), "expanded.ii");
    whittle_command command = { .environment = whittle_tool_environment(arena), .time_limit = 120 };
    WHITTLE_EACH (word, &check->arguments)
        if (!whittle_text_is(whittle_text_of(*word), "-fsyntax-only"))
            WHITTLE_PUSH(arena, &command.arguments, *word);
    WHITTLE_PUSH(arena, &command.arguments, "-E");
    WHITTLE_PUSH(arena, &command.arguments, "-o");
    WHITTLE_PUSH(arena, &command.arguments, path);
    whittle_outcome outcome;
    WHITTLE_TRY(
        whittle_run_once(arena, job->runner, job->input, job->files, &command, &outcome, error));
    *out = (whittle_text){ 0 };
    return outcome.ending == WHITTLE_EXITED && outcome.code == 0
               ? whittle_file_read(arena, path, out, error)
               : WHITTLE_OK;
}

whittle_status whittle_includes_expand(whittle_arena *arena, const whittle_engine_job *job,
                                       const whittle_program *program,
                                       const whittle_dialect *dialect, whittle_fileset *out,
                                       whittle_error *error)
{
    *out = (whittle_fileset){ 0 };
    if (dialect->runs || dialect->units.count > MOST_UNITS || !is_worth_expanding(job, program))
        return WHITTLE_OK;
    whittle_fileset files = *job->files;
    WHITTLE_EACH (unit, &dialect->units) {
        const whittle_syntax_check *check = first_check(dialect, unit->name);
        whittle_text text = { 0 };
        if (check && whittle_strings_contain(&check->arguments, "-xc++"))
            WHITTLE_TRY(preprocess(arena, job, check, &text, error));
        if (text.size)
            files = whittle_fileset_with(arena, &files, unit->name, text);
    }
    whittle_answer answer = WHITTLE_ANSWER_NO;
    if (files.items != job->files->items && !whittle_tester_spent(job->tester))
        WHITTLE_TRY(whittle_tester_ask(job->tester, &files, &answer, error));
    if (answer == WHITTLE_ANSWER_YES)
        *out = files;
    return WHITTLE_OK;
}
