/* Makes the Nth allocation of a whole use of the library fail, for N spread over all of them.
 * The answer must be WHITTLE_ERR_MEMORY, with no descriptor, scratch file or work lost. Under
 * AddressSanitizer this also shows that nothing leaks or is used after it was freed.
 *
 * WHITTLE_TEST_SOAK multiplies the number of trials. */
#include "base/fs.h"
#include "support/sandbox.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_long allocations, doomed;

void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_malloc(size_t size), *__wrap_malloc(size_t size);

static bool fails(void)
{
    if (++allocations != doomed)
        return false;
    errno = ENOMEM;
    return true;
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_malloc(size_t size)
{
    return fails() ? NULL : __real_malloc(size);
}

static const char program[] = "int spare;\nint needle(int n) { return n; }\n";

static whittle_judgement has_needle(void *context, const whittle_files *candidate)
{
    (void)context;
    return strstr(whittle_files_text(candidate, 0, NULL), "needle") ? WHITTLE_INTERESTING
                                                                    : WHITTLE_NOT_INTERESTING;
}

static whittle_status offer(void *context, const whittle_files *files, whittle_offers *offers)
{
    (void)context;
    (void)files;
    return whittle_offers_add(offers, 0, 0, 1, "", 0);
}

static whittle_status in_memory(whittle_reducer *reducer)
{
    WHITTLE_TRY(whittle_reducer_add_source(reducer, "a.c", program, strlen(program)));
    WHITTLE_TRY(whittle_reducer_add_pass(reducer, "own", offer, NULL));
    return whittle_reducer_use_callback(reducer, has_needle, NULL);
}

static whittle_status in_place(whittle_reducer *reducer)
{
    WHITTLE_TRY(whittle_reducer_add_path(reducer, "a.c"));
    WHITTLE_TRY(whittle_reducer_set_switch(reducer, WHITTLE_OPTION_IN_PLACE, 1));
    WHITTLE_TRY(whittle_reducer_set_number(reducer, WHITTLE_OPTION_JOBS, 2));
    return whittle_reducer_use_command(reducer, "grep -q needle a.c");
}

static whittle_status built_in(whittle_reducer *reducer)
{
    const char *words[] = { "sh", "-c", "! grep -q needle \"$0\" || kill -SEGV $$", "a.c" };
    WHITTLE_TRY(whittle_reducer_add_path(reducer, "a.c"));
    return whittle_reducer_use_crash(reducer, words, WHITTLE_COUNT(words));
}

typedef whittle_status scenario(whittle_reducer *reducer);

static whittle_status use(whittle_reducer **reducer, scenario *prepare)
{
    WHITTLE_TRY(whittle_reducer_new(reducer));
    WHITTLE_TRY(
        whittle_reducer_set_string(*reducer, WHITTLE_OPTION_HELPER_FOLDER, whittle_test_helpers()));
    WHITTLE_TRY(whittle_reducer_set_number(*reducer, WHITTLE_OPTION_JOBS, 1));
    WHITTLE_TRY(whittle_reducer_set_number(*reducer, WHITTLE_OPTION_MAX_TESTS, 10));
    WHITTLE_TRY(prepare(*reducer));
    return whittle_reducer_run(*reducer);
}

/* Returns how many allocations there were. */
static long trial(scenario *prepare, long failing)
{
    whittle_error error;
    whittle_reducer *reducer;
    assert_int_equal(whittle_folder_empty(".", &error), WHITTLE_OK);
    whittle_test_put("a.c", program);
    const char *descriptors = whittle_test_list("/proc/self/fd");

    allocations = 0;
    doomed = failing;
    whittle_status status = use(&reducer, prepare);
    doomed = 0;
    long count = allocations;

    if (status != (failing && failing <= count ? WHITTLE_ERR_MEMORY : WHITTLE_OK))
        fail_msg("allocation %ld of %ld: status %d, %s", failing, count, status,
                 whittle_reducer_error(reducer));
    if (reducer && whittle_reducer_best(reducer))
        assert_int_equal(has_needle(NULL, whittle_reducer_best(reducer)), WHITTLE_INTERESTING);
    assert_string_equal(whittle_test_list("/proc/self/fd"), descriptors);
    whittle_reducer_free(reducer);

    /* A runner that was abandoned while it started clears up by itself. */
    for (int waits = 0; *whittle_test_list(getenv("TMPDIR")); waits++) {
        assert_true(waits < 3000);
        usleep(10000);
    }
    assert_non_null(strstr(whittle_test_get("a.c"), "needle"));
    if (strcmp(whittle_test_get("a.c"), program) != 0)
        assert_string_equal(whittle_test_get("a.c.orig"), program);
    return count;
}

static void inject(scenario *prepare, long trials)
{
    uint64_t seed = 1;
    long count = trial(prepare, 0);
    const char *soak = getenv("WHITTLE_TEST_SOAK");
    trials *= soak ? strtol(soak, NULL, 10) : 1;

    for (long failing = 1; failing <= trials / 2; failing++)
        trial(prepare, failing);
    for (long i = 0; i < trials / 2; i++)
        trial(prepare, 1 + whittle_test_random(&seed, (uint32_t)count));
}

static void with_a_callback(void **state)
{
    (void)state;
    inject(in_memory, 80);
}

static void with_a_command_in_place(void **state)
{
    (void)state;
    inject(in_place, 60);
}

static void with_a_built_in_oracle(void **state)
{
    (void)state;
    inject(built_in, 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WHITTLE_SANDBOXED(with_a_callback),
        WHITTLE_SANDBOXED(with_a_command_in_place),
        WHITTLE_SANDBOXED(with_a_built_in_oracle),
    };
    return cmocka_run_group_tests_name("allocation", tests, NULL, NULL);
}
