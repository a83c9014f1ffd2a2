/* Without a sandbox nothing hears of a job's system calls. Which of its files it opens is then
 * found by inotify. */
#ifndef WHITTLE_RUNNER_OPENS_H
#define WHITTLE_RUNNER_OPENS_H

#include "source/input.h"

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

#endif
