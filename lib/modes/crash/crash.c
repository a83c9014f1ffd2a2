/* A crash needs no probes: no source should make a tool do it. */
#include "modes/crash/crash.h"

#include "modes/crash/state.h"

static bool hang(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (!whittle_failure_is_hang(evidence->failure.kind))
        return false;
    verdict->cause = WHITTLE_CAUSE_COMPILER_BUG;
    whittle_verdict_say(verdict, "The tool does not finish the original within its limit.");
    return true;
}

static bool crash(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (!(evidence->features & WHITTLE_TOOL_CRASHES))
        return false;
    verdict->cause = WHITTLE_CAUSE_COMPILER_BUG;
    whittle_verdict_say(verdict, "The tool crashes, which no source should make it do.");
    return true;
}

static bool message(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    (void)evidence;
    whittle_verdict_say(verdict, "The output matches the given pattern, but shows no crash.");
    return true;
}

static const whittle_rule rules[] = {
    { .apply = hang }, { .apply = crash }, { .apply = message }, { 0 }
};

const whittle_mode whittle_crash_mode = {
    .name = "crash",
    .size = sizeof(whittle_crash),
    .start = whittle_crash_start,
    .observe = whittle_crash_observe,
    .prepare = whittle_crash_settle,
    .run = whittle_crash_run,
    .rules = rules,
    .describe = whittle_crash_describe,
    .conclude = whittle_crash_conclude,
};
