#include "engine/validity/readers.h"

#include "base/fs.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "toolchain/compiler.h"

#include <stdlib.h>
#include <string.h>

/* Of gcc and clang, and of nvcc, which gives no column. */
static const char message_pattern[] = "^(?:\\./)?(.+?)(?|:(\\d+)(?::(\\d+))?|\\((\\d+)\\)): "
                                      "(?:fatal )?(error|warning|note): (.*?)(?: \\[-W[\\w=-]+])?$";

typedef struct reading {
    whittle_arena *arena;
    const whittle_program *program;
    whittle_indices *lines; /* by file: where each starts */
    whittle_parse *out;
} reading;

static bool is_clang(const whittle_syntax_check *check)
{
    return whittle_compiler_is_clang(check->arguments.items[0]);
}

static uint32_t token_at(reading *self, whittle_arena *scratch, const whittle_match *match)
{
    const whittle_fileset *files = &self->program->files;
    const whittle_file *file =
        whittle_fileset_find(files, whittle_text_copy(scratch, match->groups[1]).bytes);
    size_t line = strtoul(match->groups[2].bytes, NULL, 10);
    size_t column = match->groups[3].size ? strtoul(match->groups[3].bytes, NULL, 10) : 1;

    if (!file)
        return 0;
    whittle_indices *lines = &self->lines[file - files->items];
    for (uint32_t at = 0, known = (uint32_t)lines->count; !known && at < file->text.size; at++)
        if (at == 0 || file->text.bytes[at - 1] == '\n')
            WHITTLE_PUSH(scratch, lines, at);
    if (line - 1 >= lines->count)
        return 0;
    return whittle_program_token_at(self->program, (size_t)(file - files->items),
                                    lines->items[line - 1] + column - (column > 0));
}

static void take_messages(reading *self, whittle_arena *scratch, whittle_text said)
{
    const whittle_pattern *pattern = whittle_pattern_of(scratch, message_pattern);
    whittle_diagnostic *last = NULL;

    for (whittle_match match; whittle_pattern_next(scratch, pattern, &said, &match);) {
        char *message = whittle_format(self->arena, "%.*s", WHITTLE_SHOW(match.groups[5]));
        for (char *quote = message; (quote = strchr(quote, '"'));)
            *quote = '\'';
        if (whittle_text_is(match.groups[4], "note")) {
            if (last && last->is_error && strlen(last->message) < 4000)
                last->message = whittle_format(self->arena, "%s\n%s", last->message, message);
            continue;
        }
        uint32_t token = token_at(self, scratch, &match);
        WHITTLE_PUSH(self->arena, &self->out->diagnostics,
                     (whittle_diagnostic){ .is_error = whittle_text_is(match.groups[4], "error"),
                                           .option = "",
                                           .token = token,
                                           .token_id = token ? self->program->tokens[token].id : 0,
                                           .message = message });
        last = &self->out->diagnostics.items[self->out->diagnostics.count - 1];
    }
}

/* The messages go to a file, since probes draw more of them than a job may print. */
static whittle_status read_with(const whittle_inspector *in, whittle_arena *arena,
                                const whittle_program *program, const whittle_syntax_check *check,
                                const char *flags, whittle_parse *out, whittle_error *error)
{
    whittle_arena *scratch = whittle_arena_new(arena);
    const char *path;
    WHITTLE_TRY(whittle_runner_file(scratch, in->job->runner, "said", &path, error));
    whittle_fileset files = whittle_program_unmarked(scratch, program);
    whittle_command command = whittle_check_command(scratch, &files);
    command.shell = whittle_format(
        scratch, "%s %s %s 2>%s", whittle_shell_join(scratch, &check->arguments),
        is_clang(check) ? "-ferror-limit=0 -fno-spell-checking -fno-caret-diagnostics "
                          "-fno-crash-diagnostics"
        : whittle_compiler_is_nvcc(check->arguments.items[0]) ? ""
                                                              : "-ftabstop=1",
        flags, whittle_shell_quote(scratch, path));
    whittle_outcome outcome;
    whittle_text said = { "", 0 };

    WHITTLE_TRY(whittle_run_once(scratch, in->job->runner, in->job->input, &files, &command,
                                 &outcome, error));
    if (whittle_path_is_file(path))
        WHITTLE_TRY(whittle_file_read(scratch, path, &said, error));
    out->crashed |= whittle_check_crashed(&outcome, said);
    take_messages(
        &(reading){ .arena = arena,
                    .program = program,
                    .lines = WHITTLE_ARRAY(scratch, whittle_indices, program->files.count),
                    .out = out },
        scratch, said);
    whittle_arena_free(scratch);
    return WHITTLE_OK;
}

