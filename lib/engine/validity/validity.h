/* Keeps valid input valid, and spares the test the candidates that would not compile.
 *
 * While libclang finds no error in the best program, it has the last word. Otherwise what it
 * newly finds only casts doubt, and the user's own compiler decides if it accepts the best:
 * by its errors, and by the warnings that a candidate gains. In C++, where libclang often refuses
 * a little of what g++ accepts, an error of a new kind is enough to refuse a candidate. */
#ifndef WHITTLE_ENGINE_VALIDITY_VALIDITY_H
#define WHITTLE_ENGINE_VALIDITY_VALIDITY_H

#include "base/shared.h"
#include "engine/dialect/dialect.h"
#include "engine/validity/lapses.h"
#include "search/search.h"

/* What compilers say to a program. One that crashes neither accepts nor refuses it. */
typedef struct whittle_compiler_answer {
    bool accepts, refuses;
    whittle_strings warnings; /* the options of those that count */
} whittle_compiler_answer;

struct whittle_version_notes {
    whittle_snapshot *snapshot;
    whittle_snapshot *cxx_snapshot;
    uint8_t *restored; /* see whittle_situation */
    const float *risk;
    WHITTLE_LIST(const whittle_syntax_check *) readers; /* whose messages are in `complaints` */
    whittle_parse complaints;

    /* Each group below is filled in once, by the first thread that needs it. */
    whittle_shared shared;

    bool read;
    size_t endless_loops;
    whittle_lapses lapses;

    bool parsed, has_errors;
    atomic_bool crashed;
    WHITTLE_LIST(whittle_diagnostic) faults; /* errors, and the warnings that count */

    bool compiled;
    whittle_compiler_answer opinion;
};

/* For each unit, the first of the dialect's checks that accepted a best program. */
typedef struct whittle_chosen_checks {
    whittle_shared shared;
    bool chosen;
    WHITTLE_LIST(const whittle_syntax_check *) list;
} whittle_chosen_checks;

/* whittle_inspect() changes none of it and needs no arena, so each thread may have a copy with a
 * parser of its own. */
typedef struct whittle_inspector {
    const whittle_engine_job *job;
    const whittle_dialect *dialect;
    whittle_parser *parser;
    whittle_arena *arena;
    whittle_chosen_checks *checks;
    WHITTLE_LIST(const whittle_syntax_check *) portability_checks; /* see portability.h */
    const char *prober;                                            /* see readers.h */
} whittle_inspector;

whittle_inspector whittle_inspector_new(whittle_arena *arena, const whittle_engine_job *job,
                                        const whittle_dialect *dialect, whittle_parser *parser);

whittle_version_notes *whittle_notes_of(whittle_program_version *version);

/* The limits and the environment of any check, and whether its compiler crashed or hung. */
whittle_command whittle_check_command(whittle_arena *arena, const whittle_fileset *files);
bool whittle_check_crashed(const whittle_outcome *outcome, whittle_text said);

whittle_status whittle_check_run(const whittle_inspector *inspector, whittle_arena *arena,
                                 const whittle_fileset *files, const whittle_syntax_check *check,
                                 whittle_compiler_answer *out, whittle_error *error);
whittle_status whittle_portability_checks_pass(const whittle_inspector *inspector,
                                               whittle_arena *arena, const whittle_fileset *files,
                                               bool *out, whittle_error *error);

/* Fills `checks`, unless that has been done. */
whittle_status whittle_checks_choose(const whittle_inspector *inspector,
                                     const whittle_program *best, whittle_error *error);

/* Does this diagnostic count against a candidate, and its parent not have it? */
whittle_status whittle_is_new_fault(whittle_inspector *inspector, whittle_program_version *parent,
                                    const whittle_diagnostic *diagnostic, bool *out,
                                    whittle_error *error);

/* Has libclang read it without an error? */
whittle_status whittle_is_clean(whittle_inspector *inspector, whittle_program_version *version,
                                bool *out, whittle_error *error);

whittle_status whittle_inspect(whittle_inspector *inspector, const whittle_vetting *vetting,
                               whittle_validity *out, whittle_error *error);

#endif
