/* Probes that rewrite the source: to show a fault that no checker reports, and to fix one. See
 * diagnose/sites/sites.h. */
#include "modes/release/probes/probes.h"

#include "modes/release/probes/opinions.h"
#include "modes/release/rewrites/rewrites.h"

whittle_probe *whittle_plan_rewrite(whittle_plan *plan, const char *name, int topic,
                                    whittle_side side, whittle_rewrite rewrite)
{
    rewrite.snapshot = whittle_facts_of(plan)->snapshot;
    /* The cause of a fault that is known may lie in any file. */
    if (topic != WHITTLE_TOPIC_FIX && topic != WHITTLE_TOPIC_PLACE)
        rewrite.within = whittle_facts_of(plan)->within;
    return whittle_plan_add(
        plan, &(whittle_probe){
                  .name = name,
                  .topic = topic,
                  .question = side == WHITTLE_FAILING ? WHITTLE_ASK_CURE : WHITTLE_ASK_TRIGGER,
                  .setup = whittle_setup_of(plan->arena, side, "-w"),
                  .search = whittle_sites_search,
                  .context = whittle_arena_copy(plan->arena, &rewrite, 1, sizeof rewrite) });
}

static whittle_probe *add_cure(whittle_plan *plan, const char *name, int topic,
                               whittle_site_finder *find, const void *context)
{
    return whittle_plan_rewrite(plan, name, topic, WHITTLE_FAILING,
                                (whittle_rewrite){ .find = find, .context = context });
}

void whittle_plan_fault_sites(whittle_plan *plan)
{
    const whittle_probe *races =
        whittle_probe_with(plan->evidence, WHITTLE_TOPIC_OPENMP_RACES, WHITTLE_PROBE_FOUND);
    whittle_strings raced = { 0 };

    if (!whittle_plan_is_open(plan))
        return;
    /* With these two faults, the working side's result may be wrong as well. */
    add_cure(plan, "the asm's constraints", WHITTLE_TOPIC_FAULT_SITE, whittle_rewrite_constraints,
             NULL)
        ->setup.both_sides = true;
    add_cure(plan, "another name", WHITTLE_TOPIC_FAULT_SITE, whittle_rewrite_twins, NULL)
        ->setup.both_sides = true;
    add_cure(plan, "volatile", WHITTLE_TOPIC_FAULT_SITE, whittle_rewrite_shared, NULL);
    add_cure(plan, "no const", WHITTLE_TOPIC_FAULT_SITE, whittle_rewrite_false_const, NULL);
    for (size_t i = 0; races && i < races->seen.defects.count; i++) {
        const whittle_defect *race = &races->seen.defects.items[i];
        if (!race->variable || whittle_strings_contain(&raced, race->variable))
            continue;
        WHITTLE_PUSH(plan->arena, &raced, race->variable);
        add_cure(plan, "_Atomic", WHITTLE_TOPIC_FAULT_SITE, whittle_rewrite_atomic, race)->meaning =
            whittle_format(plan->arena, "OpenMP threads race for `%s`.", race->variable);
    }
}

void whittle_plan_doubtful_sites(whittle_plan *plan)
{
    whittle_opinions opinions = whittle_opinions_of(plan->arena, plan->evidence);

    if (!whittle_plan_is_open(plan))
        return;
    add_cure(plan, "the strictest asm constraints", WHITTLE_TOPIC_ASM_SITE, whittle_rewrite_any_asm,
             NULL);
    add_cure(plan, "a name of its own", WHITTLE_TOPIC_RESERVED_SITE, whittle_rewrite_reserved,
             NULL);
    if (whittle_cure_by(plan->evidence, whittle_defect_aliasing.flag) &&
        (plan->evidence->features & WHITTLE_HAS_PUNNING))
        add_cure(plan, "may_alias", WHITTLE_TOPIC_PROMISE_SITE, whittle_rewrite_may_alias, NULL);
    if (whittle_cure_by(plan->evidence, whittle_defect_restrict.flag))
        add_cure(plan, "no restrict", WHITTLE_TOPIC_PROMISE_SITE, whittle_rewrite_restrict, NULL);
    if (opinions.failing_unoptimised != WHITTLE_WORKS)
        add_cure(plan, "a temporary", WHITTLE_TOPIC_TEMPORARY_SITE, whittle_rewrite_temporaries,
                 NULL);
}

