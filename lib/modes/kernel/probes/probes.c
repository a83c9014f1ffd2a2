/* Oclgrind looks for defects in the kernel. Then the differences between the two sides are taken
 * away one kind at a time, to see which of them cures. */
#include "modes/kernel/probes/source.h"
#include "modes/kernel/state.h"
#include "modes/kernel/verdict/rules.h"

enum {
    CONFIGURING = WHITTLE_ROLE_LANGUAGE | WHITTLE_ROLE_WARNING
};

whittle_status whittle_kernel_inspect(whittle_subject *subject, whittle_evidence *evidence,
                                      const void **facts, whittle_error *error)
{
    (void)facts;
    (void)error;
    const whittle_cl_build *builds = subject->commands;
    bool simulated = whittle_oclgrind_is_device(&builds[WHITTLE_WORKING]);
    evidence->features = whittle_kernel_of(subject)->features | whittle_kernel_features(subject) |
                         (simulated ? WHITTLE_CL_ONLY_OCLGRIND : 0) |
                         (subject->diagnosis->one_sided ? WHITTLE_CL_ONE_SIDED : 0) |
                         (whittle_kernel_has_two_drivers(subject) ? WHITTLE_CL_TWO_DEVICES : 0);
    return WHITTLE_OK;
}

static bool runs(const whittle_plan *plan)
{
    return !whittle_failure_in_build(plan->evidence->failure.kind);
}

static const whittle_call *options_of(const whittle_plan *plan, whittle_side side)
{
    return &whittle_cl_builds_of(plan->subject)[side].options;
}

/* These probes only record the run that was needed to tell the sides apart. */
static void plan_checks(whittle_plan *plan)
{
    const whittle_kernel *kernel = whittle_kernel_of(plan->subject);
    const whittle_observation *seen = &kernel->reference;
    const struct {
        const char *name;
        whittle_cl_defect first, last;
        bool off;
    } checks[] = {
        { "data races", WHITTLE_CL_RACE, WHITTLE_CL_RACE },
        { "barrier divergence", WHITTLE_CL_DIVERGENCE, WHITTLE_CL_DIVERGENCE },
        { "invalid accesses", WHITTLE_CL_ACCESS, WHITTLE_CL_ACCESS },
        { "uninitialised values", WHITTLE_CL_UNINITIALISED, WHITTLE_CL_UNINITIALISED,
          .off = !kernel->oclgrind.uninitialised },
        { "signed overflow, division and conversions", WHITTLE_CL_OVERFLOW, WHITTLE_CL_CONVERSION,
          .off = !whittle_launcher_report_of(seen)->checked_arithmetic },
        { "built-ins and warnings", WHITTLE_CL_BUILT_IN, WHITTLE_CL_WARNING },
    };
    whittle_probe_result none = seen->obstacle ? WHITTLE_PROBE_NOT_RUN : WHITTLE_PROBE_CLEAN;
    whittle_plan_add(
        plan, &(whittle_probe){
                  .name = "Oclgrind",
                  .topic = WHITTLE_CL_SIMULATION,
                  .setup.checker = &kernel->checks,
                  .obstacle = seen->obstacle,
                  .unlisted = true,
                  .result = runs(plan) && whittle_oclgrind_proof(seen) ? WHITTLE_PROBE_FOUND : none,
                  .seen = *seen,
              });
    for (size_t i = 0; runs(plan) && i < WHITTLE_COUNT(checks); i++) {
        whittle_probe probe = { .name = whittle_format(plan->arena, "Oclgrind: %s", checks[i].name),
                                .topic = WHITTLE_CL_CHECK,
                                .obstacle = seen->obstacle ? seen->obstacle
                                                           : "this check does not work here",
                                .result = checks[i].off ? WHITTLE_PROBE_NOT_RUN : none };
        WHITTLE_EACH (defect, &seen->defects) {
            whittle_cl_defect kind = defect->kind - whittle_cl_defects;
            if (!probe.detail && kind >= checks[i].first && kind <= checks[i].last) {
                probe.result = WHITTLE_PROBE_FOUND;
                probe.detail = whittle_oclgrind_phrase(plan->arena, defect);
            }
        }
        whittle_plan_add(plan, &probe);
    }
}

