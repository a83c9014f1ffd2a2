/* The tester with the script oracle. Each candidate is itself the script that judges it. */
#include "../runner/jobs.h"
#include "tester/tester.h"
#include "tester/user_test.h"

#include <string.h>

static const whittle_fileset *script(const char *text)
{
    whittle_fileset *files = WHITTLE_NEW(whittle_test_arena(), whittle_fileset);
    WHITTLE_PUSH(whittle_test_arena(), files, (whittle_file){ "run", whittle_text_of(text), 0644 });
    return files;
}

static whittle_tester *begin(whittle_jobs *jobs, whittle_tester_options options, const char *text)
{
    whittle_tester *tester;
    whittle_trial trial;
    static const whittle_input input = { .own_test = true };
    whittle_user_test_options test = { .line = ". ./run", .input = &input };
    assert_int_equal(whittle_user_test_open(jobs->arena, &test, &options.oracle, &jobs->error), 0);
    options.runner = jobs->runner;
    assert_int_equal(whittle_tester_new(jobs->arena, &options, &tester, &jobs->error), 0);
    assert_int_equal(whittle_tester_begin(tester, jobs->arena, script(text), &trial, &jobs->error),
                     WHITTLE_OK);
    assert_int_equal(trial.answer, WHITTLE_ANSWER_YES);
    assert_true(trial.outcome.execs.count > 0);
    return tester;
}

static whittle_answer ask(whittle_tester *tester, const char *text)
{
    whittle_answer answer;
    whittle_error error;
    if (whittle_tester_ask(tester, script(text), &answer, &error) != WHITTLE_OK)
        fail_msg("%s", error.message);
    return answer;
}

static void *next_ticket(whittle_tester *tester, whittle_answer expected)
{
    void *ticket = NULL;
    whittle_answer answer;
    whittle_error error;
    while (!ticket)
        assert_int_equal(whittle_tester_wait(tester, &ticket, &answer, &error), WHITTLE_OK);
    assert_int_equal(answer, expected);
    return ticket;
}

static void a_much_slower_candidate_is_no_win(void **state)
{
    whittle_tester *tester = begin(*state, (whittle_tester_options){ 0 }, "sleep 0.02");
    assert_int_equal(ask(tester, "false"), WHITTLE_ANSWER_NO);
    assert_int_equal(ask(tester, "while :; do :; done"), WHITTLE_ANSWER_TIMED_OUT);
    assert_true(whittle_tester_extend(tester));
    assert_false(whittle_tester_extend(tester));
    assert_int_equal(ask(tester, "sleep 0.3"), WHITTLE_ANSWER_YES);
    assert_int_equal(ask(tester, "sleep 20"), WHITTLE_ANSWER_TIMED_OUT);
}

static void the_limit_follows_the_accepted_runs(void **state)
{
    whittle_tester *tester = begin(*state, (whittle_tester_options){ 0 }, "sleep 1");
    assert_int_equal(ask(tester, "sleep 1.2"), WHITTLE_ANSWER_YES);
    for (int i = 0; i < 4; i++)
        assert_int_equal(ask(tester, "true"), WHITTLE_ANSWER_YES);
    assert_int_equal(ask(tester, "sleep 4"), WHITTLE_ANSWER_TIMED_OUT);
}

static void a_fixed_limit_stays(void **state)
{
    whittle_tester *tester = begin(*state, (whittle_tester_options){ .timeout = 30 }, "true");
    assert_int_equal(ask(tester, "sleep 0.6"), WHITTLE_ANSWER_YES);
    assert_false(whittle_tester_extend(tester));
}

static void candidates_run_at_once_and_can_be_withdrawn(void **state)
{
    whittle_tester *tester =
        begin(*state, (whittle_tester_options){ .jobs = 3, .timeout = 100 }, "true");
    int slow, slower, quick;
    whittle_tester_submit(tester, script("sleep 90"), &slow);
    whittle_tester_submit(tester, script("echo $$ > $OUTSIDE/pid; exec sleep 90"), &slower);
    whittle_tester_submit(tester, script("true"), &quick);
    assert_ptr_equal(next_ticket(tester, WHITTLE_ANSWER_YES), &quick);
    whittle_tester_withdraw(tester, &slow);
    assert_ptr_equal(next_ticket(tester, WHITTLE_ANSWER_UNKNOWN), &slow);
    int process = whittle_jobs_await(*state, "pid");
    whittle_tester_drain(tester);
    assert_false(whittle_jobs_state(process));
}

