#include "engine/validity/portability.h"

#include "base/pool.h"
#include "toolchain/compiler.h"

#include <ctype.h>
#include <string.h>

/* A result with more units than this is not on its way to a tracker. */
enum {
    MOST_UNITS = 4
};

static bool applies(const whittle_inspector *in)
{
    return in->job->runner && in->dialect->portable.count && !in->job->settings->allow_invalid;
}

void whittle_portability_note(whittle_portability *self, const whittle_fileset *best)
{
    whittle_inspector *in = self->inspector;
    if (!applies(in))
        return;
    const whittle_fileset *last = self->milestones.count
                                      ? &self->milestones.items[self->milestones.count - 1]
                                      : in->job->files;
    if (whittle_fileset_bytes(best) <= whittle_fileset_bytes(last) / 2)
        WHITTLE_PUSH(in->arena, &self->milestones, whittle_fileset_copy(in->arena, best));
    whittle_arena_free(self->latest_arena);
    self->latest_arena = whittle_arena_new(in->arena);
    self->latest = whittle_fileset_copy(self->latest_arena, best);
}

static const whittle_syntax_check *check_by(whittle_arena *arena, const whittle_unit *unit,
                                            const char *compiler, const char *standard)
{
    whittle_strings flags = { 0 };
    WHITTLE_APPEND(arena, &flags, &unit->flags);
    if (standard)
        WHITTLE_PUSH(arena, &flags, standard);
    WHITTLE_PUSH(arena, &flags, "-fsyntax-only");
    whittle_syntax_check check =
        whittle_syntax_check_of(arena, unit->name, compiler, "-xc", &flags);
    return whittle_arena_copy(arena, &check, 1, sizeof check);
}

/* One compiler on one unit, as a task. A crash says nothing against the source. */
typedef struct question {
    whittle_task task;
    const whittle_portability *owner;
    const whittle_syntax_check *check;
    const whittle_syntax_check *fallback; /* if that takes neither the result nor the input */
    bool objects;                         /* `check` refuses the result and accepts the input */
} question;

typedef WHITTLE_LIST(question) questions;

static whittle_status ask(whittle_task *task)
{
    question *q = (question *)task;
    const whittle_inspector *in = q->owner->inspector;
    whittle_compiler_answer opinion;
    WHITTLE_TRY(
        whittle_check_run(in, task->arena, &q->owner->latest, q->check, &opinion, &task->error));
    if (!opinion.refuses)
        return WHITTLE_OK;
    WHITTLE_TRY(
        whittle_check_run(in, task->arena, in->job->files, q->check, &opinion, &task->error));
    q->objects = opinion.accepts;
    if (q->objects || !q->fallback)
        return WHITTLE_OK;
    q->check = q->fallback;
    q->fallback = NULL;
    return ask(task);
}

/* The list starts with the names that have no number, and any of those may be the newest. */
static void list_questions(whittle_portability *self, const whittle_unit *unit,
                           whittle_family family, questions *out)
{
    whittle_arena *arena = self->inspector->arena;
    whittle_strings names = whittle_compilers_installed(arena, family, "cc");
    const char *c23 = family == WHITTLE_FAMILY_GCC ? "-std=gnu2x" : "-std=c2x";
    bool newest = true;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const whittle_syntax_check *plain = check_by(arena, unit, name, NULL);
        bool oldest = i + 1 == names.count;
        question each = { .task.run = ask, .owner = self, .check = plain };
        if (newest)
            WHITTLE_PUSH(arena, out,
                         (question){ .task.run = ask,
                                     .owner = self,
                                     .check = check_by(arena, unit, name, c23),
                                     .fallback = oldest ? NULL : plain });
        if (oldest)
            WHITTLE_PUSH(arena, out, each);
        newest &= !isdigit((unsigned char)name[strlen(name) - 1]);
    }
}

/* The checks that object are kept, and see every new best. */
static whittle_status ask_all(whittle_portability *self, questions *all, whittle_error *error)
{
    whittle_inspector *in = self->inspector;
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
            WHITTLE_PUSH(in->arena, &in->portability_checks, each->check);
    }
    return WHITTLE_OK;
}

static whittle_status find_way_back(whittle_portability *self, const whittle_fileset **back,
                                    whittle_error *error)
{
    whittle_inspector *in = self->inspector;
    for (; self->milestones.count; self->milestones.count--) {
        bool stands;
        *back = &self->milestones.items[self->milestones.count - 1];
        WHITTLE_TRY(whittle_portability_checks_pass(in, in->arena, *back, &stands, error));
        if (stands)
            WHITTLE_TRY(whittle_tester_confirm(in->job->tester, *back, &stands, error));
        if (stands)
            return WHITTLE_OK;
    }
    *back = in->job->files;
    return WHITTLE_OK;
}

whittle_status whittle_portability_review(whittle_portability *self, const whittle_fileset **back,
                                          whittle_error *error)
{
    whittle_inspector *in = self->inspector;
    whittle_units units = { 0 };
    size_t known = in->portability_checks.count;
    *back = NULL;
    WHITTLE_EACH (unit, &in->dialect->portable)
        if (whittle_fileset_find(&self->latest, unit->name))
            WHITTLE_PUSH(in->arena, &units, *unit);
    if (units.count > MOST_UNITS || whittle_tester_spent(in->job->tester))
        return WHITTLE_OK;
    questions all = { 0 };
    WHITTLE_EACH (unit, &units) {
        list_questions(self, unit, WHITTLE_FAMILY_GCC, &all);
        list_questions(self, unit, WHITTLE_FAMILY_CLANG, &all);
    }
    WHITTLE_TRY(ask_all(self, &all, error));
    return in->portability_checks.count > known ? find_way_back(self, back, error) : WHITTLE_OK;
}
