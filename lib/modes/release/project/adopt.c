/* A replay is a guess until it has given the two outcomes again. If the user's line names the
 * program, the rest of that line runs it. Otherwise a makefile or a test suite did, and each of
 * their runs is tried alone. */
#include "modes/release/project/invocation.h"
#include "modes/release/project/project.h"
#include "modes/release/project/screening.h"

#include "base/fs.h"
#include "base/shell.h"

#include <string.h>

enum {
    MOST_TRIES = 1000,   /* of single runs of a suite */
    LEAST_TO_SCREEN = 4, /* runs of one program */
    LONGEST_NOTE = 200   /* bytes of a command */
};

typedef struct trial {
    whittle_release *release;
    whittle_subject subject; /* has the slot, and `builds` for its commands */
    whittle_builds builds;
    whittle_replay *replay;
    const whittle_observation *first; /* the runs of the lines, by side */
    const whittle_suite_run *run;     /* the last that was tried */
} trial;

static const whittle_program_run *first_run(const trial *self, whittle_side side)
{
    return self->first[side].details;
}

static bool learn(trial *self, whittle_side side, const whittle_exec *first,
                  const whittle_exec *last)
{
    const whittle_program_run *run = first_run(self, side);
    whittle_build *build = &self->replay->sides[side];

    *build = (whittle_build){ .home = run->folder, .leftovers = run->leftovers, .run = build->run };
    return whittle_build_learn(self->subject.arena, self->release->diagnosis.input,
                               &self->first[side].outcome.execs, first, last, build);
}

static bool differs_from_twin(const trial *self, const whittle_build_unit *twin, const char *path)
{
    whittle_arena *arena = self->subject.arena;
    const char *ours = whittle_leftovers_find(arena, &self->replay->sides[WHITTLE_FAILING], path);
    whittle_text texts[2];
    whittle_error ignored;

    for (size_t i = 0; ours && twin && i < twin->step.exec.reads.count; i++) {
        const char *other = twin->step.exec.reads.items[i];
        const char *theirs =
            strcmp(whittle_path_base(other), whittle_path_base(path)) == 0
                ? whittle_leftovers_find(arena, &self->replay->sides[WHITTLE_WORKING], other)
                : NULL;
        if (theirs && whittle_file_read(arena, ours, &texts[0], &ignored) == WHITTLE_OK &&
            whittle_file_read(arena, theirs, &texts[1], &ignored) == WHITTLE_OK)
            return !whittle_text_equal(texts[0], texts[1]);
    }
    return false;
}

/* If a generator that the build compiled has written something else for each side, the fault may
 * be its own, and no probe would reach it. */
static bool suspects_generator(const trial *self)
{
    const whittle_build *build = &self->replay->sides[WHITTLE_FAILING];

    WHITTLE_EACH (unit, &build->units)
        WHITTLE_EACH (path, &unit->step.exec.reads)
            if (whittle_strings_sorted_contain(&build->leftovers.generated, *path) &&
                differs_from_twin(self, whittle_replay_twin(self->replay, unit), *path))
                return true;
    return false;
}

static whittle_status still_shows(trial *self, const whittle_failure *failure, bool *shows,
                                  whittle_error *error)
{
    const whittle_observation *sides = self->subject.sides;

    WHITTLE_TRY(whittle_subject_run_side(&self->subject, WHITTLE_WORKING, error));
    *shows = whittle_outcome_succeeded(&sides[WHITTLE_WORKING].outcome);
    if (!*shows)
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_subject_run_side(&self->subject, WHITTLE_FAILING, error));
    *shows = whittle_observation_compare(&sides[WHITTLE_FAILING], failure) == WHITTLE_SAME_FAILURE;
    return WHITTLE_OK;
}

static whittle_status try_line(trial *self, bool *shows, whittle_error *error)
{
    const whittle_failure *failure = &self->first[WHITTLE_FAILING].failure;

    *shows = false;
    for (whittle_side side = WHITTLE_FAILING; side <= WHITTLE_WORKING; side++) {
        const whittle_program_run *run = first_run(self, side);
        const whittle_execs *execs = &self->first[side].outcome.execs;
        const whittle_exec *last = &execs->items[execs->count - 1];
        whittle_invocation *how = &self->replay->sides[side].run;

        /* In a copy, a script may hold the path of another job's. */
        if (!whittle_invocation_of_line(
                self->subject.arena, run->folder,
                whittle_release_command(&self->release->diagnosis.original, side).shell,
                &self->release->environment, run->program, how) ||
            (how->by_script && !self->release->diagnosis.input->overlaid) ||
            !learn(self, side, run->program, last))
            return WHITTLE_OK;
        while (how->exec < last && (!how->exec->built || how->exec->script))
            how->exec++;
    }
    return still_shows(self, failure, shows, error);
}

