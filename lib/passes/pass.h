/* A pass reads a snapshot and offers candidates. It does no I/O, and the same snapshot always
 * yields the same list. Checking, ranking, batching and testing belong to the search.
 *
 * A candidate is drafted with cut, put, drop and release, and finished with whittle_offer(),
 * which adds its consequences: commas, and the declarations that it leaves unused. An edit
 * that lies within another is ignored, so a pass need not look out for nesting. */
#ifndef WHITTLE_PASSES_PASS_H
#define WHITTLE_PASSES_PASS_H

#include "source/proposal.h"
#include "syntax/snapshot.h"

typedef struct whittle_values whittle_values;

typedef enum whittle_slicing {
    WHITTLE_SLICE_BOLDLY,
    WHITTLE_SLICE_CAUTIOUSLY,
    WHITTLE_SLICE_NOT
} whittle_slicing;

/* What passes are told about the reduction. */
typedef struct whittle_situation {
    bool runs; /* the test links the program and runs it */
    bool keep_names;
    whittle_strings named, frozen, fixed_names; /* see whittle_engine_job */
    size_t grain;                               /* smaller candidates are not wanted yet */
    const whittle_values *values;               /* captured from a run, or NULL */

    /* The boldest slice of C++ that compiles, and by declaration the whittle_need that it takes
     * for that. NULL is none. */
    whittle_slicing slicing;
    const uint8_t *restored;
} whittle_situation;

typedef struct whittle_draft {
    whittle_arena *arena; /* for anything that a pass needs meanwhile */
    const whittle_snapshot *snapshot;
    const whittle_token *tokens;
    const whittle_token_facts *facts;
    const whittle_situation *situation;
    struct whittle_use_ledger *ledger; /* private */
    whittle_nodes *field_values;       /* see whittle_values_of_field() */
    struct whittle_mentions *mentions; /* see whittle_mentions_of() */
    struct whittle_cxx_graph *graph;   /* of a snapshot of C++, or NULL */
} whittle_draft;

/* Enough of a draft for the questions in idiom.h, and for no edits. */
static inline whittle_draft whittle_draft_reader(whittle_arena *arena,
                                                 const whittle_snapshot *snapshot)
{
    return (whittle_draft){
        .arena = arena, .snapshot = snapshot, .tokens = snapshot->tokens, .facts = snapshot->facts
    };
}

#define WHITTLE_PASS(name, rate, flags, summary) void whittle_pass_##name(whittle_draft *d);
#include "passes/passes.def"
#undef WHITTLE_PASS

void whittle_cut(whittle_draft *d, uint32_t first, uint32_t end);
void whittle_cut_blank_lines(whittle_draft *d, uint32_t before);
void whittle_put(whittle_draft *d, uint32_t first, uint32_t end, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void whittle_put_text(whittle_draft *d, uint32_t first, uint32_t end, whittle_text text);

/* Takes a node out of its list, or leaves `;` where a statement has to stand. A declaration of
 * C++ stays if it is still used. */
void whittle_drop(whittle_draft *d, const whittle_node *node);

/* Drops the entity's declarations if the candidate leaves it unused. Accepts NULL. */
void whittle_release(whittle_draft *d, const whittle_entity *entity);

/* Keeps the entity's declarations even if the candidate leaves it unused. */
void whittle_hold(whittle_draft *d, const whittle_entity *entity);

/* In C++: keeps what the range uses, as its text has been put elsewhere; keeps the declaration. */
void whittle_keep_uses(whittle_draft *d, uint32_t first, uint32_t end);
void whittle_keep_decl(whittle_draft *d, const whittle_decl *decl);

/* `chance` is relative to the pass's rate: 1 for its usual candidate. */
void whittle_offer(whittle_draft *d, double chance);

/* Offers of one pass with the same `identity` count as one, whatever their edits. So what has
 * failed is not tried again each time that one of its many places goes. */
void whittle_offer_once(whittle_draft *d, double chance, uint64_t identity);

/* With no consequences but commas. */
void whittle_offer_as_it_is(whittle_draft *d, double chance);

/* For a candidate that is tried on the final program, however unlikely it seems by then. */
void whittle_offer_to_the_end(whittle_draft *d);

/* For what clears the way: these rank as if they removed a good part of the program. */
void whittle_offer_urgently(whittle_draft *d);

/* Offers once a candidate that is much easier to reduce than the program, if it is more than
 * `least` tokens smaller. */
void whittle_offer_leap(whittle_draft *d, double chance, uint64_t identity, uint32_t least);
void whittle_offer_layout(whittle_draft *d);

void whittle_discard(whittle_draft *d);

/* Does the range hold a token that is protected, or in a frozen file? */
bool whittle_is_locked(const whittle_draft *d, uint32_t first, uint32_t end);

/* Roughly how many tokens go with the range, counting its share of what it uses. */
double whittle_bulk(const whittle_draft *d, uint32_t first, uint32_t end);

/* Is it large enough for the present grain? */
bool whittle_is_worth_range(const whittle_draft *d, uint32_t first, uint32_t end);
bool whittle_is_worth(const whittle_draft *d, const whittle_node *node);

typedef WHITTLE_LIST(const whittle_node *) whittle_items;
typedef void whittle_chunk_drafter(whittle_draft *d, const whittle_node *const *items,
                                   size_t count);

/* Calls `drafter` with the whole list, its halves by bulk, their halves and so on. */
void whittle_split(whittle_draft *d, const whittle_items *items, whittle_chunk_drafter *drafter);

/* The same for a node, which may be NULL, and its later siblings. */
void whittle_split_from(whittle_draft *d, const whittle_node *first,
                        whittle_chunk_drafter *drafter);

/* Adds a bare range of tokens to a list. */
void whittle_add_range(whittle_draft *d, whittle_items *items, uint32_t first, uint32_t end);

/* Drafters that offer the chunk cut out, or dropped. */
whittle_chunk_drafter whittle_cut_chunk, whittle_drop_chunk;

#endif
