/* Nothing is known at first, not even which side is the broken one. The side that exits with
 * status 0 works, and if both do, the debug side is trusted until a second compiler says otherwise.
 * Time limits come from processor time alone, so that a busy machine cannot fake a hang. */
#include "modes/release/observe.h"

#include "base/shell.h"
#include "modes/release/inquiry.h"
#include "workspace/mapping.h"

#include <ctype.h>
#include <string.h>

/* Seconds. The runner cannot tell a program's time from its compiler's, so a working program is run
 * under a rising limit until it gets through. */
static const double first_cpu_limit = 10, last_cpu_limit = 100;
static const double lowest_step = 0.01, step_factor = 4, step_margin = 5;

enum {
    THREADED_ATTEMPTS = 6
};

static whittle_status run_side(whittle_session *session, whittle_side side, double cpu_limit,
                               whittle_run *out, whittle_error *error)
{
    whittle_run_request request = { .line = session->pair->lines[side], .cpu_limit = cpu_limit };
    return whittle_session_run(session, &request, out, error);
}

static bool out_of_cpu(const whittle_run *run)
{
    return run->outcome.ending == WHITTLE_OUT_OF_CPU && run->program;
}

/* A mistake in the line, as opposed to a failure of the program or the compiler. */
static whittle_status refuse_mistake(whittle_session *session, whittle_side side,
                                     const whittle_run *run, whittle_error *error)
{
    const whittle_pattern *mistake = whittle_pattern_of(
        session->arena, "not found$|No such file or directory|No rule to make|no input files|"
                        "cannot find -l|(?i:unrecogni[sz]ed|unknown|invalid) (command|argument|"
                        "option)|Syntax error: |Permission denied|Exec format error");

    if (whittle_run_succeeded(run) || run->program ||
        !whittle_pattern_find(session->arena, mistake, run->outcome.err, NULL))
        return WHITTLE_OK;
    return whittle_fail(error, WHITTLE_ERR_UNINTERESTING, "the %s command does not work: it %s",
                        whittle_side_name(side),
                        whittle_outcome_describe(session->arena, &run->outcome));
}

static whittle_status choose_sides(whittle_pair *pair, whittle_session *session, double timeout,
                                   whittle_error *error)
{
    whittle_run runs[2];
    double limit = timeout > 0 ? timeout : first_cpu_limit;

    for (;; limit *= 10) {
        for (whittle_side side = WHITTLE_SIDE_DEBUG; side <= WHITTLE_SIDE_RELEASE; side++) {
            WHITTLE_TRY(run_side(session, side, limit, &runs[side], error));
            WHITTLE_TRY(refuse_mistake(session, side, &runs[side], error));
            if (!whittle_run_succeeded(&runs[side]))
                continue;
            pair->working = side;
            pair->failing = !side;
            pair->runs_program = runs[side].program;
            pair->prints = runs[side].out.size > 0;
            session->expected = session->again = runs[side];
            return WHITTLE_OK;
        }
        if (timeout > 0 || limit >= last_cpu_limit || !out_of_cpu(&runs[WHITTLE_SIDE_DEBUG]))
            break;
    }
    return whittle_fail(error, WHITTLE_ERR_UNINTERESTING,
                        "the debug build fails too, and one of the two has to exit with status 0"
                        "%s\nThe debug command %s\nThe release command %s",
                        out_of_cpu(&runs[0]) ? " (a larger --timeout gives it more time)" : "",
                        whittle_outcome_describe(session->arena, &runs[0].outcome),
                        whittle_outcome_describe(session->arena, &runs[1].outcome));
}

static whittle_status prove_mapping(const whittle_session *session, whittle_error *error)
{
    const whittle_pair *pair = session->pair;

    for (whittle_side side = WHITTLE_SIDE_DEBUG; side <= WHITTLE_SIDE_RELEASE; side++) {
        whittle_command command = whittle_pair_command(pair, pair->lines[side]);
        command.environment = pair->environment;
        command.time_limit = pair->time_limit;
        command.built_cpu_limit = first_cpu_limit;
        WHITTLE_TRY(whittle_map_prove(session->arena, pair->runner, pair->input, &command, error));
    }
    return WHITTLE_OK;
}

