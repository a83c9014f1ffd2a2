/* The state that the parts of the search share. Private to this folder. */
#ifndef WHITTLE_SEARCH_STATE_H
#define WHITTLE_SEARCH_STATE_H

#include "search/candidate.h"
#include "search/tree.h"

/* No choice is given a higher chance. */
#define WHITTLE_SUREST 0.98

/* A grain is used up when no choice scores this share of it. */
#define WHITTLE_LEAST_SCORE_PER_GRAIN 0.3

typedef enum whittle_purpose {
    WHITTLE_TO_REDUCE,
    WHITTLE_TO_CHECK,  /* its parent as it is, which the search has moved to untested */
    WHITTLE_TO_OBSERVE /* see whittle_survey */
} whittle_purpose;

typedef enum whittle_phase {
    WHITTLE_UNDER_WAY,
    WHITTLE_WITHDRAWN, /* and still to come back */
    WHITTLE_UNTRIED,   /* if that is since its text is not new, it awaits that text's fate */
    WHITTLE_FAILED,    /* which teaches nothing until its parent stands */
    WHITTLE_WON        /* and is kept until a version with its edits stands */
} whittle_phase;

/* One test, from the choice of its candidate until all has been made of its answer. */
typedef struct whittle_attempt {
    whittle_candidate candidate;
    whittle_arena *arena; /* holds the attempt */
    whittle_purpose purpose;
    whittle_phase phase;
    whittle_fate fate; /* if it failed */

    /* All are held. The last two may be NULL. */
    whittle_version_node *parent;
    whittle_version_node *standard; /* the best when it began, by which its validity is judged */
    whittle_version_node *carrier;  /* on the way to the head, and has its edits or had its try */
    whittle_version_node *result;   /* what the test accepted */

    /* Of the members together, and in the parent's terms. */
    whittle_edits edits;
    whittle_lesson lesson; /* in case it fails */
    double chance, gain, score;
    bool lays_out;
    bool is_presumable;
    bool is_finishing; /* else whatever comes of it may leave more to do before the finish */

    /* The same in the head's terms. */
    whittle_edits edits_at_head, removed_at_head;
} whittle_attempt;

typedef WHITTLE_LIST(whittle_attempt *) whittle_attempts;

typedef struct whittle_pass_stats {
    double expected, won; /* recent successes */
    size_t valid_run;     /* candidates since the last that was not valid */
    double refusals;      /* the share of its recent candidates that were not */
} whittle_pass_stats;

typedef struct whittle_checkpoint {
    whittle_arena *arena;
    whittle_fileset files;
    size_t cost, tests;
} whittle_checkpoint;

typedef struct whittle_search {
    whittle_arena *arena;
    whittle_search_options options;
    whittle_search_client *client;
    whittle_tester *tester;
    whittle_search_record *record;
    whittle_error *error;

    whittle_tree tree;
    whittle_attempts attempts;
    whittle_attempt *ready; /* with one job: made ahead, and not yet among the attempts */
    uint32_t next_id;       /* no two candidates give new tokens the same id */
    unsigned surveys;

    whittle_table by_edits;
    whittle_fates *by_text;
    whittle_lessons lessons; /* in the terms of the best */
    whittle_arena *lessons_arena;
    whittle_pass_stats *stats;
    double needs;

    bool insisting;        /* the choices that are due have their turn */
    bool finishing;        /* the passes that go last have their turn */
    bool unanswered;       /* the test could not tell, for some attempt */
    size_t asked_again_at; /* the program's cost when such attempts were last reopened */

    WHITTLE_LIST(whittle_checkpoint) checkpoints;
    unsigned epoch;
} whittle_search;

/* survey.c */

/* Makes sure that the head has choices that are not outdated. */
whittle_status whittle_search_survey(whittle_search *s);
void whittle_agenda_drop_survey(whittle_agenda *agenda);
void whittle_agenda_begin(whittle_version_node *node);

/* Gives a child of the head its grain, and the choices that its edits did not touch unless a new
 * survey is due. */
void whittle_agenda_inherit(whittle_tree *tree, const whittle_edits *edits,
                            whittle_version_node *child);

/* ranking.c */

typedef struct whittle_ranking {
    WHITTLE_LIST(whittle_choice *) choices;
    bool is_deferred; /* more may be worth a test, but the program is about to change */
} whittle_ranking;