static void plan_references(whittle_plan *plan)
{
    if (!whittle_oclgrind_is_clean(&whittle_kernel_of(plan->subject)->reference) ||
        !whittle_failure_in_results(plan->evidence->failure.kind))
        return;
    const char *working = plan->evidence->side_names[WHITTLE_WORKING];
    bool agrees = whittle_kernel_of(plan->subject)->reference_agrees;
    whittle_plan_add(plan, &(whittle_probe){
                               .name = "Oclgrind as the reference",
                               .topic = WHITTLE_CL_REFERENCE,
                               .result = agrees ? WHITTLE_PROBE_AGREES : WHITTLE_PROBE_DISAGREES,
                               .detail = whittle_format(plan->arena, "with the %s side", working),
                               .unlisted = plan->evidence->features & WHITTLE_CL_ONLY_OCLGRIND,
                           });
    whittle_plan_add(plan, &(whittle_probe){
                               .name = whittle_format(plan->arena, "a second %s run", working),
                               .topic = WHITTLE_CL_SECOND_RUN,
                               .question = WHITTLE_ASK_AGREEMENT,
                               .setup.side = WHITTLE_WORKING,
                               .result = plan->subject->sides[WHITTLE_WORKING].runs_alike > 1
                                             ? WHITTLE_PROBE_AGREES
                                             : WHITTLE_PROBE_NOT_RUN,
                           });
}

static const char *line_of(const whittle_plan *plan, const whittle_strings *words)
{
    whittle_call options = whittle_call_of_options(plan->arena, words);
    return whittle_cl_options_line(plan->arena, &options);
}

/* Gives the failing side these options, and names the probe after the change. */
static void try_options(whittle_plan *plan, int topic, whittle_call options)
{
    whittle_setup setup = whittle_kernel_setup(plan->subject, &options);
    const char *added = line_of(plan, &setup.override.add),
               *dropped = line_of(plan, &setup.override.drop);
    const char *between = !*dropped ? "" : *added ? " in place of " : "without ";
    if ((*added || *dropped) && plan->evidence->failure.kind != WHITTLE_FAILURE_FAULT)
        whittle_plan_add(plan,
                         &(whittle_probe){
                             .name = whittle_format(plan->arena, "%s%s%s", added, between, dropped),
                             .topic = topic,
                             .question = WHITTLE_ASK_CURE,
                             .setup = setup,
                             .workaround = true,
                         });
}

static int topic_of(const whittle_argument *option)
{
    return option->roles & CONFIGURING          ? WHITTLE_CL_CONFIGURATION
           : option->roles & WHITTLE_ROLE_MATH  ? WHITTLE_CL_MATH
           : option->roles & WHITTLE_ROLE_LEVEL ? WHITTLE_CL_WORKAROUND
                                                : WHITTLE_CL_OTHER_OPTIONS;
}

static const int option_topics[] = { WHITTLE_CL_CONFIGURATION, WHITTLE_CL_MATH,
                                     WHITTLE_CL_OTHER_OPTIONS };

/* The failing side takes the working side's options of one kind. */
static void plan_option_kinds(whittle_plan *plan)
{
    for (size_t i = 0; i < WHITTLE_COUNT(option_topics); i++) {
        whittle_call options = { 0 };
        for (whittle_side side = 0; side < 2; side++)
            WHITTLE_EACH (option, &options_of(plan, side)->arguments)
                if ((topic_of(option) == option_topics[i]) == (side == WHITTLE_WORKING))
                    WHITTLE_PUSH(plan->arena, &options.arguments, *option);
        try_options(plan, option_topics[i], options);
    }
}

static void plan_other_level(whittle_plan *plan)
{
    try_options(plan, WHITTLE_CL_WORKAROUND,
                whittle_cl_options_other_level(plan->arena, options_of(plan, WHITTLE_FAILING)));
}

