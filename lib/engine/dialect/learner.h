/* What is known while a dialect is learnt. Private to this folder. */
#ifndef WHITTLE_ENGINE_DIALECT_LEARNER_H
#define WHITTLE_ENGINE_DIALECT_LEARNER_H

#include "engine/dialect/dialect.h"
#include "toolchain/option.h"

enum {
    WHITTLE_NAMES_HEADERS = WHITTLE_ROLE_HEADERS | WHITTLE_ROLE_INCLUDE
};

/* Newer compilers make errors of these, and the result should not depend on their version. */
#define WHITTLE_ONLY_WARNINGS                                                                      \
    "-Wno-error=implicit-int -Wno-error=implicit-function-declaration -Wno-error=int-conversion "  \
    "-Wno-error=incompatible-pointer-types"

typedef struct whittle_learner {
    whittle_arena *arena;
    const whittle_engine_job *job;
    const whittle_program *program;
    const whittle_fileset *preludes;
    whittle_parser *parser;
    whittle_dialect *out;
    whittle_error *error;

    /* Most units share their compiler and flags, so the last answers are kept. */
    const char *asked_line, *sifted_line;
    whittle_strings compiler_flags, sifted;

    whittle_strings others; /* compilers of C++ */
    bool knows_others, knows_c23;
    whittle_strings c23_stand_ins;
} whittle_learner;

/* calls.c */

bool whittle_learner_names_file(const whittle_learner *l, const whittle_exec *call,
                                const char *name);

/* The flags that bear on what the source means and have all of `roles`, each in one word. */
whittle_strings whittle_learner_language_flags(const whittle_learner *l, const whittle_exec *exec,
                                               unsigned roles);
whittle_strings whittle_learner_cuda_flags(const whittle_learner *l, const whittle_exec *exec);

/* checks.c */

/* Returns the first call that names the file, as a rule the one that fails; else any call. */
const whittle_exec *whittle_learner_add_checks(whittle_learner *l, const char *name,
                                               const char *language);

#endif
