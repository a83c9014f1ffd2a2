#include "engine/includes.h"

#include "base/bisect.h"
#include "base/fs.h"
#include "base/pattern.h"
#include "engine/dialect/cuda.h"
#include "runner/environment.h"
#include "runner/runner.h"

#include <string.h>

enum {
    MOST_BYTES = 24 << 20
};

/* One text has to serve both sides of CUDA, so the test gets a choice. */
typedef enum form {
    DEVICE,
    DEVICE_ALONE, /* the host would refuse it, and sees nothing */
    HOST,
    FORMS
} form;

static bool is_ours(const whittle_program *program, const whittle_token *quoted)
{
    const char *name = quoted->at + quoted->size - 1;
    size_t size = 0;

    for (; !strchr("/\"", name[-1]); size++)
        name--;
    WHITTLE_EACH (file, &program->files)
        if (whittle_text_is((whittle_text){ name, size }, whittle_path_base(file->name)))
            return true;
    return false;
}

static bool is_worth_expanding(const whittle_engine_job *job, const whittle_program *program)
{
    bool includes = false;
    for (uint32_t i = 1; i < program->count; i++) {
        const whittle_token *token = &program->tokens[i];
        if (token->flags & WHITTLE_PROTECTED)
            return false;
        includes =
            includes ||
            (whittle_token_opens_directive(token - 1) && whittle_token_is(token, "include") &&
             (whittle_token_is(token + 1, "<") ||
              (token[1].kind == WHITTLE_TOKEN_STRING && !is_ours(program, token + 1))));
    }
    return includes && job->runner && !job->frozen.count &&
           !whittle_strings_contain(&job->settings->removed_passes, "slice");
}

/* How the test compiles the unit, or NULL if there is nothing to expand. */
static const whittle_syntax_check *check_of(const whittle_program *program,
                                            const whittle_dialect *dialect, const char *unit)
{
    const whittle_part *part = whittle_program_cxx_part(program, unit);

    return part && part->border + 1 < part->end ? whittle_dialect_own_check(dialect, unit) : NULL;
}

bool whittle_includes_apply(const whittle_engine_job *job, const whittle_program *program,
                            const whittle_dialect *dialect)
{
    WHITTLE_EACH (unit, &dialect->units)
        if (!dialect->runs && check_of(program, dialect, unit->name))
            return is_worth_expanding(job, program);
    return false;
}

typedef struct expander {
    whittle_arena *arena;
    const whittle_engine_job *job;
    whittle_fileset files;
    WHITTLE_LIST(const whittle_syntax_check *) units;
} expander;

static whittle_fileset keeping(const expander *self, whittle_arena *arena, const bool *kept)
{
    whittle_fileset files = self->files;
    for (size_t i = 0; i < self->units.count; i++)
        if (!kept[i])
            files = whittle_fileset_with(arena, &files, self->units.items[i]->unit,
                                         whittle_text_of(""));
    return files;
}

static whittle_status ask_without(void *context, const bool *kept, whittle_reply *reply,
                                  whittle_error *error)
{
    const expander *self = context;
    whittle_answer answer = WHITTLE_ANSWER_NO;

    *reply = WHITTLE_REPLY_STOP;
    if (whittle_tester_spent(self->job->tester))
        return WHITTLE_OK;
    whittle_arena *scratch = whittle_arena_new(self->arena);
    whittle_fileset files = keeping(self, scratch, kept);
    if (memchr(kept, true, self->units.count))
        WHITTLE_TRY(whittle_tester_ask(self->job->tester, &files, &answer, error));
    *reply = answer == WHITTLE_ANSWER_YES ? WHITTLE_REPLY_YES : WHITTLE_REPLY_NO;
    whittle_arena_free(scratch);
    return WHITTLE_OK;
}

static whittle_status empty_units(expander *self, whittle_error *error)
{
    bool *kept = WHITTLE_ARRAY(self->arena, bool, self->units.count);
    size_t left = 0;

    WHITTLE_TRY(whittle_minimise(kept, self->units.count, ask_without, self, error));
    self->files = keeping(self, self->arena, kept);
    for (size_t i = 0; i < self->units.count; i++)
        if (kept[i])
            self->units.items[left++] = self->units.items[i];
    self->units.count = left;
    return WHITTLE_OK;
}

