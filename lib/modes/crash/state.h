/* What the files of the crash oracle share. */
#ifndef WHITTLE_MODES_CRASH_STATE_H
#define WHITTLE_MODES_CRASH_STATE_H

#include "base/pattern.h"
#include "diagnose/settings.h"
#include "modes/crash/other_crashes.h"
#include "toolchain/flags.h"
#include "toolchain/signature.h"

typedef enum whittle_crash_kind {
    WHITTLE_CRASH_SIGNATURE,
    WHITTLE_CRASH_MATCH,
    WHITTLE_CRASH_SPINS, /* uses CPU time or memory without end */
    WHITTLE_CRASH_BLOCKS /* waits for ever */
} whittle_crash_kind;

/* Constant while candidates are judged, but for `others`. */
typedef struct whittle_crash {
    whittle_oracle oracle;
    whittle_arena *arena;
    whittle_runner *runner;
    whittle_oracle_settings settings;
    const whittle_input *input;

    whittle_strings assignments; /* NAME=VALUE words before the user's command */
    whittle_strings typed;       /* under an overlay, what runs in place of `given`; or empty */
    whittle_strings given;       /* the command, mapped */
    whittle_strings call;        /* the cheapest form of it that fails alike */
    bool direct;                 /* no `sh -c`, so its flags can be varied */
    whittle_compiler compiler;

    whittle_crash_kind kind;
    const whittle_signature_rules *rules;
    const whittle_pattern *match;
    whittle_signature signature;
    bool coarse; /* the frames change from run to run, and are not compared */

    double patience;   /* seconds after which the original counts as hanging */
    double hang_limit; /* the same for a candidate */
    double seconds;    /* that the original takes */
    whittle_other_crashes *others;
} whittle_crash;

static inline bool whittle_crash_hangs(const whittle_crash *crash)
{
    return crash->kind == WHITTLE_CRASH_SPINS || crash->kind == WHITTLE_CRASH_BLOCKS;
}

/* The command for a call. For a hang, `limit` is the time that counts as one. Otherwise it is an
 * ordinary time limit, and 0 means none. */
whittle_command whittle_crash_command(whittle_arena *arena, const whittle_crash *crash,
                                      const whittle_strings *call, double limit);

/* `seen->text` is NULL unless the command crashed, in this way or another. */
whittle_call_result whittle_crash_classify(whittle_arena *arena, const whittle_crash *crash,
                                           const whittle_outcome *outcome, whittle_signature *seen);

/* Whether a command that ran out of time was waiting, rather than working. */
bool whittle_crash_was_idle(const whittle_outcome *outcome);

/* Runs a call in a slot of its own, with a limit that suits the failure. */
whittle_status whittle_crash_try(const whittle_crash *crash, whittle_arena *arena,
                                 const whittle_fileset *files, const whittle_strings *call,
                                 whittle_outcome *outcome, whittle_error *error);

/* The call as a line for the shell. */
const char *whittle_crash_line(whittle_arena *arena, const whittle_crash *crash,
                               const whittle_strings *call);

/* How much longer than `hang_limit` a checkpoint has to hang. */
enum {
    WHITTLE_CRASH_AUDIT_FACTOR = 4
};

whittle_status whittle_crash_judge(whittle_oracle *oracle, whittle_trial *trial,
                                   whittle_error *error);
whittle_status whittle_crash_audit(whittle_oracle *oracle, whittle_trial *trial,
                                   whittle_error *error);
whittle_status whittle_crash_diagnose(whittle_oracle *oracle, whittle_finding *finding,
                                      whittle_error *error);
whittle_status whittle_crash_conclude(whittle_oracle *oracle, const whittle_fileset *result,
                                      whittle_finding *finding, whittle_error *error);

#endif