/* Runs a side again, and raises the pair's limit to what it needs. `known` is its earlier run. */
static whittle_status calibrate(whittle_pair *pair, whittle_session *session, whittle_side side,
                                const whittle_run *known, whittle_run *out, whittle_error *error)
{
    double step = WHITTLE_MAX(lowest_step, pair->cpu_limit / step_margin);

    for (;; step *= step_factor) {
        bool last = step >= known->outcome.cpu_seconds;
        if (last)
            step = WHITTLE_MAX(known->outcome.cpu_seconds, pair->cpu_limit / step_margin);
        WHITTLE_TRY(run_side(session, side, last ? step_margin * step : step, out, error));
        if (last || out->outcome.ending != WHITTLE_OUT_OF_CPU)
            break;
    }
    pair->cpu_limit = step_margin * WHITTLE_MAX(step, lowest_step);
    return WHITTLE_OK;
}

static void note_noise(whittle_pair *pair, whittle_session *session, const whittle_run *run)
{
    if (whittle_text_equal(run->out, session->expected.out) &&
        (!pair->runs_program || whittle_text_equal(run->err, session->expected.err)))
        return;
    pair->noisy = true;
    session->again = *run;
}

static whittle_status repeat_working(whittle_pair *pair, whittle_session *session,
                                     whittle_error *error)
{
    whittle_run run;

    WHITTLE_TRY(calibrate(pair, session, pair->working, &session->expected, &run, error));
    if (!whittle_run_succeeded(&run))
        return whittle_fail(error, WHITTLE_ERR_UNINTERESTING,
                            "the %s build worked once and then failed: it %s",
                            whittle_side_name(pair->working),
                            whittle_outcome_describe(session->arena, &run.outcome));
    note_noise(pair, session, &run);
    return WHITTLE_OK;
}

/* A word that only one line has, such as the program's name, names that build when it is printed.
 */
static void add_labels(whittle_arena *arena, whittle_pair *pair)
{
    whittle_strings words[2] = { whittle_shell_split(arena, pair->lines[0]),
                                 whittle_shell_split(arena, pair->lines[1]) };

    for (int side = 0; side < 2; side++)
        WHITTLE_EACH (word, &words[side])
            if (strlen(*word) >= 3 && !isdigit((unsigned char)(*word)[**word == '-']) &&
                !whittle_strings_contain(&words[!side], *word))
                WHITTLE_PUSH(arena, &pair->leeway.labels, *word);
}

/* Two runs of one build can take the same milliseconds, and have the same addresses. */
static void set_leeway(whittle_pair *pair, const whittle_session *session, double tolerance)
{
    pair->leeway.tolerance = tolerance;
    pair->leeway.durations = whittle_sources_mention(
        session->arena, session->files,
        "\\b(clock|clock_gettime|gettimeofday|timespec_get|getrusage|omp_get_wtime|now)\\s*\\(");
    pair->leeway.addresses = whittle_sources_mention(session->arena, session->files, "%\\d*p");
    add_labels(session->arena, pair);
}

static whittle_status run_failing(whittle_pair *pair, whittle_session *session, double timeout,
                                  whittle_error *error)
{
    const whittle_outcome *expected = &session->expected.outcome;
    const whittle_outcome *actual = &session->actual.outcome;
    double margin = pair->failing == WHITTLE_SIDE_DEBUG ? 200 : 4 * WHITTLE_PATIENCE;
    double cpu_limit = timeout > 0 ? timeout : margin * pair->cpu_limit;

    pair->build_cpu_limit = WHITTLE_MAX(first_cpu_limit + cpu_limit, 50 * expected->cpu_seconds);
    pair->time_limit = timeout > 0 ? timeout : WHITTLE_MAX(15, 30 * expected->seconds);
    WHITTLE_TRY(run_side(session, pair->failing, cpu_limit, &session->actual, error));

    /* It was still computing, so it is too early to call it stuck. */
    if (actual->ending == WHITTLE_OUT_OF_TIME &&
        (!session->actual.program || actual->cpu_seconds > 0.2 + 4 * expected->cpu_seconds)) {
        pair->time_limit = 20 * pair->build_cpu_limit;
        if (timeout > 0)
            pair->build_cpu_limit = timeout;
        WHITTLE_TRY(run_side(session, pair->failing, cpu_limit, &session->actual, error));
    }
    WHITTLE_TRY(refuse_mistake(session, pair->failing, &session->actual, error));

    /* See shows_failure() in guards.c. */
    if (whittle_run_succeeded(&session->actual) &&
        whittle_failure_of(session, &session->actual).kind != WHITTLE_FAILURE_NONE)
        WHITTLE_TRY(repeat_working(pair, session, error));
    pair->failure = whittle_failure_of(session, &session->actual);
    return WHITTLE_OK;
}

