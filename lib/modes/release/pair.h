/* The two builds of the user's program, and what it takes to run and compare them.
 *
 * One side works and the other fails; either may be the debug one. A session runs them on one set
 * of files: first the working side, whose output is then what every other run is held against. */
#ifndef WHITTLE_MODES_RELEASE_PAIR_H
#define WHITTLE_MODES_RELEASE_PAIR_H

#include "base/pattern.h"
#include "diagnose/compare.h"
#include "diagnose/settings.h"
#include "toolchain/signature.h"

typedef enum whittle_side {
    WHITTLE_SIDE_DEBUG,
    WHITTLE_SIDE_RELEASE
} whittle_side;

typedef enum whittle_failure_kind {
    WHITTLE_FAILURE_NONE,
    WHITTLE_FAILURE_BUILD_CRASH,
    WHITTLE_FAILURE_BUILD_HANG,
    WHITTLE_FAILURE_BUILD_ERROR,
    WHITTLE_FAILURE_HANG,  /* uses processor time without end */
    WHITTLE_FAILURE_STALL, /* waits without end */
    WHITTLE_FAILURE_SIGNAL,
    WHITTLE_FAILURE_STATUS,
    WHITTLE_FAILURE_NAN,
    WHITTLE_FAILURE_INFINITY,
    WHITTLE_FAILURE_OUTPUT,
    WHITTLE_FAILURE_MESSAGES /* only standard error differs */
} whittle_failure_kind;

typedef struct whittle_failure {
    whittle_failure_kind kind;
    int code;                /* signal or exit status */
    whittle_signature crash; /* of a build that crashed; `text` alone for a build error */
} whittle_failure;

enum {
    WHITTLE_PATIENCE = 5,       /* how much longer a patient session waits */
    WHITTLE_UNRELIABLE_RUNS = 4 /* that must all work before an unreliable failure is gone */
};

/* Fixed once the diagnosis is over, and then read by several threads. */
typedef struct whittle_pair {
    whittle_runner *runner;
    const whittle_input *input;
    const char *typed[2], *mapped[2]; /* the user's lines, by side */
    const char *lines[2];             /* the mapped ones, or recipes in their place */
    whittle_strings environment;

    whittle_side working, failing;
    whittle_failure failure;
    bool unreliable;   /* the failure may stay away by chance */
    bool runs_program; /* the working side runs something that it built */
    bool prints;       /* and that prints something */
    bool noisy;        /* which differs from run to run */
    whittle_leeway leeway;

    /* Seconds. `cpu_limit` is ample for a built program that works. */
    double cpu_limit, build_cpu_limit, time_limit;

    const whittle_signature_rules *crash_rules;
    const whittle_pattern *build_error, *quoted_name, *make_failure;
} whittle_pair;

/* One run of one side. */
typedef struct whittle_run {
    whittle_outcome outcome;
    const char *folder;          /* the slot's, at the time */
    const whittle_exec *program; /* the first that it built and ran after its last compiler call */
    whittle_text out, err;       /* from that program on, so without the build's own messages */
    whittle_text reports;        /* see whittle_run_request */
    bool marked;
} whittle_run;

typedef struct whittle_session {
    const whittle_pair *pair;
    whittle_arena *arena;
    const whittle_fileset *files;
    whittle_slot *slot; /* NULL takes one for each run */
    bool explains;      /* a diagnosis: looks up the lines of reports, and checks markers */
    bool patient;       /* waits as long for a hang as the first run of the original did */

    double time_limit, time_spent; /* over all runs; a limit of 0 means none */
    bool timed_out;                /* a run was cut short by that limit */

    whittle_run expected, again; /* of the working side; one run twice unless it is noisy */
    whittle_run actual;          /* of the failing side */
} whittle_session;

typedef struct whittle_run_request {
    const char *line;
    const whittle_override *override; /* may be NULL */
    whittle_strings environment;
    double cpu_limit; /* for built programs */

    /* Sends the sanitizers' reports, and any file named "$WHITTLE_REPORT.*", to `reports`. So
     * they arrive even if the line throws standard error away. */
    bool collects;
    const char *marker; /* sets `marked` if the program's file holds this string; may be NULL */
} whittle_run_request;

const char *whittle_side_name(whittle_side side);

whittle_command whittle_pair_command(const whittle_pair *pair, const char *line);

/* Builds from a freshly filled folder. An interrupted run is WHITTLE_ERR_CANCELLED. */
whittle_status whittle_session_run(whittle_session *session, const whittle_run_request *request,
                                   whittle_run *out, whittle_error *error);

/* Runs one side as the user wrote it, under the pair's limits. */
whittle_status whittle_session_run_side(whittle_session *session, whittle_side side,
                                        whittle_run *out, whittle_error *error);

/* Sets `expected` and `again`. `*works` is false if the working side no longer does. */
whittle_status whittle_session_begin(whittle_session *session, bool *works, whittle_error *error);

/* The processor time that a built program gets, which for a hang is what makes it one. */
double whittle_session_cpu_limit(const whittle_session *session);

bool whittle_run_succeeded(const whittle_run *run);

/* The input's name for a path that a command of the run used in `folder`, or NULL if it lies
 * outside the job. `folder` may be NULL. */
const char *whittle_run_local_name(whittle_arena *arena, const whittle_run *run, const char *folder,
                                   const char *path);

#endif
