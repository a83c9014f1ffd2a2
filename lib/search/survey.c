/* Keeps each version's choices.
 *
 * A survey takes time in proportion to the whole program. So where much has to stay and each win
 * is small, the next program inherits the choices that the win did not touch. */
#include "search/state.h"

#include <math.h>
#include <xxhash.h>

enum {
    /* The first grain is 0 for a small program, and else one of so many parts of it. */
    SMALL_TOKENS = 400,
    LARGE_TOKENS = 20000,
    MEDIUM_PARTS = 48,
    LARGE_PARTS = 16,
    GRAIN_GROWTH = 2 /* the most by which a success coarsens it */
};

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

void whittle_agenda_begin(whittle_version_node *node)
{
    size_t count = node->version.program->count;
    node->agenda = (whittle_agenda){
        .grain =
            count < SMALL_TOKENS ? 0 : count / (count < LARGE_TOKENS ? MEDIUM_PARTS : LARGE_PARTS)
    };
}

void whittle_agenda_drop_survey(whittle_agenda *agenda)
{
    whittle_arena_free(agenda->arena);
    *agenda = (whittle_agenda){ .grain = agenda->grain };
}

static bool is_outdated(const whittle_agenda *agenda, const whittle_program *program)
{
    return (double)program->cost < LEAST_LEFT * (double)agenda->surveyed_cost ||
           agenda->attempts >= program->count / TOKENS_PER_ATTEMPT;
}

whittle_status whittle_search_survey(whittle_search *s)
{
    whittle_program_version *version = &s->tree.head->version;
    whittle_agenda *agenda = &s->tree.head->agenda;
    if (agenda->inherited && is_outdated(agenda, version->program))
        whittle_agenda_drop_survey(agenda);
    if (agenda->arena)
        return WHITTLE_OK;

    whittle_arena *arena = agenda->arena = whittle_arena_new(version->arena);
    agenda->survey_number = ++s->surveys;
    agenda->surveyed_cost = version->program->cost;
    agenda->attempts = 0;
    WHITTLE_TRY(
        s->client->survey(s->client, arena, version, agenda->grain, &agenda->survey, s->error));

    /* Of proposals with the same edits, the most promising stands for all. */
    whittle_table places = { .arena = whittle_arena_new(arena) };
    WHITTLE_EACH (proposal, &agenda->survey.proposals) {
        if (proposal->gain < 0)
            continue;
        double prior = s->client->passes[proposal->pass].rate * proposal->chance;
        whittle_choice choice = { .proposal = proposal,
                                  .key = key_of(version->program, proposal),
                                  .reliability = (float)fmin(prior, WHITTLE_SUREST) };
        size_t *place = &whittle_table_entry(&places, choice.key)->cost;
        if (proposal->identity)
            choice.key = (whittle_hash){ .low = proposal->identity, .high = 0 };
        if (!*place) {
            WHITTLE_PUSH(arena, &agenda->choices, choice);
            *place = agenda->choices.count;
        } else if (choice.reliability > agenda->choices.items[*place - 1].reliability) {
            choice.is_due = agenda->choices.items[*place - 1].is_due;
            agenda->choices.items[*place - 1] = choice;
        }
        agenda->choices.items[*place - 1].is_due |= proposal->is_due;
    }
    whittle_arena_free(places.arena);
    return WHITTLE_OK;
}

void whittle_agenda_inherit(whittle_tree *tree, const whittle_edits *edits,
                            whittle_version_node *child)
{
    const whittle_program *before = tree->head->version.program, *after = child->version.program;
    const whittle_agenda *from = &tree->head->agenda;
    whittle_agenda *to = &child->agenda;
    whittle_agenda_begin(child);
    to->grain = WHITTLE_MIN(to->grain, from->grain * GRAIN_GROWTH);
    if (!from->arena || from->survey.instrumented || before->laid_out != after->laid_out ||
        is_outdated(from, after))
        return;
    whittle_arena *arena = whittle_arena_new(child->version.arena);
    *to = (whittle_agenda){ .grain = from->grain,
                            .arena = arena,
                            .survey_number = from->survey_number,
                            .inherited = true,
                            .surveyed_cost = from->surveyed_cost,
                            .attempts = from->attempts };

    whittle_move move = whittle_program_match(arena, before, after);
    float *risk = WHITTLE_ARRAY(arena, float, after->count);
    for (uint32_t i = 0; i < after->count; i++)
        risk[i] = 1;
    for (uint32_t i = 0; i < before->count; i++)
        if (move.kept[i])
            risk[move.to[i]] = from->survey.risk[i];
    to->survey.risk = risk;

    whittle_proposal *next = WHITTLE_ARRAY(arena, whittle_proposal, from->choices.count);
    WHITTLE_EACH (old, &from->choices) {
        if (whittle_edits_overlap(&old->proposal->edits, edits))
            continue;
        *next = *old->proposal;
        next->edits = whittle_edits_move(arena, &next->edits, &move);
        if (next->edits.count == old->proposal->edits.count)
            WHITTLE_PUSH(arena, &to->choices,
                         (whittle_choice){ .proposal = next++,
                                           .key = old->key,
                                           .reliability = old->reliability });
    }
}
