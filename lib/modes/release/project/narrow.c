/* Mixing the two sides' objects finds the guilty files at the price of a few links.
 *
 * The search goes both ways. With two files that each fail alone, no single working object cures,
 * so the rest is searched again until it works with the failing side's objects. A flag that then
 * cures in the guilty files cures the original. */
#include "modes/release/project/project.h"

#include "base/bisect.h"
#include "base/fs.h"

#include <string.h>

enum {
    MOST_SEARCHES = 4,
    MOST_NAMED = 4
};

typedef struct mixing {
    whittle_subject *original;
    const whittle_replay *replay;
    size_t count;
    bool *guilty;   /* so far */
    bool *suspects; /* the only ones that the search under way may keep */
    bool mislinked; /* the sides' macros differ, so that some mixtures do not link */
} mixing;

/* With the failing side's objects for the units that `kept` marks. NULL marks all. */
static whittle_status mix(mixing *self, const bool *kept, whittle_comparison *out,
                          whittle_error *error)
{
    whittle_subject subject = *self->original;
    whittle_arena *arena = subject.arena = whittle_arena_new(subject.arena);
    whittle_builds builds = *(const whittle_builds *)subject.commands;
    whittle_replay replay = *self->replay;
    bool *chosen = WHITTLE_ARRAY(arena, bool, self->count);
    whittle_observation seen;
    size_t left = 0;

    for (size_t i = 0; i < self->count; i++)
        left += chosen[i] = (!kept || kept[i]) && self->suspects[i];
    whittle_diagnosis_tell(
        subject.diagnosis,
        whittle_format(arena, "mixing objects, %zu of %zu files", left, self->count));
    replay.guilty = chosen;
    replay.rest_working = true;
    builds.replay = &replay;
    subject.commands = &builds;
    WHITTLE_TRY(whittle_subject_try(&subject, &(whittle_setup){ 0 }, &seen, error));
    *out = seen.comparison;
    self->mislinked |= seen.comparison == WHITTLE_INCONCLUSIVE;
    whittle_arena_free(arena);
    return WHITTLE_OK;
}

static whittle_status ask(void *context, const bool *kept, whittle_reply *reply,
                          whittle_error *error)
{
    mixing *self = context;
    whittle_comparison comparison = WHITTLE_SAME_FAILURE;
    bool drops = false;

    for (size_t i = 0; i < self->count; i++)
        drops |= self->suspects[i] && !kept[i];
    if (drops)
        WHITTLE_TRY(mix(self, kept, &comparison, error));
    *reply = comparison == WHITTLE_SAME_FAILURE ? WHITTLE_REPLY_YES : WHITTLE_REPLY_NO;
    return WHITTLE_OK;
}

/* Leaves as few suspects as fail. One that was kept only for another's sake goes in a second pass.
 */
static whittle_status clear_suspects(mixing *self, whittle_error *error)
{
    bool *kept = WHITTLE_ARRAY(self->original->arena, bool, self->count);

    self->mislinked = false;
    for (int pass = 0; pass == 0 || (pass == 1 && self->mislinked); pass++) {
        WHITTLE_TRY(whittle_minimise(kept, self->count, ask, self, error));
        for (size_t unit = 0; unit < self->count; unit++)
            self->suspects[unit] &= kept[unit];
    }
    return WHITTLE_OK;
}

/* Sets `*found` if the program works with just the guilty files taken from the working side. */
static whittle_status find_files(mixing *self, bool *found, whittle_error *error)
{
    whittle_comparison rest = WHITTLE_SAME_FAILURE;
    bool more = true;

    memset(self->suspects, true, self->count);
    for (int i = 0; i < MOST_SEARCHES && more && rest == WHITTLE_SAME_FAILURE; i++) {
        WHITTLE_TRY(clear_suspects(self, error));
        more = false;
        for (size_t unit = 0; unit < self->count; unit++) {
            more |= self->suspects[unit];
            self->guilty[unit] |= self->suspects[unit];
            self->suspects[unit] = !self->guilty[unit];
        }
        if (more)
            WHITTLE_TRY(mix(self, NULL, &rest, error));
    }
    *found = rest == WHITTLE_WORKS;
    return WHITTLE_OK;
}

static const char *describe(const mixing *self, const whittle_facts *facts)
{
    const whittle_subject *original = self->original;
    whittle_buffer text = { .arena = original->arena };
    size_t count = 0;

    whittle_buffer_string(&text, "only ");
    for (size_t i = 0; i < self->count; i++) {
        const whittle_build_unit *unit = &self->replay->sides[WHITTLE_FAILING].units.items[i];
        if (self->guilty[i] && count++ < MOST_NAMED)
            whittle_buffer_format(&text, "%s%s", count > 1 ? ", " : "",
                                  unit->name ? unit->name : whittle_path_base(unit->source));
    }
    if (count > MOST_NAMED)
        whittle_buffer_format(&text, " and %zu more", count - MOST_NAMED);
    whittle_buffer_format(&text, " need%s to be %s", count > 1 ? "" : "s",
                          facts->suspect                     ? "optimised"
                          : original->diagnosis->debug_fails ? "built for debug"
                                                             : "built for release");
    if (facts->suspect)
        whittle_buffer_format(&text, "; it is %s", facts->suspect);
    return whittle_buffer_view(&text).bytes;
}

whittle_status whittle_project_narrow(whittle_subject *original, whittle_facts *facts,
                                      whittle_error *error)
{
    whittle_arena *arena = original->arena;
    whittle_release *release = (whittle_release *)original->diagnosis;
    whittle_replay *replay = release->builds.replay;
    bool found;

    /* A search by halves believes each run. */
    if (!replay || original != &release->diagnosis.original ||
        whittle_is_intermittent(&release->diagnosis.evidence.tally))
        return WHITTLE_OK;
    const whittle_build *failing = &replay->sides[WHITTLE_FAILING];
    mixing self = { .original = original,
                    .replay = replay,
                    .count = failing->units.count,
                    .guilty = WHITTLE_ARRAY(arena, bool, failing->units.count),
                    .suspects = WHITTLE_ARRAY(arena, bool, failing->units.count) };
    WHITTLE_TRY(find_files(&self, &found, error));
    if (!found)
        return WHITTLE_OK;

    /* With LTO, each link would optimise the innocent files again. */
    replay->guilty = self.guilty;
    replay->rest_working = whittle_call_find(&facts->calls[WHITTLE_FAILING].call, "-flto");
    for (size_t i = 0; i < self.count; i++)
        WHITTLE_EACH (name, &failing->units.items[i].inputs)
            if (self.guilty[i])
                whittle_strings_add_once(arena, &facts->within, *name);

    whittle_diagnosis_tell(original->diagnosis, "looking for the function");
    whittle_suspicion suspicion;
    WHITTLE_TRY(whittle_function_suspect(original, facts, &suspicion, error));
    facts->suspect = suspicion.name;
    facts->likely_cure = suspicion.cure;
    replay->spared = suspicion.spared;
    if (!facts->suspect && replay->spared.count > 0) {
        whittle_setup plain = whittle_setup_of(arena, WHITTLE_FAILING, "-O0");
        whittle_observation seen;
        plain.reach = WHITTLE_REACH_GUILTY;
        WHITTLE_TRY(whittle_subject_try(original, &plain, &seen, error));
        facts->needs_no_optimiser = seen.comparison == WHITTLE_SAME_FAILURE;
    }
    release->suspect_location = facts->suspect_location = suspicion.location;
    facts->narrowing = describe(&self, facts);
    whittle_diagnosis_note(original->diagnosis, facts->narrowing);
    return WHITTLE_OK;
}
