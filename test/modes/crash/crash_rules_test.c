#include "modes/crash/crash.h"
#include "support/support.h"

static const struct row {
    const char *name;
    whittle_failure_kind failure;
    unsigned features;
    whittle_cause cause;
} rows[] = {
    { "a crash", WHITTLE_FAILURE_CRASH, WHITTLE_TOOL_CRASHES, WHITTLE_CAUSE_COMPILER_BUG },
    { "a hang", WHITTLE_FAILURE_HANG, 0, WHITTLE_CAUSE_COMPILER_BUG },
    { "a pattern that matches a crash", WHITTLE_FAILURE_MESSAGE, WHITTLE_TOOL_CRASHES,
      WHITTLE_CAUSE_COMPILER_BUG },
    { "a pattern that matches an error", WHITTLE_FAILURE_MESSAGE, 0, WHITTLE_CAUSE_UNKNOWN },
};

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_evidence evidence = { .failure.kind = row->failure, .features = row->features };
    whittle_verdict verdict;

    assert_non_null(whittle_rules_apply(whittle_test_arena(), whittle_crash_mode.rules, 0,
                                        &evidence, &verdict));
    assert_int_equal(verdict.cause, row->cause);
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, name, check_row);
    return whittle_test_run(NULL, NULL);
}
