/* A subject is one set of files under test: the original, a candidate or the result. It has a
 * working side and a failing side, and a setup is one of those with something changed. */
#ifndef WHITTLE_DIAGNOSE_SUBJECT_H
#define WHITTLE_DIAGNOSE_SUBJECT_H

#include "diagnose/observation.h"

typedef enum whittle_side {
    WHITTLE_FAILING,
    WHITTLE_WORKING
} whittle_side;

/* A tool that watches the program run, and reports defects. */
typedef struct whittle_checker {
    double slowdown;
    const char *symbol;   /* shows that it is in the program; or NULL */
    const char *launcher; /* shell words to put in front of the program; or NULL */
    const char *options;  /* for a sanitizer's run time; or NULL */
    bool traps;           /* it reports by a signal */
} whittle_checker;

/* Which of a project's files a setup changes, once the guilty ones are known. */
typedef enum whittle_setup_reach {
    WHITTLE_REACH_USUAL, /* those, for plain flags or a compiler on the failing side; or else all */
    WHITTLE_REACH_GUILTY,
    WHITTLE_REACH_ALL
} whittle_setup_reach;

/* Zeroed, it is the failing side as the user gave it. */
typedef struct whittle_setup {
    whittle_side side;
    whittle_override override; /* options to add and drop, and another compiler */
    whittle_setup_reach reach;
    const char *variable; /* NAME=VALUE for the environment, or NULL */
    const whittle_checker *checker;
    bool on_host;     /* built for this machine, by one call of `override.compiler` */
    bool both_sides;  /* the working side gets the same change, and is run anew to compare with */
    bool by_one_call; /* and then the program alone is run */
    bool by_line;     /* as the user gave it, though there is a replay */
    bool links_backwards; /* that call has the sources in the opposite order */
    bool locates_faults;  /* asks for the outcome's `faults` */
    bool taps_input;      /* asks for what the programs read from pipes */
    double cpu_limit;     /* in place of the mode's own, if it is not 0 */

    /* An edit of the source, or NULL. `context` is for it, or else for the mode. */
    whittle_fileset (*edit)(whittle_arena *arena, const whittle_fileset *files,
                            const void *context);
    const void *context;
} whittle_setup;

typedef struct whittle_diagnosis whittle_diagnosis;

/* Belongs to one thread. A copy with another arena serves another. */
typedef struct whittle_subject {
    const whittle_diagnosis *diagnosis;
    whittle_arena *arena;
    const whittle_fileset *files;
    const void *commands; /* the mode's own account of how to run each side */
    whittle_slot *slot;   /* NULL takes one for each run */

    bool explains;   /* for a diagnosis: reports are worth their line numbers */
    bool confirming; /* a hang has to last longer */
    bool watch;      /* asks for the execs */
    bool hurries;    /* a candidate, for which a checkpoint will answer */
    bool repeats;    /* the setup has just been run on these files */

    /* Past the deadline, which is on whittle_now()'s clock, a run is WHITTLE_ERR_LIMIT. So it is
     * once all runs together have taken `time_limit`. 0 means none. */
    double deadline, time_limit, time_spent;

    whittle_observation sides[2]; /* the plain runs. Others are judged against the working one */
} whittle_subject;

/* `flags` are words of a shell line. Setups may be copied, so the list is made anew. */
whittle_setup whittle_setup_of(whittle_arena *arena, whittle_side side, const char *flags);
void whittle_setup_add(whittle_arena *arena, whittle_setup *setup, const char *flags);

/* Has the mode run the setup once, and compares. */
whittle_status whittle_subject_try(whittle_subject *subject, const whittle_setup *setup,
                                   whittle_observation *out, whittle_error *error);

/* The same up to `runs` times, until the comparison is one of `enough`. */
whittle_status whittle_subject_try_until(whittle_subject *subject, const whittle_setup *setup,
                                         unsigned runs, unsigned enough, whittle_observation *out,
                                         whittle_error *error);

/* Runs a side unchanged, into `sides`. */
whittle_status whittle_subject_run_side(whittle_subject *subject, whittle_side side,
                                        whittle_error *error);

/* For a mode: puts the files into a slot and runs a command there, within the subject's limits.
 * An interrupted command is WHITTLE_ERR_CANCELLED. */
whittle_status whittle_subject_execute(whittle_subject *subject, const whittle_command *command,
                                       whittle_outcome *out, whittle_error *error);

/* `limit`, or the time that is left if that is less. 0 means none. */
double whittle_subject_time_left(const whittle_subject *subject, double limit);

/* WHITTLE_ERR_LIMIT if there is none left. */
whittle_status whittle_subject_check_time(const whittle_subject *subject, whittle_error *error);

/* When a run counts as a hang: after `factor` times what the subject's working side took, but
 * within `least` and `most`. So the limit follows a program down as it shrinks. A short limit
 * takes a slow run for a hang, so a confirming subject gets several times as long, up to what the
 * original was given. One that hurries gets at most `hurried`, unless that is 0. All in seconds. */
typedef struct whittle_hang_policy {
    double least, most, factor, original, hurried;
} whittle_hang_policy;

double whittle_subject_hang_limit(const whittle_subject *subject);

#endif
