/* Makes a candidate out of its members: applies their edits, and has the client vet the result.
 * With several jobs, that happens on the thread which then runs the test. */
#ifndef WHITTLE_SEARCH_CANDIDATE_H
#define WHITTLE_SEARCH_CANDIDATE_H

#include "search/belief.h"
#include "search/search.h"
#include "search/table.h"

/* A candidate of more tokens costs about as much to parse as to test. */
#define WHITTLE_CHEAP_TO_VET 1000

/* Why a member is not in the candidate. */
typedef enum whittle_objection {
    WHITTLE_NO_OBJECTION,
    WHITTLE_NOT_TRIED, /* since the first member would not do */
    WHITTLE_NO_PROGRESS,
    WHITTLE_NOT_NEW, /* its text has failed, or is under test */
    WHITTLE_KNOWN_INVALID,
    WHITTLE_FOUND_DOUBTFUL,
    WHITTLE_FOUND_INVALID
} whittle_objection;

/* A choice's part in a candidate, which may outlive the choice. */
typedef struct whittle_member {
    whittle_hash key;
    uint32_t pass;
    float chance, reliability, gain;
    whittle_edits edits;
    bool lays_out;
    whittle_objection objection; /* set by making the candidate */
} whittle_member;

typedef struct whittle_candidate {
    whittle_order order;
    whittle_search_client *client;
    whittle_fates *fates;
    unsigned lane; /* see whittle_vetting */

    whittle_program_version *parent, *standard;
    WHITTLE_LIST(whittle_member) members; /* with none, the candidate is its parent */
    uint32_t first_id;                    /* for new tokens */
    bool is_trusted;                      /* its passes have long offered only valid code */
    bool is_doubted;                      /* its one member has been found doubtful before */
    unsigned survey_number;

    /* What comes of it. The version is in the order's arena. */
    whittle_program_version version;
    whittle_hash hash; /* if none is made, of the text that the first member would make */
    bool is_made;
    size_t refusals;
    bool is_reviewed;
    whittle_validity last_word;
} whittle_candidate;

/* Applies the edits, in a new arena below `arena`. New tokens get ids from `first_id` on. */
whittle_program_version whittle_version_derive(whittle_arena *arena, const whittle_program *parent,
                                               uint32_t first_id, const whittle_edits *edits,
                                               bool lays_out);

/* The two halves of the order. */
whittle_status whittle_candidate_make(whittle_order *order, whittle_error *error);
whittle_status whittle_candidate_review(whittle_order *order, whittle_error *error);

/* The order of progress, in which our layout is a step forward at the same cost. */
bool whittle_is_progress(const whittle_program *from, const whittle_program *to);

#endif
