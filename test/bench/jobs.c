/* What a job costs beyond a bare spawn: a fresh folder with one file, the runner's watch over the
 * command, and the clean-up. The two take turns, so that noise hits both.
 *
 *     ninja -C build test/jobs && build/test/jobs build/lib
 */
#include "base/clock.h"
#include "base/fs.h"
#include "runner/runner.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ROUNDS = 2000
};

static char program[] = "/bin/true";

static whittle_status spawn_bare(whittle_error *error)
{
    pid_t child;
    if (posix_spawn(&child, program, NULL, NULL, (char *[]){ program, NULL }, environ) != 0 ||
        waitpid(child, NULL, 0) < 0)
        return whittle_fail(error, WHITTLE_ERR_SYSTEM, "cannot run %s", program);
    return WHITTLE_OK;
}

static whittle_status run_job(whittle_arena *arena, whittle_runner *runner,
                              const whittle_input *input, whittle_error *error)
{
    whittle_slot *slot = whittle_slot_hold(arena, runner);
    whittle_file file = { "a.c", whittle_text_of("int a;\n"), 0644 };
    whittle_command command = { .time_limit = 10 };
    whittle_outcome outcome;
    WHITTLE_PUSH(arena, &command.arguments, program);
    WHITTLE_TRY(whittle_slot_fill(slot, input, &(whittle_fileset){ &file, 1, 1 }, error));
    WHITTLE_TRY(whittle_slot_run(slot, arena, &command, &outcome, error));
    if (outcome.ending != WHITTLE_EXITED)
        return whittle_fail(error, WHITTLE_ERR_SYSTEM, "%s did not run as a job", program);
    return WHITTLE_OK;
}

typedef struct setting {
    whittle_arena *arena;
    const char *helper_folder;
    whittle_error error;
} setting;

static whittle_status measure(setting *s, whittle_runner *runner, const whittle_input *input,
                              const char *name)
{
    double bare = 0, jobs = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = whittle_now();
        WHITTLE_TRY(spawn_bare(&s->error));
        double middle = whittle_now();
        whittle_arena *scratch = whittle_arena_new(s->arena);
        WHITTLE_TRY(run_job(scratch, runner, input, &s->error));
        whittle_arena_free(scratch);
        bare += middle - start;
        jobs += whittle_now() - middle;
    }
    printf("a bare spawn takes %.2f ms, and a job %s %.2f ms\n", 1000 * bare / ROUNDS, name,
           1000 * jobs / ROUNDS);
    return WHITTLE_OK;
}

static whittle_status compare(void *context)
{
    setting *s = context;
    whittle_runner *runner;
    whittle_runner_options options = { .slots = 1, .helper_folder = s->helper_folder };
    WHITTLE_TRY(whittle_runner_start(s->arena, &options, &runner, &s->error));
    WHITTLE_TRY(measure(s, runner, &(whittle_input){ .own_test = true }, "of a script"));

    whittle_input input = { .root = whittle_path_absolute(s->arena, NULL, ".") };
    WHITTLE_TRY(whittle_input_place(s->arena, runner, &input, &s->error));
    return measure(s, runner, &input, input.overlaid ? "under an overlay" : "on a copy");
}

int main(int argc, char **argv)
{
    setting s = { argc == 2 ? whittle_arena_root() : NULL, argv[argc - 1] };
    if (!s.arena) {
        fputs("usage: jobs HELPER_FOLDER\n", stderr);
        return EXIT_FAILURE;
    }
    whittle_status status = whittle_arena_guard(s.arena, compare, &s, &s.error);
    if (status != WHITTLE_OK)
        fprintf(stderr, "%s\n", s.error.message);
    whittle_arena_free(s.arena);
    return status == WHITTLE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
