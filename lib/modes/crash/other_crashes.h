/* Other crashes that candidates run into are bugs too. They are never followed, but the smallest
 * candidate for each signature is kept, in memory: it reaches the output folder only once it has
 * been stripped of the original's names, strings, comments and options. */
#ifndef WHITTLE_MODES_CRASH_OTHER_CRASHES_H
#define WHITTLE_MODES_CRASH_OTHER_CRASHES_H

#include "diagnose/mode.h"

typedef struct whittle_other_crashes whittle_other_crashes;

whittle_other_crashes *whittle_other_crashes_new(whittle_arena *arena);

/* Any thread. `arena` is that thread's. */
void whittle_other_crashes_note(whittle_other_crashes *others, whittle_arena *arena,
                                const whittle_fileset *files, const whittle_signature *seen);

/* Strips each under the command of `result`, and adds it to the finding's attachments and other
 * failures. One that does not crash again, or whose stripping is cut short, is left out. No other
 * thread may be noting. */
whittle_status whittle_other_crashes_save(whittle_other_crashes *others,
                                          const whittle_subject *result, whittle_finding *finding,
                                          whittle_error *error);

#endif
