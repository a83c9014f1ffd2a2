/* The search: which candidate to test next. It knows tokens and edits, and nothing of C.
 *
 * All passes compete in one ranking, by tokens removed times chance of success. The chance is
 * learnt per pass and per token, and what is learnt survives each success. */
#ifndef WHITTLE_SEARCH_SEARCH_H
#define WHITTLE_SEARCH_SEARCH_H

#include "source/proposal.h"
#include "tester/tester.h"

typedef struct whittle_survey {
    whittle_proposals proposals;
    const float *risk; /* by token: how likely it is to be needed, on any scale */

    /* Files to put to the test for what that leaves behind, whatever the answer. The program is
     * then surveyed again. */
    const whittle_fileset *instrumented;
} whittle_survey;

typedef enum whittle_validity {
    WHITTLE_VALID,
    WHITTLE_DOUBTFUL,
    WHITTLE_INVALID
} whittle_validity;

typedef enum whittle_scrutiny {
    WHITTLE_GLANCE,      /* before a test: may say doubtful, which lowers the candidate's rank */
    WHITTLE_SECOND_LOOK, /* a doubtful candidate has come up again */
    WHITTLE_LAST_WORD    /* the test has accepted it */
} whittle_scrutiny;

/* A program, with whatever the client wants to keep about it in its arena. */
typedef struct whittle_version_notes whittle_version_notes;
typedef struct whittle_program_version {
    whittle_arena *arena;
    const whittle_program *program;
    whittle_version_notes *notes;
} whittle_program_version;

/* Lane 0 is the search's own thread. The others, as many as the tester has jobs, are each used by
 * one of its threads at a time. Lanes share every version that has been surveyed or vetted once. */
typedef struct whittle_vetting {
    unsigned lane;
    whittle_arena *arena; /* of that thread */
    whittle_program_version *parent, *candidate;
    whittle_scrutiny scrutiny;
} whittle_vetting;

typedef struct whittle_search_client whittle_search_client;

struct whittle_search_client {
    const whittle_pass_traits *passes;
    size_t pass_count;
    double needs; /* how many separate places the failure is first assumed to need */

    /* `grain`: smaller candidates are not wanted yet. */
    whittle_status (*survey)(whittle_search_client *client, whittle_arena *arena,
                             whittle_program_version *version, size_t grain, whittle_survey *out,
                             whittle_error *error);
    whittle_status (*vet)(whittle_search_client *client, const whittle_vetting *vetting,
                          whittle_validity *out, whittle_error *error);

    /* The test has accepted this program. It is the smallest so far, or the last that stood. */
    whittle_status (*publish)(whittle_search_client *client, const whittle_program *best,
                              whittle_error *error);
    void (*tick)(whittle_search_client *client);
};

typedef struct whittle_pass_record {
    const char *name;
    size_t tries, wins, tokens_removed;
} whittle_pass_record;

typedef struct whittle_search_record {
    whittle_pass_record *passes; /* the caller supplies one for each pass */
    size_t refused;
    const char *winner;
} whittle_search_record;

typedef struct whittle_search_options {
    bool plain;    /* see whittle_program_new() */
    bool thorough; /* try even the unlikely, until one whole round changes nothing */
    bool no_cache;
} whittle_search_options;

/* Leaves the tester idle. */
whittle_status whittle_search_run(whittle_arena *arena, const whittle_fileset *files,
                                  const whittle_search_options *options,
                                  whittle_search_client *client, whittle_tester *tester,
                                  whittle_search_record *record, whittle_error *error);

#endif
