/* The library inside hosts with habits of their own. Also run under ThreadSanitizer. */
#include "support/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char program[] = "struct point { int x, y; };\n"
                              "int area(struct point p) { return p.x * p.y; }\n"
                              "int needle(int n) { int spare = 3; return n + spare; }\n";

static whittle_reducer *with_command(const char *line)
{
    whittle_reducer *reducer;
    assert_int_equal(
        whittle_reducer_new(&reducer) ||
            whittle_reducer_set_string(reducer, WHITTLE_OPTION_HELPER_FOLDER,
                                       whittle_test_helpers()) ||
            whittle_reducer_set_number(reducer, WHITTLE_OPTION_JOBS, 2) ||
            whittle_reducer_add_source(reducer, "a.c", program, strlen(program)) ||
            whittle_reducer_use_command(reducer, line ? line : "echo; echo >&2; grep needle a.c"),
        0);
    return reducer;
}

static void assert_reduced_and_free(whittle_reducer *reducer)
{
    assert_string_equal(whittle_reducer_error(reducer), "");
    assert_in_range(whittle_reducer_figure(reducer, WHITTLE_FIGURE_TOKENS, 0), 3, 8);
    assert_non_null(strstr(whittle_files_text(whittle_reducer_best(reducer), 0, NULL), "needle"));
    whittle_reducer_free(reducer);
}

static void *run(void *reducer)
{
    whittle_reducer_run(reducer);
    return NULL;
}

static const char *process_state(void)
{
    whittle_buffer state = { .arena = whittle_test_arena() };
    char folder[PATH_MAX];
    sigset_t blocked;

    whittle_buffer_format(&state, "%s\n%s\n", getcwd(folder, sizeof folder),
                          whittle_test_list("/proc/self/fd"));
    for (char **variable = environ; *variable; variable++)
        whittle_buffer_format(&state, "%s\n", *variable);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < 32; number++) {
        struct sigaction action = { .sa_flags = 0 };
        sigaction(number, NULL, &action);
        whittle_buffer_format(&state, "%jx %d\n", (uintmax_t)(uintptr_t)action.sa_handler,
                              sigismember(&blocked, number));
    }
    return whittle_buffer_view(&state).bytes;
}

static void leaves_the_process_as_it_was(void **state)
{
    (void)state;
    whittle_reducer *reducer = with_command(NULL);
    int out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO), printed = creat("printed", 0600);
    pid_t child = fork();
    if (child == 0)
        _exit(7);

    const char *before = process_state();
    dup2(printed, STDOUT_FILENO);
    dup2(printed, STDERR_FILENO);
    whittle_reducer_run(reducer);
    fflush(NULL);
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    assert_string_equal(process_state(), before);
    assert_string_equal(whittle_test_get("printed"), "");
    assert_string_equal(whittle_test_list(getenv("TMPDIR")), "");
    assert_null(strstr(whittle_test_get("/proc/self/maps"), "libclang."));
    assert_null(strstr(whittle_test_get("/proc/self/maps"), "libLLVM"));

    int status;
    assert_int_equal(wait(&status), child);
    assert_int_equal(WEXITSTATUS(status), 7);
    assert_true(wait(&status) < 0 && errno == ECHILD);
    assert_reduced_and_free(reducer);
    close(out);
    close(err);
    close(printed);
}

static void works_where_sigchld_is_ignored(void **state)
{
    (void)state;
    whittle_reducer *reducer = with_command(NULL);
    signal(SIGCHLD, SIG_IGN);
    whittle_reducer_run(reducer);
    signal(SIGCHLD, SIG_DFL);
    assert_reduced_and_free(reducer);
}

static void works_beside_a_thread_that_reaps_every_child(void **state)
{
    (void)state;
    whittle_reducer *reducer = with_command(NULL);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run, reducer), 0);
    while (pthread_tryjoin_np(thread, NULL) != 0) {
        waitpid(-1, NULL, 0);
        usleep(200);
    }
    assert_reduced_and_free(reducer);
}