static void a_killed_helper_is_retried_and_never_a_no(void **state)
{
    whittle_jobs *jobs = *state;
    whittle_tester *tester = begin(jobs, (whittle_tester_options){ .timeout = 30 }, "true");
    assert_int_equal(ask(tester, "mkdir $OUTSIDE/once && kill -KILL $PPID && sleep 9; true"),
                     WHITTLE_ANSWER_YES);
    assert_int_equal(ask(tester, "kill -KILL $$"), WHITTLE_ANSWER_UNKNOWN);
    whittle_answer answer;
    assert_int_equal(
        whittle_tester_ask(tester, script("kill -KILL $PPID; sleep 9"), &answer, &jobs->error),
        WHITTLE_ERR_SYSTEM);
    assert_non_null(strstr(jobs->error.message, "whittle-runner was killed"));
}

static void the_budget_covers_the_last_checkpoint(void **state)
{
    whittle_jobs *jobs = *state;
    whittle_tester *tester = begin(jobs, (whittle_tester_options){ .max_tests = 6 }, "true");
    while (!whittle_tester_spent(tester))
        ask(tester, ":");
    bool stands;
    assert_int_equal(whittle_tester_confirm(tester, script(":"), &stands, &jobs->error), 0);
    assert_true(stands);
    assert_int_equal(whittle_tester_tests(tester), 6);
}

static void cancelling_one_tester_spares_another(void **state)
{
    whittle_jobs *jobs = *state;
    atomic_bool cancelled = false;
    whittle_tester *first =
        begin(jobs, (whittle_tester_options){ .timeout = 100, .cancelled = &cancelled }, "true");
    whittle_tester *second = begin(jobs, (whittle_tester_options){ .timeout = 100 }, "true");
    whittle_tester_submit(first, script("echo $$ > $OUTSIDE/pid; exec sleep 90"), first);
    int process = whittle_jobs_await(jobs, "pid");
    whittle_tester_submit(
        second,
        script(whittle_format(jobs->arena, "while [ -e /proc/%d ]; do sleep 0.02; done", process)),
        second);
    cancelled = true;
    void *ticket;
    whittle_answer answer;
    assert_int_equal(whittle_tester_wait(first, &ticket, &answer, &jobs->error),
                     WHITTLE_ERR_CANCELLED);
    next_ticket(second, WHITTLE_ANSWER_YES);
}

static void a_test_that_cannot_run_is_named(void **state)
{
    whittle_jobs *jobs = *state;
    whittle_user_test_options test = { whittle_path_join(jobs->arena, jobs->outside, "test.sh") };
    whittle_tester_options options = { .runner = jobs->runner };
    assert_int_not_equal(whittle_user_test_open(jobs->arena, &test, &options.oracle, &jobs->error),
                         0);
    assert_non_null(strstr(jobs->error.message, "does not exist"));

    whittle_text with_crlf = whittle_text_of("#!/bin/sh\r\ntrue\r\n");
    whittle_file_write(test.path, with_crlf, 0644, &jobs->error);
    assert_int_not_equal(whittle_user_test_open(jobs->arena, &test, &options.oracle, &jobs->error),
                         0);
    assert_non_null(strstr(jobs->error.message, "not executable"));

    whittle_tester *tester;
    whittle_trial trial;
    whittle_file_write(test.path, with_crlf, 0755, &jobs->error);
    assert_int_equal(whittle_user_test_open(jobs->arena, &test, &options.oracle, &jobs->error), 0);
    assert_int_equal(whittle_tester_new(jobs->arena, &options, &tester, &jobs->error), 0);
    assert_int_equal(whittle_tester_begin(tester, jobs->arena, script(""), &trial, &jobs->error),
                     WHITTLE_ERR_ARGUMENT);
    assert_non_null(strstr(jobs->error.message, "#! line"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WHITTLE_JOBS_TEST(a_much_slower_candidate_is_no_win),
        WHITTLE_JOBS_TEST(the_limit_follows_the_accepted_runs),
        WHITTLE_JOBS_TEST(a_fixed_limit_stays),
        WHITTLE_JOBS_TEST(candidates_run_at_once_and_can_be_withdrawn),
        WHITTLE_JOBS_TEST(a_killed_helper_is_retried_and_never_a_no),
        WHITTLE_JOBS_TEST(the_budget_covers_the_last_checkpoint),
        WHITTLE_JOBS_TEST(cancelling_one_tester_spares_another),
        WHITTLE_JOBS_TEST(a_test_that_cannot_run_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
