/* A driver takes several times as long as Oclgrind, so Oclgrind goes first: it refuses faulty
 * candidates before they reach a device, and its values stand in for the working side's until a
 * candidate looks interesting. What seldom refuses anything is left to the audit. */
#include "diagnose/flags/options.h"
#include "modes/kernel/state.h"
#include "modes/kernel/verdict/rules.h"

/* Such a probe cures whenever the working side works. */
static bool is_working_side(const whittle_kernel *kernel, const whittle_setup *setup)
{
    whittle_arena *arena = kernel->diagnosis.arena;
    const whittle_cl_build *failing = &kernel->builds[WHITTLE_FAILING],
                           *working = &kernel->builds[WHITTLE_WORKING];
    whittle_call options = whittle_call_with_override(arena, &failing->options, &setup->override);
    return !setup->edit && whittle_cl_builds_meet(failing, working) &&
           whittle_cl_options_equal(arena, &options, &working->options);
}

void whittle_kernel_guard(whittle_diagnosis *diagnosis)
{
    whittle_kernel *kernel = (whittle_kernel *)diagnosis;
    const whittle_verdict *verdict = &diagnosis->verdict;

    /* Oclgrind rounds in its own way, so it cannot stand in where rounding is the cause. */
    kernel->reference_agrees &= verdict->cause != WHITTLE_CAUSE_FLOATING_POINT;
    WHITTLE_EACH (each, &diagnosis->evidence.probes) {
        const whittle_probe *probe = *each;
        switch (probe->topic) {
        case WHITTLE_CL_SIMULATION:
            if (!probe->obstacle)
                kernel->screen = (whittle_guard){ .probe = probe,
                                                  .accepted = WHITTLE_ANY_RUN,
                                                  .required = verdict->defect };
            if (kernel->reference_agrees)
                whittle_guard_add(diagnosis, probe, WHITTLE_WORKS, true);
            break;
        case WHITTLE_CL_OPTIMISER:
            whittle_guard_add(diagnosis, probe, WHITTLE_WORKS | WHITTLE_INCONCLUSIVE, true);
            break;
        case WHITTLE_CL_CONFIGURATION:
        case WHITTLE_CL_MATH:
        case WHITTLE_CL_STRICT_MATH:
            if (!verdict->defect && !is_working_side(kernel, &probe->setup) && !probe->obstacle)
                whittle_guard_add(diagnosis, probe,
                                  probe->result == WHITTLE_PROBE_CURES ? WHITTLE_WORKS
                                                                       : ~(unsigned)WHITTLE_WORKS,
                                  true);
            break;
        default:
            break;
        }
    }
}

whittle_status whittle_kernel_screen(whittle_subject *subject, whittle_comparison *out,
                                     whittle_error *error)
{
    const whittle_kernel *kernel = whittle_kernel_of(subject);
    const whittle_guard *screen = &kernel->screen;
    const whittle_evidence *evidence = &kernel->diagnosis.evidence;
    bool compares = whittle_failure_in_results(evidence->failure.kind);
    whittle_observation *working = &subject->sides[WHITTLE_WORKING], seen;

    *out = WHITTLE_INCONCLUSIVE;
    if (screen->probe) {
        WHITTLE_TRY(whittle_subject_try(subject, &screen->probe->setup, working, error));
        bool holds = whittle_guard_holds(screen, working);
        bool is_failing_side = evidence->failure.kind == WHITTLE_FAILURE_FAULT;
        if (is_failing_side && (holds || working->comparison == WHITTLE_WORKS))
            *out = working->comparison;
        if (is_failing_side || !holds ||
            (compares && !whittle_launcher_report_of(working)->dumps.count))
            return WHITTLE_OK;
    }

    /* Only the working side can tell that an error is not deserved, or that a kernel with a
     * fault, or rounded in its own way, still gives what it should. */
    bool stands_in = screen->probe && !screen->required &&
                     evidence->failure.kind != WHITTLE_FAILURE_BUILD_ERROR &&
                     (kernel->reference_agrees || !compares);
    if ((compares && !stands_in) || whittle_is_intermittent(&evidence->tally))
        return whittle_subject_shows(subject, out, error);
    WHITTLE_TRY(whittle_subject_run_side(subject, WHITTLE_FAILING, error));
    *out = subject->sides[WHITTLE_FAILING].comparison;
    const whittle_cl_build *other = &kernel->builds[WHITTLE_WORKING];
    bool has_run =
        whittle_oclgrind_is_device(other) &&
        whittle_cl_options_equal(subject->arena, &other->options, &kernel->reference_options);
    if (*out != WHITTLE_SAME_FAILURE || kernel->diagnosis.one_sided ||
        (stands_in && (!compares || has_run)))
        return WHITTLE_OK;

    /* A driver's bug may spread to the working side. Finding that out at the next audit would cost
     * all progress since the last, and few candidates get this far. */
    WHITTLE_TRY(
        whittle_subject_try(subject, &(whittle_setup){ .side = WHITTLE_WORKING }, &seen, error));
    *out = seen.comparison == WHITTLE_WORKS ? *out : WHITTLE_INCONCLUSIVE;
    return WHITTLE_OK;
}
