/* The table of probes. Those that most often decide come first, and each planner leaves out what
 * the earlier rounds have made pointless. rules.c says which round each rule waits for. */
#include "modes/release/release.h"

#include "modes/release/isolate/isolate.h"
#include "modes/release/project/project.h"

static const whittle_planner planners[] = {
    { 1, whittle_plan_narrowing },
    { 1, whittle_plan_settings },
    { 1, whittle_plan_endless_loops },
    { 1, whittle_plan_fill },
    { 1, whittle_plan_warnings },
    { 1, whittle_plan_flags_together },

    { 2, whittle_plan_sanitizers },
    { 2, whittle_plan_races },
    { 2, whittle_plan_settings_cure },
    { 2, whittle_plan_mixed_settings },
    { 2, whittle_plan_setting_place },
    { 2, whittle_plan_narrow_flags },

    { 3, whittle_plan_promises },
    { 3, whittle_plan_broad_flags },
    { 3, whittle_plan_defect_flags },
    { 3, whittle_plan_traps },
    { 3, whittle_plan_more_checkers },

    { 4, whittle_plan_defect_flags },
    { 4, whittle_plan_last_checkers },
    { 4, whittle_plan_project_warnings },
    { 4, whittle_plan_wrapping },
    { 4, whittle_plan_references },

    { 5, whittle_plan_defect_flags },
    { 5, whittle_plan_fault_sites },
    { 5, whittle_plan_doubtful_sites },
    { 5, whittle_plan_order_sites },
    { 5, whittle_plan_link_order },
    { 5, whittle_plan_link_warnings },
    { 5, whittle_plan_pointer_warnings },
    { 5, whittle_plan_placement },
    { 5, whittle_plan_stack },
    { 5, whittle_plan_padding },
    { 5, whittle_plan_pointer_pairs },

    /* There is a verdict by now. The checks that only guard a reduction come here, where they fill
     * the slots that a search for the place leaves idle. */
    { 6, whittle_plan_fixes },
    { 6, whittle_plan_operation_place },
    { 6, whittle_plan_workaround },
    { 6, whittle_plan_remaining_checkers },
    { 6, whittle_plan_guarding_references },
    { 6, whittle_plan_idle_flags },
    { 6, whittle_plan_new_warnings },
    { 7, whittle_plan_levels },
    { 7, whittle_plan_function },
    { 7, whittle_plan_garbage_fix },
    { 7, whittle_plan_valgrind },
    { 8, whittle_plan_statement_place },
    { 9, whittle_plan_function_place },
    { 10, whittle_plan_symptom_place },
};

static void advise(whittle_oracle *oracle, whittle_advice *advice)
{
    (void)oracle;
    advice->runs = true;
}

const whittle_mode whittle_release_mode = {
    .name = "release",
    .size = sizeof(whittle_release),
    .start = whittle_release_start,
    .observe = whittle_release_observe,
    .prepare = whittle_release_prepare,
    .shows_alone = whittle_release_shows_alone,
    .run = whittle_release_run,
    .inspect = whittle_release_inspect,
    .planners = planners,
    .planner_count = WHITTLE_COUNT(planners),
    .rules = whittle_release_rules,
    .swap_sides = whittle_release_swap,
    .guard = whittle_release_guard,
    .isolate = whittle_release_isolate,
    .describe = whittle_release_describe,
    .conclude = whittle_release_conclude,
    .advise = advise,
    .diagnoses_result = true,
};
