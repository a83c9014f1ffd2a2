/* What the planners know before any probe, and what they all do with it. */
#include "modes/release/probes/probes.h"

#include "base/fs.h"
#include "modes/release/project/project.h"

#include <string.h>

static unsigned arithmetic_features(const whittle_compiler_call *failing)
{
    const whittle_call *call = &failing->call;
    const char *target = failing->compiler.target;
    unsigned features = 0;

    if (whittle_call_last(call, WHITTLE_ROLE_MATH) || whittle_call_find(call, "-Ofast"))
        features |= WHITTLE_RELAXED_MATH;
    if (whittle_call_find(call, "-m32") || whittle_call_find(call, "-mfpmath=387") ||
        (target && target[0] == 'i' && strstr(target, "86-")))
        features |= WHITTLE_X87;
    return features;
}

static unsigned output_features(const whittle_subject *subject)
{
    const whittle_release *release = whittle_release_of(subject);
    const whittle_program_run *actual = whittle_run_of(subject, WHITTLE_FAILING);
    whittle_arena *arena = subject->arena;
    whittle_leeway rounding = release->leeway;

    if (whittle_pattern_find(
            arena,
            whittle_pattern_of(arena, "^\\*{3} (buffer overflow detected|%n in writable|invalid %N|"
                                      "bit out of range)"),
            actual->err, NULL))
        return WHITTLE_FORTIFY_ABORT;
    if (release->diagnosis.evidence.failure.kind != WHITTLE_FAILURE_OUTPUT)
        return 0;
    const whittle_pattern *nan = whittle_pattern_of(arena, "(?i)[-+ ]*\\bnan\\b");
    whittle_text expected = whittle_run_of(subject, WHITTLE_WORKING)->out;
    if (whittle_text_equal(whittle_pattern_replace(arena, nan, expected, "nan"),
                           whittle_pattern_replace(arena, nan, actual->out, "nan")))
        return WHITTLE_SIGN_OF_NAN;
    rounding.tolerance = 1e-6;
    return whittle_release_differs(subject, actual, WHITTLE_FAILURE_OUTPUT, &rounding, NULL)
               ? 0
               : WHITTLE_LAST_DIGITS;
}

static whittle_status find_clang_resources(const whittle_subject *subject, whittle_facts *facts,
                                           whittle_error *error)
{
    const whittle_compiler *own =
        &facts->calls[whittle_release_debug_side(whittle_release_of(subject))].compiler;
    const char *clang =
        own->family == WHITTLE_FAMILY_CLANG ? own->program
        : facts->loaded ? whittle_host_compiler(subject->arena, WHITTLE_FAMILY_CLANG, own->program)
                        : NULL;

    facts->clang_resources = "";
    return clang ? whittle_clang_resources(subject->arena, subject->diagnosis->runner, clang,
                                           &facts->clang_resources, error)
                 : WHITTLE_OK;
}

static bool share_compiler(whittle_arena *arena, const whittle_compiler_call *sides)
{
    whittle_call one = whittle_call_only(arena, &sides[0].call, WHITTLE_ROLE_TARGET),
                 other = whittle_call_only(arena, &sides[1].call, WHITTLE_ROLE_TARGET);

    return strcmp(whittle_call_line(arena, &one), whittle_call_line(arena, &other)) == 0;
}

whittle_status whittle_release_inspect(whittle_subject *subject, whittle_evidence *evidence,
                                       const void **out, whittle_error *error)
{
    whittle_arena *arena = subject->arena;
    const whittle_program_run *working = whittle_run_of(subject, WHITTLE_WORKING);
    whittle_facts *facts = WHITTLE_NEW(arena, whittle_facts);

    *out = facts;
    evidence->features = WHITTLE_NO_COMPILER;
    for (whittle_side side = WHITTLE_FAILING; side <= WHITTLE_WORKING; side++) {
        facts->recipes[side] = whittle_recipe_of(subject, side);
        facts->calls[side].call = facts->recipes[side].call;
        if (!facts->calls[side].call.program)
            return WHITTLE_OK;
        if (side == WHITTLE_WORKING && share_compiler(arena, facts->calls))
            facts->calls[side].compiler = facts->calls[WHITTLE_FAILING].compiler;
        else
            WHITTLE_TRY(whittle_compiler_describe(arena, subject->diagnosis->runner,
                                                  &facts->calls[side].call,
                                                  &facts->calls[side].compiler, error));
    }

    const whittle_compiler_call *failing = &facts->calls[WHITTLE_FAILING];
    const whittle_exec *program = working->program;
    facts->emulated =
        program && program->built_argument > 0 && !strstr(program->arguments.items[0], "valgrind");

    WHITTLE_EACH (exec, &subject->sides[WHITTLE_WORKING].outcome.execs)
        facts->loaded |=
            !program && exec->compiler && whittle_strings_contain(&exec->arguments, "-shared");
    WHITTLE_TRY(find_clang_resources(subject, facts, error));
    facts->snapshot =
        whittle_snapshot_build(arena, whittle_program_new(arena, subject->files, false));
    const whittle_fileset *compiled = whittle_release_compiled(subject);
    const whittle_snapshot *code =
        compiled == subject->files
            ? facts->snapshot
            : whittle_snapshot_build(arena, whittle_program_new(arena, compiled, false));
    evidence->features = whittle_features_of(code, &working->imports) |
                         arithmetic_features(failing) | output_features(subject);
    if (whittle_call_find(&failing->call, "-fopenmp"))
        evidence->features |= WHITTLE_HAS_THREADS | WHITTLE_HAS_OPENMP;
    facts->settings_differ = whittle_settings_differ(arena, facts, evidence->features);
    return whittle_project_narrow(subject, facts, error);
}

const char *whittle_side_with(const whittle_plan *plan, whittle_side side, const char *what)
{
    return whittle_format(plan->arena, "%s build %s", plan->evidence->side_names[side], what);
}

whittle_probe *whittle_plan_flags(whittle_plan *plan, int topic, const char *flags)
{
    /* A program that no longer crashes or hangs, and prints something wrong instead, is not cured.
     * But other output is to be expected where rounding or the configuration differs. */
    return whittle_plan_add(
        plan, &(whittle_probe){ .name = flags,
                                .topic = topic,
                                .question = WHITTLE_ASK_CURE,
                                .setup = whittle_setup_of(plan->arena, WHITTLE_FAILING, flags),
                                .workaround = true,
                                .may_differ = topic == WHITTLE_TOPIC_FLOATING_POINT ||
                                              whittle_facts_of(plan)->settings_differ });
}

static bool has_unsigned_char(const char *target)
{
    static const char *const machines[] = { "aarch64", "arm", "powerpc", "ppc", "riscv", "s390" };

    for (size_t i = 0; target && i < WHITTLE_COUNT(machines); i++)
        if (whittle_starts_with(target, machines[i]))
            return true;
    return false;
}

whittle_setup *whittle_setup_on_host(const whittle_plan *plan, whittle_setup setup,
                                     const char *compiler)
{
    const whittle_facts *facts = whittle_facts_of(plan);
    const whittle_compiler_call *own = &facts->calls[setup.side];

    setup.on_host = true;
    setup.override.compiler = compiler;
    if (facts->emulated && !whittle_call_find(&own->call, "-fsigned-char") &&
        !whittle_call_find(&own->call, "-funsigned-char"))
        whittle_setup_add(plan->arena, &setup,
                          has_unsigned_char(own->compiler.target) ? "-funsigned-char"
                                                                  : "-fsigned-char");
    return whittle_arena_copy(plan->arena, &setup, 1, sizeof setup);
}
