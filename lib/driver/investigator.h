/* The state of one investigation while it runs. */
#ifndef WHITTLE_DRIVER_INVESTIGATOR_H
#define WHITTLE_DRIVER_INVESTIGATOR_H

#include "driver/investigation.h"
#include "report/folder.h"

typedef struct whittle_investigator {
    whittle_arena *arena; /* for what the caller gets */
    whittle_arena *held;  /* the runner, the tester and the folder's lock, until we return */
    const whittle_investigation *asked;
    whittle_investigation_result *out;
    double started;

    const char *folder;
    whittle_oracle_settings settings;
    whittle_input *input;
    whittle_strings named;
    whittle_runner *runner;
    whittle_oracle *oracle;
    whittle_tester *tester;
    size_t other_tests; /* not the tester's: of earlier runs, and of pruning */
    whittle_trial first;

    whittle_output output;
    whittle_fileset published_extras;
    whittle_arena *best_arena;
} whittle_investigator;

/* Brings the result's tests and seconds up to date, and tells the caller. */
void whittle_investigator_tell(whittle_investigator *job);

whittle_status whittle_investigator_claim(whittle_investigator *job, whittle_error *error);

/* An oracle that saw no failure may leave files for the user to edit before the next try. Adds
 * where they are to the message in `error`. */
whittle_status whittle_investigator_leave_attachments(whittle_investigator *job,
                                                      whittle_error *error);

/* Saves a new best. `written` is what the folder holds now, or NULL. */
whittle_status whittle_investigator_keep(whittle_investigator *job, const whittle_fileset *written,
                                         const whittle_fileset *best, whittle_error *error);

/* Carries on from the sources in the folder, else from the last saved best, else from the start.
 * An edit of the user's that does not show the failure is set aside, not lost. */
whittle_status whittle_investigator_resume(whittle_investigator *job, whittle_error *error);

whittle_status whittle_investigator_report(whittle_investigator *job, whittle_error *error);

#endif
