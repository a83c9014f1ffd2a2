/* Joins the parts into an oracle: observe.c finds the failure, diagnose.c its cause and the guards
 * that keep it, guards.c judges candidates, and conclude.c writes up the result. */
#include "modes/release/release.h"

#include "modes/release/conclude.h"
#include "modes/release/observe.h"
#include "modes/release/verdict.h"
#include "workspace/mapping.h"

typedef struct release {
    whittle_oracle oracle;
    whittle_pair pair;
    whittle_session original;
    bool diagnose_only;
    whittle_guards guards;
} release;

static whittle_status put_to_test(release *self, whittle_trial *trial, whittle_rigour rigour,
                                  whittle_error *error)
{
    whittle_session session = { .pair = &self->pair,
                                .arena = trial->arena,
                                .files = trial->files,
                                .slot = trial->slot,

                                .time_limit = trial->time_limit };
    bool accepted = false;
    whittle_status status = whittle_guards_judge(&self->guards, &session, rigour, &accepted, error);

    if (status == WHITTLE_ERR_CANCELLED) {
        trial->answer = WHITTLE_ANSWER_UNKNOWN;
        trial->outcome.ending = WHITTLE_INTERRUPTED;
        return WHITTLE_OK;
    }
    trial->answer = session.timed_out ? WHITTLE_ANSWER_TIMED_OUT
                    : accepted        ? WHITTLE_ANSWER_YES
                                      : WHITTLE_ANSWER_NO;

    if (self->oracle.discerning && trial->answer == WHITTLE_ANSWER_NO &&
        (!session.actual.folder ||
         whittle_behaviour_of(&session, &session.actual) != WHITTLE_AGREES))
        trial->answer = WHITTLE_ANSWER_UNKNOWN;

    /* The failing side's calls come last: they are the ones whose flags the parser should use. */
    trial->outcome = session.actual.folder ? session.actual.outcome : session.expected.outcome;
    trial->outcome.seconds = session.time_spent;
    trial->outcome.execs = session.expected.outcome.execs;
    WHITTLE_EACH (exec, &session.actual.outcome.execs)
        WHITTLE_PUSH(trial->arena, &trial->outcome.execs, *exec);
    return status;
}

static whittle_status judge(whittle_oracle *oracle, whittle_trial *trial, whittle_error *error)
{
    return put_to_test((release *)oracle, trial, WHITTLE_RIGOUR_CHEAP, error);
}

static whittle_status audit(whittle_oracle *oracle, whittle_trial *trial, whittle_error *error)
{
    /* A limit learnt from the cheap checks says nothing here, and each run has its own. */
    trial->time_limit = 0;
    return put_to_test((release *)oracle, trial, WHITTLE_RIGOUR_ALL, error);
}

static whittle_status diagnose(whittle_oracle *oracle, whittle_finding *finding,
                               whittle_error *error)
{
    release *self = (release *)oracle;

    WHITTLE_TRY(whittle_diagnose(&self->pair, &self->original, &self->guards, finding, error));
    return whittle_outline(&self->original, &self->guards, self->diagnose_only, finding, error);
}

static whittle_status conclude(whittle_oracle *oracle, const whittle_fileset *result,
                               whittle_finding *finding, whittle_error *error)
{
    release *self = (release *)oracle;
    whittle_arena *arena = self->original.arena;

    if (finding->cause == WHITTLE_CAUSE_UNKNOWN)
        WHITTLE_TRY(whittle_diagnose_result(arena, &self->pair, self->guards.reader, result,
                                            finding, error));
    return whittle_conclude(arena, &self->pair, &self->guards, result, finding, error);
}

static void advise(whittle_oracle *oracle, whittle_advice *advice)
{
    (void)oracle;
    advice->runs = true;
}

whittle_status whittle_release_open(whittle_arena *arena, whittle_runner *runner,
                                    const whittle_oracle_settings *settings, whittle_input *input,
                                    whittle_finding *finding, whittle_oracle **out,
                                    whittle_error *error)
{
    release *self = WHITTLE_NEW(arena, release);
    whittle_pair *pair = &self->pair;

    if (!settings->debug || !settings->release)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                            "both a debug command and a release command are needed");

    self->oracle = (whittle_oracle){ .judge = judge,
                                     .audit = audit,
                                     .diagnose = diagnose,
                                     .conclude = conclude,
                                     .advise = advise,
                                     .learns = true };
    self->guards.reader = whittle_defect_reader_new(arena);
    self->original = (whittle_session){ pair, arena, &input->files, .explains = true };
    self->diagnose_only = settings->diagnose_only;
    pair->runner = runner;
    pair->input = input;
    pair->typed[WHITTLE_SIDE_DEBUG] = settings->debug;
    pair->typed[WHITTLE_SIDE_RELEASE] = settings->release;
    for (size_t side = 0; side < 2; side++)
        pair->lines[side] = pair->mapped[side] = whittle_map_line(arena, input, pair->typed[side]);
    pair->environment = whittle_tool_environment(arena);

    /* make would echo each command that runs a program, and those differ between the sides. */
    WHITTLE_PUSH(arena, &pair->environment, "MAKEFLAGS=s --no-print-directory");
    WHITTLE_TRY(whittle_pair_observe(pair, &self->original, settings, error));

    finding->kind = "release";
    finding->failure = whittle_pair_failure_name(&pair->failure);
    finding->signature = whittle_pair_signature(arena, pair);
    finding->weak = pair->failure.crash.weak;
    self->oracle.suspect = pair->failure.crash.function;
    *out = &self->oracle;
    return WHITTLE_OK;
}
