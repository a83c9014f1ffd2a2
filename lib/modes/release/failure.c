/* A run has one failure, the gravest that applies: the build, then how the program ended, then
 * what it printed. A candidate that moves from one to another has lost the original's. */
#include "modes/release/state.h"

#include <stdlib.h>
#include <string.h>

void whittle_release_compile_patterns(whittle_release *release)
{
    whittle_arena *arena = release->diagnosis.arena;

    release->build_error =
        whittle_pattern_of(arena, "undefined reference to|undefined symbol|multiple definition of|"
                                  "(?<=\\[)-Werror[=,][-\\w]+|(?<=error: )(?!.*\\[-Werror).*");
    release->quoted_name = whittle_pattern_of(arena, "'[^']*'|\\d+");
    release->make_failure = whittle_pattern_of(arena, "^g?make.*?: \\*\\*\\* \\[.*\\] (.*)");
}

static whittle_failure build_failure(const whittle_subject *subject, const whittle_outcome *outcome)
{
    const whittle_release *release = whittle_release_of(subject);
    whittle_arena *arena = subject->arena;
    whittle_failure failure = { .kind = WHITTLE_FAILURE_BUILD_ERROR };
    whittle_match match;

    if (outcome->ending == WHITTLE_OUT_OF_CPU)
        failure.kind = WHITTLE_FAILURE_BUILD_HANG;
    else if (whittle_signature_extract(arena, release->diagnosis.settings.rules, outcome,
                                       &failure.signature))
        failure.kind = WHITTLE_FAILURE_BUILD_CRASH;
    else if (whittle_pattern_find(arena, release->build_error, outcome->err, &match) ||
             whittle_pattern_find(arena, release->build_error, outcome->out, &match))
        failure.signature =
            whittle_signature_of_error(arena, match.groups[0], release->quoted_name, "*");
    return failure;
}

/* A shell turns a signal into a status, and make turns either into 2. */
static whittle_failure ending_failure(const whittle_subject *subject,
                                      const whittle_observation *seen)
{
    const whittle_program_run *run = seen->details;
    int code = seen->outcome.code;
    const char *said = "";
    whittle_match match;

    if (seen->outcome.ending == WHITTLE_SIGNALLED)
        return (whittle_failure){ .kind = WHITTLE_FAILURE_SIGNAL, .code = code };
    if (whittle_pattern_find(subject->arena, whittle_release_of(subject)->make_failure, run->err,
                             &match))
        said = whittle_text_copy(subject->arena, match.groups[1]).bytes;
    if (whittle_starts_with(said, "Error "))
        code = atoi(said + strlen("Error "));
    int signal = whittle_signal_meant(code, said);
    return (whittle_failure){ .kind = signal ? WHITTLE_FAILURE_SIGNAL : WHITTLE_FAILURE_STATUS,
                              .code = signal ? signal : code };
}

bool whittle_release_differs(const whittle_subject *subject, const whittle_program_run *run,
                             whittle_failure_kind kind, const whittle_leeway *leeway,
                             whittle_difference *first)
{
    const whittle_program_run *expected = whittle_run_of(subject, WHITTLE_WORKING);
    const whittle_program_run *again = expected->again ? expected->again : expected;

    return kind == WHITTLE_FAILURE_STDERR
               ? whittle_outputs_differ(subject->arena, leeway, expected->err, again->err, run->err,
                                        first)
               : whittle_outputs_differ(subject->arena, leeway, expected->out, again->out, run->out,
                                        first);
}

static whittle_failure_kind output_failure(const whittle_subject *subject,
                                           const whittle_program_run *run)
{
    const whittle_release *release = whittle_release_of(subject);
    const whittle_program_run *expected = whittle_run_of(subject, WHITTLE_WORKING);
    whittle_failure_kind original = release->diagnosis.evidence.failure.kind;

    /* The sides of a candidate may run in either order, and only one may have a NaN. */
    if (!expected)
        return subject->hurries && original == WHITTLE_FAILURE_NAN &&
                       whittle_output_has_nan(run->out)
                   ? WHITTLE_FAILURE_NAN
                   : WHITTLE_FAILURE_NONE;
    if (whittle_release_differs(subject, run, WHITTLE_FAILURE_OUTPUT, &release->leeway, NULL)) {
        if (whittle_output_has_nan(run->out) && !whittle_output_has_nan(expected->out))
            return WHITTLE_FAILURE_NAN;
        if (whittle_output_has_infinity(run->out) && !whittle_output_has_infinity(expected->out))
            return WHITTLE_FAILURE_INFINITY;
        return WHITTLE_FAILURE_OUTPUT;
    }

    /* Standard error is often a log that only one side keeps, so it counts only when it is all
     * that is wrong. Without a program to mark where they end, it holds the build's warnings. */
    bool counts = release->runs_program &&
                  (original == WHITTLE_FAILURE_NONE || original == WHITTLE_FAILURE_STDERR);
    return counts && whittle_release_differs(subject, run, WHITTLE_FAILURE_STDERR, &release->leeway,
                                             NULL)
               ? WHITTLE_FAILURE_STDERR
               : WHITTLE_FAILURE_NONE;
}

whittle_failure whittle_release_classify(const whittle_subject *subject,
                                         const whittle_observation *seen)
{
    const whittle_program_run *run = seen->details;

    if (whittle_outcome_succeeded(&seen->outcome))
        return (whittle_failure){ .kind = output_failure(subject, run) };
    if (!run->program) {
        /* The line may run its program in a way that cannot be seen, as `tcc -run` does. */
        whittle_failure failure = build_failure(subject, &seen->outcome);
        if (whittle_release_of(subject)->runs_program ||
            failure.kind != WHITTLE_FAILURE_BUILD_ERROR || failure.signature.text)
            return failure;
    }
    switch (seen->outcome.ending) {
    case WHITTLE_OUT_OF_CPU:
    case WHITTLE_OUT_OF_ROOM: /* an endless loop that prints or allocates */
        return (whittle_failure){ .kind = WHITTLE_FAILURE_HANG };
    case WHITTLE_OUT_OF_TIME:
        return (whittle_failure){ .kind = WHITTLE_FAILURE_STALL };
    default:
        return ending_failure(subject, seen);
    }
}

bool whittle_release_shows_alone(whittle_failure_kind kind)
{
    return kind == WHITTLE_FAILURE_NAN ||
           !(whittle_failure_in_results(kind) || whittle_failure_is_hang(kind));
}
