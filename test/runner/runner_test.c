/* Commands, their folders, and control from other threads. */
#include "jobs.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void reports_how_a_command_ended(void **state)
{
    whittle_outcome outcome =
        whittle_jobs_run(*state, (whittle_command){ "printf 'a\\0b'; echo oops >&2; exit 3" });
    assert_int_equal(outcome.ending, WHITTLE_EXITED);
    assert_int_equal(outcome.code, 3);
    assert_true(whittle_text_equal(outcome.out, (whittle_text){ "a\0b", 3 }));
    assert_string_equal(outcome.err.bytes, "oops\n");

    outcome = whittle_jobs_run(*state, (whittle_command){ "kill -TERM $$" });
    assert_int_equal(outcome.ending, WHITTLE_SIGNALLED);
    assert_int_equal(outcome.code, SIGTERM);

    const char *missing[] = { "no-such-program", "./no-such-program" };
    for (size_t i = 0; i < WHITTLE_COUNT(missing); i++) {
        outcome = whittle_jobs_run(*state, (whittle_command){ .arguments = { missing + i, 1 } });
        assert_int_equal(outcome.ending, WHITTLE_NOT_STARTED);
        assert_int_equal(outcome.code, ENOENT);
    }
}

static void a_command_gets_its_environment_and_nothing_else(void **state)
{
    const char *changes[] = { "GREETING=a b", "OUTSIDE" };
    whittle_command command = { "echo \"$GREETING,${OUTSIDE-unset}\"; cat; ls /proc/self/fd",
                                .environment = { changes, 2 } };
    assert_string_equal(whittle_jobs_run(*state, command).out.bytes, "a b,unset\n0\n1\n2\n3\n");
}

static void filling_starts_afresh(void **state)
{
    whittle_jobs *jobs = *state;
    whittle_file file = { "deep/er/a b.c", whittle_text_of("one"), 0644 };
    whittle_file extra = { "tool", whittle_text_of("cat deep/er/*"), 0755 };
    whittle_jobs_shell(jobs, "touch junk ../junk $TMPDIR/junk; mkdir deep; cd ..; rm -r work; "
                             "touch $OUTSIDE/precious; ln -s $OUTSIDE work");
    whittle_input input = { .files = { &file, 1 }, .extras = { &extra, 1 } };
    assert_int_equal(whittle_slot_fill(jobs->slot, &input, &input.files, &jobs->error), WHITTLE_OK);
    assert_string_equal(whittle_jobs_shell(jobs, "find .. -name junk; ls $OUTSIDE"), "precious\n");

    const char *without_interpreter_line[] = { "./tool" };
    whittle_command command = { .arguments = { without_interpreter_line, 1 } };
    assert_string_equal(whittle_jobs_run(jobs, command).out.bytes, "one");
}

static void two_reductions_never_share_a_file(void **state)
{
    whittle_jobs *jobs = *state;
    whittle_arena *first = whittle_arena_new(jobs->arena);
    const char *one, *other;
    assert_int_equal(whittle_runner_file(first, jobs->runner, "said", &one, &jobs->error),
                     WHITTLE_OK);
    assert_int_equal(whittle_runner_file(jobs->arena, jobs->runner, "said", &other, &jobs->error),
                     WHITTLE_OK);

    const char *line =
        whittle_format(jobs->arena, "echo 1 >'%s'; echo 2 >'%s'; cat '%s'", one, other, one);
    assert_string_equal(whittle_jobs_shell(jobs, line), "1\n");
    one = whittle_format(jobs->arena, "%s", one);
    whittle_arena_free(first);
    assert_false(whittle_path_is_file(one));
    assert_true(whittle_path_is_file(other));
}

static void scratch_is_private_and_goes_with_the_runner(void **state)
{
    whittle_jobs *jobs = *state;
    const char *scratch =
        whittle_path_folder(whittle_test_arena(), whittle_runner_folder(jobs->runner));
    struct stat about;
    assert_int_equal(stat(scratch, &about), 0);
    assert_int_equal(about.st_mode & 0777, 0700);
    assert_non_null(whittle_path_below(scratch, whittle_jobs_shell(jobs, "mktemp")));

    whittle_arena_free(jobs->arena);
    jobs->arena = NULL;
    assert_int_equal(access(scratch, F_OK), -1);
}

