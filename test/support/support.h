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

/* The next number below `bound` from a seeded generator. */
uint32_t whittle_test_random(uint64_t *seed, uint32_t bound);

#endif
