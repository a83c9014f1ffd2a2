/* Repairs a slice that does not compile. */
#ifndef WHITTLE_PASSES_CXX_SLICE_H
#define WHITTLE_PASSES_CXX_SLICE_H

#include "passes/pass.h"

typedef struct whittle_complaint {
    const whittle_token *at;
    const char *message; /* with its notes, a line each */
} whittle_complaint;

typedef WHITTLE_LIST(whittle_complaint) whittle_complaints;

/* A draft for trying slices, which follows what the situation says at each try. */
whittle_draft *whittle_slice_begin(whittle_arena *arena, const whittle_snapshot *snapshot,
                                   const whittle_situation *situation);

/* NULL if the slice takes nothing. */
const whittle_edits *whittle_slice_try(whittle_draft *d);

/* Raises `restored`, which the situation points to, for what the errors in the draft's last slice
 * name. False if they name nothing that it took. */
bool whittle_slice_repair(whittle_draft *d, const whittle_complaints *errors, uint8_t *restored);

#endif
