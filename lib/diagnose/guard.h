/* A guard is a probe that must stay as it is, so that a candidate fails for the original's reason.
 */
#ifndef WHITTLE_DIAGNOSE_GUARD_H
#define WHITTLE_DIAGNOSE_GUARD_H

#include "diagnose/probe.h"
#include "tester/oracle.h"

#include <stdatomic.h>

typedef struct whittle_guard {
    const whittle_probe *probe;
    unsigned accepted;                   /* comparisons */
    const whittle_defect_kind *required; /* may be NULL */
    bool costly;                         /* left to the audit, until it has refused a candidate */
    bool seldom_refuses;                 /* the same, though every test.sh has it */
    atomic_uint refusals;

    /* Of the probe's shortcut: it has let a candidate pass; it has differed from the probe. */
    atomic_bool trusted, misled;
} whittle_guard;

typedef struct whittle_guards {
    WHITTLE_LIST(whittle_guard) list;

    /* Takes the place of the plain failing side, for checks that cost no run of their own. */
    whittle_setup failing;

    /* By side, over the recent candidates, in millionths: how often it was the one to refuse, and
     * the seconds that it took. A race may lose an update, which does no harm. */
    atomic_uint refusal_rates[2], costs[2];

    atomic_bool confirms_hangs; /* an audit has seen one end */
} whittle_guards;

/* Adds a guard, unless `probe` is NULL or the original would not pass. Returns it, or NULL. */
whittle_guard *whittle_guard_add(whittle_diagnosis *diagnosis, const whittle_probe *probe,
                                 unsigned accepted, bool costly);

typedef struct whittle_tolerated {
    size_t least, most; /* SIZE_MAX for any number */
} whittle_tolerated;

/* How many reports of a kind a candidate may draw: no more than the probe saw. */
whittle_tolerated whittle_guard_tolerates(const whittle_guard *guard,
                                          const whittle_defect_kind *kind);

/* Whether the run's comparison is accepted, and each kind of its defects is tolerated. */
bool whittle_guard_holds(const whittle_guard *guard, const whittle_observation *seen);

/* Runs one side into the subject's `sides`, and the other if that is as it should be. The working
 * side is first, unless the subject hurries. */
whittle_status whittle_subject_shows(whittle_subject *subject, whittle_comparison *out,
                                     whittle_error *error);

/* That, and then the guards. A subject that a guard refuses is WHITTLE_INCONCLUSIVE. */
whittle_status whittle_subject_judge(whittle_subject *subject, bool audit, whittle_comparison *out,
                                     whittle_error *error);

/* For whittle_oracle. */
whittle_status whittle_guards_judge_trial(whittle_oracle *oracle, whittle_trial *trial,
                                          whittle_error *error);
whittle_status whittle_guards_audit_trial(whittle_oracle *oracle, whittle_trial *trial,
                                          whittle_error *error);

#endif