static whittle_status refuse_no_failure(const whittle_session *session, whittle_error *error)
{
    const whittle_pair *pair = session->pair;
    const whittle_run *actual = &session->actual;
    const char *output = whittle_outcome_describe(session->arena, &actual->outcome);

    if (pair->failure.kind == WHITTLE_FAILURE_BUILD_ERROR && !*pair->failure.crash.text)
        return whittle_fail(error, WHITTLE_ERR_UNINTERESTING,
                            "the %s command fails before it runs its program: it %s",
                            whittle_side_name(pair->failing), output);
    if (pair->failure.kind != WHITTLE_FAILURE_NONE)
        return WHITTLE_OK;
    if (pair->failing == WHITTLE_SIDE_DEBUG)
        return whittle_fail(error, WHITTLE_ERR_UNINTERESTING,
                            "the debug build failed once, or was only slow, and then worked: it %s",
                            output);
    return whittle_fail(error, WHITTLE_ERR_UNINTERESTING,
                        "the release build does not fail: it prints the same as the debug build%s"
                        "\nThe release command %s",
                        whittle_text_equal(actual->out, session->expected.out)
                            ? ""
                            : ", but for what varies from run to run or is within the tolerance",
                        output);
}

whittle_status whittle_pair_observe(whittle_pair *pair, whittle_session *session,
                                    const whittle_oracle_settings *settings, whittle_error *error)
{
    bool threads = whittle_sources_use_threads(session->arena, session->files);

    whittle_failure_prepare(session->arena, pair);
    set_leeway(pair, session, settings->tolerance);
    pair->time_limit = settings->timeout;
    WHITTLE_TRY(choose_sides(pair, session, settings->timeout, error));
    WHITTLE_TRY(prove_mapping(session, error));
    WHITTLE_TRY(repeat_working(pair, session, error));

    for (int attempts = threads ? THREADED_ATTEMPTS : 1;
         attempts > 0 && pair->failure.kind == WHITTLE_FAILURE_NONE; attempts--) {
        pair->unreliable = session->actual.folder != NULL;
        WHITTLE_TRY(run_failing(pair, session, settings->timeout, error));
    }
    WHITTLE_TRY(refuse_no_failure(session, error));

    /* Probes are slower than either build, and their limits on processor time protect enough. */
    pair->time_limit = WHITTLE_MAX(pair->time_limit, 120 + 100 * session->expected.outcome.seconds);

    /* Any failure but a hang also has to happen within the limit. */
    if (pair->failure.kind >= WHITTLE_FAILURE_SIGNAL) {
        whittle_run run;
        WHITTLE_TRY(calibrate(pair, session, pair->failing, &session->actual, &run, error));
        pair->unreliable |= whittle_behaviour_of(session, &run) != WHITTLE_FAILS;

        /* Wrong output that changes from run to run may also be right by chance. */
        pair->unreliable |=
            threads && !pair->noisy && !whittle_text_equal(run.out, session->actual.out);
    }
    return WHITTLE_OK;
}

whittle_status whittle_pair_swap(whittle_pair *pair, whittle_session *session, whittle_error *error)
{
    whittle_run wrong = session->expected;

    pair->working = pair->failing;
    pair->failing = !pair->working;
    session->expected = session->again = session->actual;
    session->actual = wrong;
    pair->prints = session->expected.out.size > 0;
    WHITTLE_TRY(repeat_working(pair, session, error));

    whittle_failure failure = whittle_failure_of(session, &wrong);
    if (failure.kind != WHITTLE_FAILURE_NONE)
        pair->failure = failure;
    return WHITTLE_OK;
}

const char *whittle_pair_signature(whittle_arena *arena, const whittle_pair *pair)
{
    return whittle_format(arena, "the %s build %s", whittle_side_name(pair->failing),
                          whittle_pair_failure_describe(arena, &pair->failure));
}
