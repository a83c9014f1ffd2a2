/* What the parts of the driver share. */
#ifndef WHITTLE_DRIVER_STATE_H
#define WHITTLE_DRIVER_STATE_H

#include "driver/driver.h"
#include "report/folder.h"
#include "workspace/workspace.h"

typedef struct whittle_driver {
    whittle_arena *arena;
    const whittle_driver_request *request;
    whittle_result *out;
    whittle_error *error;
    double started;

    whittle_input input;
    whittle_strings named; /* see whittle_engine_job */
    whittle_oracle *oracle;
    whittle_tester *tester;
    whittle_trial first; /* of the original */
    size_t other_tests;  /* not the tester's: of earlier runs, and of pruning */

    /* With the user's own test. */
    whittle_layout layout;
    whittle_workspace *workspace; /* NULL unless in place */

    /* With an output folder. */
    whittle_oracle_settings settings;
    whittle_finding finding;
    whittle_output output;
    whittle_history history; /* one point for each new best */
    whittle_fileset published_extras;
} whittle_driver;

/* ---- driver.c: the steps of every run -------------------------------------------------------- */

/* Brings the result's figures up to date, and tells the caller. */
void whittle_driver_tell(whittle_driver *driver);
void whittle_driver_note(const whittle_driver *driver, const char *note);
whittle_status whittle_driver_enter(whittle_driver *driver, const char *stage);

/* Takes the input's size as the size before. */
void whittle_driver_measure(whittle_driver *driver);

/* Starts a tester, which judges the original into `first`. */
whittle_status whittle_driver_try_original(whittle_driver *driver);

/* WHITTLE_ERR_VACUOUS if the test accepts the files emptied. */
whittle_status whittle_driver_try_emptied(whittle_driver *driver);

/* Whether the test accepts the files, with its costly checks too. */
whittle_status whittle_driver_still_fails(whittle_driver *driver, const whittle_fileset *files,
                                          bool *fails);

/* Runs the engine, and saves each new best. What `*job` points to lasts as long as the driver. */
whittle_status whittle_driver_reduce(whittle_driver *driver, whittle_engine_job *job,
                                     bool *reached_fixpoint);

/* ---- own_test.c and builtin.c: the two orders in which they come ----------------------------- */

whittle_status whittle_drive_own_test(whittle_driver *driver);
whittle_status whittle_drive_builtin(whittle_driver *driver);

/* ---- output.c -------------------------------------------------------------------------------- */

whittle_status whittle_driver_claim(whittle_driver *driver);

/* An oracle that saw no failure may leave files for the user to edit before the next try. Adds
 * where they are to the error's message. */
whittle_status whittle_driver_leave_attachments(whittle_driver *driver);

/* Makes `best` the result's, and saves it. `written` is what the folder holds now. */
whittle_status whittle_driver_publish(whittle_driver *driver, const whittle_fileset *written,
                                      const whittle_fileset *best);

/* Brings the folder's extras up to date with the input's. */
whittle_status whittle_driver_publish_extras(whittle_driver *driver);

/* Carries on from the sources in the folder, else from the last saved best, else from the start.
 * An edit of the user's that does not show the failure is set aside, not lost. */
whittle_status whittle_driver_resume(whittle_driver *driver);

whittle_status whittle_driver_report(whittle_driver *driver, whittle_error *error);

/* ---- ir.c ------------------------------------------------------------------------------------ */

/* If `*best` has one file of LLVM's IR and llvm-reduce is installed, replaces it by a smaller one.
 * `*done` if that leaves nothing for the passes. */
whittle_status whittle_driver_reduce_ir(whittle_driver *driver, const whittle_engine_job *job,
                                        whittle_fileset *best, bool *done);

/* ---- prune.c --------------------------------------------------------------------------------- */

/* Drops the extras that the best fails just as well without, in a few dozen tests at most. */
whittle_status whittle_driver_prune(whittle_driver *driver);

#endif
