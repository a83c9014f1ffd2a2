/* The output folder: which one a run gets, and keeping the best so far in it at every moment. */
#ifndef WHITTLE_REPORT_FOLDER_H
#define WHITTLE_REPORT_FOLDER_H

#include "report/report.h"

typedef struct whittle_output_request {
    const char *folder; /* absolute; where a relative `name` starts */
    const char *name;
    bool exact;       /* no other name will do; see whittle_output_remove() */
    whittle_hash key; /* of the command and the input: equal keys resume */
} whittle_output_request;

/* What a later run needs in order to carry on. */
typedef struct whittle_output_state {
    bool finished;
    size_t tests;
    double seconds;
    whittle_history history;
} whittle_output_state;

typedef struct whittle_output {
    const char *shown; /* spelt like the request */
    const char *path;  /* absolute */
    whittle_hash key;
    bool resumed;
    whittle_output_state earlier; /* if resumed */
} whittle_output;

/* Finds the folder, makes it, and locks it until `arena` is freed. WHITTLE_ERR_BUSY if a run with
 * the same key has it. */
whittle_status whittle_output_claim(whittle_arena *arena, const whittle_output_request *request,
                                    whittle_output *out, whittle_error *error);

/* Frees the name of a folder that no run has. If it holds anything that whittle did not write, it
 * is not removed but renamed. */
whittle_status whittle_output_remove(whittle_arena *arena, const char *path, whittle_error *error);

/* Of a resumed folder: the last best that was saved, and the sources as they are now, which the
 * user may have edited. Either may be empty. */
whittle_status whittle_output_load(whittle_arena *arena, const whittle_output *output,
                                   const whittle_fileset *original, whittle_fileset *saved,
                                   whittle_fileset *present, whittle_error *error);

/* Brings the folder from `before` to `after`: replaces what differs, and removes what has gone.
 * What the user put in its way is kept; see manifest.h. */
whittle_status whittle_output_update(whittle_arena *arena, const whittle_output *output,
                                     const whittle_fileset *before, const whittle_fileset *after,
                                     whittle_error *error);

/* Records a best in one atomic step. Call it before updating the sources, which takes several. */
whittle_status whittle_output_save(whittle_arena *arena, const whittle_output *output,
                                   const whittle_fileset *best, whittle_error *error);
whittle_status whittle_output_record(whittle_arena *arena, const whittle_output *output,
                                     const whittle_output_state *state, whittle_error *error);

/* Writes the attachments, report.md and result.json. */
whittle_status whittle_output_report(whittle_arena *arena, const whittle_output *output,
                                     const whittle_fileset *attachments, const char *report,
                                     const char *json, whittle_error *error);

#endif
