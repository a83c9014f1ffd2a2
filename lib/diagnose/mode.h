/* A mode knows how to run one kind of test. The diagnosis does the rest, the same way for each:
 *
 *     start -> observe -> prepare -> probes, round by round -> guards -> isolate
 *           -> describe -> judge candidates -> conclude
 *
 * A mode's state is a struct whose first member is the whittle_diagnosis. */
#ifndef WHITTLE_DIAGNOSE_MODE_H
#define WHITTLE_DIAGNOSE_MODE_H

#include "diagnose/guard.h"
#include "diagnose/settings.h"

/* What a first look at an input shows. */
typedef enum whittle_triage {
    WHITTLE_TRIAGE_WORKS,
    WHITTLE_TRIAGE_FAILS,
    WHITTLE_TRIAGE_REJECTED, /* it is no test: it does not build, or no side works */
    WHITTLE_TRIAGE_TIMED_OUT
} whittle_triage;

/* What a planner sees and adds to. */
typedef struct whittle_plan {
    whittle_arena *arena;
    const whittle_subject *subject;
    const whittle_evidence *evidence; /* of the earlier rounds */
    const whittle_verdict *verdict;   /* NULL until a rule has applied */
    const void *facts;                /* from the mode's `inspect` */
    whittle_probes probes;
} whittle_plan;

/* Copies the probe, and returns the copy. */
whittle_probe *whittle_plan_add(whittle_plan *plan, const whittle_probe *probe);

/* A row of a mode's table of probes. The probes of one round run in parallel, and start in the
 * table's order. `add` runs nothing. */
typedef struct whittle_planner {
    unsigned round; /* from 1, never falling */
    void (*add)(whittle_plan *plan);
} whittle_planner;

typedef struct whittle_mode {
    const char *name;
    size_t size; /* of its state */

    /* Reads the settings. Runs nothing. */
    whittle_status (*start)(whittle_diagnosis *diagnosis, whittle_error *error);

    /* The fewest runs that show whether the original fails. If it does, sets the original's
     * `sides`, the evidence's `failure`, and the finding's `signature` and `weak`. If not, leaves
     * the reason in `error` and still returns WHITTLE_OK. Called again while the answer is
     * WHITTLE_TRIAGE_WORKS and that is cheap. */
    whittle_status (*observe)(whittle_diagnosis *diagnosis, whittle_triage *out,
                              whittle_error *error);

    /* Optional. What only a reduction needs: time limits, the cheapest command. */
    whittle_status (*prepare)(whittle_diagnosis *diagnosis, whittle_error *error);

    /* Runs the setup on `subject->files` in `subject->slot`, and fills in the mode's part of
     * `out`. Results are judged against the subject's working side, if that has been run. Several
     * threads call it at once. */
    whittle_status (*run)(whittle_subject *subject, const whittle_setup *setup,
                          whittle_observation *out, whittle_error *error);

    /* Optional. Before the probes: sets the features, and what the planners want to know. */
    whittle_status (*inspect)(whittle_subject *subject, whittle_evidence *evidence,
                              const void **facts, whittle_error *error);

    const whittle_planner *planners;
    size_t planner_count;
    const whittle_rule *rules; /* ends with a zeroed one */

    /* Optional. After an unknown verdict, may make the failing side the working one. The probes
     * then start over. */
    whittle_status (*swap_sides)(whittle_diagnosis *diagnosis, bool *swapped, whittle_error *error);

    /* Optional. Turns probes into guards. */
    void (*guard)(whittle_diagnosis *diagnosis);

    /* Optional; see whittle_oracle. */
    whittle_status (*isolate)(whittle_diagnosis *diagnosis, bool may_replace, bool *done,
                              whittle_error *error);

    /* Optional. In place of whittle_subject_shows(), for candidates that are not being audited. */
    whittle_status (*screen)(whittle_subject *subject, whittle_comparison *out,
                             whittle_error *error);

    /* Optional. Does a failure of this kind show without a run of the working side before it? */
    bool (*shows_alone)(whittle_failure_kind kind);

    /* Fills in the finding's title, commands and scripts for the original, in a way that stays true
     * while it shrinks. Not called if there is to be no reduction, unless time has run out. */
    whittle_status (*describe)(whittle_subject *original, whittle_finding *finding,
                               whittle_error *error);

    /* The same for the result, or for an original that is not reduced, with all that is worth a
     * search. A result's sides have not been run. It may be cut short by WHITTLE_ERR_LIMIT. */
    whittle_status (*conclude)(whittle_subject *result, whittle_finding *finding,
                               whittle_error *error);

    /* Optional; see whittle_oracle. */
    void (*advise)(whittle_oracle *oracle, whittle_advice *advice);

    bool diagnoses_result; /* an unknown verdict gets a second try on the reduced program */
} whittle_mode;

/* Only read once the diagnosis is over, and then by several threads. */
struct whittle_diagnosis {
    whittle_oracle oracle;
    const whittle_mode *mode;
    whittle_arena *arena;
    whittle_runner *runner;
    whittle_oracle_settings settings;
    whittle_input *input;
    whittle_finding *finding;
    double triage_limit; /* seconds for each run of a mere first look; otherwise 0 */

    /* Set by the mode. */
    bool debug_fails;  /* the sides have been exchanged */
    bool one_sided;    /* there is no working side */
    bool known_faulty; /* a checker has found a defect, so even the working side may vary */
    whittle_hang_policy hang;
    whittle_subject original;

    whittle_evidence evidence;
    whittle_verdict verdict;
    whittle_guards *guards;
};

/* Makes the failing side the working one. The mode exchanges its own commands. */
void whittle_diagnosis_exchange_sides(whittle_diagnosis *diagnosis);

/* From the thread that diagnoses: shows what is under way, which may be NULL, or tells news. */
void whittle_diagnosis_tell(const whittle_diagnosis *diagnosis, const char *activity);
void whittle_diagnosis_note(const whittle_diagnosis *diagnosis, const char *note);

/* As whittle_oracle_opener. The oracle is the first member of a whittle_diagnosis. */
whittle_status whittle_mode_open(const whittle_mode *mode, whittle_arena *arena,
                                 whittle_runner *runner, const whittle_oracle_settings *settings,
                                 whittle_input *input, whittle_finding *finding,
                                 whittle_oracle **out, whittle_error *error);

/* The time after which a tool hangs on these files, if nothing else is known. */
static inline double whittle_first_run_seconds(const whittle_fileset *files)
{
    return 60 + 30 * (double)whittle_fileset_bytes(files) / 1e6;
}

typedef struct whittle_first_look {
    double time_limit; /* for each run; more than 0 */
    bool watch;

    whittle_triage triage;
    whittle_failure_kind kind;
    whittle_finding finding; /* `signature` and `weak`, if it fails */
    const char *reason;      /* if it does not */
    whittle_outcome outcome; /* of the failing side, or else of the last run */
    whittle_execs execs;     /* of both sides, if watched */
} whittle_first_look;

/* Only starts and observes, once: for sorting many inputs. `look` comes with its first two fields
 * set. A tool or a debug build that hangs has timed out. */
whittle_status whittle_mode_look(const whittle_mode *mode, whittle_arena *arena,
                                 whittle_runner *runner, const whittle_oracle_settings *settings,
                                 whittle_input *input, whittle_first_look *look,
                                 whittle_error *error);

#endif
