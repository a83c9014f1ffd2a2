#include "diagnose/observation.h"

#include <string.h>

static const struct {
    const char *name, *phrase;
} kinds[] = {
    [WHITTLE_FAILURE_NONE] = { "none", "works" },
    [WHITTLE_FAILURE_BUILD_CRASH] = { "build-crash", "crashes the compiler" },
    [WHITTLE_FAILURE_BUILD_HANG] = { "build-hang", "hangs the compiler" },
    [WHITTLE_FAILURE_BUILD_ERROR] = { "build-error", "does not build" },
    [WHITTLE_FAILURE_HANG] = { "hang", "hangs" },
    [WHITTLE_FAILURE_STALL] = { "hang", "hangs without using the processor" },
    [WHITTLE_FAILURE_CRASH] = { "crash", "crashes" },
    [WHITTLE_FAILURE_SIGNAL] = { "signal", "dies" },
    [WHITTLE_FAILURE_STATUS] = { "status", "exits with status" },
    [WHITTLE_FAILURE_MESSAGE] = { "message", "prints the message" },
    [WHITTLE_FAILURE_FAULT] = { "fault", "has a fault" },
    [WHITTLE_FAILURE_NAN] = { "nan", "prints NaN" },
    [WHITTLE_FAILURE_INFINITY] = { "infinity", "prints infinity" },
    [WHITTLE_FAILURE_OUTPUT] = { "output", "prints different output" },
    [WHITTLE_FAILURE_STDERR] = { "output", "prints different output on standard error" },
};

static const char *text_of(const whittle_failure *failure)
{
    return failure->signature.text ? failure->signature.text : "";
}

whittle_comparison whittle_observation_compare(const whittle_observation *seen,
                                               const whittle_failure *original)
{
    const whittle_failure *failure = &seen->failure;

    if (seen->obstacle)
        return WHITTLE_INCONCLUSIVE;
    if (failure->kind == WHITTLE_FAILURE_NONE)
        return WHITTLE_WORKS;
    if (failure->kind == original->kind && failure->code == original->code &&
        strcmp(text_of(failure), text_of(original)) == 0)
        return WHITTLE_SAME_FAILURE;
    if (whittle_failure_in_build(failure->kind))
        return WHITTLE_INCONCLUSIVE;
    return failure->kind == WHITTLE_FAILURE_OUTPUT ? WHITTLE_OTHER_OUTPUT : WHITTLE_OTHER_FAILURE;
}

const char *whittle_failure_name(whittle_failure_kind kind)
{
    return kinds[kind].name;
}

const char *whittle_failure_describe(whittle_arena *arena, const whittle_failure *failure)
{
    const char *phrase = kinds[failure->kind].phrase;

    if (failure->kind == WHITTLE_FAILURE_SIGNAL && failure->code != 0)
        return whittle_format(arena, "%s of %s", phrase, whittle_signal_name(arena, failure->code));
    if (failure->code != 0)
        return whittle_format(arena, "%s %d", phrase, failure->code);
    return *text_of(failure) ? whittle_format(arena, "%s: %s", phrase, text_of(failure)) : phrase;
}

void whittle_tally_add(whittle_tally *tally, const whittle_observation *seen)
{
    unsigned runs = WHITTLE_MAX(seen->runs_alike, 1);

    tally->runs += runs;
    tally->failures += seen->comparison == WHITTLE_SAME_FAILURE ? runs : 0;
    tally->passes += seen->comparison == WHITTLE_WORKS ? runs : 0;
    tally->seconds += seen->outcome.seconds;
}
