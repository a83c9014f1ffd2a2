/* A reproducer has the same cause as the original if it passes the same guards. To find out, it is
 * put in the original's place, and taken out again if it does not. */
#include "modes/release/isolate/isolate.h"

#include "base/pattern.h"

#include <string.h>

typedef struct saved {
    whittle_release release;
    whittle_input input;
    whittle_setup failing;
} saved;

static saved save(const whittle_release *release)
{
    return (saved){ .release = *release,
                    .input = *release->diagnosis.input,
                    .failing = release->diagnosis.guards->failing };
}

static void restore(whittle_release *release, const saved *before)
{
    *release = before->release;
    *release->diagnosis.input = before->input;
    release->diagnosis.guards->failing = before->failing;
}

static void install(const whittle_unity *unity, const whittle_reproducer *reproducer)
{
    whittle_release *release = unity->release;
    whittle_diagnosis *diagnosis = &release->diagnosis;
    whittle_arena *arena = diagnosis->arena;
    whittle_fileset data = whittle_fileset_copy(arena, &reproducer->data);

    *diagnosis->input = (whittle_input){
        .root = diagnosis->input->root,
        .folder = "",
        .files = whittle_fileset_with(arena, &data, unity->name,
                                      whittle_text_copy(arena, reproducer->source)),
        .extras = reproducer->extras,
    };
    release->builds = (whittle_builds){ 0 };
    for (whittle_side side = WHITTLE_FAILING; side <= WHITTLE_WORKING; side++) {
        whittle_call call = whittle_call_append(unity->arena, &unity->options[side],
                                                reproducer->flags ? reproducer->flags : "");
        call = whittle_call_append(unity->arena, &call, unity->name);
        call = whittle_call_plus(unity->arena, &call, &unity->libraries);
        release->builds.lines[side] = whittle_format(
            arena, "%s && %s", whittle_call_line(unity->arena, &call), reproducer->run);
        diagnosis->original.sides[side] = (whittle_observation){ 0 };
    }
    release->programs = (whittle_strings){ 0 };
    diagnosis->oracle.incremental = false;
    if (reproducer->any_failure) {
        diagnosis->evidence.failure = (whittle_failure){ 0 };
        release->prints = false;
    }
}

static whittle_status run_sides(whittle_release *release, bool *fails, whittle_error *error)
{
    whittle_diagnosis *diagnosis = &release->diagnosis;
    whittle_subject *original = &diagnosis->original;
    whittle_observation *working = &original->sides[WHITTLE_WORKING],
                        *failing = &original->sides[WHITTLE_FAILING];
    const whittle_failure *failure = &failing->failure;

    *fails = false;
    WHITTLE_TRY(whittle_subject_run_side(original, WHITTLE_WORKING, error));
    if (working->comparison != WHITTLE_WORKS)
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_subject_run_side(original, WHITTLE_FAILING, error));
    if (diagnosis->evidence.failure.kind == WHITTLE_FAILURE_NONE &&
        failure->kind != WHITTLE_FAILURE_NONE && failure->kind != WHITTLE_FAILURE_STALL &&
        !whittle_failure_in_build(failure->kind)) {
        diagnosis->evidence.failure = *failure;
        release->prints = whittle_run_of(original, WHITTLE_WORKING)->out.size > 0;
        failing->comparison = WHITTLE_SAME_FAILURE;
    }
    *fails = failing->comparison == WHITTLE_SAME_FAILURE;
    return WHITTLE_OK;
}

whittle_status whittle_reproducer_try(const whittle_unity *unity,
                                      const whittle_reproducer *reproducer,
                                      whittle_observation *sides, bool *fails, whittle_error *error)
{
    saved before = save(unity->release);

    install(unity, reproducer);
    whittle_status status = run_sides(unity->release, fails, error);
    memcpy(sides, unity->release->diagnosis.original.sides,
           sizeof before.release.diagnosis.original.sides);
    restore(unity->release, &before);
    return status;
}

/* A warning is new if the guilty files did not draw it. But now the others are there too. */
static whittle_status allow_warnings(whittle_diagnosis *diagnosis, whittle_error *error)
{
    whittle_setup *failing = &diagnosis->guards->failing;
    whittle_strings kept = { 0 };
    whittle_observation seen;

    if (failing->override.add.count == 0)
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_subject_try(&diagnosis->original, failing, &seen, error));
    WHITTLE_EACH (flag, &failing->override.add) {
        const char *name = strchr(*flag, '=');
        const char *report =
            whittle_format(diagnosis->arena, "(?:=|,-W)\\Q%s\\E[]=-]", name ? name + 1 : *flag);
        if (!whittle_pattern_find(diagnosis->arena, whittle_pattern_of(diagnosis->arena, report),
                                  seen.outcome.err, NULL))
            WHITTLE_PUSH(diagnosis->arena, &kept, *flag);
    }
    failing->override.add = kept;
    return WHITTLE_OK;
}

static whittle_status audit(whittle_release *release, bool *passes, whittle_error *error)
{
    whittle_diagnosis *diagnosis = &release->diagnosis;
    whittle_comparison comparison;

    WHITTLE_TRY(run_sides(release, passes, error));
    if (!*passes)
        return WHITTLE_OK;
    WHITTLE_TRY(allow_warnings(diagnosis, error));

    whittle_subject subject = diagnosis->original;
    WHITTLE_TRY(whittle_subject_judge(&subject, true, &comparison, error));
    *passes = comparison == WHITTLE_SAME_FAILURE;
    return WHITTLE_OK;
}

static whittle_refusal refusal_of(const whittle_unity *unity)
{
    const whittle_observation *sides = unity->release->diagnosis.original.sides;
    const whittle_observation *working = &sides[WHITTLE_WORKING];
    const whittle_pattern *complaint =
        whittle_pattern_of(unity->arena, "(?:error: |undefined reference)[^\\n]{0,100}");
    whittle_match match;

    if (sides[WHITTLE_FAILING].comparison == WHITTLE_SAME_FAILURE)
        return (whittle_refusal){ .reason = "seems to fail for another cause", .by_guard = true };
    if (working->comparison == WHITTLE_WORKS)
        return (whittle_refusal){ .reason = "does not fail in the same way" };
    if (whittle_failure_in_build(working->failure.kind) &&
        whittle_pattern_find(unity->arena, complaint, working->outcome.err, &match))
        return (whittle_refusal){ .reason = whittle_format(unity->arena, "does not build (%.*s)",
                                                           WHITTLE_SHOW(match.groups[0])) };
    return (whittle_refusal){ .reason = "does not work in either build" };
}

whittle_status whittle_reproducer_adopt(const whittle_unity *unity,
                                        const whittle_reproducer *reproducer, bool *adopted,
                                        whittle_error *error)
{
    whittle_guards *guards = unity->release->diagnosis.guards;
    saved before = save(unity->release);

    install(unity, reproducer);
    whittle_status status = audit(unity->release, adopted, error);
    *adopted &= status == WHITTLE_OK;
    if (!*adopted) {
        *unity->refusal = refusal_of(unity);
        restore(unity->release, &before);
    }

    /* What these refused says nothing of the candidates to come. */
    atomic_store(&guards->confirms_hangs, false);
    WHITTLE_EACH (guard, &guards->list)
        atomic_store(&guard->refusals, 0);
    return status;
}
