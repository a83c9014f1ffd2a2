/* C++ that includes the system's headers is slow to test, and what fails often lies in them. So it
 * is preprocessed, for the slice to keep only what is used.
 *
 * Not where the test runs the program: the library has to go on working then, its builds may
 * differ in their macros, and `#include <vector>` reads better than a vector. */
#ifndef WHITTLE_ENGINE_INCLUDES_H
#define WHITTLE_ENGINE_INCLUDES_H

#include "engine/dialect/dialect.h"

bool whittle_includes_apply(const whittle_engine_job *job, const whittle_program *program,
                            const whittle_dialect *dialect);

typedef struct whittle_expansion {
    whittle_fileset files;
    whittle_fileset preludes; /* by unit's name: what the compiler reads first, unasked */
    bool too_large;
} whittle_expansion;

/* `*out` has the C++ units as the test's compiler preprocesses them, if the test accepts that. Else
 * it has no files. Each unit gets its own copy of the headers, so those are left empty that can be.
 */
whittle_status whittle_includes_expand(whittle_arena *arena, const whittle_engine_job *job,
                                       const whittle_program *program,
                                       const whittle_dialect *dialect, whittle_expansion *out,
                                       whittle_error *error);

#endif
