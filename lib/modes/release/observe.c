/* The first runs of the original: which side works, how the other fails, and what is noise.
 *
 * Nothing is known at first, not even which side is the broken one. The side that exits with
 * status 0 works, and if both do, the debug side is trusted until other compilers say otherwise. */
#include "modes/release/project/project.h"

#include "base/fs.h"
#include "base/shell.h"
#include "cmdline/mapping.h"
#include "modes/release/limits.h"
#include "runner/environment.h"

#include <ctype.h>
#include <string.h>

static const char *name_of(const whittle_release *self, whittle_side side)
{
    return self->diagnosis.evidence.side_names[side];
}

static const char *ending_of(const whittle_release *self, whittle_side side)
{
    return whittle_outcome_describe(self->diagnosis.arena,
                                    &self->diagnosis.original.sides[side].outcome);
}

static void exchange_sides(whittle_release *self)
{
    whittle_builds *builds = &self->builds;
    whittle_replay *replay = builds->replay;

    whittle_diagnosis_exchange_sides(&self->diagnosis);
    WHITTLE_SWAP(builds->lines[0], builds->lines[1]);
    WHITTLE_SWAP(builds->typed[0], builds->typed[1]);
    if (replay)
        *replay = (whittle_replay){ .sides = { replay->sides[1], replay->sides[0] },
                                    .original = replay->original };
}

/* Checks the compilers that the user has named, and makes their paths absolute. */
static whittle_status find_references(whittle_diagnosis *diagnosis, whittle_error *error)
{
    whittle_arena *arena = diagnosis->arena;
    whittle_strings found = { 0 };

    WHITTLE_EACH (name, &diagnosis->settings.compilers) {
        if (!whittle_path_search(arena, *name))
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "cannot run the compiler %s", *name);
        /* A job starts in another folder. */
        WHITTLE_PUSH(arena, &found,
                     strchr(*name, '/') ? whittle_path_absolute(arena, NULL, *name) : *name);
    }
    diagnosis->settings.compilers = found;
    return WHITTLE_OK;
}

whittle_status whittle_release_start(whittle_diagnosis *diagnosis, whittle_error *error)
{
    whittle_release *self = (whittle_release *)diagnosis;
    const whittle_oracle_settings *settings = &diagnosis->settings;
    whittle_builds *builds = &self->builds;

    if (!settings->debug || !settings->release)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                            "both a debug command and a release command are needed");
    builds->typed[WHITTLE_WORKING] = settings->debug;
    builds->typed[WHITTLE_FAILING] = settings->release;
    diagnosis->evidence.side_names[WHITTLE_WORKING] = "debug";
    diagnosis->evidence.side_names[WHITTLE_FAILING] = "release";
    for (size_t side = 0; side < 2; side++)
        builds->lines[side] =
            whittle_map_line(diagnosis->arena, diagnosis->input, builds->typed[side]);
    diagnosis->original.commands = builds;

    self->environment = whittle_tool_environment(diagnosis->arena);
    WHITTLE_PUSH(diagnosis->arena, &self->environment, whittle_quiet_make(diagnosis->arena));
    self->leeway.tolerance = settings->tolerance;
    self->cpu_limit = WHITTLE_FIRST_CPU_LIMIT;
    whittle_release_compile_patterns(self);
    return find_references(diagnosis, error);
}

static bool out_of_cpu(const whittle_observation *seen)
{
    const whittle_program_run *run = seen->details;
    return seen->outcome.ending == WHITTLE_OUT_OF_CPU && run->program;
}

/* A mistake in the line, as opposed to a failure of the program or the compiler. */
static whittle_status refuse_mistake(const whittle_release *self, whittle_side side,
                                     whittle_error *error)
{
    const whittle_subject *original = &self->diagnosis.original;
    const whittle_outcome *outcome = &original->sides[side].outcome;

    if (whittle_outcome_succeeded(outcome) || whittle_run_of(original, side)->program)
        return WHITTLE_OK;
    const whittle_pattern *mistake = whittle_pattern_of(
        original->arena, "not found$|No such file or directory|No rule to make|no input files|"
                         "cannot find -l|(?i:unrecogni[sz]ed|unknown|invalid) (command|argument|"
                         "option)|Syntax error: |Permission denied|Exec format error");
    if (!whittle_pattern_find(original->arena, mistake, outcome->err, NULL))
        return WHITTLE_OK;
    return whittle_fail(error, WHITTLE_ERR_UNINTERESTING, "the %s command does not work: it %s",
                        name_of(self, side), ending_of(self, side));
}