static void jobs_are_as_nice_as_the_host(void **state)
{
    /* Others may set it only ten times a second, over the whole machine. */
    if (access("/proc/self/autogroup", R_OK) != 0 || geteuid() != 0)
        skip();
    const char *expected = whittle_format(whittle_test_arena(), " nice %d\n", nice(0));
    assert_true(
        whittle_ends_with(whittle_jobs_shell(*state, "cat /proc/self/autogroup"), expected));
}

static void the_host_has_no_children(void **state)
{
    whittle_jobs_shell(*state, "true");
    assert_int_equal(waitpid(-1, NULL, WNOHANG | __WALL), -1);
    assert_int_equal(errno, ECHILD);
}

typedef struct background {
    whittle_slot *slot;
    whittle_command command;
    whittle_outcome outcome;
    whittle_status status;
    pthread_t thread;
} background;

static void *run_in_background(void *context)
{
    background *job = context;
    whittle_arena *arena = whittle_arena_root();
    whittle_error error;
    job->status = whittle_slot_run(job->slot, arena, &job->command, &job->outcome, &error);
    whittle_arena_free(arena);
    return NULL;
}

static void start(background *job)
{
    assert_int_equal(pthread_create(&job->thread, NULL, run_in_background, job), 0);
}

static whittle_ending finish(background *job)
{
    pthread_join(job->thread, NULL);
    assert_int_equal(job->status, WHITTLE_OK);
    return job->outcome.ending;
}

/* Joins them all before any assertion can leave the test. */
static void finish_all(background *jobs, size_t count)
{
    size_t exited = 0;
    for (size_t i = 0; i < count; i++) {
        pthread_join(jobs[i].thread, NULL);
        exited += jobs[i].status == WHITTLE_OK && jobs[i].outcome.ending == WHITTLE_EXITED;
    }
    assert_int_equal(exited, count);
}

static void an_interruption_lasts_until_the_slot_is_given_back(void **state)
{
    whittle_jobs *jobs = *state;
    background job = { jobs->slot, { "echo $$ > $OUTSIDE/pid; exec sleep 60" } };
    start(&job);
    int process = whittle_jobs_await(jobs, "pid");
    whittle_slot_interrupt(jobs->slot);
    assert_int_equal(finish(&job), WHITTLE_INTERRUPTED);
    assert_false(whittle_jobs_state(process));
    assert_int_equal(whittle_jobs_run(jobs, (whittle_command){ "true" }).ending,
                     WHITTLE_INTERRUPTED);

    whittle_slot_give(jobs->slot);
    jobs->slot = whittle_slot_take(jobs->runner);
    whittle_jobs_shell(jobs, "true");
}

static void cancelling_ends_every_command(void **state)
{
    whittle_jobs *jobs = *state;
    background job = { whittle_slot_take(jobs->runner), { "echo $$ > $OUTSIDE/pid; sleep 60" } };
    start(&job);
    whittle_jobs_await(jobs, "pid");
    whittle_runner_cancel(jobs->runner);
    assert_int_equal(finish(&job), WHITTLE_INTERRUPTED);
    assert_int_equal(whittle_jobs_run(jobs, (whittle_command){ "true" }).ending,
                     WHITTLE_INTERRUPTED);
}

static void a_pause_stops_the_job_and_its_clock(void **state)
{
    whittle_jobs *jobs = *state;
    background job = { jobs->slot,
                       { "setsid -w sh -c 'echo $$ > $OUTSIDE/pid; read go < $OUTSIDE/gate'",
                         .time_limit = 1.5 } };
    const char *gate = whittle_path_join(jobs->arena, jobs->outside, "gate");
    assert_int_equal(mkfifo(gate, 0600), 0);
    start(&job);
    int process = whittle_jobs_await(jobs, "pid");
    whittle_runner_pause(jobs->runner, true);
    sleep(2);
    assert_int_equal(whittle_jobs_state(process), 'T');
    whittle_runner_pause(jobs->runner, false);
    whittle_file_write(gate, whittle_text_of("go\n"), 0600, &jobs->error);
    assert_int_equal(finish(&job), WHITTLE_EXITED);
}