static bool learn_run(trial *self, const whittle_suite_run *run)
{
    for (whittle_side side = WHITTLE_FAILING; side <= WHITTLE_WORKING; side++) {
        self->replay->sides[side].run = run->sides[side];
        if (!learn(self, side, run->execs[side], run->execs[side]))
            return false;
    }
    return true;
}

/* The files that the suite had made for the run. Both sides get the failing side's: the fault may
 * have spoilt them, and a suite that passes tends to clean up. */
static whittle_status lend_files(trial *self, bool wanted, whittle_error *error)
{
    const whittle_build *builds = self->replay->sides;
    const whittle_exec *const *tests = self->run->execs;

    for (whittle_side side = WHITTLE_FAILING; side <= WHITTLE_WORKING; side++)
        WHITTLE_TRY(whittle_leftovers_lend(self->subject.arena, &builds[WHITTLE_FAILING],
                                           tests[WHITTLE_FAILING], &builds[side], tests[side],
                                           wanted, error));
    return WHITTLE_OK;
}

/* A job costs a link, which is far more than most runs do. */
static whittle_status screen(trial *self, const whittle_suite *suite, const whittle_suite_run *run,
                             whittle_error *error)
{
    whittle_arena *arena = self->subject.arena;
    whittle_screening screening = whittle_screening_of(arena, suite, run);

    if (screening.count < LEAST_TO_SCREEN)
        return WHITTLE_OK;
    self->run = screening.items[screening.count - 1];
    WHITTLE_TRY(lend_files(self, true, error));
    for (whittle_side side = WHITTLE_FAILING; side <= WHITTLE_WORKING; side++) {
        whittle_build *build = &self->replay->sides[side];
        build->run = whittle_screening_invocation(arena, &screening, side, build->home);
        WHITTLE_TRY(whittle_subject_run_side(&self->subject, side, error));
    }
    whittle_screening_read(arena, &screening, self->subject.sides);
    return WHITTLE_OK;
}

/* By how it ends, or else by what it prints, provided that it prints the same twice. */
static whittle_status try_test(trial *self, bool by_output, bool *shows, whittle_error *error)
{
    whittle_observation *sides = self->subject.sides;

    *shows = false;
    sides[WHITTLE_WORKING] = (whittle_observation){ 0 };
    WHITTLE_TRY(whittle_subject_run_side(&self->subject, WHITTLE_FAILING, error));
    const whittle_program_run *actual = sides[WHITTLE_FAILING].details;
    if (!actual->program || whittle_outcome_succeeded(&sides[WHITTLE_FAILING].outcome) != by_output)
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_subject_run_side(&self->subject, WHITTLE_WORKING, error));
    const whittle_program_run *expected = sides[WHITTLE_WORKING].details;
    if (!whittle_outcome_succeeded(&sides[WHITTLE_WORKING].outcome) ||
        (by_output &&
         whittle_suite_prints_alike(self->subject.arena, self->run, actual->out, expected->out)))
        return WHITTLE_OK;
    if (by_output)
        WHITTLE_TRY(whittle_subject_run_side(&self->subject, WHITTLE_WORKING, error));
    *shows =
        whittle_text_equal(whittle_run_of(&self->subject, WHITTLE_WORKING)->out, expected->out);
    return WHITTLE_OK;
}

/* A runner often stops at the test that fails, so the last comes first. Of those that print
 * something else, the first is the likeliest not to be a mere consequence. */
static whittle_status try_runs(trial *self, const whittle_suite *suite, bool by_output, bool *shows,
                               whittle_error *error)
{
    size_t count = suite->count, tries = 0;

    if (!by_output && whittle_outcome_succeeded(&self->first[WHITTLE_FAILING].outcome))
        return WHITTLE_OK;
    for (size_t i = 0; i < count && !*shows && tries < MOST_TRIES; i++) {
        const whittle_suite_run *run = &suite->items[by_output ? i : count - 1 - i];
        if (run->repeats || run->agrees || (run->succeeds && !by_output))
            continue;
        tries++;
        if (!learn_run(self, run))
            continue;
        self->run = run;
        WHITTLE_TRY(lend_files(self, true, error));
        WHITTLE_TRY(try_test(self, by_output, shows, error));
        if (!*shows && !run->screened)
            WHITTLE_TRY(screen(self, suite, run, error));
    }
    return WHITTLE_OK;
}