/* Leaves a run of the debug side as the failing one, if that is so. */
static whittle_status find_working_side(whittle_release *self, double *limit, whittle_triage *out,
                                        whittle_error *error)
{
    const whittle_diagnosis *diagnosis = &self->diagnosis;
    whittle_observation *sides = self->diagnosis.original.sides;

    for (;; *limit *= 10) {
        if (diagnosis->debug_fails)
            exchange_sides(self);
        sides[0] = sides[1] = (whittle_observation){ 0 };
        for (int tried = 0; tried < 2; tried++) {
            WHITTLE_TRY(whittle_release_run_within(self, WHITTLE_WORKING, *limit,
                                                   &sides[WHITTLE_WORKING], error));
            WHITTLE_TRY(refuse_mistake(self, WHITTLE_WORKING, error));
            if (whittle_outcome_succeeded(&sides[WHITTLE_WORKING].outcome))
                return WHITTLE_OK;

            /* Generated programs often loop for ever, and that is no finding. */
            if (diagnosis->triage_limit > 0 && tried == 0 &&
                sides[WHITTLE_WORKING].outcome.ending >= WHITTLE_OUT_OF_TIME) {
                *out = WHITTLE_TRIAGE_TIMED_OUT;
                return whittle_fail(error, WHITTLE_ERR_UNINTERESTING, "%s",
                                    ending_of(self, WHITTLE_WORKING));
            }
            if (tried == 0)
                exchange_sides(self);
        }
        if (diagnosis->settings.timeout > 0 || *limit >= WHITTLE_LAST_CPU_LIMIT ||
            !out_of_cpu(&sides[whittle_release_debug_side(self)]))
            break;
    }
    return whittle_fail(error, WHITTLE_ERR_UNINTERESTING,
                        "the debug build fails too, and one of the two has to exit with status 0"
                        "%s\nThe debug command %s\nThe release command %s",
                        out_of_cpu(&sides[whittle_release_debug_side(self)])
                            ? " (a larger --timeout gives it more time)"
                            : "",
                        ending_of(self, whittle_release_debug_side(self)),
                        ending_of(self, !whittle_release_debug_side(self)));
}

/* Learns the working side's time, and its noise. */
static whittle_status repeat_working(whittle_release *self, whittle_error *error)
{
    whittle_program_run *expected =
        (whittle_program_run *)whittle_run_of(&self->diagnosis.original, WHITTLE_WORKING);
    whittle_observation seen;

    WHITTLE_TRY(whittle_release_calibrate(self, WHITTLE_WORKING, &seen, error));
    if (!whittle_outcome_succeeded(&seen.outcome))
        return whittle_fail(error, WHITTLE_ERR_UNINTERESTING,
                            "the %s build worked once and then failed: it %s",
                            name_of(self, WHITTLE_WORKING),
                            whittle_outcome_describe(self->diagnosis.arena, &seen.outcome));

    const whittle_program_run *again = seen.details;
    bool varies = !whittle_text_equal(again->out, expected->out) ||
                  (self->runs_program && !whittle_text_equal(again->err, expected->err));
    if (varies || !expected->again)
        expected->again = again;
    self->noisy |= varies;
    return WHITTLE_OK;
}

/* Two runs of one build can take the same milliseconds, and have the same addresses. And a word
 * that only one line has, such as the program's name, names that build when it is printed. */
static void set_leeway(whittle_release *self)
{
    const whittle_subject *original = &self->diagnosis.original;
    whittle_arena *arena = original->arena, *scratch = whittle_arena_new(arena);
    unsigned features = whittle_features_of(
        whittle_snapshot_build(
            scratch, whittle_program_new(scratch, whittle_release_compiled(original), false)),
        &whittle_run_of(original, WHITTLE_WORKING)->imports);
    const char *const *lists[] = { self->builds.lines, self->builds.typed };

    whittle_arena_free(scratch);
    self->leeway.durations = features & WHITTLE_HAS_CLOCK;
    self->leeway.addresses = features & WHITTLE_HAS_ADDRESS_FORMAT;
    for (size_t i = 0; i < 2 * WHITTLE_COUNT(lists) && lists[i / 2][0]; i++) {
        whittle_strings own = whittle_shell_split(arena, lists[i / 2][i % 2]);
        whittle_strings other = whittle_shell_split(arena, lists[i / 2][!(i % 2)]);
        WHITTLE_EACH (word, &own)
            if (strlen(*word) >= 3 && !isdigit((unsigned char)(*word)[**word == '-']) &&
                !whittle_strings_contain(&other, *word))
                whittle_strings_add_once(arena, &self->leeway.labels, *word);
    }
}

