/* The smallest reproducer is tried first. */
#include "modes/release/isolate/isolate.h"

#include "modes/release/project/project.h"

enum {
    LEAST_TOKENS = 2000 /* a smaller project is reduced as it is, and keeps its shape */
};

static void announce(const whittle_unity *unity, const char *called, const whittle_failure *before)
{
    const whittle_diagnosis *diagnosis = &unity->release->diagnosis;
    const whittle_failure *failure = &diagnosis->evidence.failure;
    whittle_arena *arena = diagnosis->arena;
    whittle_finding *finding = diagnosis->finding;
    const char *what =
        called ? whittle_format(arena, "calls %s with the values that it really had", called)
               : "is the program in one file";

    WHITTLE_PUSH(arena, &finding->evidence, whittle_format(arena, "%s %s.", unity->name, what));
    whittle_diagnosis_note(
        diagnosis, whittle_format(arena, "the project is left behind: %s %s", unity->name, what));
    if (failure->kind != before->kind || failure->code != before->code)
        finding->signature = whittle_format(arena, "%s; %s %s", finding->signature, unity->name,
                                            whittle_failure_describe(arena, failure));
}

static whittle_status try_call(whittle_unity *unity, const whittle_unit_choice *choice,
                               whittle_isolated_call *call, whittle_error *error)
{
    if (call->function || choice->merged.count == 0)
        return WHITTLE_OK;
    whittle_diagnosis_tell(&unity->release->diagnosis, "merging the files");
    WHITTLE_TRY(whittle_unity_make(unity, choice, error));
    return unity->observable ? whittle_isolate_call(unity, call, error) : WHITTLE_OK;
}

/* With only the units that the guilty ones lead to, if those are fewer than all. */
static whittle_status try_needed(whittle_unity *unity, const whittle_unit_choice *all,
                                 whittle_isolated_call *call, whittle_error *error)
{
    whittle_unit_choice needed = whittle_units_needed(unity->arena, unity->replay, all);

    return needed.merged.count < all->merged.count ? try_call(unity, &needed, call, error)
                                                   : WHITTLE_OK;
}

/* All the units offer callers and callbacks that the needed ones lack, but they may clash. Those of
 * C++ often do, and are slow to build as one. */
static whittle_status replace(whittle_unity *whole, bool *done, whittle_error *error)
{
    const whittle_diagnosis *diagnosis = &whole->release->diagnosis;
    whittle_failure before = diagnosis->evidence.failure;
    whittle_unit_choice all = whittle_units_all(whole->arena, whole->replay);
    whittle_unity part = *whole;
    whittle_isolated_call call = { 0 };

    if (all.language == WHITTLE_LANGUAGE_CXX)
        WHITTLE_TRY(try_needed(&part, &all, &call, error));
    WHITTLE_TRY(try_call(whole, &all, &call, error));
    if (all.language == WHITTLE_LANGUAGE_C && !call.recorded)
        WHITTLE_TRY(try_needed(&part, &all, &call, error));
    *done = call.function;
    if (!*done && whole->snapshot)
        WHITTLE_TRY(whittle_isolate_program(whole, done, error));
    if (*done)
        announce(whole->name ? whole : &part, call.function, &before);
    else
        whittle_diagnosis_note(
            diagnosis,
            whittle_format(diagnosis->arena,
                           "the project is reduced in its own files, since as one file it %s",
                           whole->refusal->reason));
    return WHITTLE_OK;
}

whittle_status whittle_release_isolate(whittle_diagnosis *diagnosis, bool may_replace, bool *done,
                                       whittle_error *error)
{
    whittle_release *release = (whittle_release *)diagnosis;
    whittle_refusal refusal = { .reason = "cannot be written" };
    whittle_unity unity = { .release = release,
                            .replay = release->builds.replay,
                            .refusal = &refusal };

    *done = false;
    if (!unity.replay)
        return WHITTLE_OK;

    /* Preprocessing would take the cause out of a difference in macros. */
    if (may_replace && diagnosis->verdict.cause != WHITTLE_CAUSE_CONFIGURATION &&
        whittle_fileset_tokens(diagnosis->arena, diagnosis->original.files) >= LEAST_TOKENS) {
        unity.arena = whittle_arena_new(diagnosis->arena);
        WHITTLE_TRY(replace(&unity, done, error));
        whittle_arena_free(unity.arena);
    }
    return *done ? WHITTLE_OK : whittle_project_try_standalone(release, error);
}
