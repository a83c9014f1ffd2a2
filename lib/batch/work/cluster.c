#include "batch/work/cluster.h"

#include "base/pattern.h"
#include "base/shell.h"
#include "runner/outcome.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_TASKS = 1000,
    COMMAND_SECONDS = 300
};

whittle_status whittle_cluster_ask(const whittle_cluster *self, whittle_arena *arena,
                                   const char *line, whittle_text *answer)
{
    whittle_batch *batch = self->batch;
    const char *scratch = getenv("TMPDIR");
    whittle_command command = { .shell = whittle_format(
                                    arena, "cd %s && %s",
                                    whittle_shell_quote(arena, batch->model.folder), line),
                                .time_limit = COMMAND_SECONDS };

    /* The tasks inherit it, and the runner's own is gone by the time they start. */
    WHITTLE_PUSH(arena, &command.environment,
                 scratch ? whittle_format(arena, "TMPDIR=%s", scratch) : "TMPDIR");

    /* Defaults that the user has set for these commands would hide our jobs. */
    for (char **variable = environ; *variable; variable++)
        if (whittle_starts_with(*variable, "SQUEUE_") || whittle_starts_with(*variable, "SCANCEL_"))
            WHITTLE_PUSH(arena, &command.environment,
                         whittle_format(arena, "%.*s", (int)strcspn(*variable, "="), *variable));
    whittle_outcome outcome;
    WHITTLE_TRY(
        whittle_run_once(arena, self->runner, NULL, NULL, &command, &outcome, batch->error));
    *answer = outcome.out;
    if (whittle_outcome_succeeded(&outcome))
        return WHITTLE_OK;
    return whittle_fail(batch->error, WHITTLE_ERR_SYSTEM, "%.*s %s", (int)strcspn(line, " "), line,
                        whittle_outcome_describe(arena, &outcome));
}

/* Asks every cluster, and puts the answers together. */
static whittle_status ask_each(const whittle_cluster *self, whittle_arena *arena,
                               const char *program, const char *arguments, whittle_text *answer)
{
    whittle_buffer all = { .arena = arena };
    WHITTLE_EACH (place, &self->places) {
        WHITTLE_TRY(whittle_cluster_ask(
            self, arena, whittle_format(arena, "%s%s %s", program, *place, arguments), answer));
        whittle_buffer_text(&all, *answer);
    }
    *answer = whittle_buffer_view(&all);
    return WHITTLE_OK;
}

/* squeue and scancel do not know which cluster sbatch was sent to. */
static whittle_strings find_places(whittle_arena *arena, const char *options)
{
    whittle_strings words = whittle_shell_split(arena, options), places = { 0 };
    const char *list = getenv("SBATCH_CLUSTERS"), *before = "";
    WHITTLE_EACH (each, &words) {
        const char *word = *each;
        if (strcmp(before, "-M") == 0 || strcmp(before, "--clusters") == 0 ||
            strcmp(before, "--cluster") == 0)
            list = word;
        else if (whittle_starts_with(word, "--clusters=") ||
                 whittle_starts_with(word, "--cluster="))
            list = strchr(word, '=') + 1;
        else if (whittle_starts_with(word, "-M"))
            list = word + 2;
        before = word;
    }
    char *rest = whittle_format(arena, "%s", list ? list : "");
    for (const char *name; (name = strsep(&rest, ","));)
        WHITTLE_PUSH(
            arena, &places,
            *name ? whittle_format(arena, " --clusters=%s", whittle_shell_quote(arena, name)) : "");
    return places;
}

static whittle_status read_limits(whittle_cluster *self)
{
    whittle_arena *arena = self->batch->arena;
    const whittle_pattern *limit =
        whittle_pattern_of(arena, "(?:^MaxArraySize *= *|max_array_tasks=)(\\d+)");
    whittle_text config;
    WHITTLE_TRY(ask_each(self, arena, "scontrol", "show config", &config));
    self->most_tasks = MOST_TASKS;
    for (whittle_match match; whittle_pattern_next(arena, limit, &config, &match);)
        self->most_tasks = WHITTLE_MIN(self->most_tasks, strtoul(match.groups[1].bytes, NULL, 10));
    if (self->most_tasks == 0)
        return whittle_fail(self->batch->error, WHITTLE_ERR_ARGUMENT,
                            "this cluster allows no job arrays: its MaxArraySize is 0");
    return WHITTLE_OK;
}

whittle_status whittle_cluster_open(whittle_batch *batch, whittle_cluster *self)
{
    whittle_arena *arena = batch->arena;
    *self = (whittle_cluster){ .batch = batch,
                               .places = find_places(arena, batch->request->options.slurm) };
    self->name =
        whittle_format(arena, "whittle-%s",
                       whittle_id_name(arena, whittle_id_of(whittle_text_of(batch->store.path))));
    self->selection = whittle_format(arena, "--user=%u --name=%s", getuid(), self->name);
    whittle_runner_options options = { .slots = 1,
                                       .helper_folder = batch->model.oracle.helper_folder,
                                       .no_sandbox = true };
    WHITTLE_TRY(whittle_runner_start(arena, &options, &self->runner, batch->error));
    return read_limits(self);
}

whittle_status whittle_cluster_cancel(const whittle_cluster *self, whittle_arena *arena)
{
    whittle_text ignored;
    return ask_each(self, arena, "scancel", self->selection, &ignored);
}

whittle_status whittle_cluster_poll(const whittle_cluster *self, whittle_arena *arena, bool *empty)
{
    size_t tasks = 0, running = 0, stuck = 0;
    whittle_text rest;
    WHITTLE_TRY(ask_each(
        self, arena, "squeue",
        whittle_format(arena, "%s --all --noheader --format='%%t %%r'", self->selection), &rest));
    for (whittle_text line; whittle_text_next_line(&rest, &line);) {
        /* That heading comes even with --noheader. */
        tasks += line.size > 0 && !whittle_starts_with(line.bytes, "CLUSTER:");
        running += whittle_starts_with(line.bytes, "R ");
        stuck += whittle_text_contains(line, "launch failed");
    }
    self->batch->progress->running = running;
    *empty = tasks == 0;

    /* Slurm holds a task that a node could not start, until someone releases it. */
    return stuck && stuck == tasks ? whittle_cluster_cancel(self, arena) : WHITTLE_OK;
}
