/* A run has one failure, the gravest that applies: the build, then how the program ended, then
 * what it printed. A candidate that moves from one to another has lost the original's. */
#include "modes/release/failure.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    int number;
    const char *message; /* the C library's, as make prints it */
} signals[] = {
    { SIGSEGV, "Segmentation fault" }, { SIGABRT, "Aborted" },
    { SIGBUS, "Bus error" },           { SIGFPE, "Floating point exception" },
    { SIGILL, "Illegal instruction" }, { SIGTRAP, "Trace/breakpoint trap" },
    { SIGALRM, "Alarm clock" },        { SIGPIPE, "Broken pipe" },
    { SIGSYS, "Bad system call" },
};

void whittle_failure_prepare(whittle_arena *arena, whittle_pair *pair)
{
    pair->crash_rules = whittle_signature_rules_new(arena);
    pair->build_error =
        whittle_pattern_of(arena, "undefined reference to|undefined symbol|multiple definition of|"
                                  "(?<=\\[)-Werror[=,][-\\w]+|(?<=error: )(?!.*\\[-Werror).*");
    pair->quoted_name = whittle_pattern_of(arena, "'[^']*'|\\d+");
    pair->make_failure = whittle_pattern_of(arena, "^g?make.*?: \\*\\*\\* \\[.*\\] (.*)");
}

static whittle_failure build_failure(const whittle_session *session, const whittle_run *run)
{
    const whittle_pair *pair = session->pair;
    whittle_failure failure = { WHITTLE_FAILURE_BUILD_ERROR, .crash.text = "" };
    whittle_match match;

    if (run->outcome.ending == WHITTLE_OUT_OF_CPU)
        failure.kind = WHITTLE_FAILURE_BUILD_HANG;
    else if (whittle_signature_extract(session->arena, pair->crash_rules, &run->outcome,
                                       &failure.crash))
        failure.kind = WHITTLE_FAILURE_BUILD_CRASH;
    else if (whittle_pattern_find(session->arena, pair->build_error, run->err, &match) ||
             whittle_pattern_find(session->arena, pair->build_error, run->out, &match))
        failure.crash.text =
            whittle_pattern_replace(session->arena, pair->quoted_name, match.groups[0], "*").bytes;
    else
        failure.crash.text = "";
    return failure;
}

/* A shell turns a signal into a status, and make turns either into 2. */
static whittle_failure ending_failure(const whittle_session *session, const whittle_run *run)
{
    whittle_failure failure = { WHITTLE_FAILURE_STATUS, run->outcome.code };
    const char *said = "";
    whittle_match match;

    if (run->outcome.ending == WHITTLE_SIGNALLED)
        return (whittle_failure){ WHITTLE_FAILURE_SIGNAL, run->outcome.code };
    if (whittle_pattern_find(session->arena, session->pair->make_failure, run->err, &match))
        said = whittle_text_copy(session->arena, match.groups[1]).bytes;
    if (whittle_starts_with(said, "Error "))
        failure.code = atoi(said + strlen("Error "));

    for (size_t i = 0; i < WHITTLE_COUNT(signals); i++)
        if (failure.code == 128 + signals[i].number ||
            whittle_starts_with(said, signals[i].message))
            return (whittle_failure){ WHITTLE_FAILURE_SIGNAL, signals[i].number };
    return failure;
}

static whittle_failure_kind output_failure(const whittle_session *session, const whittle_run *run)
{
    const whittle_pair *pair = session->pair;
    const whittle_run *expected = &session->expected, *again = &session->again;

    if (whittle_outputs_differ(session->arena, &pair->leeway, expected->out, again->out, run->out,
                               NULL)) {
        if (whittle_output_has_nan(run->out) && !whittle_output_has_nan(expected->out))
            return WHITTLE_FAILURE_NAN;
        if (whittle_output_has_infinity(run->out) && !whittle_output_has_infinity(expected->out))
            return WHITTLE_FAILURE_INFINITY;
        return WHITTLE_FAILURE_OUTPUT;
    }

    /* Standard error is often a log that only one side keeps, so it counts only when it is all
     * that is wrong. Without a program to mark where they end, it holds the build's warnings. */
    bool counts = pair->runs_program && (pair->failure.kind == WHITTLE_FAILURE_NONE ||
                                         pair->failure.kind == WHITTLE_FAILURE_MESSAGES);
    return counts && whittle_outputs_differ(session->arena, &pair->leeway, expected->err,
                                            again->err, run->err, NULL)
               ? WHITTLE_FAILURE_MESSAGES
               : WHITTLE_FAILURE_NONE;
}

