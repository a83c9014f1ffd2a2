/* The place of a fault for which no checker or rewrite has given one. Each planner has a round of
 * its own, the most precise first, and does nothing once there is a place. */
#include "modes/release/probes/probes.h"

#include "modes/release/rewrites/rewrites.h"

#include <string.h>

static bool wants_place(const whittle_plan *plan)
{
    return whittle_plan_runs(plan) && plan->verdict && !plan->verdict->location &&
           plan->verdict->cause != WHITTLE_CAUSE_COMPILER_BUG;
}

static bool suspects_optimiser(const whittle_plan *plan)
{
    return wants_place(plan) && plan->verdict->cause != WHITTLE_CAUSE_CONFIGURATION &&
           whittle_debug_side(plan) == WHITTLE_WORKING &&
           whittle_family_on(plan, WHITTLE_FAILING) != WHITTLE_FAMILY_OTHER;
}

/* In a project, only the guilty files are searched. */
static whittle_probe *add_search(whittle_plan *plan, const char *name, whittle_site_finder *find)
{
    return whittle_plan_rewrite(
        plan, name, WHITTLE_TOPIC_PLACE, WHITTLE_FAILING,
        (whittle_rewrite){ .find = find, .within = whittle_facts_of(plan)->within });
}

void whittle_plan_operation_place(whittle_plan *plan)
{
    if (!wants_place(plan))
        return;
    if (plan->verdict->cause != WHITTLE_CAUSE_FLOATING_POINT) {
        whittle_plan_backtrace(plan);
        return;
    }
    whittle_probe *probe = add_search(plan, "IEEE arithmetic", whittle_rewrite_ieee);
    probe->may_differ = !whittle_failure_in_results(plan->evidence->failure.kind);
    if (whittle_facts_of(plan)->needs_no_optimiser)
        whittle_setup_add(plan->arena, &probe->setup, "-O0");
}

void whittle_plan_statement_place(whittle_plan *plan)
{
    if (suspects_optimiser(plan))
        add_search(plan, "a barrier", whittle_rewrite_barriers);
}

static whittle_status find_function(whittle_subject *subject, whittle_probe *probe, bool *found,
                                    whittle_error *error)
{
    const whittle_facts *facts = probe->context;
    whittle_arena *arena = subject->arena;
    whittle_suspicion suspicion = { .name = facts->suspect, .location = facts->suspect_location };

    if (!facts->narrowing)
        WHITTLE_TRY(whittle_function_suspect(subject, facts, &suspicion, error));
    const char *name = suspicion.name;
    probe->location = suspicion.location;
    *found = probe->location;
    if (*found)
        probe->meaning =
            whittle_format(arena, "The failure comes in when `%s` is optimised.", name);
    probe->detail = name;
    probe->result = WHITTLE_PROBE_FOUND;
    return WHITTLE_OK;
}

void whittle_plan_function_place(whittle_plan *plan)
{
    /* That bisection believes each run. */
    if (suspects_optimiser(plan) && !whittle_is_intermittent(&plan->evidence->tally))
        whittle_plan_add(plan, &(whittle_probe){ .name = "one function after another optimised",
                                                 .topic = WHITTLE_TOPIC_PLACE,
                                                 .search = find_function,
                                                 .context = whittle_facts_of(plan) });
}

/* Whatever the cause, the builds agree once the statement that shows it is silenced in both. */
void whittle_plan_symptom_place(whittle_plan *plan)
{
    whittle_failure_kind kind = plan->evidence->failure.kind;
    bool exits = kind == WHITTLE_FAILURE_STATUS;

    if (!wants_place(plan) || !(exits || whittle_failure_in_results(kind)))
        return;
    whittle_rewrite rewrite = { .find = exits ? whittle_rewrite_status : whittle_rewrite_output };
    whittle_plan_rewrite(plan, exits ? "status 0" : "constant output", WHITTLE_TOPIC_PLACE,
                         WHITTLE_FAILING, rewrite)
        ->setup.both_sides = true;
}

void whittle_plan_narrowing(whittle_plan *plan)
{
    const char *narrowing = whittle_facts_of(plan)->narrowing;

    if (narrowing)
        whittle_plan_add(plan, &(whittle_probe){ .name = "mixing the two builds' objects",
                                                 .topic = WHITTLE_TOPIC_MIXING,
                                                 .result = WHITTLE_PROBE_FOUND,
                                                 .detail = narrowing });
}
