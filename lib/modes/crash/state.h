/* What the files of this mode share. It has one side: the command that crashes. */
#ifndef WHITTLE_MODES_CRASH_STATE_H
#define WHITTLE_MODES_CRASH_STATE_H

#include "base/pattern.h"
#include "diagnose/mode.h"
#include "modes/crash/other_crashes.h"
#include "toolchain/compiler.h"

/* A subject's `commands`. */
typedef struct whittle_tool_call {
    whittle_call call;     /* relative to the root */
    const char *line;      /* if the call cannot be varied, such as `sh -c LINE`: what to show */
    whittle_strings typed; /* under an overlay, what runs in its place; or empty */
} whittle_tool_call;

/* Constant while candidates are judged, but for `others`. */
typedef struct whittle_crash {
    whittle_diagnosis diagnosis;

    whittle_strings assignments; /* NAME=VALUE words before the user's command */
    whittle_tool_call given;
    whittle_tool_call cheapest; /* the form of it that ends soonest, and fails alike */
    whittle_compiler compiler;

    const whittle_pattern *match;
    whittle_signature signature; /* of the original. Its text is NULL if that is no crash */
    bool coarse;                 /* the frames change from run to run, and are not compared */

    whittle_other_crashes *others;
} whittle_crash;

static inline const whittle_crash *whittle_crash_of(const whittle_subject *subject)
{
    return (const whittle_crash *)subject->diagnosis;
}

/* The command for a setup, with a limit that suits the failure. */
whittle_command whittle_crash_command(const whittle_subject *subject, const whittle_setup *setup);

/* The call as a line for the shell. */
const char *whittle_crash_line(whittle_arena *arena, const whittle_crash *crash,
                               const whittle_tool_call *tool);

/* Runs another call on the subject's files. */
whittle_status whittle_crash_try(const whittle_subject *subject, const whittle_tool_call *tool,
                                 whittle_observation *out, whittle_error *error);

/* The parts of whittle_mode, from run.c, observe.c and conclude.c. The `details` of an observation
 * are the whittle_signature of whatever crashed. */
whittle_status whittle_crash_run(whittle_subject *subject, const whittle_setup *setup,
                                 whittle_observation *out, whittle_error *error);
whittle_status whittle_crash_start(whittle_diagnosis *diagnosis, whittle_error *error);
whittle_status whittle_crash_observe(whittle_diagnosis *diagnosis, whittle_triage *out,
                                     whittle_error *error);
whittle_status whittle_crash_settle(whittle_diagnosis *diagnosis, whittle_error *error);
whittle_status whittle_crash_describe(whittle_subject *original, whittle_finding *finding,
                                      whittle_error *error);
whittle_status whittle_crash_conclude(whittle_subject *result, whittle_finding *finding,
                                      whittle_error *error);

#endif
