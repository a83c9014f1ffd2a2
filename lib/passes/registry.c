#include "passes/registry.h"

#include "passes/ledger.h"

/* Above this grain, only passes made for large programs run. */
enum {
    FINE_GRAIN = 24
};

const whittle_pass whittle_passes[] = {
#define WHITTLE_PASS(name, rate, flags, summary)                                                   \
    { { #name, (float)(rate), flags }, summary, whittle_pass_##name },
#include "passes/passes.def"
};

const size_t whittle_pass_count = WHITTLE_COUNT(whittle_passes);

void whittle_passes_run(whittle_arena *arena, const whittle_snapshot *snapshot,
                        const whittle_situation *situation, const bool *enabled,
                        whittle_proposals *out)
{
    whittle_arena *scratch = whittle_arena_new(arena);
    whittle_draft *d = whittle_draft_new(scratch, snapshot, situation, arena, out);
    for (size_t i = 0; i < whittle_pass_count; i++) {
        const whittle_pass *pass = &whittle_passes[i];
        unsigned flags = pass->traits.flags;
        bool reads = (flags & WHITTLE_FOR_BOTH) || !(flags & WHITTLE_FOR_CXX) == !snapshot->cxx;
        if (!enabled[i] || !reads || (situation->grain > FINE_GRAIN && !(flags & WHITTLE_ANY_SIZE)))
            continue;
        d->ledger->pass = (uint32_t)i;
        pass->run(d);
    }
    whittle_arena_free(scratch);
}
