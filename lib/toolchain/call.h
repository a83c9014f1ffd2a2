/* A compiler call, taken apart. A call is a value: every change makes a new one. */
#ifndef WHITTLE_TOOLCHAIN_CALL_H
#define WHITTLE_TOOLCHAIN_CALL_H

#include "toolchain/option.h"

typedef struct whittle_call {
    const char *program;                      /* NULL for options alone */
    WHITTLE_LIST(whittle_argument) arguments; /* options, inputs and the output, in their order */
} whittle_call;

/* The first of `words` is the program. Parsing and then listing gives the same words. */
whittle_call whittle_call_parse(whittle_arena *arena, const whittle_strings *words);
whittle_strings whittle_call_words(whittle_arena *arena, const whittle_call *call);

/* For words among which there is no program. */
whittle_call whittle_call_of_options(whittle_arena *arena, const whittle_strings *words);

/* Quoted for the shell. */
const char *whittle_call_line(whittle_arena *arena, const whittle_call *call);

/* The last argument that has one of `roles`, or that begins with `prefix`; else NULL. */
const whittle_argument *whittle_call_last(const whittle_call *call, unsigned roles);
const whittle_argument *whittle_call_find(const whittle_call *call, const char *prefix);

/* The level of optimisation that is in force, such as "-O0" where the call names none. */
const char *whittle_call_level(const whittle_call *call);

/* Whether an argument has the same name and value, however it is spelt. */
bool whittle_call_has(const whittle_call *call, const whittle_argument *option);

/* The call with only the arguments that have one of `roles`, or none of them. */
whittle_call whittle_call_only(whittle_arena *arena, const whittle_call *call, unsigned roles);
whittle_call whittle_call_without(whittle_arena *arena, const whittle_call *call, unsigned roles);

/* The call without the arguments that `other` has, or with those of `other` at its end. */
whittle_call whittle_call_minus(whittle_arena *arena, const whittle_call *call,
                                const whittle_call *other);
whittle_call whittle_call_plus(whittle_arena *arena, const whittle_call *call,
                               const whittle_call *other);

/* `flags` is a piece of a shell line. At the end, it overrides what came before. Inserted, it
 * stands where people would write it, before the first input. */
whittle_call whittle_call_append(whittle_arena *arena, const whittle_call *call, const char *flags);
whittle_call whittle_call_insert(whittle_arena *arena, const whittle_call *call, const char *flags);

/* Inserts `flags` in place of the arguments that have one of `roles`. */
whittle_call whittle_call_replace(whittle_arena *arena, const whittle_call *call, unsigned roles,
                                  const char *flags);

#endif
