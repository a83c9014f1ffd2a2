/* What the results in a batch's folder are true of: the commands, and the programs behind them. */
#ifndef WHITTLE_BATCH_STATE_IDENTITY_H
#define WHITTLE_BATCH_STATE_IDENTITY_H

#include "batch/batch.h"

typedef struct whittle_tool {
    const char *name;   /* a path, or a name to be found in PATH */
    whittle_id content; /* 0 if it is missing */
} whittle_tool;

typedef struct whittle_identity {
    whittle_id commands;
    const char *description;
    WHITTLE_LIST(whittle_tool) tools;
} whittle_identity;

bool whittle_identity_load(whittle_arena *arena, const whittle_store *store, whittle_identity *out);
whittle_status whittle_identity_save(whittle_arena *arena, const whittle_store *store,
                                     const whittle_identity *identity, whittle_error *error);

/* "the command", or the name of a tool that both know and that differs; NULL if they agree. */
const char *whittle_identity_compare(const whittle_identity *a, const whittle_identity *b);

/* Inside the gate: makes the folder this batch's, and takes the lock that keeps it so. Results of
 * another command or compiler are set aside. `files` is the corpus. */
whittle_status whittle_identity_establish(whittle_batch *batch, whittle_arena *arena,
                                          const whittle_strings *files);

#endif