typedef struct crowd {
    atomic_int inside, most;
    pthread_t owner;
    atomic_bool elsewhere;
} crowd;

static whittle_judgement count_crowd(void *context, const whittle_files *candidate)
{
    crowd *seen = context;
    int inside = ++seen->inside;
    if (inside > seen->most)
        seen->most = inside;
    if (!pthread_equal(pthread_self(), seen->owner))
        seen->elsewhere = true;
    usleep(2000);
    seen->inside--;
    return strstr(whittle_files_text(candidate, 0, NULL), "needle") ? WHITTLE_INTERESTING
                                                                    : WHITTLE_NOT_INTERESTING;
}

static void calls_back_concurrently_only_if_allowed(void **state)
{
    (void)state;
    for (int allowed = 0; allowed <= 1; allowed++) {
        crowd seen = { .owner = pthread_self() };
        whittle_reducer *reducer = with_command(NULL);
        whittle_reducer_use_callback(reducer, count_crowd, &seen);
        whittle_reducer_set_switch(reducer, WHITTLE_OPTION_CONCURRENT, allowed);
        whittle_reducer_run(reducer);
        assert_reduced_and_free(reducer);
        assert_int_equal(seen.elsewhere, allowed);
        assert_in_range(seen.most, 1, 1 + allowed);
    }
}

static void runs_several_reducers_at_once(void **state)
{
    (void)state;
    whittle_reducer *reducers[4];
    pthread_t threads[WHITTLE_COUNT(reducers)];
    crowd seen = { .owner = pthread_self() };

    for (size_t i = 0; i < WHITTLE_COUNT(reducers); i++) {
        reducers[i] = with_command(NULL);
        if (i >= 2)
            whittle_reducer_use_callback(reducers[i], count_crowd, &seen);
        whittle_reducer_set_switch(reducers[i], WHITTLE_OPTION_CONCURRENT, i == 3);
        assert_int_equal(pthread_create(&threads[i], NULL, run, reducers[i]), 0);
    }
    for (size_t i = 0; i < WHITTLE_COUNT(reducers); i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < WHITTLE_COUNT(reducers); i++)
        assert_reduced_and_free(reducers[i]);
}

static whittle_reducer *_Atomic to_cancel;

static void cancel_on_signal(int number)
{
    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler): that it is safe is what is being tested. */
    whittle_reducer_cancel(to_cancel);
}

static void is_cancelled_from_a_thread_or_a_signal_handler(void **state)
{
    (void)state;
    char folder[PATH_MAX];
    const char *line = whittle_format(whittle_test_arena(), "touch '%s/started'; sleep 1000",
                                      getcwd(folder, sizeof folder));
    signal(SIGUSR1, cancel_on_signal);
    for (int by_signal = 0; by_signal <= 1; by_signal++) {
        pthread_t thread;
        to_cancel = with_command(line);
        assert_int_equal(pthread_create(&thread, NULL, run, to_cancel), 0);
        while (unlink("started") != 0)
            usleep(2000);
        if (by_signal)
            raise(SIGUSR1);
        else
            whittle_reducer_cancel(to_cancel);
        pthread_join(thread, NULL);
        assert_string_equal(whittle_reducer_error(to_cancel), "cancelled");
        whittle_reducer_free(to_cancel);
    }
    signal(SIGUSR1, SIG_DFL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WHITTLE_SANDBOXED(leaves_the_process_as_it_was),
        WHITTLE_SANDBOXED(works_where_sigchld_is_ignored),
        WHITTLE_SANDBOXED(works_beside_a_thread_that_reaps_every_child),
        WHITTLE_SANDBOXED(calls_back_concurrently_only_if_allowed),
        WHITTLE_SANDBOXED(runs_several_reducers_at_once),
        WHITTLE_SANDBOXED(is_cancelled_from_a_thread_or_a_signal_handler),
    };
    signal(SIGPIPE, SIG_DFL);
    return cmocka_run_group_tests_name("guest", tests, NULL, NULL);
}
