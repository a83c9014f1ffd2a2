#include "passes/rows.h"

#include "passes/registry.h"

#include <stdio.h>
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

static whittle_proposals propose(whittle_arena *arena, const whittle_program *program,
                                 const trial *t)
{
    bool *enabled = WHITTLE_ARRAY(arena, bool, whittle_pass_count), known = false;
    for (size_t i = 0; i < whittle_pass_count; i++)
        known |= enabled[i] = strcmp(whittle_passes[i].traits.name, t->pass) == 0;
    assert_true(known);
    whittle_proposals proposals = { 0 };
    whittle_passes_run(arena, whittle_test_exact(arena, program, t->row->flags), &t->row->situation,
                       enabled, &proposals);
    return proposals;
}

/* One candidate a line, after "!" if it is to be refused. */
static void list(whittle_buffer *out, const whittle_program *program, bool refused,
                 const whittle_row *row)
{
    const char *text =
        whittle_test_spelling(out->arena, program, whittle_starts_with(row->before, "== "));
    whittle_buffer_string(out, refused ? "  \"!" : "  \"");
    for (; *text; text++)
        whittle_buffer_text(out,
                            *text == '\n' ? whittle_text_of("\\n") : (whittle_text){ text, 1 });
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

    whittle_buffer offered = { .arena = arena }, wanted = { .arena = arena };
    WHITTLE_EACH (proposal, &proposals) {
        const whittle_program *child =
            whittle_program_apply(arena, program, &proposal->edits, proposal->lay_out, NULL);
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
    WHITTLE_LIST(struct CMUnitTest) tests = { 0 };
    for (const whittle_table *table = tables; table < tables + count; table++) {
        for (size_t i = 0; i < table->count && (!only || strcmp(only, table->pass) == 0); i++) {
            trial *t = WHITTLE_NEW(arena, trial);
            *t = (trial){ table->pass, &table->rows[i] };
            const char *name = whittle_format(arena, "%s: %s", t->pass, t->row->name);
            WHITTLE_PUSH(arena, &tests, (struct CMUnitTest){ name, check_row, .initial_state = t });
        }
    }
    return _cmocka_run_group_tests("passes", tests.items, tests.count, NULL, NULL);
}
