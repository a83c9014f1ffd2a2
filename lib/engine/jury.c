#include "engine/jury.h"

#include "toolchain/compiler.h"

#include <ctype.h>
#include <string.h>

/* A result with more units than this is not on its way to a tracker. */
enum {
    MOST_UNITS = 4
};

static bool sits(const whittle_inspector *in)
{
    return in->job->runner && in->dialect->portable.count && !in->job->settings->allow_invalid;
}

void whittle_jury_note(whittle_jury *jury, const whittle_fileset *best)
{
    whittle_inspector *in = jury->inspector;
    if (!sits(in))
        return;
    const whittle_fileset *last = jury->milestones.count
                                      ? &jury->milestones.items[jury->milestones.count - 1]
                                      : in->job->files;
    if (whittle_fileset_bytes(best) <= whittle_fileset_bytes(last) / 2)
        WHITTLE_PUSH(in->arena, &jury->milestones, whittle_fileset_copy(in->arena, best));
    whittle_arena_free(jury->latest_arena);
    jury->latest_arena = whittle_arena_new(in->arena);
    jury->latest = whittle_fileset_copy(jury->latest_arena, best);
}

static const whittle_syntax_check *juror(whittle_arena *arena, const whittle_unit *unit,
                                         const char *compiler, const char *standard)
{
    whittle_strings flags = { 0 };
    WHITTLE_EACH (flag, &unit->flags)
        WHITTLE_PUSH(arena, &flags, *flag);
    if (standard)
        WHITTLE_PUSH(arena, &flags, standard);
    WHITTLE_PUSH(arena, &flags, "-fsyntax-only");
    whittle_syntax_check check =
        whittle_syntax_check_of(arena, unit->name, compiler, "-xc", &flags);
    return whittle_arena_copy(arena, &check, 1, sizeof check);
}

/* Seats the juror if it refuses the result and accepts the input. `*abstains` if it takes neither.
 * A compiler that crashes has said nothing against the source. */
static whittle_status hear(whittle_jury *jury, const whittle_syntax_check *check, bool *abstains,
                           whittle_error *error)
{
    whittle_inspector *in = jury->inspector;
    whittle_compiler_answer opinion;
    WHITTLE_TRY(whittle_check_run(in, in->arena, &jury->latest, check, &opinion, error));
    *abstains = false;
    if (!opinion.refuses)
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_check_run(in, in->arena, in->job->files, check, &opinion, error));
    *abstains = !opinion.accepts;
    if (opinion.accepts)
        WHITTLE_PUSH(in->arena, &in->jurors, check);
    return WHITTLE_OK;
}

/* The list starts with the names that have no number, and any of those may be the newest. */
static whittle_status hear_family(whittle_jury *jury, const whittle_unit *unit,
                                  whittle_family family, whittle_error *error)
{
    whittle_arena *arena = jury->inspector->arena;
    whittle_strings names = whittle_compilers_installed(arena, family, "cc");
    const char *c23 = family == WHITTLE_FAMILY_GCC ? "-std=gnu2x" : "-std=c2x";
    bool newest = true;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        bool abstains = false;
        if (newest)
            WHITTLE_TRY(hear(jury, juror(arena, unit, name, c23), &abstains, error));
        if (abstains || i + 1 == names.count)
            WHITTLE_TRY(hear(jury, juror(arena, unit, name, NULL), &abstains, error));
        newest &= !isdigit((unsigned char)name[strlen(name) - 1]);
    }
    return WHITTLE_OK;
}

static whittle_status find_way_back(whittle_jury *jury, const whittle_fileset **back,
                                    whittle_error *error)
{
    whittle_inspector *in = jury->inspector;
    for (; jury->milestones.count; jury->milestones.count--) {
        bool stands;
        *back = &jury->milestones.items[jury->milestones.count - 1];
        WHITTLE_TRY(whittle_jurors_accept(in, *back, &stands, error));
        if (stands)
            WHITTLE_TRY(whittle_tester_confirm(in->job->tester, *back, &stands, error));
        if (stands)
            return WHITTLE_OK;
    }
    *back = in->job->files;
    return WHITTLE_OK;
}

whittle_status whittle_jury_review(whittle_jury *jury, const whittle_fileset **back,
                                   whittle_error *error)
{
    whittle_inspector *in = jury->inspector;
    whittle_units units = { 0 };
    size_t seated = in->jurors.count;
    *back = NULL;
    WHITTLE_EACH (unit, &in->dialect->portable)
        if (whittle_fileset_find(&jury->latest, unit->name))
            WHITTLE_PUSH(in->arena, &units, *unit);
    if (units.count > MOST_UNITS || whittle_tester_spent(in->job->tester))
        return WHITTLE_OK;
    WHITTLE_EACH (unit, &units) {
        WHITTLE_TRY(hear_family(jury, unit, WHITTLE_FAMILY_GCC, error));
        WHITTLE_TRY(hear_family(jury, unit, WHITTLE_FAMILY_CLANG, error));
    }
    return in->jurors.count > seated ? find_way_back(jury, back, error) : WHITTLE_OK;
}
