/* A build boiled down to one compiler call and one run of a.out.
 *
 * Whatever make or CMake did, the watched execs show which sources and options made the program.
 * A recipe is what a bug report needs, and lets a probe use another machine's compiler or put a
 * tool in front of the program. It is a guess: generated sources, for one, defeat it. So each
 * use of a recipe checks that it behaves like the real build. */
#ifndef WHITTLE_MODES_RELEASE_RECIPE_H
#define WHITTLE_MODES_RELEASE_RECIPE_H

#include "modes/release/state.h"
#include "toolchain/call.h"

/* For each run with a sanitizer, ours and those of test.sh. */
#define WHITTLE_SANITIZER_OPTIONS                                                                  \
    "halt_on_error=0:detect_leaks=0:verify_asan_link_order=0:detect_stack_use_after_return=1:"     \
    "allocator_may_return_null=1"

typedef struct whittle_recipe {
    whittle_call call; /* options, sources, libraries. Its program is NULL if none was seen */
    size_t sources;

    /* The run is `before emulator program after`, as shell text. `program` is NULL if there is
     * none. */
    const char *before, *emulator, *program, *after;
} whittle_recipe;

/* From the subject's plain run of that side. */
whittle_recipe whittle_recipe_of(const whittle_subject *subject, whittle_side side);

/* On the host it runs natively, and keeps only the options that mean the same to any compiler. */
whittle_recipe whittle_recipe_with_setup(whittle_arena *arena, const whittle_recipe *recipe,
                                         const whittle_setup *setup);

/* The run and the whole, as shell lines. `launcher` goes before the program, or is NULL. */
const char *whittle_recipe_run(whittle_arena *arena, const whittle_recipe *recipe,
                               const char *launcher);
const char *whittle_recipe_line(whittle_arena *arena, const whittle_recipe *recipe,
                                const char *launcher);

/* The two recipes, by side, as a subject's commands. */
const whittle_builds *whittle_builds_of(whittle_arena *arena, const whittle_recipe *recipes);

#endif
