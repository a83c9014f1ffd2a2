#include "search/candidate.h"

bool whittle_is_progress(const whittle_program *from, const whittle_program *to)
{
    return from->cost == to->cost && from->laid_out != to->laid_out
               ? to->laid_out
               : whittle_program_smaller(to, from);
}

whittle_program_version whittle_version_derive(whittle_arena *arena, const whittle_program *parent,
                                               uint32_t first_id, const whittle_edits *edits,
                                               bool lays_out)
{
    whittle_program_version version = { .arena = whittle_arena_new(arena) };
    whittle_program from = *parent;
    from.next_id = first_id;
    version.program = whittle_program_apply(version.arena, &from, edits, from.laid_out || lays_out);
    return version;
}

/* Of the first `count` members, those that nothing has been found against. */
static whittle_program_version apply(const whittle_candidate *self, size_t count)
{
    whittle_edits edits = { 0 };
    bool lays_out = false;
    for (size_t i = 0; i < count; i++) {
        const whittle_member *member = &self->members.items[i];
        if (member->objection)
            continue;
        whittle_edits_merge(self->order.arena, &edits, &member->edits, &edits);
        lays_out |= member->lays_out;
    }
    return whittle_version_derive(self->order.arena, self->parent->program, self->first_id, &edits,
                                  lays_out);
}

static whittle_status object(whittle_candidate *self, whittle_program_version *version,
                             whittle_hash hash, whittle_objection *out, whittle_error *error)
{
    whittle_fate fate = whittle_fates_read(self->fates, hash);
    *out = !whittle_is_progress(self->parent->program, version->program) ? WHITTLE_NO_PROGRESS
           : fate == WHITTLE_FATE_REFUSED                                ? WHITTLE_KNOWN_INVALID
           : fate != WHITTLE_FATE_OPEN                                   ? WHITTLE_NOT_NEW
                                                                         : WHITTLE_NO_OBJECTION;
    if (*out || (self->is_trusted && version->program->count > WHITTLE_CHEAP_TO_VET))
        return WHITTLE_OK;

    whittle_validity validity;
    whittle_vetting vetting = { .lane = self->lane,
                                .arena = version->arena,
                                .parent = self->parent,
                                .candidate = version,
                                .scrutiny =
                                    self->is_doubted ? WHITTLE_SECOND_LOOK : WHITTLE_GLANCE };
    WHITTLE_TRY(self->client->vet(self->client, &vetting, &validity, error));
    if (validity != WHITTLE_VALID)
        *out = validity == WHITTLE_INVALID ? WHITTLE_FOUND_INVALID : WHITTLE_FOUND_DOUBTFUL;
    if (validity == WHITTLE_INVALID) {
        self->refusals++;
        whittle_fates_write(self->fates, version->arena, hash, WHITTLE_FATE_REFUSED);
    }
    return WHITTLE_OK;
}

/* The version that the first `count` members make becomes the candidate, if nothing is wrong. */
static whittle_status try_members(whittle_candidate *self, size_t count, whittle_objection *out,
                                  whittle_error *error)
{
    whittle_program_version version = apply(self, count);
    whittle_hash hash = whittle_fileset_hash(&version.program->files);
    WHITTLE_TRY(object(self, &version, hash, out, error));
    whittle_arena_free(*out ? version.arena : self->version.arena);
    if (!*out)
        self->version = version;
    if (!*out || count == 1)
        self->hash = hash;
    return WHITTLE_OK;
}

/* Where all together will not do, takes them one at a time. */
static whittle_status take_members(whittle_candidate *self, whittle_error *error)
{
    whittle_member *members = self->members.items;
    size_t count = self->members.count;
    whittle_objection objection;
    WHITTLE_TRY(try_members(self, count, &objection, error));
    for (size_t i = 0; objection && i < count; i++) {
        whittle_objection own = count == 1 ? objection : WHITTLE_NOT_TRIED;
        if (count > 1 && !members[0].objection)
            WHITTLE_TRY(try_members(self, i + 1, &own, error));
        members[i].objection = own;
    }
    return WHITTLE_OK;
}

whittle_status whittle_candidate_make(whittle_order *order, whittle_error *error)
{
    whittle_candidate *self = (whittle_candidate *)order;
    if (!self->members.count) {
        order->files = &self->parent->program->files;
        return WHITTLE_OK;
    }
    WHITTLE_TRY(take_members(self, error));
    if (!self->version.program)
        return WHITTLE_OK;
    whittle_fates_write(self->fates, order->arena, self->hash, WHITTLE_FATE_UNDER_WAY);
    self->is_made = true;
    order->files = &self->version.program->files;
    return WHITTLE_OK;
}

whittle_status whittle_candidate_review(whittle_order *order, whittle_error *error)
{
    whittle_candidate *self = (whittle_candidate *)order;
    whittle_vetting vetting = { .lane = self->lane,
                                .arena = order->arena,
                                .parent = self->standard,
                                .candidate = self->is_made ? &self->version : self->parent,
                                .scrutiny = WHITTLE_LAST_WORD };
    WHITTLE_TRY(self->client->vet(self->client, &vetting, &self->last_word, error));
    self->is_reviewed = true;
    return WHITTLE_OK;
}
