/* A resident, played by a shell that runs the file `order` for each job. */
#include "jobs.h"

#include <stdlib.h>

static const char resident[] =
    "jobs=0; echo starting; while printf x >&0 && head -c 1 >/dev/null; do\n"
    "jobs=$((jobs + 1)); . ./order; done";

static whittle_outcome give(whittle_jobs *jobs, const char *order, whittle_command command)
{
    assert_int_equal(whittle_slot_fill(jobs->slot, NULL, NULL, &jobs->error), WHITTLE_OK);
    whittle_jobs_write(jobs, "order", order);
    command.shell = resident;
    command.resident = true;
    return whittle_jobs_run(jobs, command);
}

static const char *count(whittle_jobs *jobs, whittle_command command)
{
    whittle_outcome outcome = give(jobs, "printf $jobs", command);

    assert_true(whittle_outcome_succeeded(&outcome));
    return outcome.out.bytes;
}

static void stays_through_other_commands_and_limits(void **state)
{
    assert_string_equal(count(*state, (whittle_command){ 0 }), "1");
    assert_string_equal(whittle_jobs_shell(*state, "printf other"), "other");
    assert_string_equal(count(*state, (whittle_command){ .time_limit = 60 }), "2");
}

static void makes_way_for_another(void **state)
{
    whittle_command other = { 0 };

    WHITTLE_PUSH(whittle_test_arena(), &other.environment, "A=b");
    assert_string_equal(count(*state, (whittle_command){ 0 }), "1");
    assert_string_equal(count(*state, other), "1");
    assert_string_equal(count(*state, other), "2");
}

static void is_started_anew_after_its_end(void **state)
{
    assert_int_equal(give(*state, "exit 3", (whittle_command){ 0 }).code, 3);
    assert_string_equal(count(*state, (whittle_command){ 0 }), "1");
    assert_int_equal(
        give(*state, "while :; do :; done", (whittle_command){ .cpu_limit = 0.05 }).ending,
        WHITTLE_OUT_OF_CPU);
    assert_string_equal(count(*state, (whittle_command){ 0 }), "1");
}

static void is_charged_for_one_job_at_a_time(void **state)
{
    static const char work[] =
        "while set -- $(cat /proc/$$/stat); [ $((${14} + ${15})) -lt 30 ]; do\n"
        "i=0; while [ $i -lt 9999 ]; do i=$((i + 1)); done; done";

    assert_true(give(*state, work, (whittle_command){ 0 }).cpu_seconds >= 0.25);
    whittle_outcome next = give(*state, "sleep 0.05", (whittle_command){ .cpu_limit = 0.2 });
    assert_true(whittle_outcome_succeeded(&next));
    assert_true(next.cpu_seconds < 0.2);
}

static void goes_with_the_runner(void **state)
{
    whittle_jobs *jobs = *state;
    int process = atoi(give(jobs, "echo $$", (whittle_command){ 0 }).out.bytes);

    assert_int_not_equal(whittle_jobs_state(process), 0);
    whittle_arena_free(jobs->arena);
    jobs->arena = NULL;
    assert_int_equal(whittle_jobs_state(process), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WHITTLE_JOBS_TEST(stays_through_other_commands_and_limits),
        WHITTLE_JOBS_TEST(makes_way_for_another),
        WHITTLE_JOBS_TEST(is_started_anew_after_its_end),
        WHITTLE_JOBS_TEST(is_charged_for_one_job_at_a_time),
        WHITTLE_JOBS_TEST(goes_with_the_runner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
