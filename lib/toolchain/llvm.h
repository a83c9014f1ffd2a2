/* LLVM's own tools: where they are, and a run of llvm-reduce. */
#ifndef WHITTLE_TOOLCHAIN_LLVM_H
#define WHITTLE_TOOLCHAIN_LLVM_H

#include "runner/runner.h"

/* The passes that ran, in their order, from what -opt-bisect-limit prints. The numbers start anew
 * for each file, and only the last file counts. */
whittle_strings whittle_llvm_passes_run(whittle_arena *arena, whittle_text printed);

/* The opt, llc or llvm-reduce that goes with `program`, as a command names it; or NULL. `version`,
 * such as "14.0.6", may be NULL. */
const char *whittle_llvm_tool(whittle_arena *arena, const char *name, const char *program,
                              const char *version);

/* Without the lines that LLVM adds only to say where the module came from. */
whittle_text whittle_ir_tidy(whittle_arena *arena, whittle_text ir);

typedef struct whittle_ir_reduction {
    const char *reducer;
    const whittle_input *input; /* standalone; for its extras */
    const whittle_fileset *files;
    const char *name; /* of the one that is reduced */

    /* A shell line that starts in a fresh copy of the files, and exits 0 if the failure shows. */
    const char *test;
    double test_seconds, seconds; /* for one test and for all; both more than 0 */
    size_t most_tests;            /* 0 means no limit */

    whittle_text result; /* empty if nothing was gained */
    size_t tests;
    bool timed_out;
} whittle_ir_reduction;

/* Takes a slot. A reducer that fails leaves what it had reached. */
whittle_status whittle_ir_reduce(whittle_arena *arena, whittle_runner *runner,
                                 whittle_ir_reduction *reduction, whittle_error *error);

#endif