/* Oclgrind has seen only the working side's text, and options define macros too. */
static void plan_option_macros(whittle_plan *plan)
{
    if (runs(plan) && plan->evidence->failure.kind != WHITTLE_FAILURE_FAULT &&
        (plan->evidence->features & WHITTLE_CL_OPTION_MACROS))
        whittle_plan_add(
            plan, &(whittle_probe){
                      .name = "hiding __FAST_RELAXED_MATH__, __OPTIMIZE__ and their like",
                      .topic = WHITTLE_CL_CONFIGURATION,
                      .question = WHITTLE_ASK_CURE,
                      .setup = { .both_sides = true,
                                 .edit = whittle_cl_hide_option_macros,
                                 .context = whittle_kernel_of(plan->subject)->launcher.source },
                  });
}

/* Where dropping several options cures, one of them may be enough. */
static void plan_single_options(whittle_plan *plan)
{
    WHITTLE_EACH (probe, &plan->evidence->probes) {
        whittle_call dropped = whittle_call_of_options(plan->arena, &(*probe)->setup.override.drop);
        if ((*probe)->result != WHITTLE_PROBE_CURES || dropped.arguments.count < 2)
            continue;
        WHITTLE_EACH (option, &dropped.arguments) {
            const whittle_call one = { .arguments = { .items = option, .count = 1 } };
            try_options(plan, WHITTLE_CL_WORKAROUND,
                        whittle_call_minus(plan->arena, options_of(plan, WHITTLE_FAILING), &one));
        }
    }
}

static void plan_strict_math(whittle_plan *plan)
{
    whittle_arena *arena = plan->arena;
    if (plan->verdict || !(plan->evidence->features & WHITTLE_CL_FLOATS) ||
        whittle_probe_with(plan->evidence, WHITTLE_CL_MATH, WHITTLE_PROBE_CURES))
        return;
    whittle_call failing =
        whittle_call_only(arena, options_of(plan, WHITTLE_FAILING), WHITTLE_ROLE_MATH);
    whittle_call working =
        whittle_call_only(arena, options_of(plan, WHITTLE_WORKING), WHITTLE_ROLE_MATH);
    whittle_call both = whittle_call_plus(arena, &failing, &working);
    whittle_plan_add(plan,
                     &(whittle_probe){
                         .name = whittle_format(arena, "#pragma OPENCL FP_CONTRACT OFF%s%s",
                                                failing.arguments.count ? ", without " : "",
                                                whittle_cl_options_line(arena, &failing)),
                         .topic = WHITTLE_CL_STRICT_MATH,
                         .question = WHITTLE_ASK_CURE,
                         .setup = { .override.drop = whittle_call_words(arena, &both),
                                    .both_sides = true,
                                    .edit = whittle_cl_forbid_contraction,
                                    .context = whittle_kernel_of(plan->subject)->launcher.source },
                         .workaround = true,
                     });
}

/* Oclgrind checks neither type punning nor `restrict`, but its optimiser relies on both. */
static void plan_optimiser(whittle_plan *plan)
{
    if (!plan->verdict)
        whittle_plan_add(plan, &(whittle_probe){
                                   .name = "Oclgrind with optimisation",
                                   .topic = WHITTLE_CL_OPTIMISER,
                                   .question = WHITTLE_ASK_AGREEMENT,
                                   .setup.checker = &whittle_kernel_of(plan->subject)->optimiser,
                               });
}

static void plan_aliasing(whittle_plan *plan)
{
    const whittle_probe *optimiser =
        whittle_probe_with(plan->evidence, WHITTLE_CL_OPTIMISER, WHITTLE_PROBE_DISAGREES);
    if (!optimiser)
        return;
    whittle_probe probe = { .name = "Oclgrind with optimisation, without strict aliasing",
                            .topic = WHITTLE_CL_ALIASING,
                            .question = WHITTLE_ASK_CURE,
                            .setup = optimiser->setup };
    whittle_setup_add(plan->arena, &probe.setup, "-relaxed-aliasing");
    whittle_plan_add(plan, &probe);
}

const whittle_planner whittle_kernel_planners[] = {
    { .round = 1, .add = plan_checks },         { .round = 2, .add = plan_references },
    { .round = 2, .add = plan_option_kinds },   { .round = 2, .add = plan_option_macros },
    { .round = 3, .add = plan_single_options }, { .round = 3, .add = plan_strict_math },
    { .round = 3, .add = plan_other_level },    { .round = 4, .add = plan_optimiser },
    { .round = 5, .add = plan_aliasing },
};
