/* The messages for a test that is of no use, with the likely cause. */
#ifndef WHITTLE_API_EXPLAIN_H
#define WHITTLE_API_EXPLAIN_H

#include "tester/oracle.h"
#include "workspace/places.h"

typedef struct whittle_test_case {
    const char *script, *line; /* at most one; neither for a callback */
    const whittle_input *input;
    const whittle_places *places;
} whittle_test_case;

/* The test refused the original in `trial`. Returns WHITTLE_ERR_UNINTERESTING. */
whittle_status whittle_explain_refusal(whittle_arena *arena, const whittle_test_case *test,
                                       const whittle_trial *trial, whittle_error *error);

/* Adds to the message of a WHITTLE_ERR_ARGUMENT from opening or first running the test. A script
 * that is there but cannot be started makes it WHITTLE_ERR_UNINTERESTING. */
whittle_status whittle_explain_unstartable(whittle_arena *arena, const whittle_test_case *test,
                                           whittle_error *error);

/* The test accepted empty files. Returns WHITTLE_ERR_VACUOUS. */
whittle_status whittle_explain_vacuous(whittle_arena *arena, const whittle_test_case *test,
                                       whittle_error *error);

#endif
