/* The place of a fault for which no checker or rewrite has given one. Each planner has a round of
 * its own, the most telling first, and does nothing once there is a place. */
#include "modes/release/probes/probes.h"

#include "modes/release/rewrites/rewrites.h"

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

static whittle_probe *add_cure(whittle_plan *plan, const char *name, whittle_site_finder *find)
{
    return whittle_plan_rewrite(plan, name, WHITTLE_TOPIC_PLACE, WHITTLE_FAILING,
                                (whittle_rewrite){ .find = find });
}

void whittle_plan_operation_place(whittle_plan *plan)
{
    if (!wants_place(plan))
        return;
    if (plan->verdict->cause == WHITTLE_CAUSE_FLOATING_POINT)
        add_cure(plan, "IEEE arithmetic", whittle_rewrite_ieee)->may_differ =
            !whittle_failure_in_results(plan->evidence->failure.kind);
    else
        whittle_plan_backtrace(plan);
}

void whittle_plan_statement_place(whittle_plan *plan)
{
    if (suspects_optimiser(plan))
        add_cure(plan, "a barrier", whittle_rewrite_barriers);
}

/* Whatever the cause, the builds agree once the statement that shows it is silenced in both. */
void whittle_plan_symptom_place(whittle_plan *plan)
{
    whittle_failure_kind kind = plan->evidence->failure.kind;
    bool exits = kind == WHITTLE_FAILURE_STATUS;

    if (!wants_place(plan) || !(exits || whittle_failure_in_results(kind)))
        return;
    whittle_probe *probe = exits ? add_cure(plan, "status 0", whittle_rewrite_status)
                                 : add_cure(plan, "constant output", whittle_rewrite_output);
    probe->setup.both_sides = true;
}
