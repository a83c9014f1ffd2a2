/* Hostile commands and a failing machine. Each command stops by itself soon after the limit that
 * should stop it, so a broken guard harms nothing. */
#include "jobs.h"
#include "runner/allowance.h"
#include "runner/shortage.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Leaves three processes that are hard to be rid of, and their numbers in $OUTSIDE. */
#define STUBBORN                                                                                   \
    "sh -c 'trap \"\" TERM HUP INT; echo $$ > $OUTSIDE/deaf; exec sleep 60' & "                    \
    "(setsid sh -c 'echo $$ > $OUTSIDE/daemon; exec sleep 60' &); "                                \
    "sh -c 'echo $$ > $OUTSIDE/stopped; kill -STOP $$' & "                                         \
    "for name in deaf daemon stopped; do until [ -s $OUTSIDE/$name ]; do sleep 0.01; done; done; "

static bool stubborn_are_gone(whittle_jobs *jobs)
{
    return !whittle_jobs_state(whittle_jobs_await(jobs, "deaf")) &&
           !whittle_jobs_state(whittle_jobs_await(jobs, "daemon")) &&
           !whittle_jobs_state(whittle_jobs_await(jobs, "stopped"));
}

static void no_process_outlives_a_job_that_exits(void **state)
{
    assert_string_equal(whittle_jobs_shell(*state, STUBBORN "echo done"), "done\n");
    assert_true(stubborn_are_gone(*state));
}

static void no_process_outlives_a_job_that_times_out(void **state)
{
    whittle_command command = { STUBBORN "wait", .time_limit = 1 };
    assert_int_equal(whittle_jobs_run(*state, command).ending, WHITTLE_OUT_OF_TIME);
    assert_true(stubborn_are_gone(*state));
}

static void nothing_outlives_a_host_that_is_killed(void **state)
{
    whittle_jobs *jobs = *state;
    const char *parent = whittle_path_join(jobs->arena, jobs->outside, "tmp");
    whittle_folder_make(parent, &jobs->error);
    pid_t host = fork();
    if (host == 0) {
        setenv("TMPDIR", parent, 1);
        whittle_runner_options options = { .helper_folder = whittle_test_helpers() };
        WHITTLE_PUSH(jobs->arena, &options.writable, jobs->outside);
        whittle_command command = { "mkdir -p a/b; chmod 0 a; " STUBBORN "wait" };
        whittle_outcome outcome;
        if (whittle_runner_start(jobs->arena, &options, &jobs->runner, &jobs->error) == WHITTLE_OK)
            whittle_slot_run(whittle_slot_take(jobs->runner), jobs->arena, &command, &outcome,
                             &jobs->error);
        _exit(1);
    }
    whittle_jobs_await(jobs, "deaf");
    whittle_jobs_await(jobs, "daemon");
    whittle_jobs_await(jobs, "stopped");
    kill(host, SIGKILL);
    waitpid(host, NULL, 0);

    for (int tries = 0; rmdir(parent) != 0; tries++, usleep(10000))
        assert_in_range(tries, 0, 3000);
    assert_true(stubborn_are_gone(jobs));
}

static void survives_the_death_of(whittle_jobs *jobs, const char *victim)
{
    whittle_command command = { whittle_format(jobs->arena, STUBBORN "kill -KILL %s; wait",
                                               victim) };
    whittle_outcome outcome;
    assert_int_equal(whittle_slot_run(jobs->slot, jobs->arena, &command, &outcome, &jobs->error),
                     WHITTLE_ERR_SYSTEM);
    assert_non_null(strstr(jobs->error.message, "killed"));
    assert_true(stubborn_are_gone(jobs));
    assert_string_equal(whittle_jobs_shell(jobs, "echo again"), "again\n");
}

static void a_killed_keeper_is_a_failure_and_is_replaced(void **state)
{
    survives_the_death_of(*state, "$PPID");
}

static void a_killed_runner_is_a_failure_and_is_replaced(void **state)
{
    survives_the_death_of(*state, "$(cut -d' ' -f4 /proc/$PPID/stat)");
}

/* The limits are those of candidates once an ordinary command has run. */
static void runs_out_of_room(whittle_jobs *jobs, const char *line)
{
    whittle_jobs_shell(jobs, "true");
    whittle_outcome outcome = whittle_jobs_run(jobs, (whittle_command){ line, .time_limit = 60 });
    assert_int_equal(outcome.ending, WHITTLE_OUT_OF_ROOM);
    assert_in_range(outcome.out.size, 0, 1 << 20);
}

static void endless_output_is_stopped(void **state)
{
    runs_out_of_room(*state, "head -c 100000000 /dev/zero");
}

