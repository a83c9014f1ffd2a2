/* Tries the slice of a C++ program before it is offered, and puts back what the errors name until
 * there are none. libclang is asked first, and a compiler once that has no more to say. */
#ifndef WHITTLE_ENGINE_SLICER_H
#define WHITTLE_ENGINE_SLICER_H

#include "engine/validity/validity.h"
#include "passes/pass.h"

typedef struct whittle_restoration {
    uint32_t token_id; /* of the declaration's name */
    uint8_t need;
} whittle_restoration;

typedef struct whittle_slicer {
    whittle_inspector *inspector;

    /* What one program's slice had to keep, the next one's has to keep too, as a rule. */
    WHITTLE_LIST(whittle_restoration) restorations;
    size_t learnt_at;      /* the program's cost when these were begun, or 0 */
    whittle_slicing limit; /* a bolder slice could not be repaired since then */
} whittle_slicer;

/* Sets `slicing` and `restored` in the situation. The version has its snapshot. */
whittle_status whittle_slicer_prepare(whittle_slicer *slicer, whittle_program_version *version,
                                      whittle_situation *situation, whittle_error *error);

#endif
