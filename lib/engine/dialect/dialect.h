/* Learns how to parse each file from the compiler calls that the test was seen to make. */
#ifndef WHITTLE_ENGINE_DIALECT_DIALECT_H
#define WHITTLE_ENGINE_DIALECT_DIALECT_H

#include "engine/engine.h"
#include "syntax/parser.h"

/* A compiler's command line that only checks the syntax of one unit. */
typedef struct whittle_syntax_check {
    const char *unit;
    whittle_strings arguments;
    size_t stage; /* so many of them, just before the unit, say how far to go */
    bool is_own;  /* the test makes such a call */
} whittle_syntax_check;

whittle_syntax_check whittle_syntax_check_of(whittle_arena *arena, const char *unit,
                                             const char *compiler, const char *language,
                                             const whittle_strings *flags);

typedef struct whittle_dialect {
    whittle_units units;
    whittle_units portable; /* the C units that the test compiles, with flags for any compiler */
    WHITTLE_LIST(whittle_syntax_check) checks; /* the user's own compilers first */
    whittle_strings fatal_warnings;            /* "-Wformat" for the test's -Werror=format */
    bool runs;                                 /* the test ran a program that it had built */
} whittle_dialect;

/* `preludes` are those of a whittle_expansion, or NULL. */
whittle_status whittle_dialect_learn(whittle_arena *arena, const whittle_engine_job *job,
                                     const whittle_program *program,
                                     const whittle_fileset *preludes, whittle_parser *parser,
                                     whittle_dialect *out, whittle_error *error);

/* The first call of the test that compiles the unit, as a rule the one that fails; or NULL. */
const whittle_syntax_check *whittle_dialect_own_check(const whittle_dialect *dialect,
                                                      const char *unit);

#endif
