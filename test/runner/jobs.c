#include "jobs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int whittle_jobs_setup(void **state)
{
    whittle_jobs *jobs = *state = WHITTLE_NEW(whittle_test_arena(), whittle_jobs);
    const char *parent = getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp";
    jobs->outside = mkdtemp(whittle_format(whittle_test_arena(), "%s/jobs-XXXXXX", parent));
    assert_non_null(jobs->outside);
    setenv("OUTSIDE", jobs->outside, 1);

    jobs->arena = whittle_arena_new(whittle_test_arena());
    whittle_runner_options options = { .slots = 64, .helper_folder = whittle_test_helpers() };
    WHITTLE_PUSH(jobs->arena, &options.writable, jobs->outside);
    if (whittle_runner_start(jobs->arena, &options, &jobs->runner, &jobs->error) != WHITTLE_OK)
        fail_msg("%s", jobs->error.message);
    jobs->slot = whittle_slot_take(jobs->runner);
    return whittle_slot_fill(jobs->slot, NULL, NULL, &jobs->error);
}

int whittle_jobs_teardown(void **state)
{
    whittle_jobs *jobs = *state;
    whittle_arena_free(jobs->arena);
    return whittle_tree_remove(jobs->outside, &jobs->error);
}

whittle_outcome whittle_jobs_run(whittle_jobs *jobs, whittle_command command)
{
    whittle_outcome outcome;
    if (whittle_slot_run(jobs->slot, jobs->arena, &command, &outcome, &jobs->error) != WHITTLE_OK)
        fail_msg("%s", jobs->error.message);
    return outcome;
}

const char *whittle_jobs_shell(whittle_jobs *jobs, const char *line)
{
    whittle_outcome outcome = whittle_jobs_run(jobs, (whittle_command){ .shell = line });
    if (outcome.ending != WHITTLE_EXITED || outcome.code != 0)
        fail_msg("%s: ending %d, code %d: %s", line, outcome.ending, outcome.code,
                 outcome.err.bytes);
    return outcome.out.bytes;
}

void whittle_jobs_write(whittle_jobs *jobs, const char *name, const char *text)
{
    const char *path = whittle_path_join(jobs->arena, whittle_slot_folder(jobs->slot), name);
    assert_int_equal(whittle_file_write(path, whittle_text_of(text), 0700, &jobs->error),
                     WHITTLE_OK);
}

int whittle_jobs_await(whittle_jobs *jobs, const char *name)
{
    const char *path = whittle_path_join(whittle_test_arena(), jobs->outside, name);
    whittle_text text;
    whittle_error error;
    for (int tries = 0; tries < 6000; tries++, usleep(10000))
        if (whittle_file_read(whittle_test_arena(), path, &text, &error) == WHITTLE_OK && text.size)
            return (int)strtol(text.bytes, NULL, 10);
    fail_msg("%s never appeared", path);
    return 0;
}

char whittle_jobs_state(int process)
{
    whittle_text line;
    whittle_error error;
    const char *path = whittle_format(whittle_test_arena(), "/proc/%d/stat", process);
    whittle_file_read(whittle_test_arena(), path, &line, &error);
    const char *name_end = strrchr(line.bytes, ')');
    return name_end && name_end[2] != 'Z' ? name_end[2] : 0;
}