static whittle_status preprocess(whittle_arena *arena, const whittle_engine_job *job,
                                 const whittle_fileset *files, const whittle_syntax_check *check,
                                 const char *option, whittle_text *out, whittle_error *error)
{
    const char *path;
    WHITTLE_TRY(whittle_runner_file(arena, job->runner, "expanded.ii", &path, error));
    const char *more[] = { "-E", "-o", path, whittle_format(arena, "./%s", check->unit), option };
    whittle_command command = { .environment = whittle_tool_environment(arena), .time_limit = 120 };
    whittle_outcome outcome;

    for (size_t i = 0; i + check->stage + 1 < check->arguments.count; i++)
        WHITTLE_PUSH(arena, &command.arguments, check->arguments.items[i]);
    for (size_t i = 0; i < WHITTLE_COUNT(more) && more[i]; i++)
        WHITTLE_PUSH(arena, &command.arguments, more[i]);
    WHITTLE_TRY(whittle_run_once(arena, job->runner, job->input, files, &command, &outcome, error));
    *out = (whittle_text){ 0 };
    return outcome.ending == WHITTLE_EXITED && outcome.code == 0
               ? whittle_file_read(arena, path, out, error)
               : WHITTLE_OK;
}

/* Takes from the text what stands before the unit's own first line. The test's compiler will read
 * that again by itself. */
static whittle_text take_prelude(whittle_arena *arena, whittle_text *text)
{
    const whittle_pattern *prelude =
        whittle_pattern_of(arena, "\\A# [01] (\".*\")\\n(?s:.*?)^# 1 \\1(?: 2)?\\n");
    whittle_match match;

    if (!whittle_pattern_find(arena, prelude, *text, &match))
        return (whittle_text){ "", 0 };
    *text = (whittle_text){ text->bytes + match.groups[0].size, text->size - match.groups[0].size };
    return match.groups[0];
}

static whittle_status expand_unit(whittle_arena *arena, const expander *self,
                                  const whittle_syntax_check *check, form wanted,
                                  whittle_expansion *out, whittle_error *error)
{
    const char *compiler = check->arguments.items[0];
    bool cuda = whittle_file_language(whittle_fileset_find(&self->files, check->unit)) ==
                WHITTLE_LANGUAGE_CUDA;
    whittle_text text;

    WHITTLE_TRY(preprocess(arena, self->job, &self->files, check,
                           cuda ? whittle_cuda_side_option(compiler, wanted != HOST) : NULL, &text,
                           error));
    if (!text.size)
        return WHITTLE_OK;
    whittle_text prelude = take_prelude(arena, &text);
    if (cuda)
        out->preludes = whittle_fileset_with(arena, &out->preludes, check->unit, prelude);
    if (whittle_compiler_is_nvcc(compiler))
        text = whittle_cuda_respell(arena, text);
    if (cuda && wanted == DEVICE_ALONE)
        text = whittle_text_of(
            whittle_format(arena, "#ifdef __CUDA_ARCH__\n%.*s\n#endif\n", WHITTLE_SHOW(text)));
    out->files = whittle_fileset_with(arena, &out->files, check->unit, text);
    return WHITTLE_OK;
}

whittle_status whittle_includes_expand(whittle_arena *arena, const whittle_engine_job *job,
                                       const whittle_program *program,
                                       const whittle_dialect *dialect, whittle_expansion *out,
                                       whittle_error *error)
{
    expander self = { .arena = arena, .job = job, .files = program->files };
    bool goes_on = whittle_includes_apply(job, program, dialect);

    WHITTLE_EACH (unit, &dialect->units) {
        const whittle_syntax_check *check = check_of(program, dialect, unit->name);
        if (check)
            WHITTLE_PUSH(arena, &self.units, check);
    }
    if (goes_on && self.units.count > 1)
        WHITTLE_TRY(empty_units(&self, error));
    *out = (whittle_expansion){ 0 };
    for (form each = DEVICE; each < FORMS && goes_on && !whittle_tester_spent(job->tester);
         each++) {
        whittle_arena *attempt = whittle_arena_new(arena);
        whittle_answer answer = WHITTLE_ANSWER_NO;
        *out = (whittle_expansion){ .files = self.files };
        for (size_t i = 0; i < self.units.count && !out->too_large; i++) {
            WHITTLE_TRY(expand_unit(attempt, &self, self.units.items[i], each, out, error));
            out->too_large = whittle_fileset_bytes(&out->files) > MOST_BYTES;
        }
        if (!out->too_large && out->files.items != self.files.items)
            WHITTLE_TRY(whittle_tester_ask(job->tester, &out->files, &answer, error));
        if (answer == WHITTLE_ANSWER_YES)
            return WHITTLE_OK;
        goes_on = !out->too_large && out->preludes.count > 0;
        *out = (whittle_expansion){ .too_large = out->too_large };
        whittle_arena_free(attempt);
    }
    return WHITTLE_OK;
}
