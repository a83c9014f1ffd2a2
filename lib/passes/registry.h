/* The table of passes. */
#ifndef WHITTLE_PASSES_REGISTRY_H
#define WHITTLE_PASSES_REGISTRY_H

#include "passes/pass.h"

typedef struct whittle_pass {
    whittle_pass_traits traits;
    const char *summary;
    void (*run)(whittle_draft *d);
} whittle_pass;

extern const whittle_pass whittle_passes[];
extern const size_t whittle_pass_count;

/* Appends the proposals of the passes that are `enabled` (by index), in `arena`. */
void whittle_passes_run(whittle_arena *arena, const whittle_snapshot *snapshot,
                        const whittle_situation *situation, const bool *enabled,
                        whittle_proposals *out);

#endif