static whittle_status run_failing(whittle_release *self, whittle_error *error)
{
    whittle_observation *sides = self->diagnosis.original.sides;
    const whittle_outcome *expected = &sides[WHITTLE_WORKING].outcome;
    const whittle_outcome *actual = &sides[WHITTLE_FAILING].outcome;
    double timeout = self->diagnosis.settings.timeout, limit = whittle_release_hang_limit(self);

    self->build_cpu_limit =
        WHITTLE_MAX(WHITTLE_FIRST_CPU_LIMIT + limit, 50 * self->build_cpu_seconds);
    self->time_limit = timeout > 0 ? timeout : WHITTLE_MAX(15, 30 * expected->seconds);
    WHITTLE_TRY(
        whittle_release_run_within(self, WHITTLE_FAILING, limit, &sides[WHITTLE_FAILING], error));

    /* It was still computing, so it is too early to call it stuck. */
    if (actual->ending == WHITTLE_OUT_OF_TIME &&
        (!whittle_run_of(&self->diagnosis.original, WHITTLE_FAILING)->program ||
         actual->cpu_seconds > 0.2 + 4 * expected->cpu_seconds)) {
        self->time_limit = 20 * self->build_cpu_limit;
        self->build_cpu_limit = timeout > 0 ? timeout : self->build_cpu_limit;
        WHITTLE_TRY(whittle_release_run_within(self, WHITTLE_FAILING, limit,
                                               &sides[WHITTLE_FAILING], error));
    }
    return refuse_mistake(self, WHITTLE_FAILING, error);
}

static void name_failure(whittle_release *self)
{
    whittle_diagnosis *diagnosis = &self->diagnosis;
    const whittle_failure *failure = &diagnosis->evidence.failure;

    diagnosis->finding->weak = failure->signature.weak;
    diagnosis->finding->signature =
        whittle_format(diagnosis->arena, "the %s build %s", name_of(self, WHITTLE_FAILING),
                       whittle_failure_describe(diagnosis->arena, failure));
}

static whittle_status find_failure(whittle_release *self, whittle_triage *out,
                                   whittle_error *error);

/* What made a test look like the failing one may prove to be noise. Then it is back to `lines`. */
static whittle_status find_in_replay(whittle_release *self, const whittle_release *lines,
                                     whittle_triage *out, whittle_error *error)
{
    self->programs = (whittle_strings){ 0 };
    whittle_status status = find_failure(self, out, error);
    if (status == WHITTLE_OK
            ? self->diagnosis.original.sides[WHITTLE_FAILING].failure.kind != WHITTLE_FAILURE_NONE
            : status != WHITTLE_ERR_UNINTERESTING)
        return status;
    *self = *lines;
    self->reuses = self->diagnosis.oracle.incremental = true;
    whittle_diagnosis_note(&self->diagnosis,
                           "that does not show the failure, so each test runs your whole line");
    return find_failure(self, out, error);
}

/* Leaves the failure in the failing side's observation. Where the sides agree, that takes one run
 * of each. Otherwise it takes what tells a failure from noise, and a hang from a slow program. */
static whittle_status find_failure(whittle_release *self, whittle_triage *out, whittle_error *error)
{
    whittle_diagnosis *diagnosis = &self->diagnosis;
    whittle_subject *original = &diagnosis->original;
    whittle_observation *failing = &original->sides[WHITTLE_FAILING];
    double timeout = diagnosis->settings.timeout,
           limit = timeout > 0 ? timeout : WHITTLE_FIRST_CPU_LIMIT;

    self->runs_program = false;
    self->build_cpu_limit = 0;
    self->time_limit = diagnosis->triage_limit > 0 ? diagnosis->triage_limit : timeout;
    WHITTLE_TRY(find_working_side(self, &limit, out, error));
    const whittle_outcome *working = &original->sides[WHITTLE_WORKING].outcome;
    self->build_seconds = WHITTLE_MAX(self->build_seconds, working->seconds);
    self->build_cpu_seconds = WHITTLE_MAX(self->build_cpu_seconds, working->cpu_seconds);
    self->runs_program = whittle_run_of(original, WHITTLE_WORKING)->program;
    self->prints = whittle_run_of(original, WHITTLE_WORKING)->out.size > 0;

    if (!failing->comparison || failing->outcome.ending >= WHITTLE_OUT_OF_TIME) {
        limit = whittle_release_hang_limit(self);
        WHITTLE_TRY(run_failing(self, error));
    }
    failing->failure = whittle_release_classify(original, failing);
    if (whittle_program_choose(self))
        return find_failure(self, out, error);
    if (failing->failure.kind == WHITTLE_FAILURE_NONE)
        return WHITTLE_OK;

    if (!self->reuses && !whittle_failure_in_build(failing->failure.kind) &&
        diagnosis->triage_limit == 0) {
        whittle_release lines = *self;
        bool adopted;
        self->reuses = true;
        WHITTLE_TRY(whittle_project_adopt(self, &adopted, error));
        diagnosis->oracle.incremental =
            adopted || whittle_execs_compile_several(&failing->outcome.execs);
        if (adopted)
            return find_in_replay(self, &lines, out, error);
    }
    set_leeway(self);
    WHITTLE_TRY(repeat_working(self, error));
    if (out_of_cpu(failing) && whittle_release_hang_limit(self) > limit)
        WHITTLE_TRY(run_failing(self, error));
    failing->failure = whittle_release_classify(original, failing);
    if (failing->failure.kind == WHITTLE_FAILURE_BUILD_ERROR && !failing->failure.signature.text)
        return whittle_fail(error, WHITTLE_ERR_UNINTERESTING,
                            "the %s command fails before it runs its program: it %s",
                            name_of(self, WHITTLE_FAILING), ending_of(self, WHITTLE_FAILING));
    return WHITTLE_OK;
}

