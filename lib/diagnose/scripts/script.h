/* The two scripts of an output folder, which share one body.
 *
 * test.sh follows C-Reduce's convention: it judges the sources in the working directory, and
 * brings any missing extra from its own folder. reproduce.sh runs from anywhere, on a temporary
 * copy of its own folder, and says what it saw. Both exit 0 exactly when the failure shows. */
#ifndef WHITTLE_DIAGNOSE_SCRIPTS_SCRIPT_H
#define WHITTLE_DIAGNOSE_SCRIPTS_SCRIPT_H

#include "diagnose/guard.h"

typedef struct whittle_script {
    const char *compiler; /* the default of "$CC", or NULL if the body has no use for it */

    /* Lines of POSIX sh. They start in the stand-in for the input's root, may write there and to
     * the file "$log", and `exit 0` or end with status 0 exactly when the failure shows.
     * reproduce.sh prints "$log" afterwards. */
    const char *body;

    /* More lines for test.sh alone, or NULL. They follow the body, which then has to `exit 1`
     * unless the failure shows, and their status is the script's. */
    const char *guards;

    bool costly;       /* one run of the body has to do for both scripts */
    bool without_test; /* the body does not read the sources, so it is of no use to a reducer */
    whittle_strings environment; /* for our own run of the scripts, such as a warm cache */
} whittle_script;

/* Runs each script on the subject's files, as a reader of the output folder would, and attaches it
 * to the finding only if it shows the failure. A test.sh whose guards do not pass is tried without
 * them. Attachments added before this call are brought along like extras. */
whittle_status whittle_scripts_publish(whittle_subject *subject, const whittle_script *script,
                                       whittle_finding *finding, whittle_error *error);

/* Adds the paragraph of an embedded script that defines the function. */
void whittle_script_add_function(whittle_buffer *lines, const char *script, const char *name);

/* A script has no rules of its own for guards: it lists what whittle_guard_tolerates() answers.
 * This adds the line for one kind, which judges the reports in "$work/reports". */
void whittle_script_allow(whittle_buffer *lines, const whittle_guard *guard,
                          const whittle_defect_kind *kind);

/* Judges all that the sanitizers and Valgrind have written to the file. */
void whittle_script_allow_reports(whittle_buffer *lines, const whittle_guard *guard,
                                  const char *file);

/* The line with "$CC" wherever `compiler` is a whole word. */
const char *whittle_script_with_variable(whittle_arena *arena, const char *line,
                                         const char *compiler);

#endif
