/* Reduces the command: which flags the failure needs, which flag cures it, and which versions of
 * the compiler have it. Everything here asks one question, through a callback.
 *
 * A call is a compiler and its arguments. Files may be among them or not: only options are
 * ever dropped, and never -o, -c, -S or -E. New flags go at the end. */
#ifndef WHITTLE_TOOLCHAIN_FLAGS_H
#define WHITTLE_TOOLCHAIN_FLAGS_H

#include "toolchain/compiler.h"

typedef enum whittle_call_result {
    WHITTLE_CALL_FAILS, /* the same failure */
    WHITTLE_CALL_WORKS, /* no failure at all */
    WHITTLE_CALL_OTHER  /* refused, or fails in another way */
} whittle_call_result;

typedef struct whittle_flag_search {
    whittle_arena *arena;
    whittle_runner *runner; /* the caller holds no slot of it */
    const whittle_compiler *compiler;

    /* `*messages`, empty at first, receives the compiler's standard error if that is at hand:
     * it names the pass that -opt-bisect-limit finds. */
    whittle_status (*ask)(void *context, const whittle_strings *call, whittle_call_result *result,
                          whittle_text *messages, whittle_error *error);
    void *context;
} whittle_flag_search;

/* Replaces -march=native and its like by what they mean here, then drops every option that the
 * failure does not need. `*call` fails before and after. */
whittle_status whittle_flags_reduce(const whittle_flag_search *search, whittle_strings *call,
                                    whittle_error *error);

typedef struct whittle_cure {
    whittle_strings flags; /* each works when added alone; one entry may be two words */
    const char *pass;      /* the pass that brings the failure in, or NULL */
} whittle_cure;

/* gcc: bisects over the -fno-* of all optimisations that are on, in about ten questions.
 * clang: tries its few -fno-* flags, and bisects with -opt-bisect-limit, in about twenty. If no
 * flag cures, tries the lower -O levels. */
whittle_status whittle_flags_cure(const whittle_flag_search *search, const whittle_strings *call,
                                  whittle_cure *out, whittle_error *error);

/* Adds the compiler's own version to `failing`, and each other installed one to the list where
 * it belongs. One question each. */
whittle_status whittle_flags_versions(const whittle_flag_search *search,
                                      const whittle_strings *call, whittle_strings *failing,
                                      whittle_strings *working, whittle_error *error);

/* Tries each of -O0, -O1, -O2, -O3 and -Os in place of the call's own level, which comes first in
 * `failing`. Does nothing unless the compiler is gcc or clang. */
whittle_status whittle_flags_levels(const whittle_flag_search *search, const whittle_strings *call,
                                    whittle_strings *failing, whittle_strings *working,
                                    whittle_error *error);

/* The call with the words of `flags`, a piece of a shell line, at its end. */
whittle_strings whittle_call_with(whittle_arena *arena, const whittle_strings *call,
                                  const char *flags);

/* The call with one more option where people would write it, and with another level in place of
 * its own. */
whittle_strings whittle_call_before_files(whittle_arena *arena, const whittle_strings *call,
                                          const char *flag);
whittle_strings whittle_call_at_level(whittle_arena *arena, const whittle_strings *call,
                                      const char *level);

/* Whether this word of the call is -B or its value, without which a gcc in its build tree can
 * answer no question. */
bool whittle_call_finds_cc1(const whittle_strings *call, const char *const *word);

#endif
