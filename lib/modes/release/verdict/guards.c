/* Which probes a candidate has to answer as the original did. */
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

    /* A lower level says little that the working side has not said. */
    if (cure)
        whittle_guard_add(diagnosis, cure, cure->seen.comparison | WHITTLE_WORKS,
                          cure->topic == WHITTLE_TOPIC_OPTIMISATION &&
                              whittle_starts_with(cure->name, "-O"));
    return cure;
}

void whittle_release_guard(whittle_diagnosis *diagnosis)
{
    const whittle_evidence *evidence = &diagnosis->evidence;
    const whittle_verdict *verdict = &diagnosis->verdict;
    const whittle_probe *second = whittle_probe_ran(evidence, WHITTLE_TOPIC_SECOND_FAILING);
    const whittle_probe *warnings = whittle_probe_ran(evidence, WHITTLE_TOPIC_NEW_WARNINGS);

    guard_checkers(diagnosis);
    bool cured = guard_workaround(diagnosis);
    whittle_guard_add(diagnosis, whittle_probe_ran(evidence, WHITTLE_TOPIC_SETTING),
                      WHITTLE_SAME_FAILURE, cured);
    whittle_guard_add(diagnosis, whittle_probe_ran(evidence, WHITTLE_TOPIC_IDLE_FLAGS),
                      WHITTLE_SAME_FAILURE, true);
    if (!verdict->defect)
        whittle_guard_add(diagnosis, whittle_probe_ran(evidence, WHITTLE_TOPIC_SECOND_WORKING),
                          WHITTLE_WORKS, true);
    if (verdict->basis == second)
        whittle_guard_add(diagnosis, second, WHITTLE_SAME_FAILURE, false);
    if (verdict->cause == WHITTLE_CAUSE_COMPILER_BUG || verdict->cause == WHITTLE_CAUSE_UNKNOWN)
        whittle_guard_add(diagnosis, second, WHITTLE_WORKS, true);
    if (warnings)
        diagnosis->guards->failing = warnings->setup;
}