whittle_failure whittle_failure_of(const whittle_session *session, const whittle_run *run)
{
    if (whittle_run_succeeded(run))
        return (whittle_failure){ output_failure(session, run) };

    if (!run->program) {
        /* The line may run its program in a way that cannot be seen, as `tcc -run` does. */
        whittle_failure failure = build_failure(session, run);
        if (session->pair->runs_program || failure.kind != WHITTLE_FAILURE_BUILD_ERROR ||
            *failure.crash.text)
            return failure;
    }

    switch (run->outcome.ending) {
    case WHITTLE_OUT_OF_CPU:
    case WHITTLE_OUT_OF_ROOM: /* an endless loop that prints or allocates */
        return (whittle_failure){ WHITTLE_FAILURE_HANG };
    case WHITTLE_OUT_OF_TIME:
        return (whittle_failure){ WHITTLE_FAILURE_STALL };
    default:
        return ending_failure(session, run);
    }
}

bool whittle_failure_in_build(const whittle_failure *failure)
{
    return failure->kind >= WHITTLE_FAILURE_BUILD_CRASH &&
           failure->kind <= WHITTLE_FAILURE_BUILD_ERROR;
}

whittle_behaviour whittle_behaviour_of(const whittle_session *session, const whittle_run *run)
{
    const whittle_failure *original = &session->pair->failure;
    whittle_failure failure = whittle_failure_of(session, run);
    bool in_build = whittle_failure_in_build(&failure);

    if (session->timed_out)
        return WHITTLE_UNBUILT;
    if (failure.kind == WHITTLE_FAILURE_NONE)
        return run->program || !session->pair->runs_program ? WHITTLE_AGREES : WHITTLE_UNBUILT;
    if (failure.kind == original->kind && failure.code == original->code &&
        (!in_build || strcmp(failure.crash.text, original->crash.text) == 0))
        return WHITTLE_FAILS;
    if (in_build)
        return WHITTLE_UNBUILT;
    return failure.kind == WHITTLE_FAILURE_OUTPUT ? WHITTLE_DIFFERS : WHITTLE_BREAKS;
}

static const struct {
    const char *name, *phrase;
} kinds[] = {
    [WHITTLE_FAILURE_NONE] = { "none", "works" },
    [WHITTLE_FAILURE_BUILD_CRASH] = { "build-crash", "crashes the compiler" },
    [WHITTLE_FAILURE_BUILD_HANG] = { "build-hang", "hangs the compiler" },
    [WHITTLE_FAILURE_BUILD_ERROR] = { "build-error", "does not build" },
    [WHITTLE_FAILURE_HANG] = { "hang", "hangs" },
    [WHITTLE_FAILURE_STALL] = { "hang", "hangs without using the processor" },
    [WHITTLE_FAILURE_SIGNAL] = { "signal", "dies of" },
    [WHITTLE_FAILURE_STATUS] = { "status", "exits with status" },
    [WHITTLE_FAILURE_NAN] = { "nan", "prints NaN" },
    [WHITTLE_FAILURE_INFINITY] = { "infinity", "prints infinity" },
    [WHITTLE_FAILURE_OUTPUT] = { "output", "prints different output" },
    [WHITTLE_FAILURE_MESSAGES] = { "output", "prints different output on standard error" },
};

const char *whittle_pair_failure_name(const whittle_failure *failure)
{
    return kinds[failure->kind].name;
}

const char *whittle_pair_failure_describe(whittle_arena *arena, const whittle_failure *failure)
{
    const char *phrase = kinds[failure->kind].phrase;

    if (failure->kind == WHITTLE_FAILURE_SIGNAL)
        return whittle_format(arena, "%s %s", phrase, whittle_signal_name(arena, failure->code));
    if (failure->code != 0)
        return whittle_format(arena, "%s %d", phrase, failure->code);
    if (failure->crash.text && *failure->crash.text)
        return whittle_format(arena, "%s: %s", phrase, failure->crash.text);
    return phrase;
}