/* To learn what came down the pipes takes the line once more. */
static whittle_status add_piped_runs(trial *self, whittle_suite *suite, bool *shows,
                                     whittle_error *error)
{
    whittle_arena *arena = self->subject.arena;
    whittle_observation tapped;
    bool piped = false;

    WHITTLE_EACH (run, suite)
        piped = piped || (run->lacks_input && !run->repeats && learn_run(self, run));
    if (!piped)
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_subject_try(
        &self->subject, &(whittle_setup){ .by_line = true, .taps_input = true }, &tapped, error));
    whittle_suite fed = whittle_suite_with_input(arena, suite, &tapped.outcome.execs);
    WHITTLE_TRY(try_runs(self, &fed, false, shows, error));
    WHITTLE_APPEND(arena, suite, &fed);
    return WHITTLE_OK;
}

/* A run that ends badly is surer to be the failure than one that prints something else. */
static whittle_status try_suite(trial *self, bool *shows, whittle_error *error)
{
    whittle_arena *arena = self->subject.arena;
    whittle_suite suite = whittle_suite_of(arena, self->first, &self->release->environment);

    *shows = false;
    WHITTLE_TRY(try_runs(self, &suite, false, shows, error));
    if (!*shows)
        WHITTLE_TRY(add_piped_runs(self, &suite, shows, error));
    WHITTLE_TRY(try_runs(self, &suite, true, shows, error));
    if (*shows)
        return WHITTLE_OK;
    suite = whittle_suite_with_outputs(arena, &suite, self->release->diagnosis.input,
                                       first_run(self, WHITTLE_FAILING));
    return try_runs(self, &suite, true, shows, error);
}

/* All come from the cache by now. */
static whittle_status keep_objects(trial *self, whittle_side side, whittle_error *error)
{
    whittle_arena *arena = self->subject.arena;
    whittle_build *build = &self->replay->sides[side];

    WHITTLE_TRY(whittle_subject_run_side(&self->subject, side, error));
    const char *folder = whittle_run_of(&self->subject, side)->folder;
    WHITTLE_EACH (unit, &build->units) {
        const char *output = whittle_build_moved(arena, build, folder, unit->step.output);
        WHITTLE_EACH (exec, &self->subject.sides[side].outcome.execs) {
            if (unit->object || !whittle_strings_contain(&exec->writes, output))
                continue;
            whittle_unit_learn_inputs(arena, self->release->diagnosis.input, folder, &exec->reads,
                                      unit);
            WHITTLE_TRY(whittle_leftovers_add_object(arena, self->subject.slot, build, output, unit,
                                                     error));
        }
    }
    return WHITTLE_OK;
}

/* Most of what make and the test runners export, and what earlier tests wrote, is of no use. */
static whittle_status drop_surroundings(trial *self, whittle_error *error)
{
    whittle_build *builds = self->replay->sides;
    bool shows;

    WHITTLE_TRY(whittle_subject_run_side(&self->subject, WHITTLE_FAILING, error));
    whittle_failure failure = self->subject.sides[WHITTLE_FAILING].failure;
    builds[0].run.setting = builds[1].run.setting = "";
    WHITTLE_TRY(lend_files(self, false, error));
    WHITTLE_TRY(still_shows(self, &failure, &shows, error));
    if (shows)
        return WHITTLE_OK;
    WHITTLE_TRY(lend_files(self, true, error));
    WHITTLE_TRY(still_shows(self, &failure, &shows, error));
    for (size_t side = 0; !shows && side < WHITTLE_COUNT(self->run->sides); side++)
        builds[side].run.setting = self->run->sides[side].setting;
    return WHITTLE_OK;
}

