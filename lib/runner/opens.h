/* The input's log, where no supervisor hears of the files that a job opens. Without a sandbox they
 * are found by inotify. */
#ifndef WHITTLE_RUNNER_OPENS_H
#define WHITTLE_RUNNER_OPENS_H

#include "runner/runner.h"

typedef struct whittle_opens {
    whittle_arena *arena;
    const whittle_input *input;
    int descriptor;
    int *watches; /* for the files, then the extras */
} whittle_opens;

/* `folder` holds a copy of the input. The watch lasts as long as `arena`. */
whittle_opens whittle_opens_watch(whittle_arena *arena, const whittle_input *input,
                                  const char *folder);

/* Adds what has been opened since to the input's log. */
whittle_status whittle_opens_log(const whittle_opens *opens, whittle_error *error);

/* Adds what the cache saw compilers read and write, in a job that had the input at `folder`. */
whittle_status whittle_opens_log_reads(whittle_arena *arena, const whittle_input *input,
                                       const char *folder, const whittle_execs *execs,
                                       whittle_error *error);

#endif