whittle_status whittle_check_read(const whittle_inspector *in, whittle_arena *arena,
                                  const whittle_program *program, const whittle_syntax_check *check,
                                  whittle_parse *out, whittle_error *error)
{
    return in->job->runner && whittle_program_cxx_part(program, check->unit)
               ? read_with(in, arena, program, check, "-w", out, error)
               : WHITTLE_OK;
}

/* Leaves `*best` crashed and empty if there is no clang. */
static whittle_status probe_unit(whittle_inspector *in, whittle_arena *arena,
                                 const whittle_program *program, const char *unit,
                                 whittle_parse *best, whittle_error *error)
{
    const whittle_syntax_check *chosen = NULL;

    *best = (whittle_parse){ .crashed = true };
    WHITTLE_EACH (check, &in->dialect->checks) {
        const char *compiler = check->arguments.items[0];
        whittle_parse parse = { 0 };
        if (check->unit != unit || !is_clang(check) || !best->crashed ||
            (in->prober && strcmp(in->prober, compiler) != 0))
            continue;
        WHITTLE_TRY(read_with(in, arena, program, check, WHITTLE_PROBE_FLAGS, &parse, error));
        if (!chosen || !parse.crashed) {
            *best = parse;
            chosen = check;
        }
    }
    if (chosen)
        in->prober = chosen->arguments.items[0];
    return WHITTLE_OK;
}

static whittle_status add_own_probes(whittle_inspector *in, whittle_arena *arena,
                                     const whittle_program *program, whittle_parse *out,
                                     whittle_error *error)
{
    WHITTLE_EACH (unit, &in->dialect->units) {
        const whittle_syntax_check *own = whittle_dialect_own_check(in->dialect, unit->name);
        whittle_parse parse = { 0 };
        if (own && is_clang(own) && whittle_program_cxx_part(program, unit->name))
            WHITTLE_TRY(read_with(in, arena, program, own, WHITTLE_PROBE_FLAGS, &parse, error));
        WHITTLE_EACH (diagnostic, &parse.diagnostics)
            if (!diagnostic->is_error)
                WHITTLE_PUSH(arena, &out->diagnostics, *diagnostic);
    }
    return WHITTLE_OK;
}

whittle_status whittle_probes_read(void *inspector, whittle_arena *arena,
                                   const whittle_program *program, whittle_parse *out,
                                   whittle_error *error)
{
    whittle_inspector *in = inspector;
    bool has_errors = false;

    WHITTLE_EACH (diagnostic, &out->diagnostics)
        has_errors |= diagnostic->is_error;
    if (!in->job->runner || !(out->crashed || has_errors))
        return WHITTLE_OK;
    if (has_errors)
        return add_own_probes(in, arena, program, out, error);
    WHITTLE_EACH (unit, &in->dialect->units) {
        whittle_parse parse;
        if (!whittle_program_cxx_part(program, unit->name))
            continue;
        WHITTLE_TRY(probe_unit(in, arena, program, unit->name, &parse, error));
        if (parse.crashed && !parse.diagnostics.count) {
            *out = parse;
            return WHITTLE_OK;
        }
        WHITTLE_APPEND(arena, &out->diagnostics, &parse.diagnostics);
    }
    out->crashed = false;
    return WHITTLE_OK;
}
