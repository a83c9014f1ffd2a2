/* The last probes before the compiler is blamed. C lets it choose where objects lie, what their
 * padding holds and which file comes first. A program that relies on one choice passes every
 * checker, and a second compiler may agree with either side by chance. */
#include "modes/release/probes/borrow.h"
#include "modes/release/probes/probes.h"
#include "modes/release/rewrites/rewrites.h"

/* The probe shows something if gcc's flags make the working side fail, or the failing one work. */
static void add_choice(whittle_plan *plan, int topic, whittle_side side, const char *what,
                       const char *flags, const char *meaning)
{
    if (whittle_plan_is_open(plan) && whittle_family_on(plan, side) == WHITTLE_FAMILY_GCC)
        whittle_plan_add(plan,
                         &(whittle_probe){ .name = whittle_side_with(plan, side, what),
                                           .topic = topic,
                                           .question = side == WHITTLE_WORKING ? WHITTLE_ASK_CHANGE
                                                                               : WHITTLE_ASK_CURE,
                                           .setup = whittle_setup_of(plan->arena, side, flags),
                                           .meaning = meaning });
}

/* gcc orders variables and merges strings only when it optimises. These flags give both sides one
 * placement, and leave the code alone. */
void whittle_plan_placement(whittle_plan *plan)
{
    for (whittle_side side = WHITTLE_FAILING; side <= WHITTLE_WORKING; side++)
        add_choice(
            plan, WHITTLE_TOPIC_PLACEMENT, side, "with its data placed otherwise",
            "-fno-merge-constants -fdata-sections -Wl,--sort-section=name",
            "The result changes with where variables and string literals are placed, which C "
            "leaves open.");
}

void whittle_plan_stack(whittle_plan *plan)
{
    if (whittle_plan_is_open(plan))
        whittle_plan_rewrite(plan, "locals set apart", WHITTLE_TOPIC_PLACEMENT, WHITTLE_FAILING,
                             (whittle_rewrite){ .find = whittle_rewrite_apart });
}

void whittle_plan_padding(whittle_plan *plan)
{
    unsigned features = plan->evidence->features;

    if ((features & WHITTLE_HAS_MEMCMP) && (features & WHITTLE_HAS_RECORDS))
        add_choice(
            plan, WHITTLE_TOPIC_PADDING, WHITTLE_FAILING, "with structs copied whole",
            "-fno-tree-sra",
            "The program compares objects with memcmp, and works if structs are copied whole. "
            "It may rely on their padding, which C leaves open.");
}

static void add_asan(whittle_plan *plan, whittle_probe probe, const whittle_checker *checker)
{
    if (!whittle_plan_is_open(plan) || whittle_facts_of(plan)->emulated)
        return;
    probe.setup.checker = checker;
    whittle_borrow_any(plan, &probe, whittle_checker_family(plan, probe.setup.side));
    whittle_plan_add(plan, &probe);
}

/* Many programs order unrelated pointers and come to no harm, so alone this raises only a doubt. */
void whittle_plan_pointer_pairs(whittle_plan *plan)
{
    static const whittle_checker pairs = {
        .slowdown = WHITTLE_SANITIZER_SLOWDOWN,
        .symbol = "__asan_init",
        .options = "detect_invalid_pointer_pairs=1:detect_stack_use_after_return=0",
    };
    whittle_probe probe = {
        .name = "pairs of pointers",
        .topic = WHITTLE_TOPIC_POINTER_PAIRS,
        .question = WHITTLE_ASK_DEFECTS,
        .setup = whittle_setup_of(plan->arena, whittle_debug_side(plan),
                                  "-w -g1 -fsanitize=address,pointer-compare,pointer-subtract"),
        .meaning = "The program orders or subtracts pointers to different objects, so its result "
                   "may depend on where they are placed.",
    };

    probe.setup.reach = WHITTLE_REACH_GUILTY;
    add_asan(plan, probe, &pairs);
}

/* One call may not do all that the user's line does, so a change has to come from the order. */
static whittle_status try_both_orders(whittle_subject *subject, whittle_probe *probe, bool *found,
                                      whittle_error *error)
{
    whittle_setup forwards = probe->setup;
    whittle_observation seen;

    probe->search = NULL;
    WHITTLE_TRY(
        whittle_probe_run(subject, &subject->diagnosis->evidence.tally, probe, found, error));
    if (probe->result != WHITTLE_PROBE_FOUND)
        return WHITTLE_OK;
    forwards.links_backwards = false;
    WHITTLE_TRY(whittle_subject_try(subject, &forwards, &seen, error));
    if (seen.comparison != WHITTLE_WORKS) {
        probe->result = WHITTLE_PROBE_NOT_RUN;
        probe->obstacle = "the build could not be followed";
    }
    return WHITTLE_OK;
}

void whittle_plan_link_order(whittle_plan *plan)
{
    static const whittle_checker statics = {
        .slowdown = WHITTLE_SANITIZER_SLOWDOWN,
        .symbol = "__asan_init",
        .options = "check_initialization_order=1:strict_init_order=1",
    };
    const whittle_facts *facts = whittle_facts_of(plan);
    whittle_probe probe = { .name = "order of static initialisation",
                            .topic = WHITTLE_TOPIC_STATIC_ORDER,
                            .question = WHITTLE_ASK_DEFECTS,
                            .setup = whittle_setup_of(plan->arena, whittle_debug_side(plan),
                                                      "-w -g1 -fsanitize=address") };

    if (!whittle_plan_is_open(plan) || facts->recipes[WHITTLE_WORKING].sources < 2)
        return;
    if (plan->evidence->features & WHITTLE_HAS_CXX)
        add_asan(plan, probe, &statics);
    whittle_plan_add(
        plan,
        &(whittle_probe){
            .name = whittle_side_with(plan, WHITTLE_WORKING, "linked in the opposite order"),
            .topic = WHITTLE_TOPIC_LINK_ORDER,
            .question = WHITTLE_ASK_CHANGE,
            .setup = { .side = WHITTLE_WORKING, .by_one_call = true, .links_backwards = true },
            .search = try_both_orders,
            .meaning = "The result changes with the order in which the files are linked." });
}
