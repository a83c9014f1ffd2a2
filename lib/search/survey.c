/* Keeps the present program's choices.
 *
 * A survey takes time in proportion to the whole program. So where much has to stay and each win
 * is small, the next program inherits the choices that the win did not touch. */
#include "search/state.h"

#include <math.h>
#include <xxhash.h>

/* Inherited choices serve for one attempt in this many tokens, while little of the program goes. */
enum {
    TOKENS_PER_ATTEMPT = 250
};
static const double LEAST_LEFT = 0.95;

static whittle_hash key_of(const whittle_program *program, const whittle_proposal *proposal)
{
    XXH128_hash_t hash = { proposal->lay_out, 0 };
    WHITTLE_EACH (edit, &proposal->edits) {
        const uint64_t parts[] = { hash.low64,
                                   hash.high64,
                                   program->tokens[edit->first].id,
                                   edit->first < edit->end ? program->tokens[edit->end - 1].id : 0,
                                   edit->end - edit->first,
                                   XXH3_64bits(edit->text.bytes, edit->text.size) };
        hash = XXH3_128bits(parts, sizeof parts);
    }
    return (whittle_hash){ .low = hash.low64, .high = hash.high64 };
}

void whittle_stage_drop_survey(whittle_stage *stage)
{
    whittle_arena_free(stage->survey_arena);
    stage->survey_arena = NULL;
    stage->survey = (whittle_survey){ 0 };
    stage->choices = (whittle_choices){ 0 };
    stage->inherited = false;
}

static bool is_outdated(const whittle_stage *stage)
{
    const whittle_program *program = stage->version.program;
    return (double)program->cost < LEAST_LEFT * (double)stage->surveyed_cost ||
           stage->attempts >= program->count / TOKENS_PER_ATTEMPT;
}

whittle_status whittle_search_survey(whittle_search *s)
{
    whittle_stage *stage = &s->stage;
    if (stage->inherited && is_outdated(stage))
        whittle_stage_drop_survey(stage);
    if (stage->survey_arena)
        return WHITTLE_OK;

    whittle_arena *arena = stage->survey_arena = whittle_arena_new(stage->version.arena);
    stage->surveyed_cost = stage->version.program->cost;
    stage->attempts = 0;
    WHITTLE_TRY(s->client->survey(s->client, arena, &stage->version, stage->grain, &stage->survey,
                                  s->error));

    /* Of proposals with the same edits, the most promising stands for all. */
    whittle_table places = { .arena = whittle_arena_new(arena) };
    WHITTLE_EACH (proposal, &stage->survey.proposals) {
        if (proposal->gain < 0)
            continue;
        double prior = s->client->passes[proposal->pass].rate * proposal->chance;
        whittle_choice choice = { .proposal = proposal,
                                  .key = key_of(stage->version.program, proposal),
                                  .reliability = (float)fmin(prior, WHITTLE_SUREST) };
        size_t *place = &whittle_table_entry(&places, choice.key)->cost;
        if (proposal->identity)
            choice.key = (whittle_hash){ .low = proposal->identity, .high = 0 };
        if (!*place) {
            WHITTLE_PUSH(arena, &stage->choices, choice);
            *place = stage->choices.count;
        } else if (choice.reliability > stage->choices.items[*place - 1].reliability) {
            choice.is_due = stage->choices.items[*place - 1].is_due;
            stage->choices.items[*place - 1] = choice;
        }
        stage->choices.items[*place - 1].is_due |= proposal->is_due;
    }
    whittle_arena_free(places.arena);
    return WHITTLE_OK;
}

void whittle_stage_inherit(const whittle_stage *from, const whittle_attempt *step,
                           whittle_stage *to)
{
    to->surveyed_cost = from->surveyed_cost;
    to->attempts = from->attempts;
    if (!from->survey_arena || from->survey.instrumented || step->lays_out || is_outdated(to))
        return;
    whittle_arena *arena = to->survey_arena = whittle_arena_new(to->version.arena);
    to->inherited = true;
    to->grain = from->grain;

    float *risk = WHITTLE_ARRAY(arena, float, to->version.program->count);
    for (uint32_t i = 0; i < to->version.program->count; i++)
        risk[i] = 1;
    for (uint32_t i = 0; i < from->version.program->count; i++)
        if (step->move.kept[i])
            risk[step->move.to[i]] = from->survey.risk[i];
    to->survey.risk = risk;

    whittle_proposal *next = WHITTLE_ARRAY(arena, whittle_proposal, from->choices.count);
    WHITTLE_EACH (old, &from->choices) {
        if (whittle_edits_overlap(&old->proposal->edits, &step->edits))
            continue;
        *next = *old->proposal;
        next->edits = whittle_edits_move(arena, &next->edits, &step->move);
        if (next->edits.count == old->proposal->edits.count)
            WHITTLE_PUSH(arena, &to->choices,
                         (whittle_choice){ .proposal = next++,
                                           .key = old->key,
                                           .reliability = old->reliability,
                                           .is_futile = old->is_futile });
    }
}
