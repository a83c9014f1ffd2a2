/* The private side of a draft: what the pass asked for, and the working-out of consequences.
 *
 * The per-token and per-entity marks hold the number of the attempt that set them, so starting
 * the next candidate clears nothing. */
#ifndef WHITTLE_PASSES_LEDGER_H
#define WHITTLE_PASSES_LEDGER_H

#include "passes/pass.h"

/* How much of what a candidate leaves unused goes with it. */
typedef enum whittle_reach {
    WHITTLE_SWEEP_ALL,
    WHITTLE_SWEEP_DATA, /* keeps function bodies, and initialisers that call; adds no initialiser */
    WHITTLE_SWEEP_NOTHING
} whittle_reach;

typedef struct whittle_entity_marks {
    uint32_t counted, uses_left, released, swept;
} whittle_entity_marks;

typedef WHITTLE_LIST(const whittle_entity *) whittle_entities;

typedef struct whittle_use_ledger {
    whittle_arena *lasting; /* of the proposals */
    whittle_proposals *out;
    uint32_t pass;
    const whittle_entity *main; /* if the program runs, and has one */

    /* Running sums over the tokens. */
    uint32_t *cost, *locked;
    float *bulk;
    uint32_t *holders_before, *holders; /* the tokens that hold an entity, in order */

    whittle_edits asked;
    whittle_items dropped;
    whittle_entities released;
    uint32_t offer, *pinned; /* by symbol: named by the offer's new text */
    whittle_indices written; /* the same, as a list */
    whittle_ranges copied;
    const whittle_decl *kept;
    whittle_tokens lexed;

    whittle_reach reach;
    uint32_t attempt, *gone;
    whittle_entity_marks *marks;
    whittle_entities queue, unset; /* the latter: locals whose first use has gone */
    const whittle_node *held_part;
    whittle_items list_items, statements;
    whittle_edits edits;
    bool swept_code, swept_substance, zeroed_aggregate;
} whittle_use_ledger;

whittle_draft *whittle_draft_new(whittle_arena *scratch, const whittle_snapshot *snapshot,
                                 const whittle_situation *situation, whittle_arena *lasting,
                                 whittle_proposals *out);

/* Fills `edits` with the draft and its consequences. False if they cannot be applied. */
bool whittle_sweep(whittle_draft *d, whittle_reach reach);

#endif
