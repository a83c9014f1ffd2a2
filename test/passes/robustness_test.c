/* What holds for every pass, on any input. */
#include "base/fs.h"
#include "engine/risk.h"
#include "passes/registry.h"
#include "passes/values/values.h"
#include "source/soup.h"
#include "support/sandbox.h"
#include "syntax/cxx.h"

#include <math.h>
#include <string.h>

static whittle_proposals propose(whittle_arena *arena, const whittle_snapshot *snapshot,
                                 const whittle_situation *situation)
{
    bool *enabled = WHITTLE_ARRAY(arena, bool, whittle_pass_count);
    memset(enabled, true, whittle_pass_count);
    whittle_proposals proposals = { 0 };
    whittle_passes_run(arena, snapshot, situation, enabled, &proposals);
    return proposals;
}

static const char *fault_of(const whittle_program *program, const whittle_proposal *proposal)
{
    if (!isfinite(proposal->gain) || !(proposal->chance > 0))
        return "has no gain or no chance";
    if (!proposal->edits.count && !proposal->lay_out)
        return "is empty";
    uint32_t next = 0;
    WHITTLE_EACH (edit, &proposal->edits) {
        if (edit->first < next || edit->first > edit->end || edit->end > program->count ||
            !edit->end)
            return "has edits that overlap or are out of range";
        next = edit->end;
        const whittle_part *part = &program->parts[whittle_program_file_of(program, edit->end - 1)];
        if (edit->first <= part->border && (edit->first < part->border || edit->end < part->end))
            return "crosses a border";
        for (uint32_t i = edit->first; i < edit->end; i++)
            if (program->tokens[i].flags & WHITTLE_PROTECTED)
                return "changes what is protected";
    }
    return NULL;
}

/* Any traces at all, some of them missing, as after edits. */
static const whittle_values *invent_values(whittle_arena *arena, const whittle_snapshot *snapshot,
                                           uint64_t *seed)
{
    whittle_values *values = WHITTLE_NEW(arena, whittle_values);
    whittle_instrument(arena, snapshot, "traces", values);
    size_t kept = 0;
    WHITTLE_EACH (site, &values->sites) {
        site->trace.count = whittle_test_random(seed, 4);
        site->trace.varied = whittle_test_random(seed, 2);
        for (size_t i = 0; i < WHITTLE_SAMPLES; i++)
            site->trace.samples[i] = (uint64_t)whittle_test_random(seed, 3) - 1;
        if (whittle_test_random(seed, 6))
            values->sites.items[kept++] = *site;
    }
    values->sites.count = kept;
    whittle_values_index(values);
    return values;
}

static void check(whittle_arena *arena, const whittle_snapshot *snapshot, uint64_t *seed)
{
    const whittle_program *program = snapshot->program;
    whittle_situation situation = { .runs = whittle_test_random(seed, 2),
                                    .grain = whittle_test_random(seed, 8) ? 0 : 8 };
    if (situation.runs && !snapshot->cxx)
        situation.values = invent_values(arena, snapshot, seed);
    const float *risk = whittle_assess_risk(arena, snapshot, "walk");
    for (uint32_t i = 0; i < program->count; i++)
        assert_true(isfinite(risk[i]) && risk[i] >= 0);

    whittle_proposals proposals = propose(arena, snapshot, &situation);
    WHITTLE_EACH (proposal, &proposals) {
        const char *fault = fault_of(program, proposal);
        if (fault)
            fail_msg("a candidate of %s %s:\n%s", whittle_passes[proposal->pass].traits.name, fault,
                     whittle_test_spelling(arena, program, true));
        if (whittle_test_random(seed, (uint32_t)proposals.count) < 4)
            whittle_program_apply(arena, program, &proposal->edits, true);
    }
}

