/* Which probes a candidate has to answer as the original did. */
#include "modes/release/probes/opinions.h"
#include "modes/release/probes/probes.h"

/* Each checker may report no more than it did, and the first that saw the blamed fault no less. */
static void guard_checkers(whittle_diagnosis *diagnosis)
{
    const whittle_evidence *evidence = &diagnosis->evidence;
    const whittle_probe *fill = whittle_probe_ran(evidence, WHITTLE_TOPIC_FILL);
    const whittle_defect_kind *unclaimed = diagnosis->verdict.defect;
    bool garbage = unclaimed == &whittle_defect_uninitialised;
    bool garbage_shows = garbage && fill && fill->result == WHITTLE_PROBE_FOUND;
    bool fill_is_covered = false;

    WHITTLE_EACH (each, &evidence->probes) {
        const whittle_probe *probe = *each;
        /* What a faulty program prints under a checker may be luck. */
        bool keeps_working = probe->seen.comparison == WHITTLE_WORKS && !garbage &&
                             !whittle_is_intermittent(&evidence->tally);
        whittle_guard *guard =
            whittle_is_checker(probe)
                ? whittle_guard_add(diagnosis, probe,
                                    keeps_working ? WHITTLE_WORKS : WHITTLE_ANY_RUN, probe->costly)
                : NULL;
        if (guard && unclaimed && whittle_defects_count(&probe->seen.defects, unclaimed) > 0) {
            guard->required = unclaimed;
            guard->costly &= garbage_shows;
            unclaimed = NULL;
        }
        fill_is_covered |=
            guard && fill && keeps_working &&
            whittle_strings_contain(&probe->setup.override.add, fill->setup.override.add.items[0]);
    }
    if (garbage_shows)
        whittle_guard_add(diagnosis, fill, WHITTLE_ANY_RUN & ~WHITTLE_WORKS, false);
    else if (!garbage && !fill_is_covered)
        whittle_guard_add(diagnosis, fill, WHITTLE_WORKS, false);
}

/* The first workaround has to go on curing. Returns whether there is one. */
static bool guard_workaround(whittle_diagnosis *diagnosis)
{
    const whittle_strings *workarounds = &diagnosis->finding->workarounds;
    const whittle_probe *cure = whittle_probe_named(
        &diagnosis->evidence, workarounds->count ? workarounds->items[0] : NULL);

    if (!cure)
        return false;
    /* Any flag may change what garbage a program reads. */
    if (diagnosis->verdict.defect == &whittle_defect_uninitialised &&
        cure != diagnosis->verdict.basis)
        return true;
    /* A lower level says little that the working side has not said. A broken promise easily turns
     * into another, which the flag does not cure. */
    whittle_guard_add(diagnosis, cure, cure->seen.comparison | WHITTLE_WORKS,
                      cure->topic == WHITTLE_TOPIC_OPTIMISATION &&
                          whittle_starts_with(cure->name, "-O"))
        ->seldom_refuses = cure->topic != WHITTLE_TOPIC_PROMISE_FLAG;
    return true;
}

/* The result is the same bug: the compilers that get the input right have to get it right too.
 * Returns whether there are any. */
static bool guard_references(whittle_diagnosis *diagnosis)
{
    whittle_opinions opinions = whittle_opinions_of(diagnosis->arena, &diagnosis->evidence);
    const whittle_verdict *verdict = &diagnosis->verdict;
    const whittle_opinion *alike = whittle_opinions_unrelated(&opinions.fails_alike);

    WHITTLE_EACH (opinion, &opinions.right)
        whittle_guard_add(diagnosis, opinion->optimised, WHITTLE_WORKS, true);

    /* Another family has to go on confirming the working result, in one way or the other. */
    if (alike && !verdict->defect && !whittle_opinions_unrelated(&opinions.right))
        whittle_guard_add(diagnosis, alike->unoptimised, WHITTLE_WORKS, true);
    return opinions.right.count > 0;
}

/* A fault that no checker reports is kept by the probe that showed it. */
static void guard_basis(whittle_diagnosis *diagnosis)
{
    const whittle_probe *basis = diagnosis->verdict.basis;
    const whittle_probe *rewrite = whittle_sites_guard(diagnosis->arena, basis);

    if (rewrite || (basis && basis->topic == WHITTLE_TOPIC_LINK_ORDER))
        whittle_guard_add(diagnosis, rewrite ? rewrite : basis, basis->seen.comparison, false);
}

void whittle_release_guard(whittle_diagnosis *diagnosis)
{
    const whittle_evidence *evidence = &diagnosis->evidence;
    const whittle_probe *warnings = whittle_probe_ran(evidence, WHITTLE_TOPIC_NEW_WARNINGS);

    guard_checkers(diagnosis);
    guard_basis(diagnosis);
    /* A flag may hide a compiler's bug by accident, and would then keep code that it does not need.
     */
    bool held =
        guard_references(diagnosis) && diagnosis->verdict.cause == WHITTLE_CAUSE_COMPILER_BUG;
    held = held || guard_workaround(diagnosis);
    whittle_guard_add(diagnosis, whittle_probe_ran(evidence, WHITTLE_TOPIC_SETTING),
                      WHITTLE_SAME_FAILURE, held);
    whittle_guard_add(diagnosis, whittle_probe_ran(evidence, WHITTLE_TOPIC_IDLE_FLAGS),
                      WHITTLE_SAME_FAILURE, true);
    if (warnings)
        diagnosis->guards->failing = warnings->setup;
}
