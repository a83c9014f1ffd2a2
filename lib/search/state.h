/* The state that the parts of the search share. Private to this folder. */
#ifndef WHITTLE_SEARCH_STATE_H
#define WHITTLE_SEARCH_STATE_H

#include "search/belief.h"
#include "search/search.h"
#include "search/table.h"

/* No choice is given a higher chance. */
#define WHITTLE_SUREST 0.98

/* A grain is used up when no choice scores this share of it. */
#define WHITTLE_LEAST_SCORE_PER_GRAIN 0.3

/* A proposal for the present program. */
typedef struct whittle_choice {
    const whittle_proposal *proposal;
    whittle_hash key;    /* its identity, or else its edits by the ids of their tokens */
    float reliability;   /* its chance, if it removes nothing that is needed */
    bool is_futile;      /* is not to be tried before the next survey */
    bool is_due;         /* see whittle_proposal */
    float chance, score; /* as last ranked */
} whittle_choice;

typedef WHITTLE_LIST(whittle_choice) whittle_choices;

/* A choice's part in an attempt, which may outlive the choice. */
typedef struct whittle_member {
    whittle_hash key;
    uint32_t pass;
    float chance, gain;
} whittle_member;

/* One candidate: a choice, or several at once. */
typedef struct whittle_attempt {
    whittle_program_version version; /* its arena holds the attempt too */
    whittle_move move;
    whittle_hash hash;
    WHITTLE_LIST(whittle_member) members;
    double chance;
    bool lays_out;
    bool is_instrumented; /* see whittle_survey */
    bool is_check;        /* of a program that the search has already moved to */
    bool on_trust;        /* no test had accepted its parent */
    bool withdrawn;
    bool orphaned; /* its parent has been given up */

    /* Restated for the present program after each success. */
    bool stale;
    whittle_edits edits;
    whittle_lesson lesson; /* in case it fails */
} whittle_attempt;

typedef WHITTLE_LIST(whittle_attempt *) whittle_attempts;

/* The program being reduced, with all that is tied to its tokens' positions. */
typedef struct whittle_stage {
    whittle_program_version version;
    whittle_lessons lessons;
    size_t grain;

    whittle_arena *survey_arena; /* NULL until surveyed at this grain */
    whittle_survey survey;
    whittle_choices choices;
    bool inherited;                 /* the survey was of an earlier program */
    size_t surveyed_cost, attempts; /* that program's cost, and the attempts made since */
} whittle_stage;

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

    whittle_stage stage;
    whittle_table by_edits, by_text;
    whittle_pass_stats *stats;
    double needs;

    whittle_attempts in_flight;
    whittle_attempt *ready;
    uint32_t next_id; /* no two attempts give new tokens the same id */

    /* The best that the test has accepted, while it has not yet accepted the present program: a
     * union of parallel wins, or an attempt that is presumed to win. Else it has no arena. */
    whittle_stage base;
    size_t unchecked; /* steps since the last that a test was started on */
    size_t doubts;    /* failures since the union was formed */
    size_t lost_at;   /* the cost of the largest program whose check failed */
    bool lost;        /* a check has failed, so the search waits to go back */

    bool insisting;        /* the choices that are due have their turn */
    bool finishing;        /* the passes that go last have their turn */
    bool unanswered;       /* the test could not tell, for some attempt */
    size_t asked_again_at; /* the program's cost when such attempts were last reopened */

    WHITTLE_LIST(whittle_checkpoint) checkpoints;
    unsigned epoch;
} whittle_search;

/* survey.c */

/* Makes sure that the present program has choices that are not outdated. */
whittle_status whittle_search_survey(whittle_search *s);
void whittle_stage_drop_survey(whittle_stage *stage);

/* Passes choices on to the program that `step` leads to, unless a new survey is due. */
void whittle_stage_inherit(const whittle_stage *from, const whittle_attempt *step,
                           whittle_stage *to);

/* ranking.c */

typedef WHITTLE_LIST(whittle_choice *) whittle_ranking;

/* The choices worth a test, best first, assuming that the attempts under way fail. Surveys the
 * program, more finely if the coarse choices are used up. */
whittle_status whittle_search_rank(whittle_search *s, whittle_arena *arena, whittle_ranking *out);

/* Learns from an attempt that was not accepted. */
void whittle_search_learn(whittle_search *s, const whittle_attempt *attempt, whittle_fate fate);
void whittle_search_credit(whittle_search *s, const whittle_attempt *attempt);

/* These forget failures: those on programs that cost more than `cost`, those on programs that were
 * enough larger to be worth another try, and the time-outs. True if there were any. */
bool whittle_search_forget(whittle_search *s, size_t cost);
bool whittle_search_forget_old(whittle_search *s);
bool whittle_search_forget_timeouts(whittle_search *s);

/* Reopens the choices that are due and have not failed on the present program. True if any are. */
bool whittle_search_insist(whittle_search *s);

/* Reopens the choices that failed on untested programs of at most this cost. */
void whittle_search_reopen(whittle_search *s, size_t cost);

/* attempt.c */

/* The edits of a win on an earlier program, applied to the present one. NULL unless that is
 * progress, and smaller than the best, as a program has to be for its check to settle anything. */
whittle_status whittle_search_carry_over(whittle_search *s, const whittle_attempt *win,
                                         whittle_attempt **out);
whittle_attempt *whittle_search_new_check(whittle_search *s);

/* Sets `ready` to the next attempt, valid and not yet tested, or leaves it NULL. */
whittle_status whittle_search_prepare(whittle_search *s);

/* Frees an attempt that came to nothing, and opens its choices again. Accepts NULL. */
void whittle_search_abandon(whittle_search *s, whittle_attempt *attempt);

/* slots.c */

/* Starts attempts until the slots are full, or nothing is worth a test for now. */
whittle_status whittle_search_fill(whittle_search *s);

/* Should more answers be taken in first? A slot that is filled just before others win is spent on
 * an outdated program. */
bool whittle_search_should_wait(whittle_search *s);

void whittle_search_launch_check(whittle_search *s);
bool whittle_search_is_checkpoint_due(const whittle_search *s);

/* stage.c */

/* Starts from these files, knowing nothing of their tokens. */
void whittle_search_restart(whittle_search *s, const whittle_fileset *files);

bool whittle_search_is_unverified(const whittle_search *s);
whittle_program_version *whittle_search_best(whittle_search *s); /* that the test has accepted */

/* Takes in an attempt that the test has accepted, and owns it from then on. */
whittle_status whittle_search_accept(whittle_search *s, whittle_attempt *winner);

/* Moves on as if the attempt, which is under way, had won. It becomes the check of that step. */
whittle_status whittle_search_presume(whittle_search *s, whittle_attempt *attempt);

/* Gives up the present program for the base. */
void whittle_search_retreat(whittle_search *s);

/* Confirms the best, going back as far as it takes. No attempt may be under way. */
whittle_status whittle_search_checkpoint(whittle_search *s, bool *stood);

#endif
