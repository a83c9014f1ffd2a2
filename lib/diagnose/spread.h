/* Runs that do not depend on each other, in the slots that nobody else wants. */
#ifndef WHITTLE_DIAGNOSE_SPREAD_H
#define WHITTLE_DIAGNOSE_SPREAD_H

#include "diagnose/subject.h"

/* One of the runs. It gets a copy of the subject, perhaps on another thread, and takes no slot but
 * that copy's. What it allocates lasts as long as the subject's arena. If it sets `*enough`, no
 * more are started. */
typedef whittle_status whittle_spread_run(whittle_subject *subject, size_t index, void *context,
                                          bool *enough, whittle_error *error);

/* Starts the runs from 0 to `count` in order, and waits for them. */
whittle_status whittle_subject_spread(whittle_subject *subject, size_t count,
                                      whittle_spread_run *run, void *context, whittle_error *error);

#endif
