/* A build boiled down to one compiler call and one run of a.out.
 *
 * Whatever make or CMake did, the watched execs show which sources and options made the program.
 * A recipe is what a bug report needs, and lets a probe use another machine's compiler or put a
 * tool in front of the program. It is a guess: generated sources, for one, defeat it. So each
 * use of a recipe checks that it behaves like the real build. */
#ifndef WHITTLE_MODES_RELEASE_RECIPE_H
#define WHITTLE_MODES_RELEASE_RECIPE_H

#include "modes/release/pair.h"

/* All strings are shell text. An option and its value are one string. */
typedef struct whittle_recipe {
    const char *compiler; /* not quoted; NULL if no compiler call was seen */
    whittle_strings options, sources, libraries;

    /* The run is `before emulator program after`. `program` is NULL if there is none. */
    const char *before, *emulator, *program, *after;
} whittle_recipe;

/* `line` is the shell line that `run` ran. */
whittle_recipe whittle_recipe_of(const whittle_session *session, const char *line,
                                 const whittle_run *run);

/* Takes the compiler and options from a call that whittle_recipe_call() once gave. */
whittle_recipe whittle_recipe_with_call(whittle_arena *arena, const whittle_recipe *recipe,
                                        const whittle_strings *call);
whittle_recipe whittle_recipe_with_override(whittle_arena *arena, const whittle_recipe *recipe,
                                            const whittle_override *override);

/* Runs natively, and keeps only the options that mean the same to any compiler. */
whittle_recipe whittle_recipe_for_host(whittle_arena *arena, const whittle_recipe *recipe);

/* The compiler call as words. */
whittle_strings whittle_recipe_call(whittle_arena *arena, const whittle_recipe *recipe);

/* The two halves and the whole, as shell lines. `launcher` goes before the program, or is NULL. */
const char *whittle_recipe_build(whittle_arena *arena, const whittle_recipe *recipe);
const char *whittle_recipe_run(whittle_arena *arena, const whittle_recipe *recipe,
                               const char *launcher);
const char *whittle_recipe_line(whittle_arena *arena, const whittle_recipe *recipe,
                                const char *launcher);

/* The last option that starts with `prefix`, or NULL. */
const char *whittle_recipe_option(const whittle_recipe *recipe, const char *prefix);

#endif