static void survives_token_soup(void **state)
{
    (void)state;
    static const char *const names[] = { "a.c", "b.c", "a.h", "a.cl", "a.cpp", "Makefile" };
    for (uint64_t round = 0; round < whittle_test_rounds(1200); round++) {
        whittle_arena *arena = whittle_arena_new(whittle_test_arena());
        uint64_t seed = round;
        whittle_fileset files = { 0 };
        for (size_t i = 0; i < WHITTLE_COUNT(names); i++) {
            if (round % 4 ? i != round / 4 % WHITTLE_COUNT(names) : whittle_test_random(&seed, 2))
                continue;
            whittle_text soup = whittle_test_soup(arena, &seed, 30);
            const char *guarded = round % 7 ? "" : "/* whittle:keep */ a(b); /* whittle:end */";
            if (whittle_test_random(&seed, 2))
                soup = whittle_text_of(
                    whittle_format(arena, "int f(T b) { %s %s; }", guarded, soup.bytes));
            WHITTLE_PUSH(arena, &files, (whittle_file){ names[i], soup });
        }
        const whittle_program *program = whittle_program_new(arena, &files, false);
        check(arena,
              round % 31 ? whittle_snapshot_build(arena, program)
                         : whittle_test_exact(arena, program, NULL),
              &seed);
        if (whittle_program_has_cxx(program) || round % 3 == 0)
            check(arena, whittle_snapshot_build_cxx(arena, program), &seed);
        whittle_arena_free(arena);
    }
}

static void survives_mutated_c(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < whittle_test_rounds(40); round++) {
        whittle_arena *arena = whittle_arena_new(whittle_test_arena());
        uint64_t seed = round;
        whittle_text text = whittle_test_mutant(arena, &seed, round % 40);
        const whittle_program *program = whittle_test_file(arena, round % 5 ? "a.c" : "a.cl", text);
        check(arena, whittle_test_exact(arena, program, NULL), &seed);
        whittle_arena_free(arena);
    }
}

static void survives_mutated_cxx(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < whittle_test_rounds(24); round++) {
        whittle_arena *arena = whittle_arena_new(whittle_test_arena());
        uint64_t seed = round;
        whittle_text text = whittle_test_cxx_mutant(arena, &seed, round % 24 * 2);
        const whittle_program *program = whittle_test_file(arena, "a.cpp", text);
        check(arena, whittle_test_exact(arena, program, "-std=c++20"), &seed);
        whittle_arena_free(arena);
    }
}

/* As under --allow-invalid, with a test that accepts anything. */
static void survives_its_own_candidates(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < whittle_test_rounds(2); round++) {
        whittle_arena *arena = whittle_arena_new(whittle_test_arena());
        uint64_t seed = round;
        const whittle_program *program =
            whittle_test_file(arena, "a.c", whittle_test_mutant(arena, NULL, 0));
        for (int step = 0; step < 40 && program->count > 1; step++) {
            whittle_arena *scratch = whittle_arena_new(arena);
            const whittle_snapshot *snapshot = whittle_test_exact(scratch, program, NULL);
            check(scratch, snapshot, &seed);
            whittle_proposals all = propose(scratch, snapshot, &(whittle_situation){ round % 2 });
            const whittle_proposal *chosen = &all.items[whittle_test_random(&seed, all.count)];
            program = whittle_program_apply(arena, program, &chosen->edits, false);
            whittle_arena_free(scratch);
        }
        whittle_arena_free(arena);
    }
}

static void has_a_table(void **state)
{
    (void)state;
    whittle_arena *arena = whittle_test_arena();
    const char *folder = whittle_test_fixture("../test/passes");
    whittle_strings names = { 0 };
    whittle_buffer sources = { .arena = arena };
    whittle_error error;
    assert_int_equal(whittle_folder_list(arena, folder, &names, &error), WHITTLE_OK);
    WHITTLE_EACH (name, &names)
        if (whittle_ends_with(*name, "_test.c"))
            whittle_buffer_string(&sources,
                                  whittle_test_get(whittle_path_join(arena, folder, *name)));

    for (size_t i = 0; i < whittle_pass_count; i++) {
        const char *name = whittle_passes[i].traits.name;
        if (!whittle_text_contains(whittle_buffer_view(&sources),
                                   whittle_format(arena, "WHITTLE_TABLE(%s)", name)))
            fail_msg("the pass %s has no table", name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(survives_token_soup),  cmocka_unit_test(survives_mutated_c),
        cmocka_unit_test(survives_mutated_cxx), cmocka_unit_test(survives_its_own_candidates),
        cmocka_unit_test(has_a_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
