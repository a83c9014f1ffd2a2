#include "engine/jury.h"

#include "base/pool.h"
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

/* One compiler on one unit, as a task. A compiler that crashes has said nothing against the source.
 */
typedef struct hearing {
    whittle_task task;
    const whittle_jury *jury;
    const whittle_syntax_check *check;
    const whittle_syntax_check *fallback; /* if that takes neither the result nor the input */
    bool objects;                         /* `check` refuses the result and accepts the input */
} hearing;

typedef WHITTLE_LIST(hearing) hearings;

static whittle_status hear(whittle_task *task)
{
    hearing *self = (hearing *)task;
    const whittle_inspector *in = self->jury->inspector;
    whittle_compiler_answer opinion;
    WHITTLE_TRY(whittle_check_run(in, task->arena, &self->jury->latest, self->check, &opinion,
                                  &task->error));
    if (!opinion.refuses)
        return WHITTLE_OK;
    WHITTLE_TRY(
        whittle_check_run(in, task->arena, in->job->files, self->check, &opinion, &task->error));
    self->objects = opinion.accepts;
    if (self->objects || !self->fallback)
        return WHITTLE_OK;
    self->check = self->fallback;
    self->fallback = NULL;
    return hear(task);
}

/* The list starts with the names that have no number, and any of those may be the newest. */
static void summon(whittle_jury *jury, const whittle_unit *unit, whittle_family family,
                   hearings *out)
{
    whittle_arena *arena = jury->inspector->arena;
    whittle_strings names = whittle_compilers_installed(arena, family, "cc");
    const char *c23 = family == WHITTLE_FAMILY_GCC ? "-std=gnu2x" : "-std=c2x";
    bool newest = true;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const whittle_syntax_check *plain = juror(arena, unit, name, NULL);
        bool oldest = i + 1 == names.count;
        hearing each = { .task.run = hear, .jury = jury, .check = plain };
        if (newest)
            WHITTLE_PUSH(arena, out,
                         (hearing){ .task.run = hear,
                                    .jury = jury,
                                    .check = juror(arena, unit, name, c23),
                                    .fallback = oldest ? NULL : plain });
        if (oldest)
            WHITTLE_PUSH(arena, out, each);
        newest &= !isdigit((unsigned char)name[strlen(name) - 1]);
    }
}

/* Seats those that object. */
static whittle_status hear_all(whittle_jury *jury, hearings *all, whittle_error *error)
{
    whittle_inspector *in = jury->inspector;
    whittle_arena *scratch = whittle_arena_new(in->arena);
    whittle_pool *pool;
    WHITTLE_TRY(whittle_pool_new(scratch, whittle_tester_width(in->job->tester), &pool, error));
    WHITTLE_EACH (each, all)
        whittle_pool_add(pool, &each->task);
    while (whittle_pool_outstanding(pool))
        whittle_pool_collect(pool, NULL);
    whittle_arena_free(scratch);
    WHITTLE_EACH (each, all) {
        if (each->task.status != WHITTLE_OK)
            return whittle_fail(error, each->task.status, "%s", each->task.error.message);
        if (each->objects)
            WHITTLE_PUSH(in->arena, &in->jurors, each->check);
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
        WHITTLE_TRY(whittle_jurors_accept(in, in->arena, *back, &stands, error));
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
    hearings all = { 0 };
    WHITTLE_EACH (unit, &units) {
        summon(jury, unit, WHITTLE_FAMILY_GCC, &all);
        summon(jury, unit, WHITTLE_FAMILY_CLANG, &all);
    }
    WHITTLE_TRY(hear_all(jury, &all, error));
    return in->jurors.count > seated ? find_way_back(jury, back, error) : WHITTLE_OK;
}
