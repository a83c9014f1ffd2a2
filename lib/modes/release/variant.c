/* Runs a variant, and makes sure that it was one: flags that did not reach every compiler call, or
 * a sanitizer that is not in the program, are an obstacle and never a clean bill. */
#include "modes/release/variant.h"

#include "base/shell.h"

#include <signal.h>

/* Seconds that a checker needs to start, and to look up the lines of its reports. */
static const double start_allowance = 0.03, explain_allowance = 5;

void whittle_variant_add(whittle_arena *arena, whittle_variant *variant, const char *flags)
{
    whittle_strings all = { 0 }, more = whittle_shell_split(arena, flags);

    /* Variants are copied, so the list is never grown in place. */
    WHITTLE_EACH (flag, &variant->override.add)
        WHITTLE_PUSH(arena, &all, *flag);
    WHITTLE_EACH (flag, &more)
        WHITTLE_PUSH(arena, &all, *flag);
    variant->override.add = all;
}

whittle_variant whittle_variant_of(whittle_arena *arena, const char *name, whittle_side side,
                                   const char *flags)
{
    whittle_variant variant = { .name = name, .side = side };
    whittle_variant_add(arena, &variant, flags);
    return variant;
}

whittle_recipe whittle_variant_recipe(whittle_arena *arena, const whittle_variant *variant,
                                      const whittle_recipe *recipe)
{
    whittle_recipe base = variant->on_host ? whittle_recipe_for_host(arena, recipe) : *recipe;
    return whittle_recipe_with_override(arena, &base, &variant->override);
}

static bool reached_compiler(const whittle_override *override, const whittle_execs *execs)
{
    bool seen = false;

    WHITTLE_EACH (exec, execs) {
        if (!exec->compiler)
            continue;
        seen = true;
        WHITTLE_EACH (flag, &override->add)
            if (!whittle_strings_contain(&exec->arguments, *flag))
                return false;
    }
    return seen;
}

static const char *find_obstacle(const whittle_session *session, const whittle_variant *variant,
                                 const whittle_sight *sight)
{
    whittle_failure failure = whittle_failure_of(session, &sight->run);

    if (sight->behaviour == WHITTLE_UNBUILT)
        return whittle_failure_in_build(&failure)
                   ? whittle_format(session->arena, "it %s",
                                    whittle_pair_failure_describe(session->arena, &failure))
                   : "no program was run";
    if (!reached_compiler(&variant->override, &sight->run.outcome.execs))
        return "the flags did not reach a compiler";
    if (session->explains && variant->marker && !sight->run.marked)
        return "the compiler ignored the flags";

    /* Silence from a checker counts only if the program got to its end. */
    if (variant->slowdown > 0 && sight->defects.count == 0 && !whittle_run_succeeded(&sight->run))
        return whittle_format(session->arena, "the program %s, without a report",
                              whittle_pair_failure_describe(session->arena, &failure));
    return NULL;
}

static void read_defects(const whittle_session *session, const whittle_defect_reader *reader,
                         const whittle_variant *variant, whittle_sight *sight)
{
    sight->defects =
        whittle_defects_read(session->arena, reader, sight->run.reports, session->files);

    whittle_failure failure = whittle_failure_of(session, &sight->run);
    if (variant->traps && sight->behaviour != WHITTLE_FAILS &&
        failure.kind == WHITTLE_FAILURE_SIGNAL &&
        (failure.code == SIGTRAP || failure.code == SIGILL))
        WHITTLE_PUSH(session->arena, &sight->defects,
                     (whittle_defect){ &whittle_defect_trap, "a check trapped" });
}

whittle_status whittle_variant_try(whittle_session *session, const whittle_defect_reader *reader,
                                   const whittle_variant *variant, whittle_sight *out,
                                   whittle_error *error)
{
    const whittle_pair *pair = session->pair;
    whittle_run_request request = { .line = pair->lines[variant->side],
                                    .override = &variant->override,
                                    .cpu_limit = whittle_session_cpu_limit(session),
                                    .collects = variant->slowdown > 0,
                                    .marker = session->explains ? variant->marker : NULL };

    *out = (whittle_sight){ .behaviour = WHITTLE_UNBUILT };
    if (variant->setting)
        WHITTLE_PUSH(session->arena, &request.environment, variant->setting);
    if (request.collects)
        request.cpu_limit = variant->slowdown * (pair->cpu_limit + start_allowance) +
                            (session->explains ? explain_allowance : 0);

    if (variant->on_host || variant->launcher) {
        const whittle_run *plain =
            variant->side == pair->working ? &session->expected : &session->actual;
        whittle_recipe recipe = whittle_recipe_of(session, request.line, plain);
        if (!recipe.compiler || !recipe.program) {
            out->obstacle = "the build could not be followed";
            return WHITTLE_OK;
        }
        recipe = whittle_variant_recipe(session->arena, variant, &recipe);
        request.line = whittle_recipe_line(session->arena, &recipe, variant->launcher);
        request.override = NULL;
    }

    WHITTLE_TRY(whittle_session_run(session, &request, &out->run, error));
    out->behaviour = whittle_behaviour_of(session, &out->run);
    if (request.collects)
        read_defects(session, reader, variant, out);
    out->obstacle = find_obstacle(session, variant, out);
    return WHITTLE_OK;
}

whittle_call_result whittle_sight_result(const whittle_sight *sight, bool may_differ)
{
    if (sight->obstacle)
        return WHITTLE_CALL_OTHER;
    if (sight->behaviour == WHITTLE_AGREES || (sight->behaviour == WHITTLE_DIFFERS && may_differ))
        return WHITTLE_CALL_WORKS;
    return sight->behaviour == WHITTLE_FAILS ? WHITTLE_CALL_FAILS : WHITTLE_CALL_OTHER;
}
