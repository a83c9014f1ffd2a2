#include "passes/rows.h"

#include "base/fs.h"
#include "engine/capture.h"
#include "passes/registry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct trial {
    const char *pass;
    const whittle_row *row;
} trial;

static bool is_valid(whittle_arena *arena, const whittle_program *program, const whittle_row *row)
{
    const char *flags = whittle_format(arena,
                                       "-Werror=implicit-int -Werror=int-conversion "
                                       "-Werror=implicit-function-declaration %s",
                                       row->flags ? row->flags : "");
    whittle_units units = whittle_test_units(arena, program, flags);
    whittle_parse parse;
    whittle_error error;
    if (whittle_parser_read(whittle_test_parser(), arena, program, &units, 0, &parse, &error))
        fail_msg("%s", error.message);
    bool valid = !parse.crashed;
    WHITTLE_EACH (diagnostic, &parse.diagnostics)
        valid &= !diagnostic->is_error;
    return valid;
}

static const whittle_values *trace(whittle_arena *arena, const whittle_snapshot *snapshot)
{
    whittle_value_capture *capture = WHITTLE_NEW(arena, whittle_value_capture);
    whittle_error error;
    if (whittle_capture_open(arena, P_tmpdir, capture, &error))
        fail_msg("%s", error.message);
    const whittle_fileset *files = whittle_capture_update(capture, arena, snapshot);
    assert_non_null(files);
    if (whittle_file_write(whittle_path_join(arena, capture->folder, "a.c"), files->items[0].text,
                           0600, &error))
        fail_msg("%s", error.message);
    const char *line =
        whittle_format(arena, "cd %s && cc -w a.c && ./a.out >/dev/null", capture->folder);
    assert_int_equal(system(line), 0); // NOLINT(cert-env33-c)
    whittle_capture_update(capture, arena, snapshot);
    return &capture->current;
}

static whittle_proposals propose(whittle_arena *arena, const whittle_program *program,
                                 const trial *t)
{
    bool *enabled = WHITTLE_ARRAY(arena, bool, whittle_pass_count), known = false;
    for (size_t i = 0; i < whittle_pass_count; i++)
        known |= enabled[i] = strcmp(whittle_passes[i].traits.name, t->pass) == 0;
    assert_true(known);
    whittle_proposals proposals = { 0 };
    const whittle_snapshot *snapshot = whittle_test_exact(arena, program, t->row->flags);
    whittle_situation situation = t->row->situation;
    situation.runs |= t->row->traced;
    situation.values = t->row->traced ? trace(arena, snapshot) : NULL;
    whittle_passes_run(arena, snapshot, &situation, enabled, &proposals);
    return proposals;
}

/* One candidate a line, after "!" if it is to be refused. */
static void list(whittle_buffer *out, const whittle_program *program, bool refused,
                 const whittle_row *row)
{
    const char *text =
        whittle_test_spelling(out->arena, program, whittle_starts_with(row->before, "== "));
    whittle_buffer_string(out, refused ? "  \"!" : "  \"");
    for (; *text; text++) {
        whittle_buffer_string(out, *text == '\n' || *text == '\\' ? "\\" : "");
        whittle_buffer_add(out, *text == '\n' ? "n" : text, 1);
    }
    whittle_buffer_string(out, "\"\n");
}

static void check_row(void **state)
{
    const trial *t = *state;
    const whittle_row *row = t->row;
    whittle_arena *arena = whittle_arena_new(whittle_test_arena());
    const whittle_program *program = whittle_test_program(arena, row->file, row->before);
    whittle_proposals proposals = propose(arena, program, t);
    bool valid = proposals.count && is_valid(arena, program, row);

    whittle_strings seen = { 0 };
    whittle_buffer offered = { .arena = arena }, wanted = { .arena = arena };
    WHITTLE_EACH (proposal, &proposals) {
        const whittle_program *child =
            whittle_program_apply(arena, program, &proposal->edits, proposal->lay_out);
        const char *text = whittle_test_spelling(arena, child, true);
        if (whittle_strings_contain(&seen, text))
            continue;
        WHITTLE_PUSH(arena, &seen, text);
        list(&offered, child, valid && !is_valid(arena, child, row), row);
    }
    for (size_t i = 0; i < WHITTLE_COUNT(row->after) && row->after[i]; i++) {
        bool refused = row->after[i][0] == '!';
        list(&wanted, whittle_test_program(arena, row->file, row->after[i] + refused), refused,
             row);
    }

    if (!whittle_text_equal(whittle_buffer_view(&offered), whittle_buffer_view(&wanted))) {
        /* cmocka cuts its own messages short. */
        fprintf(stderr, "from:\n%s\nwanted:\n%soffered:\n%s", row->before, wanted.bytes,
                offered.bytes);
        fail();
    }
    whittle_arena_free(arena);
}

int whittle_test_tables(const whittle_table *tables, size_t count, const char *only)
{
    whittle_arena *arena = whittle_test_arena();
    for (const whittle_table *table = tables; table < tables + count; table++) {
        for (size_t i = 0; i < table->count && (!only || strcmp(only, table->pass) == 0); i++) {
            trial *t = WHITTLE_NEW(arena, trial);
            *t = (trial){ table->pass, &table->rows[i] };
            const char *name = whittle_format(arena, "%s: %s", t->pass, t->row->name);
            whittle_test_add(name, check_row, t);
        }
    }
    return whittle_test_run(NULL, NULL);
}
