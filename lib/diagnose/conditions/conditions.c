/* Every trait has its first variant tested before any has its second, so that a result with many
 * traits gets a thin answer for each rather than none for most. */
#include "diagnose/conditions/conditions.h"

#include "diagnose/conditions/traits.h"
#include "engine/validity/validity.h"

/* A result that has stayed this large has too many traits for 100 tests to say anything. */
enum {
    MOST_TOKENS = 5000
};

typedef struct study {
    whittle_arena *arena;
    const whittle_engine_job *job;
    whittle_inspector inspector;
    whittle_program_version result;
    size_t submitted, under_way;
} study;

static whittle_status collect(study *self, size_t most_left, whittle_error *error)
{
    while (self->under_way > most_left) {
        void *ticket;
        whittle_answer answer;
        WHITTLE_TRY(whittle_tester_wait(self->job->tester, &ticket, &answer, error));
        if (ticket) {
            ((whittle_variant *)ticket)->answer = answer;
            self->under_way--;
        }
    }
    return WHITTLE_OK;
}

static whittle_status try_variant(study *self, whittle_variant *variant, whittle_error *error)
{
    whittle_tester *tester = self->job->tester;
    whittle_program_version changed = { self->arena,
                                        whittle_program_apply(self->arena, self->result.program,
                                                              &variant->edits, false) };
    whittle_validity validity;
    whittle_vetting vetting = { .arena = changed.arena,
                                .parent = &self->result,
                                .candidate = &changed,
                                .scrutiny = WHITTLE_LAST_WORD };
    WHITTLE_TRY(whittle_inspect(&self->inspector, &vetting, &validity, error));
    if (validity != WHITTLE_VALID || whittle_tester_spent(tester))
        return WHITTLE_OK;
    whittle_tester_submit(tester, &changed.program->files, variant);
    self->submitted++;
    self->under_way++;
    return WHITTLE_OK;
}

static whittle_status try_variants(study *self, const whittle_traits *traits, whittle_error *error)
{
    size_t rounds = 0;
    WHITTLE_EACH (trait, traits)
        rounds = WHITTLE_MAX(rounds, trait->variants.count);
    for (size_t round = 0; round < rounds; round++)
        WHITTLE_EACH (trait, traits)
            if (round < trait->variants.count && self->submitted < WHITTLE_MOST_CONDITION_TESTS)
                WHITTLE_TRY(try_variant(self, &trait->variants.items[round], error));
    return collect(self, 0, error);
}

static whittle_status find_traits(study *self, whittle_traits *traits, whittle_error *error)
{
    const whittle_engine_job *job = self->job;
    const whittle_program *program = self->result.program;
    whittle_dialect *dialect = WHITTLE_NEW(self->arena, whittle_dialect);
    whittle_parser *parser =
        whittle_parser_new(self->arena, job->settings->helper_folder, &job->input->extras);
    WHITTLE_TRY(whittle_dialect_learn(self->arena, job, program, NULL, parser, dialect, error));
    self->inspector = whittle_inspector_new(self->arena, job, dialect, parser);

    whittle_snapshot *snapshot;
    WHITTLE_TRY(
        whittle_parser_snapshot(parser, self->arena, program, &dialect->units, &snapshot, error));
    whittle_situation situation = { .runs = dialect->runs, .frozen = job->frozen };
    *traits = whittle_traits_find(self->arena, snapshot, &situation);
    return WHITTLE_OK;
}

whittle_status whittle_conditions_find(whittle_arena *arena, const whittle_engine_job *job,
                                       whittle_oracle *oracle, const whittle_fileset *result,
                                       whittle_finding *finding, whittle_error *error)
{
    study self = { whittle_arena_new(arena), job };
    self.result.arena = self.arena;
    self.result.program = whittle_program_new(self.arena, result, job->settings->not_c);

    whittle_traits traits = { 0 };
    whittle_status status = WHITTLE_OK;
    if (self.result.program->count <= MOST_TOKENS && !job->settings->not_c &&
        !whittle_tester_spent(job->tester))
        status = find_traits(&self, &traits, error);
    oracle->discerning = true;
    if (status == WHITTLE_OK)
        status = try_variants(&self, &traits, error);
    whittle_tester_drain(job->tester);
    oracle->discerning = false;

    if (status == WHITTLE_OK)
        whittle_traits_phrase(arena, &traits, finding);
    whittle_arena_free(self.arena);
    return status;
}
