/* A probe is a setup, and what it showed on the original. The probes are the evidence, and a rule
 * is a pure function from the evidence to a verdict. */
#ifndef WHITTLE_DIAGNOSE_PROBE_H
#define WHITTLE_DIAGNOSE_PROBE_H

#include "diagnose/finding.h"
#include "diagnose/observation.h"
#include "diagnose/subject.h"

/* What a probe asks, and the results that it can have besides WHITTLE_PROBE_NOT_RUN. */
typedef enum whittle_question {
    WHITTLE_ASK_CURE,     /* does the failing side work now? CURES, NO_EFFECT */
    WHITTLE_ASK_TRIGGER,  /* does the working side fail in the same way now? FOUND, NO_EFFECT */
    WHITTLE_ASK_CHANGE,   /* does the working side give another result now? FOUND, CLEAN */
    WHITTLE_ASK_DEFECTS,  /* does the checker report any? FOUND, CLEAN */
    WHITTLE_ASK_AGREEMENT /* does it give the working side's result? AGREES, DISAGREES */
} whittle_question;

typedef struct whittle_probe whittle_probe;

struct whittle_probe {
    const char *name;
    int topic; /* the mode's own number, by which its rules find the probe */
    whittle_question question;
    whittle_setup setup;
    const whittle_setup *fallback; /* for a `search` to try if that tells nothing; or NULL */
    const char *obstacle;          /* why it cannot be run at all; or NULL */
    const char *meaning;           /* a sentence for the rule that rests on it; or NULL */

    bool workaround;   /* if it cures, its name is offered as one */
    bool may_differ;   /* other results count as a cure, as they must if it changes the rounding */
    bool must_be_sure; /* a run that shows nothing is repeated as often as a cure */
    bool costly;       /* as a guard */
    bool unlisted;     /* not for the report */

    /* Optional, for a guard. Flags to add to those of the setup and to drop from them, with which
     * it is quicker, and as a rule as good. */
    const whittle_override *shortcut;

    /* Optional. Runs first, and looks for the setup, such as by a bisection. It may set any field.
     * If it clears `*found`, which starts as true, there is no probe. */
    whittle_status (*search)(whittle_subject *subject, whittle_probe *probe, bool *found,
                             whittle_error *error);
    const void *context;

    whittle_probe_result result;
    whittle_observation seen; /* the last run */
    whittle_tally tally;
    const char *detail;   /* for the report; or NULL */
    const char *location; /* FILE:LINE that a search has found; or NULL */
    const char *pass;     /* of the compiler, that a search has found; or NULL */
    bool fixes;           /* the edit that it has found is one for the user to make */

    /* The miscompiled function that a search has found, and what the setup puts on it; or NULL. */
    const char *function, *attribute;
};

typedef WHITTLE_LIST(whittle_probe *) whittle_probes;

typedef struct whittle_evidence {
    whittle_failure failure;
    whittle_tally tally;       /* of the failing side */
    const char *side_names[2]; /* "release", "debug" */
    unsigned features;         /* the mode's own bits, for what is known without a probe */
    whittle_probes probes;     /* in the order of the mode's table */
} whittle_evidence;

/* Runs the probe as often as its question needs, and sets its result. `original` is the tally of
 * the failing side. `*found` is false if its search came to nothing. */
whittle_status whittle_probe_run(whittle_subject *subject, const whittle_tally *original,
                                 whittle_probe *probe, bool *found, whittle_error *error);

/* Whether one run is what a cure looks like. */
bool whittle_probe_works(const whittle_probe *probe, const whittle_observation *seen);

/* The first probe of the topic that has this result, or that has any but NOT_RUN; or NULL. */
const whittle_probe *whittle_probe_with(const whittle_evidence *evidence, int topic,
                                        whittle_probe_result result);
const whittle_probe *whittle_probe_ran(const whittle_evidence *evidence, int topic);

/* The latest of that name. NULL if there is none, or if `name` is NULL. */
const whittle_probe *whittle_probe_named(const whittle_evidence *evidence, const char *name);

bool whittle_finding_lists(const whittle_finding *finding, const char *probe);

/* Adds the probe's row to the finding. */
void whittle_probe_report(whittle_arena *arena, const whittle_probe *probe,
                          whittle_finding *finding);

typedef struct whittle_verdict {
    whittle_arena *arena;
    whittle_cause cause;
    whittle_strings sentences;
    const char *location;
    const whittle_defect_kind *defect; /* the fault that is blamed, or NULL */
    const whittle_probe *basis;        /* the probe that it rests on most, or NULL */

    /* Each may be NULL. */
    const whittle_defect *report; /* of that fault */
    const char *advice;           /* what to do at the location, as the end of a sentence */
    const whittle_probe *fix;     /* whose edit of the source is the patch */
} whittle_verdict;

void whittle_verdict_say(whittle_verdict *verdict, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

typedef struct whittle_rule {
    unsigned round; /* of probes, after which it has what it needs */

    /* If the rule applies, fills in the verdict and returns true. */
    bool (*apply)(const whittle_evidence *evidence, whittle_verdict *verdict);
} whittle_rule;

/* The first of the rules, which end with a zeroed one, that applies after `round`, or NULL with an
 * unknown verdict. */
const whittle_rule *whittle_rules_apply(whittle_arena *arena, const whittle_rule *rules,
                                        unsigned round, const whittle_evidence *evidence,
                                        whittle_verdict *out);

#endif
