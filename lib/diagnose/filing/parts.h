/* What the files of this folder share. */
#ifndef WHITTLE_DIAGNOSE_FILING_PARTS_H
#define WHITTLE_DIAGNOSE_FILING_PARTS_H

#include "diagnose/filing/filing.h"
#include "diagnose/mode.h"

/* filing.c */

/* Whether a program is built, and it is that which fails. */
bool whittle_filing_is_wrong_code(const whittle_filing *filing);

/* The finding's pass as gcc's options name it: "tree-vrp2". */
const char *whittle_filing_gcc_pass(const whittle_filing *filing, const whittle_finding *finding);

/* Runs a shell line among `files`, as a reader of the output folder would. */
whittle_status whittle_filing_run(const whittle_filing *filing, const whittle_fileset *files,
                                  const char *line, whittle_outcome *out, whittle_error *error);

typedef enum whittle_test_result {
    WHITTLE_UNBUILT,
    WHITTLE_PASSES,
    WHITTLE_FAILS
} whittle_test_result;

/* Builds a program that checks itself by the line `build`, and runs it. `said` may be NULL. */
whittle_status whittle_filing_check(const whittle_filing *filing, const whittle_fileset *files,
                                    const char *build, whittle_test_result *out, whittle_text *said,
                                    whittle_error *error);

/* Under a name that is free. Returns that name. */
const char *whittle_filing_attach(const whittle_filing *filing, whittle_finding *finding,
                                  const char *name, whittle_text text);

/* versions.c: sets `range`, `fixed_in` and `regression` from the finding's lists, and sorts those.
 */
void whittle_versions_sum_up(whittle_arena *arena, const char *own, whittle_finding *finding);

/* selfcheck.c: rewritings of a program that call abort() unless it prints `printed` and returns 0,
 * the plainest first. */
whittle_texts whittle_selfchecks(whittle_arena *arena, const whittle_file *source,
                                 whittle_failure_kind kind, whittle_text printed);

/* pass.c */
whittle_status whittle_filing_find_gcc_pass(const whittle_filing *filing, whittle_finding *finding,
                                            whittle_error *error);

/* ranking.c */
whittle_status whittle_filing_rank_workarounds(const whittle_filing *filing,
                                               whittle_finding *finding, whittle_error *error);

/* testsuite.c */
whittle_status whittle_filing_write_test(whittle_filing *filing, whittle_finding *finding,
                                         whittle_error *error);

/* ir.c */
whittle_status whittle_filing_write_ir(const whittle_filing *filing, whittle_finding *finding,
                                       whittle_error *error);

#endif