/* For scripts: the user's line builds, and then the one test runs. */
static void single_out_test(trial *self)
{
    whittle_arena *arena = self->subject.arena;
    const whittle_invocation *failing = &self->replay->sides[WHITTLE_FAILING].run;

    for (whittle_side side = WHITTLE_FAILING; side <= WHITTLE_WORKING; side++) {
        const whittle_build *build = &self->replay->sides[side];
        const char *folder = whittle_path_below(build->home, build->run.folder);
        const char *run = whittle_format(arena, "%s%s%s%s", build->run.setting, build->run.before,
                                         build->run.program, build->run.after);
        self->builds.typed[side] = NULL;
        self->builds.lines[side] =
            whittle_format(arena, "(%s) >/dev/null 2>&1; cd %s && %s", self->builds.lines[side],
                           whittle_shell_quote(arena, !folder   ? build->run.folder
                                                      : *folder ? folder
                                                                : "."),
                           folder ? whittle_shell_substitute(arena, run, build->home,
                                                             whittle_path_upward(arena, folder))
                                  : run);
    }
    bool brief = strlen(failing->before) <= LONGEST_NOTE;
    whittle_diagnosis_note(&self->release->diagnosis,
                           whittle_format(arena, "only this test is run from now on: %s%s%s",
                                          brief ? failing->before : "... | ", failing->program,
                                          failing->after));
}

static whittle_status find_replay(trial *self, bool *adopted, whittle_error *error)
{
    WHITTLE_TRY(try_line(self, adopted, error));
    bool by_line = *adopted;
    if (!by_line)
        WHITTLE_TRY(try_suite(self, adopted, error));
    *adopted = *adopted && !suspects_generator(self);
    if (!*adopted)
        return WHITTLE_OK;
    if (!by_line) {
        WHITTLE_TRY(drop_surroundings(self, error));
        single_out_test(self);
    }
    WHITTLE_TRY(keep_objects(self, WHITTLE_WORKING, error));
    return keep_objects(self, WHITTLE_FAILING, error);
}

whittle_status whittle_project_adopt(whittle_release *release, bool *adopted, whittle_error *error)
{
    whittle_diagnosis *diagnosis = &release->diagnosis;
    whittle_arena *holding = whittle_arena_new(diagnosis->arena);
    trial self = { .release = release,
                   .subject = diagnosis->original,
                   .builds = release->builds,
                   .replay = WHITTLE_NEW(diagnosis->arena, whittle_replay),
                   .first = diagnosis->original.sides };

    *adopted = false;
    if (!first_run(&self, WHITTLE_FAILING)->leftovers.store ||
        !first_run(&self, WHITTLE_WORKING)->leftovers.store)
        return WHITTLE_OK;
    whittle_diagnosis_tell(diagnosis, "replaying the builds");
    self.replay->original = diagnosis->input->files;
    self.builds.replay = self.replay;
    self.subject.commands = &self.builds;
    self.subject.slot = whittle_slot_hold(holding, diagnosis->runner);
    whittle_status status = find_replay(&self, adopted, error);
    whittle_arena_free(holding);
    WHITTLE_TRY(status);

    if (*adopted)
        release->builds = self.builds;
    else
        whittle_diagnosis_note(diagnosis,
                               "the build cannot be replayed, so each test "
                               "runs your whole line, with the objects that have not changed");
    return WHITTLE_OK;
}

whittle_status whittle_project_try_standalone(whittle_release *release, whittle_error *error)
{
    whittle_subject direct = release->diagnosis.original;
    whittle_comparison comparison = WHITTLE_INCONCLUSIVE;
    whittle_recipe recipes[2];

    for (whittle_side side = WHITTLE_FAILING; side <= WHITTLE_WORKING; side++)
        recipes[side] = whittle_recipe_of(&direct, side);
    if (recipes[WHITTLE_FAILING].call.program && recipes[WHITTLE_WORKING].call.program) {
        direct.commands = whittle_builds_of(direct.arena, recipes);
        WHITTLE_TRY(whittle_subject_shows(&direct, &comparison, error));
    }
    release->builds.replay->standalone = comparison == WHITTLE_SAME_FAILURE;
    release->diagnosis.oracle.keeps_extras = !release->builds.replay->standalone;
    if (release->builds.replay->standalone)
        return WHITTLE_OK;

    /* The scripts will run the user's lines, which build more than the replay does. */
    whittle_probe *line = WHITTLE_NEW(direct.arena, whittle_probe);
    *line = (whittle_probe){ .name = "the whole line",
                             .topic = WHITTLE_TOPIC_MIXING,
                             .setup.by_line = true };
    WHITTLE_TRY(
        whittle_subject_try(&release->diagnosis.original, &line->setup, &line->seen, error));
    whittle_guard_add(&release->diagnosis, line, WHITTLE_SAME_FAILURE, true);
    return WHITTLE_OK;
}