/* Eight jobs that each need 0.04 s share one CPU, so all take twice their limit. */
static void spin_on_one_cpu(whittle_jobs *jobs, const char *main_body)
{
    whittle_jobs_write(
        jobs, "a.c",
        whittle_format(jobs->arena,
                       "#include <pthread.h>\n#include <time.h>\n"
                       "void *spin(void *p) { while (clock() < CLOCKS_PER_SEC / 25); return p; }\n"
                       "int main(void) { %s }",
                       main_body));
    whittle_jobs_shell(jobs, "cc -pthread a.c -o $OUTSIDE/spin");
    const char *line =
        whittle_format(jobs->arena, "exec taskset -c %d $OUTSIDE/spin", sched_getcpu());
    background all[8];
    for (size_t i = 0; i < WHITTLE_COUNT(all); i++) {
        all[i] = (background){ whittle_slot_take(jobs->runner), { line, .time_limit = 0.16 } };
        start(&all[i]);
    }
    finish_all(all, WHITTLE_COUNT(all));
}

static void waiting_for_a_cpu_is_not_charged(void **state)
{
    spin_on_one_cpu(*state, "spin(0);");
}

static void nor_is_waiting_for_it_in_a_second_thread(void **state)
{
    spin_on_one_cpu(*state, "pthread_t t; pthread_create(&t, 0, spin, 0); pthread_join(t, 0);");
}

/* Each job waits for all the others, so the test passes only if 64 do run at once. */
static void sixty_four_jobs_fit_in_256_descriptors(void **state)
{
    whittle_jobs *jobs = *state;
    background all[64];
    const char *line =
        "touch $OUTSIDE/$$; until set -- $OUTSIDE/*; [ $# = 64 ]; do sleep 0.3; done";
    for (size_t i = 0; i < WHITTLE_COUNT(all); i++) {
        all[i] = (background){ i ? whittle_slot_take(jobs->runner) : jobs->slot,
                               { line, .time_limit = 100 } };
        start(&all[i]);
    }
    finish_all(all, WHITTLE_COUNT(all));
}

static void a_missing_scratch_folder_is_named(void **state)
{
    whittle_jobs *jobs = *state;
    const char *before = whittle_path_folder(jobs->arena, jobs->outside);
    setenv("TMPDIR", whittle_path_join(jobs->arena, jobs->outside, "absent"), 1);
    whittle_runner *runner;
    whittle_runner_options options = { .helper_folder = whittle_test_helpers() };
    whittle_status status = whittle_runner_start(jobs->arena, &options, &runner, &jobs->error);
    setenv("TMPDIR", before, 1);
    assert_int_equal(status, WHITTLE_ERR_SYSTEM);
    assert_non_null(strstr(jobs->error.message, "absent: No such file"));
}

int main(void)
{
    setpriority(PRIO_PROCESS, 0, WHITTLE_MAX(getpriority(PRIO_PROCESS, 0), 1));
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 256, 256 });
    const struct CMUnitTest tests[] = {
        WHITTLE_JOBS_TEST(reports_how_a_command_ended),
        WHITTLE_JOBS_TEST(a_command_gets_its_environment_and_nothing_else),
        WHITTLE_JOBS_TEST(filling_starts_afresh),
        WHITTLE_JOBS_TEST(two_reductions_never_share_a_file),
        WHITTLE_JOBS_TEST(scratch_is_private_and_goes_with_the_runner),
        WHITTLE_JOBS_TEST(jobs_are_as_nice_as_the_host),
        WHITTLE_JOBS_TEST(the_host_has_no_children),
        WHITTLE_JOBS_TEST(an_interruption_lasts_until_the_slot_is_given_back),
        WHITTLE_JOBS_TEST(cancelling_ends_every_command),
        WHITTLE_JOBS_TEST(a_pause_stops_the_job_and_its_clock),
        WHITTLE_JOBS_TEST(waiting_for_a_cpu_is_not_charged),
        WHITTLE_JOBS_TEST(nor_is_waiting_for_it_in_a_second_thread),
        WHITTLE_JOBS_TEST(sixty_four_jobs_fit_in_256_descriptors),
        WHITTLE_JOBS_TEST(a_missing_scratch_folder_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
