/* What a built-in oracle has found out. The report is written from this alone. Strings that
 * are not known are NULL. */
#ifndef WHITTLE_DIAGNOSE_FINDING_H
#define WHITTLE_DIAGNOSE_FINDING_H

#include "source/fileset.h"

typedef enum whittle_cause {
    WHITTLE_CAUSE_UNKNOWN,
    WHITTLE_CAUSE_COMPILER_BUG,
    WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR,
    WHITTLE_CAUSE_FLOATING_POINT,
    WHITTLE_CAUSE_CONFIGURATION
} whittle_cause;

static inline bool whittle_cause_is_in_program(whittle_cause cause)
{
    return cause != WHITTLE_CAUSE_COMPILER_BUG && cause != WHITTLE_CAUSE_UNKNOWN;
}

typedef enum whittle_probe_result {
    WHITTLE_PROBE_NOT_RUN,
    WHITTLE_PROBE_CLEAN,
    WHITTLE_PROBE_FOUND,
    WHITTLE_PROBE_CURES,
    WHITTLE_PROBE_NO_EFFECT,
    WHITTLE_PROBE_AGREES,
    WHITTLE_PROBE_DISAGREES
} whittle_probe_result;

/* The project that a bug belongs to. */
typedef enum whittle_tracker {
    WHITTLE_TRACKER_NONE,
    WHITTLE_TRACKER_GCC,
    WHITTLE_TRACKER_LLVM
} whittle_tracker;

typedef struct whittle_probe_row {
    const char *name;
    whittle_probe_result result;
    const char *detail;
} whittle_probe_row;

typedef struct whittle_finding {
    const char *kind;    /* "crash", "release" or "kernel" */
    const char *failure; /* "crash", "hang", "build-crash", "signal", "output", "nan", ... */
    const char *signature;
    bool weak; /* different bugs may share the signature */

    whittle_cause cause;
    bool decided;             /* `cause` is known, though probes may still be running */
    bool cut_short;           /* by the budget or a signal, so that more may be found */
    whittle_strings evidence; /* sentences */
    const char *location;     /* FILE:LINE in the original */
    WHITTLE_LIST(whittle_probe_row) probes;
    whittle_strings workarounds;     /* flags, each verified on the original */
    const char *function;            /* that the compiler gets wrong */
    const char *function_workaround; /* an attribute for it, verified on the original */

    /* Of the result. */
    const char *title;
    const char *tool_version; /* the compiler's -v, or the platform, device and driver */
    const char *target;
    const char *failing_command, *working_command;
    whittle_text expected, actual, backtrace;
    whittle_strings failing_versions, working_versions;
    /* Optimisation levels tried in the failing command, such as "-O2", its own level first. */
    whittle_strings failing_levels, working_levels;
    whittle_strings needed, also_fails; /* the conditions, as phrases */
    whittle_strings other_failures;     /* met on the way: "FOLDER: SIGNATURE" */

    /* For the compiler's maintainer. */
    whittle_tracker tracker;
    const char *component, *keyword;      /* "tree-optimization", "back end"; "wrong-code" */
    const char *pass;                     /* that crashes, or brings the failure in */
    const char *range;                    /* "works in 11, fails from 12 to 15, fixed in 16" */
    const char *regression;               /* "12/13/14/15", if an older version works */
    const char *fixed_in;                 /* the newest version, if that works */
    const char *test, *preprocessed, *ir; /* names of attachments */
    const char *ir_command;
    bool wrong_code;

    /* reproduce.sh, test.sh and whatever else the output folder needs besides the source. */
    whittle_fileset attachments;
    bool scripts_fail; /* one of the latest did not show the failure */
} whittle_finding;

#endif