void whittle_plan_order_sites(whittle_plan *plan)
{
    static const struct {
        const char *name;
        whittle_site_finder *find;
    } orders[] = { { "evaluation from the right", whittle_rewrite_right_first },
                   { "evaluation from the left", whittle_rewrite_left_first },
                   { "constructors in order", whittle_rewrite_constructors_forward },
                   { "constructors backwards", whittle_rewrite_constructors_backward } };

    for (size_t i = 0; whittle_plan_is_open(plan) && i < WHITTLE_COUNT(orders); i++)
        whittle_plan_rewrite(plan, orders[i].name, WHITTLE_TOPIC_ORDER_SITE, WHITTLE_WORKING,
                             (whittle_rewrite){ .find = orders[i].find });
}

void whittle_plan_fixes(whittle_plan *plan)
{
    static const struct {
        const whittle_defect_kind *kind;
        const char *name;
        whittle_site_finder *find;
    } fixes[] = {
        { &whittle_defect_aliasing, "memcpy", whittle_rewrite_memcpy },
        { &whittle_defect_aliasing, "may_alias", whittle_rewrite_may_alias },
        { &whittle_defect_restrict, "no restrict", whittle_rewrite_restrict },
        { &whittle_defect_const_write, "no const", whittle_rewrite_const },
        { &whittle_defect_impure, "no attribute", whittle_rewrite_attribute },
        { &whittle_defect_false_attribute, "no attribute", whittle_rewrite_attribute },
        { &whittle_defect_unshared, "volatile", whittle_rewrite_volatile },
        { &whittle_defect_clobbered, "volatile", whittle_rewrite_volatile },
        { &whittle_defect_race, "_Atomic", whittle_rewrite_atomic },
        { &whittle_defect_uninitialised, "an initial value", whittle_rewrite_initialise },
    };
    const whittle_defect *defect = plan->verdict ? plan->verdict->report : NULL;

    for (size_t i = 0; defect && i < WHITTLE_COUNT(fixes); i++)
        if (fixes[i].kind == defect->kind)
            add_cure(plan, fixes[i].name, WHITTLE_TOPIC_FIX, fixes[i].find, defect);
}

/* An uninitialised read may have given the working side garbage too. Then no value restores its
 * result, and the right one makes it the same whatever fresh memory holds. */
static whittle_status initialise_both(whittle_subject *subject, whittle_probe *probe, bool *found,
                                      whittle_error *error)
{
    const whittle_probe *fill =
        whittle_probe_ran(&subject->diagnosis->evidence, WHITTLE_TOPIC_FILL);
    whittle_subject fixed = *subject;
    whittle_observation seen;

    WHITTLE_TRY(whittle_sites_search(subject, probe, found, error));
    if (!*found || !fill)
        return WHITTLE_OK;
    whittle_fileset files = probe->setup.edit(subject->arena, subject->files, probe->setup.context);
    fixed.files = &files;
    WHITTLE_TRY(whittle_subject_run_side(&fixed, WHITTLE_WORKING, error));
    WHITTLE_TRY(whittle_subject_try(&fixed, &fill->setup, &seen, error));
    *found = seen.comparison == WHITTLE_WORKS;
    return WHITTLE_OK;
}

void whittle_plan_garbage_fix(whittle_plan *plan)
{
    if (!plan->verdict || plan->verdict->defect != &whittle_defect_uninitialised ||
        plan->verdict->fix)
        return;
    whittle_probe *probe = add_cure(plan, "an initial value in both builds", WHITTLE_TOPIC_FIX,
                                    whittle_rewrite_initialise, NULL);
    probe->setup.both_sides = true;
    probe->search = initialise_both;
}