static void endless_forking_is_stopped(void **state)
{
    whittle_jobs_write(*state, "a.c",
                       "#include <unistd.h>\n"
                       "int main(void) { for (int i = 0; i < 9; i++)\n"
                       "    if (!fork()) setsid();\n"
                       "  sleep(20); }");
    whittle_jobs_shell(*state, "cc a.c");
    runs_out_of_room(*state, "./a.out");
    assert_string_equal(whittle_jobs_shell(*state, "wc -w < /proc/$PPID/task/$PPID/children"),
                        "1\n");
}

static void filling_the_disk_is_stopped(void **state)
{
    runs_out_of_room(*state, "for i in $(seq 24); do fallocate -l 50M $TMPDIR/$i; done; sleep 20");
}

static void one_endless_file_is_stopped(void **state)
{
    whittle_jobs_shell(*state, "true");
    whittle_command command = { "truncate -s 2G sparse", .time_limit = 60 };
    assert_int_not_equal(whittle_jobs_run(*state, command).code, 0);
}

static void endless_allocation_is_stopped(void **state)
{
    /* Sharing one block makes it count eight times, and spares the machine. */
    whittle_jobs_write(*state, "a.c",
                       "#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
                       "int main(void) { char *all = memset(malloc(280 << 20), 1, 280 << 20);\n"
                       "  fork(), fork(), fork(), sleep(20); return *all; }");
    whittle_jobs_shell(*state, "cc a.c");
    runs_out_of_room(*state, "./a.out");
}

static void sanitized_programs_fit_and_crashes_leave_no_core(void **state)
{
    whittle_jobs_write(*state, "a.c", "int main(void) { return 0; }");
    whittle_jobs_shell(*state, "cc -fsanitize=address a.c");
    whittle_command command = { "./a.out && ulimit -c; sh -c 'kill -SEGV $$'; ls",
                                .time_limit = 60 };
    assert_string_equal(whittle_jobs_run(*state, command).out.bytes, "0\na.c\na.out\n");
}

static void the_limits_grow_with_what_the_original_needs(void **state)
{
    (void)state;
    const uint64_t gibibyte = 1 << 30;
    whittle_allowance allowance = whittle_allowance_new(64 * gibibyte, 100 * gibibyte, 8);
    whittle_command command = { .time_limit = 1 };
    const size_t memory = WHITTLE_RESOURCE_MEMORY;
    assert_int_equal(whittle_allowance_grant(&allowance, &command).of[memory], 48 * gibibyte);

    whittle_job_reply reply = { .used.of[WHITTLE_RESOURCE_MEMORY] = 3 * gibibyte,
                                .outcome.code = 1 };
    whittle_allowance_learn(&allowance, &command, &reply);
    assert_int_equal(whittle_allowance_grant(&allowance, &command).of[memory], 12 * gibibyte);

    reply.used.of[memory] = 11 * gibibyte;
    whittle_allowance_learn(&allowance, &command, &reply);
    assert_int_equal(whittle_allowance_grant(&allowance, &command).of[memory], 12 * gibibyte);
}

static void a_failed_fork_inside_a_command_is_a_failure(void **state)
{
    whittle_jobs *jobs = *state;
    whittle_outcome outcome = { .code = 2, .err = whittle_text_of("./t.sh: 3: Cannot fork\n") };
    assert_int_equal(whittle_shortage_check(jobs->outside, 0, &outcome, &jobs->error),
                     WHITTLE_ERR_SYSTEM);
    outcome.err = whittle_text_of("  3 | puts(\"sh: Cannot fork\");\n");
    assert_int_equal(whittle_shortage_check(jobs->outside, 0, &outcome, &jobs->error), WHITTLE_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WHITTLE_JOBS_TEST(no_process_outlives_a_job_that_exits),
        WHITTLE_JOBS_TEST(no_process_outlives_a_job_that_times_out),
        WHITTLE_JOBS_TEST(nothing_outlives_a_host_that_is_killed),
        WHITTLE_JOBS_TEST(a_killed_keeper_is_a_failure_and_is_replaced),
        WHITTLE_JOBS_TEST(a_killed_runner_is_a_failure_and_is_replaced),
        WHITTLE_JOBS_TEST(endless_output_is_stopped),
        WHITTLE_JOBS_TEST(endless_forking_is_stopped),
        WHITTLE_JOBS_TEST(filling_the_disk_is_stopped),
        WHITTLE_JOBS_TEST(one_endless_file_is_stopped),
        WHITTLE_JOBS_TEST(endless_allocation_is_stopped),
        WHITTLE_JOBS_TEST(sanitized_programs_fit_and_crashes_leave_no_core),
        cmocka_unit_test(the_limits_grow_with_what_the_original_needs),
        WHITTLE_JOBS_TEST(a_failed_fork_inside_a_command_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
