/* The tree of versions.
 *
 * The best is the smallest version that the test has accepted. The head is the one that attempts
 * start from. With one job they are the same. With more, the head runs ahead through untested
 * versions: unions of parallel wins, and attempts that are presumed to win. A version lives as long
 * as something holds it: the tree, an untested child, or an attempt. */
#ifndef WHITTLE_SEARCH_TREE_H
#define WHITTLE_SEARCH_TREE_H

#include "search/search.h"

/* A proposal for one version. */
typedef struct whittle_choice {
    const whittle_proposal *proposal;
    whittle_hash key;    /* its identity, or else its edits by the ids of their tokens */
    float reliability;   /* its chance, if it removes nothing that is needed */
    bool is_due;         /* see whittle_proposal */
    float chance, score; /* as last ranked */
} whittle_choice;

/* What there is to try on a version. */
typedef struct whittle_agenda {
    size_t grain;
    whittle_arena *arena; /* NULL until surveyed at this grain */
    whittle_survey survey;
    unsigned survey_number;
    WHITTLE_LIST(whittle_choice) choices;
    bool inherited;                 /* the survey was of an earlier version */
    size_t surveyed_cost, attempts; /* that one's cost, and the attempts made since */
} whittle_agenda;

typedef enum whittle_standing {
    WHITTLE_UNTESTED, /* all of these lie on the way to the head */
    WHITTLE_STANDS,   /* the test has accepted it, or a version made from it */
    WHITTLE_FALLEN,   /* its union has lost the failure, or may have */
    WHITTLE_ABANDONED /* for no fault of the wins that it has */
} whittle_standing;

typedef struct whittle_version_node whittle_version_node;

struct whittle_version_node {
    whittle_program_version version; /* its arena holds the node too */
    whittle_hash hash;
    whittle_agenda agenda;
    whittle_standing standing;
    size_t holders;

    /* While it is untested. */
    whittle_version_node *parent;
    size_t joins;    /* sets of edits in it that were made for other versions than its parent */
    double evidence; /* how likely the failures on it were, if it stands */

    whittle_move to_head;
    unsigned to_head_at; /* the tree's `moves` when that was worked out */
};

typedef struct whittle_tree {
    whittle_arena *arena;
    whittle_version_node *best, *head;
    whittle_arena *view; /* for what is in the head's terms; emptied when the head moves */
    unsigned moves;
    size_t joins_stood, unions_fallen;
} whittle_tree;

/* Takes over the version's arena. The node is held once. It stands if `parent` is NULL. */
whittle_version_node *whittle_tree_add(whittle_tree *tree, const whittle_program_version *version,
                                       whittle_hash hash, whittle_version_node *parent);

/* Holds `node` in `*place`, and lets go of what was there. Either may be NULL. */
void whittle_tree_hold(whittle_version_node **place, whittle_version_node *node);

/* Untested versions that are no longer on the way are abandoned. */
void whittle_tree_move_head(whittle_tree *tree, whittle_version_node *node);

/* The node stands, and with it the untested ones that it was made from. */
void whittle_tree_vouch(whittle_tree *tree, whittle_version_node *node);

/* The chance that edits which won on one version also do on another, as the unions have shown. */
double whittle_tree_join_chance(const whittle_tree *tree);

/* Where its tokens are in the head, until that moves. */
const whittle_move *whittle_tree_match_head(whittle_tree *tree, whittle_version_node *from);

static inline bool whittle_is_given_up(const whittle_version_node *node)
{
    return node->standing == WHITTLE_FALLEN || node->standing == WHITTLE_ABANDONED;
}

#endif
