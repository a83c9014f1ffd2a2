/* Has whittle-checker look for what sanitizers miss: restrict, pure, const, aliasing and the other
 * promises that only an optimiser relies on. */
#include "modes/release/probes/probes.h"

#include "base/fs.h"
#include "base/helper.h"
#include "modes/release/probes/borrow.h"

#include <string.h>

static const whittle_checker checker = { .slowdown = 40, .symbol = "whittle_on_enter" };

whittle_strings whittle_waivers_of(whittle_arena *arena, const whittle_call *call)
{
    const whittle_defect_kind *const kinds[] = { &whittle_defect_aliasing, &whittle_defect_lifetime,
                                                 &whittle_defect_endless_loop };
    whittle_strings flags = { 0 };

    for (size_t i = 0; i < WHITTLE_COUNT(kinds); i++)
        if (whittle_call_find(call, kinds[i]->flag))
            WHITTLE_PUSH(arena, &flags, kinds[i]->flag);
    return flags;
}

/* A mild defect is a poor suspect, and a flag that cures gives a hint that only this can follow. */
static bool is_open(const whittle_plan *plan)
{
    if (whittle_plan_blames(plan, WHITTLE_CAUSE_CONFIGURATION))
        return false;
    if (whittle_probe_with(plan->evidence, WHITTLE_TOPIC_PROMISE_FLAG, WHITTLE_PROBE_CURES))
        return true;
    if (plan->verdict && plan->verdict->defect)
        return false;
    WHITTLE_EACH (probe, &plan->evidence->probes)
        WHITTLE_EACH (defect, &(*probe)->seen.defects)
            if (whittle_is_sure_checker(*probe) && !defect->kind->mild)
                return false;
    return true;
}

/* The checker goes by a file's name, as gcc does. Only g++ takes a .c file for C++. */
static bool takes_c_for_cxx(const whittle_call *call)
{
    WHITTLE_EACH (argument, &call->arguments)
        if ((argument->roles & WHITTLE_ROLE_INPUT) && !whittle_ends_with(argument->value, ".c"))
            return false;
    return call->program && whittle_compiler_is_cxx(call->program);
}

void whittle_plan_promises(whittle_plan *plan)
{
    const whittle_facts *facts = whittle_facts_of(plan);
    whittle_side debug = whittle_debug_side(plan);
    whittle_probe probe = { .name = "promises to the optimiser",
                            .topic = WHITTLE_TOPIC_PROMISES,
                            .question = WHITTLE_ASK_DEFECTS,
                            .setup = { .side = debug, .checker = &checker },
                            .costly = true };
    const char *program;
    whittle_error ignored;

    if (!whittle_plan_checks(plan) || !is_open(plan) ||
        whittle_probe_ran(plan->evidence, WHITTLE_TOPIC_PROMISES))
        return;
    /* A promise that the release build does not rely on cannot be the cause. */
    probe.setup.override.add = whittle_waivers_of(plan->arena, &facts->calls[!debug].call);
    if (takes_c_for_cxx(&facts->recipes[debug].call))
        whittle_setup_add(plan->arena, &probe.setup, "--driver-mode=g++");

    if (whittle_helper_find(plan->arena, plan->subject->diagnosis->settings.helper_folder,
                            "whittle-checker", &program, &ignored) != WHITTLE_OK) {
        probe.obstacle = "whittle-checker is not installed";
    } else if (facts->emulated) {
        probe.name = whittle_format(plan->arena, "%s, on the host", probe.name);
        probe.setup = *whittle_setup_on_host(plan, probe.setup, program);
    } else {
        probe.setup.override.compiler = program;
        probe.fallback = whittle_setup_on_host(plan, probe.setup, program);
        probe.search = whittle_borrow_search;
        probe.context = &facts->calls[debug].call;
    }
    whittle_plan_add(plan, &probe);
}

/* Under every other checker such a program would only hang for longer. */
void whittle_plan_endless_loops(whittle_plan *plan)
{
    if (whittle_debug_side(plan) == WHITTLE_FAILING &&
        plan->evidence->failure.kind == WHITTLE_FAILURE_HANG)
        whittle_plan_promises(plan);
}
