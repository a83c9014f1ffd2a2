/* Keeps valid input valid, and spares the test the candidates that would not compile.
 *
 * While libclang finds no error in the best program, it has the last word. Otherwise what it
 * newly finds only casts doubt, and the user's own compiler decides if it accepts the best. */
#ifndef WHITTLE_ENGINE_VALIDITY_H
#define WHITTLE_ENGINE_VALIDITY_H

#include "engine/dialect.h"
#include "search/search.h"

struct whittle_version_notes {
    whittle_snapshot *snapshot;
    const float *risk;

    bool loops_counted;
    size_t endless_loops;

    bool parsed, crashed, has_errors;
    WHITTLE_LIST(whittle_diagnostic) faults; /* errors, and the warnings that count */
    enum {
        WHITTLE_UNJUDGED,
        WHITTLE_ACCEPTED,
        WHITTLE_REJECTED
    } by_compiler;
};

typedef struct whittle_inspector {
    const whittle_engine_job *job;
    const whittle_dialect *dialect;
    whittle_parser *parser;
    whittle_arena *arena;
    bool chosen; /* `checks` has been filled, with those that accepted a best program */
    WHITTLE_LIST(const whittle_syntax_check *) checks;
} whittle_inspector;

whittle_version_notes *whittle_notes_of(whittle_program_version *version);

whittle_status whittle_inspect(whittle_inspector *inspector, whittle_program_version *parent,
                               whittle_program_version *candidate, whittle_scrutiny scrutiny,
                               whittle_validity *out, whittle_error *error);

#endif
