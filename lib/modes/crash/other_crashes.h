/* Other crashes that candidates run into are bugs too. They are never followed, but the smallest
 * candidate for each signature is kept, in memory: it reaches the output folder only once it has
 * been stripped of the original's names, strings, comments and options. */
#ifndef WHITTLE_MODES_CRASH_OTHER_CRASHES_H
#define WHITTLE_MODES_CRASH_OTHER_CRASHES_H

#include "diagnose/finding.h"
#include "toolchain/signature.h"

typedef struct whittle_other_crashes whittle_other_crashes;

typedef struct whittle_crash_runner {
    whittle_strings call;      /* with which the crashes were met */
    const char *helper_folder; /* may be NULL */
    void *context;

    /* `out->text` stays NULL if nothing crashed. WHITTLE_ERR_CANCELLED means that time is up. */
    whittle_status (*run)(void *context, whittle_arena *arena, const whittle_fileset *files,
                          const whittle_strings *call, whittle_signature *out,
                          whittle_error *error);

    /* The call as a line for the shell. */
    const char *(*line)(void *context, whittle_arena *arena, const whittle_strings *call);
} whittle_crash_runner;

whittle_other_crashes *whittle_other_crashes_new(whittle_arena *arena);

/* Any thread. `arena` is that thread's. */
void whittle_other_crashes_note(whittle_other_crashes *others, whittle_arena *arena,
                                const whittle_fileset *files, const whittle_signature *seen);

/* Strips each, and adds it to the finding's attachments and other failures. One that does not crash
 * again, or whose stripping is cut short, is left out. No other thread may be noting. */
whittle_status whittle_other_crashes_save(whittle_other_crashes *others, whittle_arena *arena,
                                          const whittle_crash_runner *runner,
                                          whittle_finding *finding, whittle_error *error);

#endif
