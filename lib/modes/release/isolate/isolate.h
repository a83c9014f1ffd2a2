/* Turns a project into one file and one compiler call, and if it can, into one call of the guilty
 * function. docs/projects.md has the course. */
#ifndef WHITTLE_MODES_RELEASE_ISOLATE_H
#define WHITTLE_MODES_RELEASE_ISOLATE_H

#include "modes/release/isolate/merge/merge.h"
#include "modes/release/isolate/units.h"
#include "modes/release/recipe.h"
#include "syntax/snapshot.h"

/* See whittle_mode. */
whittle_status whittle_release_isolate(whittle_diagnosis *diagnosis, bool may_replace, bool *done,
                                       whittle_error *error);

typedef struct whittle_refusal {
    const char *reason; /* a phrase that follows "it" */
    bool by_guard;      /* it failed, but for another cause */
} whittle_refusal;

/* The project as one file, and how each side would build that. */
typedef struct whittle_unity {
    whittle_release *release;
    const whittle_replay *replay;
    whittle_arena *arena;
    const char *name;
    whittle_merged merged;
    const whittle_snapshot *snapshot; /* of that */
    const whittle_snapshot *cxx;      /* the same with the grammar of C++; NULL for C */
    bool observable; /* one run of it on this machine shows what the program does */
    whittle_call options[2], libraries;

    /* Shell text: the libraries, and the objects of the units that are not merged. With them the
     * merged file is the whole program. A reproducer has to do without those objects. */
    const char *linked_with;

    whittle_refusal *refusal; /* of the last reproducer that was not adopted */
} whittle_unity;

/* unity.c. Leaves `snapshot` NULL if the project cannot be merged. */
whittle_status whittle_unity_make(whittle_unity *unity, const whittle_unit_choice *choice,
                                  whittle_error *error);

const whittle_snapshot *whittle_unity_parse(const whittle_unity *unity, whittle_text source);

/* Runs shell text in `slot` on those files, with the failing build's leftovers in place. */
whittle_status whittle_unity_run(const whittle_unity *unity, whittle_slot *slot,
                                 const whittle_fileset *files, const char *script, bool *succeeded,
                                 whittle_error *error);

/* What may take the project's place. */
typedef struct whittle_reproducer {
    whittle_text source;
    const char *run;      /* shell text that runs ./a.out */
    const char *flags;    /* that it needs on both sides; may be NULL */
    whittle_fileset data; /* to reduce with it */
    whittle_fileset extras;
    bool any_failure; /* it does not go on as the program did, so it may fail in another way */
} whittle_reproducer;

/* reproducer.c. Runs both sides into `sides`, and sets `*fails`. Nothing changes. */
whittle_status whittle_reproducer_try(const whittle_unity *unity,
                                      const whittle_reproducer *reproducer,
                                      whittle_observation *sides, bool *fails,
                                      whittle_error *error);

/* If it fails, and passes every guard as a candidate would have to, it becomes the original. */
whittle_status whittle_reproducer_adopt(const whittle_unity *unity,
                                        const whittle_reproducer *reproducer, bool *adopted,
                                        whittle_error *error);

typedef struct whittle_isolated_call {
    bool recorded;        /* the merged file has run under the recorder */
    const char *function; /* that the adopted reproducer calls; or NULL */
} whittle_isolated_call;

/* call.c and program.c. Each tries reproducers until one is adopted. */
whittle_status whittle_isolate_call(const whittle_unity *unity, whittle_isolated_call *out,
                                    whittle_error *error);
whittle_status whittle_isolate_program(const whittle_unity *unity, bool *done,
                                       whittle_error *error);

#endif
