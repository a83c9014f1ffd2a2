/* For tests that work on real files: each gets a fresh working directory. */
#ifndef WHITTLE_TEST_SANDBOX_H
#define WHITTLE_TEST_SANDBOX_H

#include "support/support.h"

/* A cmocka set-up and tear-down: an empty working directory, and a TMPDIR beside it. */
int whittle_test_enter_sandbox(void **state);
int whittle_test_leave_sandbox(void **state);

#define WHITTLE_SANDBOXED(test)                                                                    \
    cmocka_unit_test_setup_teardown(test, whittle_test_enter_sandbox, whittle_test_leave_sandbox)

/* Makes missing folders. */
void whittle_test_put(const char *path, const char *text);

/* "(missing)" if the file cannot be read. */
const char *whittle_test_get(const char *path);

/* The names in a folder, sorted, each followed by a space. */
const char *whittle_test_list(const char *path);

#endif
