/* The pass of gcc that brings the failure in.
 *
 * gcc has no limit like LLVM's -opt-bisect-limit, so one is made of -fdisable-*: the first N passes
 * that only optimise are run, and no later one. */
#include "diagnose/filing/parts.h"

#include "base/bisect.h"
#include "base/pattern.h"
#include "toolchain/optimisation.h"

#include <string.h>

typedef struct search {
    whittle_subject *subject;
    bool wrong_code;
    whittle_strings switches; /* -fdisable-PASS, in the order in which the passes run */
} search;

static whittle_status list_passes(const whittle_filing *filing, search *self, whittle_error *error)
{
    whittle_arena *arena = self->subject->arena;
    const whittle_pattern *listed = whittle_pattern_of(arena, "^ +(\\w+-\\S+) +: +O");
    whittle_call asked = whittle_call_only(
        arena, &filing->failing.call, WHITTLE_ROLE_LEVEL | WHITTLE_ROLE_CODE | WHITTLE_ROLE_TOOL);
    whittle_outcome outcome;

    asked = whittle_call_append(arena, &asked, "-fno-lto -fdump-passes -S -o - -x c /dev/null");
    WHITTLE_TRY(whittle_filing_run(filing, self->subject->files, whittle_call_line(arena, &asked),
                                   &outcome, error));
    for (whittle_match match; whittle_pattern_next(arena, listed, &outcome.err, &match);)
        if (whittle_gcc_pass_is_optional(match.groups[1]))
            WHITTLE_PUSH(arena, &self->switches,
                         whittle_format(arena, "-fdisable-%.*s", WHITTLE_SHOW(match.groups[1])));

    /* What ifcvt leaves, only vect can take. */
    for (size_t i = 0; i + 1 < self->switches.count; i++) {
        const char **pair = &self->switches.items[i], *first = pair[0];
        if (whittle_ends_with(first, "-ifcvt") && whittle_ends_with(pair[1], "-vect")) {
            pair[0] = pair[1];
            pair[1] = first;
        }
    }
    return WHITTLE_OK;
}

static whittle_status ask_passes(void *context, size_t count, whittle_reply *reply,
                                 whittle_error *error)
{
    search *self = context;
    whittle_setup setup = { .override.add = { .items = self->switches.items + count,
                                              .count = self->switches.count - count } };
    whittle_observation seen;

    WHITTLE_TRY(whittle_subject_try(self->subject, &setup, &seen, error));

    /* Wrong code may go wrong in another way without the later passes. */
    bool wrong = seen.comparison == WHITTLE_SAME_FAILURE ||
                 (self->wrong_code && seen.comparison != WHITTLE_INCONCLUSIVE &&
                  !whittle_failure_in_build(seen.failure.kind));
    *reply = seen.comparison == WHITTLE_WORKS ? WHITTLE_REPLY_NO
             : wrong                          ? WHITTLE_REPLY_YES
                                              : WHITTLE_REPLY_STOP;
    return WHITTLE_OK;
}

whittle_status whittle_filing_find_gcc_pass(const whittle_filing *filing, whittle_finding *finding,
                                            whittle_error *error)
{
    search self = { .subject = filing->subject,
                    .wrong_code = whittle_filing_is_wrong_code(filing) };
    whittle_reply with_none = WHITTLE_REPLY_STOP;

    if (whittle_call_find(&filing->failing.call, "-fsyntax-only"))
        return WHITTLE_OK;
    WHITTLE_TRY(list_passes(filing, &self, error));
    if (self.switches.count > 0)
        WHITTLE_TRY(ask_passes(&self, 0, &with_none, error));
    if (with_none == WHITTLE_REPLY_YES)
        WHITTLE_PUSH(
            self.subject->arena, &finding->evidence,
            "The failure stays with all optional passes switched off by -fdisable-*, which "
            "points to folding, inlining, expansion or the target's own code.");
    if (with_none != WHITTLE_REPLY_NO)
        return WHITTLE_OK;

    whittle_bounds bounds = { .high = self.switches.count };
    WHITTLE_TRY(whittle_bisect(&bounds, ask_passes, &self, error));
    if (bounds.high != bounds.low + 1)
        return WHITTLE_OK;
    finding->pass = self.switches.items[bounds.low] + strlen("-fdisable-");
    WHITTLE_PUSH(self.subject->arena, &finding->evidence,
                 whittle_format(self.subject->arena,
                                "The failure comes in with the pass '%s': it is gone when "
                                "-fdisable-* switches off that and the later optional passes.",
                                finding->pass));
    return WHITTLE_OK;
}
