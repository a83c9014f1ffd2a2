/* A batch through whittle.h. Also run under ThreadSanitizer. */
#include "base/fs.h"
#include "support/sandbox.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static atomic_long allocations, doomed;

void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);

void *__wrap_calloc(size_t count, size_t size)
{
    return ++allocations == doomed ? NULL : __real_calloc(count, size);
}

static whittle_reducer *prepare(void)
{
    whittle_reducer *reducer;
    whittle_test_put("corpus/a.txt", "one\nneedle\n");
    whittle_test_put("corpus/b.txt", "needle\ntwo\n");
    whittle_test_put("corpus/c.txt", "pin\nthree\n");
    whittle_test_put("corpus/d.txt", "hay\n");
    assert_int_equal(whittle_reducer_new(&reducer) ||
                         whittle_reducer_set_string(reducer, WHITTLE_OPTION_HELPER_FOLDER,
                                                    whittle_test_helpers()) ||
                         whittle_reducer_set_number(reducer, WHITTLE_OPTION_JOBS, 2) ||
                         whittle_reducer_add_path(reducer, "corpus") ||
                         whittle_reducer_use_command(reducer, "grep -qE 'needle|pin' \"$1\""),
                     0);
    return reducer;
}

static void assert_completes(whittle_reducer *reducer)
{
    if (whittle_reducer_run_batch(reducer, WHITTLE_BATCH_WHOLE) != WHITTLE_OK)
        fail_msg("%s", whittle_reducer_error(reducer));
    assert_int_equal(whittle_reducer_figure(reducer, WHITTLE_FIGURE_FILES_FAILING, 0), 3);
    assert_int_equal(whittle_reducer_figure(reducer, WHITTLE_FIGURE_REDUCTIONS_DONE, 0), 3);
    assert_int_equal(whittle_reducer_figure(reducer, WHITTLE_FIGURE_BUGS, 0), 2);
    assert_non_null(strstr(whittle_reducer_fact(reducer, WHITTLE_FACT_BUG, 0), "2 files"));
    assert_null(whittle_reducer_fact(reducer, WHITTLE_FACT_BUG, 2));
    assert_string_equal(whittle_reducer_fact(reducer, WHITTLE_FACT_TALLY, 1), "1 ok");
    assert_string_equal(whittle_reducer_fact(reducer, WHITTLE_FACT_OUTPUT, 0), "whittle-out");
}

static pthread_t caller;

static void cancel_once_reducing(void *context, const whittle_reducer *reducer)
{
    assert_true(pthread_equal(pthread_self(), caller));
    if (whittle_reducer_figure(reducer, WHITTLE_FIGURE_REDUCTIONS, 0) > 0)
        whittle_reducer_cancel(context);
}

static void carries_on_after_cancelling(void **state)
{
    whittle_reducer *reducer = prepare();
    const char *descriptors = whittle_test_list("/proc/self/fd");
    (void)state;
    caller = pthread_self();
    whittle_reducer_on_progress(reducer, cancel_once_reducing, reducer);
    assert_int_equal(whittle_reducer_run_batch(reducer, WHITTLE_BATCH_WHOLE),
                     WHITTLE_ERR_CANCELLED);
    assert_non_null(strstr(whittle_test_get("whittle-out/results.jsonl"), "corpus/d.txt"));

    whittle_reducer_on_progress(reducer, NULL, NULL);
    assert_completes(reducer);
    assert_string_equal(whittle_test_list("/proc/self/fd"), descriptors);
    whittle_reducer_free(reducer);
}

static void other_settings_start_afresh(void **state)
{
    static const whittle_option options[] = { WHITTLE_OPTION_DEBUG_ENVIRONMENT,
                                              WHITTLE_OPTION_RELEASE_ENVIRONMENT,
                                              WHITTLE_OPTION_LAUNCH_TEXT };
    whittle_reducer *reducer = prepare();
    (void)state;
    assert_int_equal(whittle_reducer_run_batch(reducer, WHITTLE_BATCH_SORT), WHITTLE_OK);
    for (size_t i = 0; i < WHITTLE_COUNT(options); i++) {
        assert_int_equal(whittle_reducer_set_string(reducer, options[i], "A=1"), WHITTLE_OK);
        assert_int_equal(whittle_reducer_run_batch(reducer, WHITTLE_BATCH_SORT), WHITTLE_OK);
        assert_true(whittle_path_is_folder(
            whittle_format(whittle_test_arena(), "whittle-out/earlier-%zu", i + 1)));
    }
    whittle_reducer_free(reducer);
}

static void running_out_of_memory_is_a_status(void **state)
{
    enum {
        TRIALS = 6
    };
    whittle_reducer *reducer = prepare();
    const char *descriptors = whittle_test_list("/proc/self/fd");
    whittle_error error;
    (void)state;
    allocations = 0;
    assert_completes(reducer);

    long total = allocations, failures = 0;
    for (long trial = 1; trial <= TRIALS; trial++) {
        whittle_tree_remove("whittle-out", &error);
        allocations = 0;
        doomed = 1 + total * trial * trial / (TRIALS * TRIALS + 1);
        whittle_status status = whittle_reducer_run_batch(reducer, WHITTLE_BATCH_WHOLE);
        doomed = 0;
        if (status != WHITTLE_OK)
            assert_int_equal(status, WHITTLE_ERR_MEMORY);
        failures += status != WHITTLE_OK;
        assert_string_equal(whittle_test_list("/proc/self/fd"), descriptors);
        assert_completes(reducer);
    }
    assert_true(failures > TRIALS / 2);
    whittle_reducer_free(reducer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WHITTLE_SANDBOXED(carries_on_after_cancelling),
        WHITTLE_SANDBOXED(other_settings_start_afresh),
        WHITTLE_SANDBOXED(running_out_of_memory_is_a_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
