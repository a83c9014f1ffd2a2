/* A second opinion: a compiler of another family builds both sides. If it gets both right, it
 * confirms which side is wrong. If it goes wrong in the same way, the program invites that. */
#include "modes/release/probes/probes.h"

#include <string.h>

static bool wants_opinion(const whittle_plan *plan)
{
    return whittle_plan_runs(plan) && !whittle_plan_blames(plan, WHITTLE_CAUSE_CONFIGURATION);
}

static void add_second(whittle_plan *plan, whittle_side side, int topic)
{
    whittle_arena *arena = plan->arena;
    const whittle_facts *facts = whittle_facts_of(plan);
    const char *target = facts->calls[side].compiler.target;
    whittle_probe probe = {
        .name = whittle_side_with(plan, side, whittle_format(arena, "by %s", facts->second)),
        .topic = topic,
        .question = WHITTLE_ASK_AGREEMENT,
        .setup = whittle_setup_of(arena, side, "-w -ffp-contract=off"),
    };

    probe.fallback = whittle_setup_on_host(plan, probe.setup, facts->second);
    probe.setup.override.compiler = facts->second;
    /* A cross compiler's libraries usually serve clang too, which keeps the target's own types. */
    if (facts->emulated && target && strstr(facts->second, "clang")) {
        whittle_setup_add(arena, &probe.setup, whittle_format(arena, "--target=%s", target));
    } else if (facts->emulated) {
        probe.setup = *probe.fallback;
        probe.fallback = NULL;
    }
    whittle_plan_add(plan, &probe);
}

void whittle_plan_second_compiler(whittle_plan *plan)
{
    if (!wants_opinion(plan))
        return;
    if (!whittle_facts_of(plan)->second) {
        whittle_plan_add(plan, &(whittle_probe){ .name = "a second compiler",
                                                 .topic = WHITTLE_TOPIC_SECOND_WORKING,
                                                 .obstacle = "none is installed" });
        return;
    }
    add_second(plan, WHITTLE_WORKING, WHITTLE_TOPIC_SECOND_WORKING);
    add_second(plan, WHITTLE_FAILING, WHITTLE_TOPIC_SECOND_FAILING);
}

/* Where the sides use different compilers, they may differ on what C leaves to each. */
void whittle_plan_failing_compiler(whittle_plan *plan)
{
    const whittle_compiler *failing = &whittle_facts_of(plan)->calls[WHITTLE_FAILING].compiler;
    const whittle_compiler *working = &whittle_facts_of(plan)->calls[WHITTLE_WORKING].compiler;

    if (!wants_opinion(plan) || strcmp(failing->program, working->program) == 0 ||
        (failing->family == working->family && failing->family != WHITTLE_FAMILY_OTHER))
        return;
    whittle_plan_add(
        plan, &(whittle_probe){
                  .name = whittle_side_with(plan, WHITTLE_WORKING,
                                            whittle_format(plan->arena, "by %s", failing->program)),
                  .topic = WHITTLE_TOPIC_FAILING_COMPILER,
                  .question = WHITTLE_ASK_AGREEMENT,
                  .setup = { .side = WHITTLE_WORKING, .override.compiler = failing->program } });
}
