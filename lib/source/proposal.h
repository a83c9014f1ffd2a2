/* What a pass hands to the search. */
#ifndef WHITTLE_SOURCE_PROPOSAL_H
#define WHITTLE_SOURCE_PROPOSAL_H

#include "source/program.h"

typedef struct whittle_proposal {
    whittle_edits edits;
    uint32_t pass;
    float gain;   /* in tokens; a fraction if it only saves bytes, and negative if it grows */
    float chance; /* relative to the other proposals of its pass */

    /* The same for the same idea on a later program. 0 lets the edits speak for themselves. */
    uint64_t identity;
    bool lay_out; /* from here on, give the program our layout */
    bool is_due;  /* has to have failed on the final program */
} whittle_proposal;

typedef WHITTLE_LIST(whittle_proposal) whittle_proposals;

enum {
    /* Its edits keep the program's meaning. They do not remove what the failure needs, even if
     * they remove its tokens, and their failure says nothing about those tokens. */
    WHITTLE_KEEPS_MEANING = 1,
    WHITTLE_ANY_SIZE = 2, /* cheap enough, or minds the grain, to run on a large program */
    WHITTLE_FINISHES = 4, /* gets in the way of other passes, so it waits for them */

    /* The snapshots that it reads, if not those with the grammar of C. */
    WHITTLE_FOR_CXX = 8,
    WHITTLE_FOR_BOTH = 16
};

typedef struct whittle_pass_traits {
    const char *name;
    float rate; /* of success, assumed until the run has taught a better one */
    unsigned flags;
} whittle_pass_traits;

#endif
