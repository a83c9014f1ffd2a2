/* The two builds of the user's program, and what it takes to run and compare them. One side works
 * and the other fails; either may be the debug one. */
#ifndef WHITTLE_MODES_RELEASE_STATE_H
#define WHITTLE_MODES_RELEASE_STATE_H

#include "base/pattern.h"
#include "base/shell.h"
#include "diagnose/mode.h"
#include "diagnose/symptoms/compare.h"
#include "modes/release/project/replay.h"

/* A subject's `commands`: shell lines, by side. */
typedef struct whittle_builds {
    const char *lines[2];   /* relative to the root, for scripts and the report too */
    const char *typed[2];   /* as the user gave them; NULL for lines of our own */
    whittle_replay *replay; /* runs in their place, or NULL */
} whittle_builds;

/* An observation's `details`. */
typedef struct whittle_program_run {
    const char *folder;          /* the slot's, at the time */
    const whittle_exec *program; /* the one under test */
    whittle_text out, err;       /* from that program on, so without the build's own messages */
    whittle_strings imports;     /* of the built programs, for a working side that is diagnosed */

    whittle_leftovers leftovers; /* of a project's first build; otherwise zeroed */
    size_t kept_calls;           /* the first of the execs, which did not have to run again */

    /* Of a working side whose output is noisy: a second run, once one was needed. */
    const struct whittle_program_run *again;
} whittle_program_run;

typedef struct whittle_release {
    whittle_diagnosis diagnosis;
    whittle_builds builds;
    whittle_strings environment;

    whittle_strings programs; /* base names of the one under test, if it is not the usual one */
    bool runs_program;        /* the working side runs something that it built */
    bool prints;              /* and that prints something */
    bool noisy;               /* which differs from run to run */
    whittle_leeway leeway;

    bool reuses; /* a failure has been seen that is not the build's, so builds may be kept */

    /* Of a project. */
    double build_seconds, build_cpu_seconds; /* that the working line took before any was kept */
    const char *suspect_location;            /* see whittle_suspicion */

    /* Seconds. `cpu_limit` is ample for a built program that works. */
    double cpu_limit, build_cpu_limit, time_limit;
    bool calibrated;

    const whittle_defect_reader *reader;
    const whittle_pattern *build_error, *quoted_name, *make_failure;
} whittle_release;

static inline const whittle_release *whittle_release_of(const whittle_subject *subject)
{
    return (const whittle_release *)subject->diagnosis;
}

static inline whittle_side whittle_release_debug_side(const whittle_release *release)
{
    return release->diagnosis.debug_fails ? WHITTLE_FAILING : WHITTLE_WORKING;
}

static inline const whittle_program_run *whittle_run_of(const whittle_subject *subject,
                                                        whittle_side side)
{
    return subject->sides[side].details;
}

/* program.c. The second sets `programs` from a run of each side, and returns whether it has. */
const whittle_exec *whittle_program_under_test(const whittle_release *release,
                                               const whittle_execs *execs);
bool whittle_program_choose(whittle_release *release);

/* The word that names it after the line's first command: the first to stand where a command's name
 * does, or else one in the last command that has it as no output; or NULL. `*start` is where that
 * command begins. */
const whittle_shell_word *whittle_program_in_line(const whittle_shell_words *words,
                                                  const whittle_exec *program,
                                                  const whittle_shell_word **start);

/* Whether it is a program that the line compiled, and no check of Autoconf's, CMake's or Meson's.
 */
bool whittle_program_is_own(const whittle_exec *exec);

/* failure.c: how a run went wrong, measured against the subject's working side. */
void whittle_release_compile_patterns(whittle_release *release);
whittle_failure whittle_release_classify(const whittle_subject *subject,
                                         const whittle_observation *seen);

bool whittle_release_shows_alone(whittle_failure_kind kind);

/* Whether the output on the stream that `kind` is about differs from the working side's. */
bool whittle_release_differs(const whittle_subject *subject, const whittle_program_run *run,
                             whittle_failure_kind kind, const whittle_leeway *leeway,
                             whittle_difference *first);

/* Those of the subject's files that go into the program, or all if that is not known. */
const whittle_fileset *whittle_release_compiled(const whittle_subject *subject);

/* The command for a side as it is, without limits. */
whittle_command whittle_release_command(const whittle_subject *subject, whittle_side side);

/* references.c: whether both sides exit with 0, and other compilers take the failing one for the
 * right one. */
bool whittle_references_prefer_failing(const whittle_release *release);

/* The rest are the parts of whittle_mode, from run.c, observe.c, guards.c and conclude.c. */
whittle_status whittle_release_run(whittle_subject *subject, const whittle_setup *setup,
                                   whittle_observation *out, whittle_error *error);
whittle_status whittle_release_start(whittle_diagnosis *diagnosis, whittle_error *error);
whittle_status whittle_release_observe(whittle_diagnosis *diagnosis, whittle_triage *out,
                                       whittle_error *error);
whittle_status whittle_release_prepare(whittle_diagnosis *diagnosis, whittle_error *error);
whittle_status whittle_release_swap(whittle_diagnosis *diagnosis, bool *swapped,
                                    whittle_error *error);
void whittle_release_guard(whittle_diagnosis *diagnosis);
whittle_status whittle_release_describe(whittle_subject *original, whittle_finding *finding,
                                        whittle_error *error);
whittle_status whittle_release_conclude(whittle_subject *result, whittle_finding *finding,
                                        whittle_error *error);

#endif