/* The choices worth a test, best first, assuming that the attempts under way fail. Surveys the
 * head, more finely if the coarse choices are used up. */
whittle_status whittle_search_rank(whittle_search *s, whittle_arena *arena, whittle_ranking *out);

/* learning.c */

/* How much more often than expected the pass has lately won. */
double whittle_pass_odds(const whittle_pass_stats *stats);

/* From what was found against members while the candidate was made. Those leave the attempt, but
 * for a first member whose text is not new. */
void whittle_search_learn_objections(whittle_search *s, whittle_attempt *attempt);

/* Gives that member the fate of its text. False if it is too early to say. */
bool whittle_search_learn_from_twin(whittle_search *s, const whittle_attempt *attempt);

void whittle_search_learn_failure(whittle_search *s, const whittle_attempt *attempt);
void whittle_search_learn_win(whittle_search *s, const whittle_attempt *attempt);

/* Restates the lessons for the version that is about to be the best. */
void whittle_search_move_lessons(whittle_search *s, whittle_version_node *best);

/* These forget failures: those on programs that cost more than `cost`, and those on programs that
 * were enough larger to be worth another try. True if there were any. */
bool whittle_search_forget(whittle_search *s, size_t cost);
bool whittle_search_forget_old(whittle_search *s);

/* Reopens the choices that were refused on versions below the head, which has gone back. */
void whittle_search_forget_below(whittle_search *s);

/* Nothing is worth a test. Widens the search by the next step, or says that there is none. */
bool whittle_search_widen(whittle_search *s);

/* attempt.c */

whittle_attempt *whittle_attempt_new(whittle_search *s, whittle_purpose purpose);

/* Of the choice at `leader`, and those below it that are worth testing with it. */
whittle_attempt *whittle_attempt_gather(whittle_search *s, const whittle_ranking *ranking,
                                        size_t leader);

/* Sums up the members, anew if some have left. */
void whittle_attempt_compose(whittle_search *s, whittle_attempt *attempt);
void whittle_attempt_restate(whittle_search *s, whittle_attempt *attempt);

/* Is its answer awaited, with edits that the head has yet to get? */
bool whittle_attempt_is_pending(const whittle_attempt *attempt);

/* Frees it, and opens those of its choices that have met no fate. Accepts NULL. */
void whittle_attempt_drop(whittle_search *s, whittle_attempt *attempt);
void whittle_search_drop_ready(whittle_search *s);

/* head.c */

/* Takes in the answer to an attempt. */
whittle_status whittle_search_win(whittle_search *s, whittle_attempt *attempt);
void whittle_search_fail(whittle_search *s, whittle_attempt *attempt, whittle_fate fate);

/* Takes in that an attempt among the search's has ended without a test of its edits. */
void whittle_search_dismiss(whittle_search *s, whittle_attempt *attempt);

/* Draws the consequences of the answers: carries wins to the head, learns from the failures whose
 * parents stand, and withdraws what has become moot. */
whittle_status whittle_search_settle(whittle_search *s);

/* Moves the head on as if the attempt, which is under way, had won. May leave it as it is. */
whittle_status whittle_search_presume(whittle_search *s, whittle_attempt *attempt);

/* Takes that back, if it was done: the attempt has come to nothing, or to other edits. */
void whittle_search_unpresume(whittle_search *s, whittle_attempt *attempt);

/* Gives up the untested versions for the best, and the wins that they had. */
void whittle_search_retreat(whittle_search *s);

/* The chance that the head has lost the failure by a union that no test is looking at. */
double whittle_search_doubt(const whittle_search *s);

/* slots.c */

size_t whittle_search_running(const whittle_search *s);

/* Starts attempts until the slots are full, an answer waits, or nothing is worth a test for now. */
whittle_status whittle_search_fill(whittle_search *s);

void whittle_search_check_head(whittle_search *s);
void whittle_search_check_if_due(whittle_search *s);

/* checkpoint.c */

/* Starts from these files, knowing nothing of their tokens. There may be no attempt. */
void whittle_search_restart(whittle_search *s, const whittle_fileset *files);
bool whittle_search_is_checkpoint_due(const whittle_search *s);

/* Confirms the best. If that does not stand, drops the attempts and goes back as far as it takes.
 */
whittle_status whittle_search_checkpoint(whittle_search *s, bool *stood);

#endif