whittle_status whittle_release_observe(whittle_diagnosis *diagnosis, whittle_triage *out,
                                       whittle_error *error)
{
    whittle_release *self = (whittle_release *)diagnosis;
    const whittle_subject *original = &diagnosis->original;

    *out = WHITTLE_TRIAGE_REJECTED;
    whittle_status status = find_failure(self, out, error);
    if (status != WHITTLE_OK)
        return status == WHITTLE_ERR_UNINTERESTING ? WHITTLE_OK : status;

    diagnosis->evidence.failure = original->sides[WHITTLE_FAILING].failure;
    if (diagnosis->evidence.failure.kind != WHITTLE_FAILURE_NONE) {
        *out = WHITTLE_TRIAGE_FAILS;
        name_failure(self);
        return WHITTLE_OK;
    }
    *out = WHITTLE_TRIAGE_WORKS;
    whittle_fail(
        error, WHITTLE_ERR_UNINTERESTING,
        "the %s build does not fail: it prints the same as the %s build%s\nThe %s command %s",
        name_of(self, WHITTLE_FAILING), name_of(self, WHITTLE_WORKING),
        whittle_text_equal(whittle_run_of(original, WHITTLE_FAILING)->out,
                           whittle_run_of(original, WHITTLE_WORKING)->out)
            ? ""
            : ", but for what varies from run to run or is within the tolerance",
        name_of(self, WHITTLE_FAILING), ending_of(self, WHITTLE_FAILING));
    return WHITTLE_OK;
}

whittle_status whittle_release_prepare(whittle_diagnosis *diagnosis, whittle_error *error)
{
    whittle_release *self = (whittle_release *)diagnosis;
    whittle_subject *original = &diagnosis->original;
    whittle_failure_kind kind = diagnosis->evidence.failure.kind;
    whittle_observation seen;

    self->reader = whittle_defect_reader_new(diagnosis->arena);

    /* Probes are slower than either build, and their limits on processor time protect enough. */
    diagnosis->hang = whittle_release_hang_policy(self);
    self->time_limit = WHITTLE_MAX(self->time_limit, 120 + 100 * self->build_seconds);

    /* A replay was learnt from the files that the compilers really read. */
    for (whittle_side side = WHITTLE_FAILING; side <= WHITTLE_WORKING && !self->builds.replay;
         side++) {
        whittle_command command = whittle_release_command(original, side);
        command.environment = self->environment;
        command.time_limit = whittle_subject_time_left(original, self->time_limit);
        command.built_cpu_limit = WHITTLE_FIRST_CPU_LIMIT;
        whittle_status status = whittle_map_prove(diagnosis->arena, diagnosis->runner,
                                                  diagnosis->input, &command, error);
        WHITTLE_TRY(whittle_subject_check_time(original, error));
        WHITTLE_TRY(status);
    }

    /* Any failure but a hang also has to happen within the limit. */
    if (whittle_failure_in_build(kind) || whittle_failure_is_hang(kind))
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_release_calibrate(self, WHITTLE_FAILING, &seen, error));
    whittle_tally_add(&diagnosis->evidence.tally, &seen);
    return WHITTLE_OK;
}

whittle_status whittle_release_swap(whittle_diagnosis *diagnosis, bool *swapped,
                                    whittle_error *error)
{
    whittle_release *self = (whittle_release *)diagnosis;
    whittle_subject *original = &diagnosis->original;
    whittle_observation *failing = &original->sides[WHITTLE_FAILING];

    *swapped = whittle_references_prefer_failing(self);
    if (!*swapped)
        return WHITTLE_OK;
    exchange_sides(self);
    self->prints = false;
    WHITTLE_TRY(whittle_subject_run_side(original, WHITTLE_WORKING, error));
    self->prints = whittle_run_of(original, WHITTLE_WORKING)->out.size > 0;
    WHITTLE_TRY(repeat_working(self, error));
    failing->failure = whittle_release_classify(original, failing);
    failing->comparison = WHITTLE_SAME_FAILURE;
    if (failing->failure.kind != WHITTLE_FAILURE_NONE)
        diagnosis->evidence.failure = failing->failure;
    name_failure(self);
    return WHITTLE_OK;
}
