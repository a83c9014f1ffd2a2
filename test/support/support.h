/* What every unit test needs. */
#ifndef WHITTLE_TEST_SUPPORT_H
#define WHITTLE_TEST_SUPPORT_H

#include "base/text.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* One arena for the whole test program, freed when it exits. */
whittle_arena *whittle_test_arena(void);

/* The folder of the helper programs, and the path of a file under fixtures/. */
const char *whittle_test_helpers(void);
const char *whittle_test_fixture(const char *name);

/* A runner with two slots for the whole test program, started on first use. */
struct whittle_runner *whittle_test_runner(void);

/* The next number below `bound` from a seeded generator. */
uint32_t whittle_test_random(uint64_t *seed, uint32_t bound);

/* For a program with a table, in which each row is a test of its own, so that a failure names the
 * row and the rest still run. main() adds the tests, then returns whittle_test_run(). */
void whittle_test_add(const char *name, CMUnitTestFunction test, const void *state);
int whittle_test_run(CMFixtureFunction setup, CMFixtureFunction teardown);

#define WHITTLE_ADD_TEST(test) whittle_test_add(#test, test, NULL)

/* `check` gets the row as its state, and the row's member `label` names the test. */
#define WHITTLE_ADD_ROWS(rows, label, check)                                                       \
    for (size_t row_ = 0; row_ < WHITTLE_COUNT(rows); row_++)                                      \
    whittle_test_add((rows)[row_].label, check, &(rows)[row_])

#endif
