/* A variant is one side of the pair, built or run in another way: with a flag, a sanitizer, another
 * compiler or under Valgrind. What the diagnosis sees in a variant of the original is a probe.
 * A guard is the demand that every candidate show the same. */
#ifndef WHITTLE_MODES_RELEASE_VARIANT_H
#define WHITTLE_MODES_RELEASE_VARIANT_H

#include "diagnose/defects.h"
#include "modes/release/failure.h"
#include "modes/release/recipe.h"
#include "toolchain/flags.h"

typedef struct whittle_variant {
    const char *name;
    whittle_side side;
    whittle_override override;
    const char *setting; /* NAME=VALUE, or NULL */

    /* Either one builds the side's recipe instead of its line. */
    bool on_host;
    const char *launcher;

    /* For a checker, whose reports are read. */
    double slowdown;
    const char *marker; /* a string that proves it to be in the program, or NULL */
    bool traps;         /* it reports by a signal */
} whittle_variant;

typedef struct whittle_sight {
    const char *obstacle; /* why the variant tells nothing, or NULL */
    whittle_behaviour behaviour;
    whittle_defects defects;
    whittle_run run;
} whittle_sight;

/* A variant of `side` that adds `flags`, which are words of a shell line. */
whittle_variant whittle_variant_of(whittle_arena *arena, const char *name, whittle_side side,
                                   const char *flags);
void whittle_variant_add(whittle_arena *arena, whittle_variant *variant, const char *flags);

/* `recipe` is that of the variant's side. */
whittle_recipe whittle_variant_recipe(whittle_arena *arena, const whittle_variant *variant,
                                      const whittle_recipe *recipe);

/* The session has begun. A variant that builds a recipe also needs its side's plain run. */
whittle_status whittle_variant_try(whittle_session *session, const whittle_defect_reader *reader,
                                   const whittle_variant *variant, whittle_sight *out,
                                   whittle_error *error);

/* For a search over flags. `may_differ` lets other output count as working. */
whittle_call_result whittle_sight_result(const whittle_sight *sight, bool may_differ);

#endif
