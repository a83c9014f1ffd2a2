#include "support/support.h"

#include "runner/runner.h"

#include <stdlib.h>

static whittle_arena *arena;
static WHITTLE_LIST(struct CMUnitTest) tests;

static void free_arena(void)
{
    whittle_arena_free(arena);
}

whittle_arena *whittle_test_arena(void)
{
    if (!arena) {
        arena = whittle_arena_root();
        assert_non_null(arena);
        atexit(free_arena);
    }
    return arena;
}

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        fail_msg("%s is not set: run the tests with `meson test`", name);
    return value;
}

const char *whittle_test_helpers(void)
{
    return setting("WHITTLE_TEST_HELPERS");
}

const char *whittle_test_fixture(const char *name)
{
    return whittle_format(whittle_test_arena(), "%s/%s", setting("WHITTLE_TEST_FIXTURES"), name);
}

whittle_runner *whittle_test_runner(void)
{
    static whittle_runner *runner;
    whittle_runner_options options = { .slots = 2, .helper_folder = whittle_test_helpers() };
    whittle_error error;

    if (!runner && whittle_runner_start(whittle_test_arena(), &options, &runner, &error))
        fail_msg("%s", error.message);
    return runner;
}

uint32_t whittle_test_random(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % bound;
}

void whittle_test_add(const char *name, CMUnitTestFunction test, const void *state)
{
    WHITTLE_PUSH(whittle_test_arena(), &tests,
                 (struct CMUnitTest){ name, test, .initial_state = (void *)state });
}

int whittle_test_run(CMFixtureFunction setup, CMFixtureFunction teardown)
{
    return _cmocka_run_group_tests("tests", tests.items, tests.count, setup, teardown);
}
