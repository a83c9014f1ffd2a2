/* The pass of gcc that brings the failure in, and the workaround that is closest to a pass.
 *
 * gcc has no limit like LLVM's -opt-bisect-limit, so one is made of -fdisable-*: the first N passes
 * that only optimise are run, and no later one. */
#include "diagnose/filing/parts.h"

#include "base/bisect.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "base/wordlist.h"

#include <string.h>

/* The passes that gcc can do without, by their names less the number, and the option for each. */
static const struct optimisation {
    const char *passes, *flag;
} gcc_passes[] = {
    { "tree-vect tree-ifcvt tree-ch_vect", "-fno-tree-loop-vectorize" },
    { "tree-slp", "-fno-tree-slp-vectorize" },
    { "tree-vrp tree-evrp", "-fno-tree-vrp" },
    { "tree-dom tree-uncprop", "-fno-tree-dominator-opts" },
    { "tree-sra tree-esra", "-fno-tree-sra" },
    { "tree-ccp", "-fno-tree-ccp" },
    { "tree-forwprop", "-fno-tree-forwprop" },
    { "tree-fre", "-fno-tree-fre" },
    { "tree-pre", "-fno-tree-pre" },
    { "tree-dse", "-fno-tree-dse" },
    { "tree-dce tree-cddce", "-fno-tree-dce" },
    { "tree-phiopt", "-fno-ssa-phiopt" },
    { "tree-backprop", "-fno-ssa-backprop" },
    { "tree-phiprop", "-fno-tree-phiprop" },
    { "tree-thread tree-ethread tree-threadfull tree-vrp-thread", "-fno-thread-jumps" },
    { "tree-tailr tree-tailc", "-fno-optimize-sibling-calls" },
    { "tree-switchconv", "-fno-tree-switch-conversion" },
    { "tree-fnsplit", "-fno-partial-inlining" },
    { "tree-einline", "-fno-early-inlining" },
    { "tree-cselim", "-fno-tree-cselim" },
    { "tree-copyprop", "-fno-tree-copy-prop" },
    { "tree-ch", "-fno-tree-ch" },
    { "tree-reassoc", "-fno-tree-reassoc" },
    { "tree-lim", "-fno-tree-loop-im" },
    { "tree-sink", "-fno-tree-sink" },
    { "tree-unswitch", "-fno-unswitch-loops" },
    { "tree-sccp", "-fno-tree-scev-cprop" },
    { "tree-lsplit", "-fno-split-loops" },
    { "tree-lversion", "-fno-version-loops-for-strides" },
    { "tree-unrolljam", "-fno-loop-unroll-and-jam" },
    { "tree-ivcanon", "-fno-tree-loop-ivcanon" },
    { "tree-ldist", "-fno-tree-loop-distribute-patterns" },
    { "tree-linterchange", "-fno-loop-interchange" },
    { "tree-pcom", "-fno-predictive-commoning" },
    { "tree-ivopts", "-fno-ivopts" },
    { "tree-slsr", "-fno-tree-slsr" },
    { "tree-split-paths", "-fno-split-paths" },
    { "tree-tracer", "-fno-tracer" },
    { "tree-strlen", "-fno-optimize-strlen" },
    { "tree-store-merging", "-fno-store-merging" },
    { "tree-isolate-paths", "-fno-isolate-erroneous-paths-dereference" },
    { "tree-bswap tree-widening_mul", "-fno-expensive-optimizations" },
    { "tree-local-pure-const ipa-pure-const", "-fno-ipa-pure-const" },
    { "tree-modref ipa-modref", "-fno-ipa-modref" },
    { "ipa-cp", "-fno-ipa-cp" },
    { "ipa-sra", "-fno-ipa-sra" },
    { "ipa-icf", "-fno-ipa-icf" },
    { "ipa-devirt", "-fno-devirtualize" },
    { "ipa-static-var", "-fno-ipa-reference" },
    { "rtl-fwprop", "-fno-forward-propagate" },
    { "rtl-cprop rtl-pre rtl-hoist", "-fno-gcse" },
    { "rtl-ce", "-fno-if-conversion" },
    { "rtl-loop2_invariant", "-fno-move-loop-invariants" },
    { "rtl-loop2_unroll", "-fno-unroll-loops" },
    { "rtl-dse", "-fno-dse" },
    { "rtl-ud_dce rtl-rtl_dce", "-fno-dce" },
    { "rtl-ext_dce", "-fno-ext-dce" },
    { "rtl-late_combine", "-fno-late-combine-instructions" },
    { "rtl-stv", "-mno-stv" },
    { "rtl-sched", "-fno-schedule-insns2" },
    { "rtl-ree", "-fno-ree" },
    { "rtl-cmpelim", "-fno-compare-elim" },
    { "rtl-peephole", "-fno-peephole2" },
    { "rtl-cprop_hardreg", "-fno-cprop-registers" },
    { "rtl-rnreg", "-fno-rename-registers" },
    { "rtl-bbro", "-fno-reorder-blocks" },
    { "rtl-subreg", "-fno-split-wide-types" },
    { "tree-cunroll tree-cunrolli tree-mergephi tree-ifcombine tree-iftoswitch tree-cdce "
      "tree-sincos tree-powcab tree-recip tree-retslot tree-nrv tree-stdarg tree-sccopy tree-fab "
      "rtl-cse rtl-cse_local rtl-combine rtl-postreload rtl-gcse rtl-web rtl-store_motion "
      "rtl-loop2_doloop rtl-auto_inc_dec rtl-fold_mem_offsets",
      NULL },
};

/* Here `passes` is a pattern. */
static const struct optimisation llvm_passes[] = {
    { "(?i)slp", "-fno-slp-vectorize" },
    { "(?i)loop-?vectorize", "-fno-vectorize" },
    { "(?i)unroll", "-fno-unroll-loops" },
    { "(?i)^inline", "-fno-inline" },
    { "(?i)tailcall", "-fno-optimize-sibling-calls" },
    { "(?i)loop-?idiom", "-fno-builtin" },
};

static const struct optimisation *gcc_optimisation(whittle_text pass)
{
    while (pass.size && strchr("0123456789", pass.bytes[pass.size - 1]))
        pass.size--;
    for (size_t i = 0; i < WHITTLE_COUNT(gcc_passes); i++)
        if (whittle_wordlist_has(gcc_passes[i].passes, pass))
            return &gcc_passes[i];
    return NULL;
}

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
        if (gcc_optimisation(match.groups[1]))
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

/* The options that switch the pass off, those that are meant for users first. */
static whittle_strings flags_against(whittle_arena *arena, const whittle_finding *finding)
{
    static const char *const kinds[][2] = { { "GIMPLE", "tree" },
                                            { "RTL", "rtl" },
                                            { "IPA", "ipa" } };
    const char *pass = finding->pass;
    whittle_strings flags = { 0 };

    if (finding->tracker == WHITTLE_TRACKER_LLVM) {
        for (size_t i = 0; i < WHITTLE_COUNT(llvm_passes); i++)
            if (whittle_pattern_find(arena, whittle_pattern_of(arena, llvm_passes[i].passes),
                                     whittle_text_of(pass), NULL))
                WHITTLE_PUSH(arena, &flags, llvm_passes[i].flag);
        return flags;
    }
    for (size_t i = 0; i < WHITTLE_COUNT(kinds); i++)
        if (whittle_text_contains(finding->backtrace,
                                  whittle_format(arena, "during %s pass", kinds[i][0])))
            pass = whittle_format(arena, "%s-%s", kinds[i][1], finding->pass);
    const struct optimisation *known = gcc_optimisation(whittle_text_of(pass));
    if (known && known->flag)
        WHITTLE_PUSH(arena, &flags, known->flag);
    if (known)
        WHITTLE_PUSH(arena, &flags, whittle_format(arena, "-fdisable-%s", pass));
    return flags;
}

static whittle_status try_flag(const whittle_filing *filing, const char *flag,
                               whittle_finding *finding, whittle_error *error)
{
    whittle_probe probe = { .name = flag,
                            .question = WHITTLE_ASK_CURE,
                            .setup =
                                whittle_setup_of(filing->subject->arena, WHITTLE_FAILING, flag),
                            .workaround = true };
    whittle_observation seen = { 0 };

    if (!whittle_finding_lists(finding, flag))
        WHITTLE_TRY(whittle_subject_try(filing->subject, &probe.setup, &seen, error));
    return seen.comparison == WHITTLE_WORKS
               ? whittle_workaround_verify(filing->subject, filing->given, &probe, finding, error)
               : WHITTLE_OK;
}

whittle_status whittle_filing_rank_workarounds(const whittle_filing *filing,
                                               whittle_finding *finding, whittle_error *error)
{
    whittle_arena *arena = filing->subject->arena;
    whittle_strings flags = finding->pass ? flags_against(arena, finding) : (whittle_strings){ 0 };
    whittle_strings ranked = { 0 };

    for (size_t i = 0; i < flags.count && !ranked.count; i++) {
        WHITTLE_TRY(try_flag(filing, flags.items[i], finding, error));
        if (whittle_strings_contain(&finding->workarounds, flags.items[i]))
            WHITTLE_PUSH(arena, &ranked, flags.items[i]);
    }
    for (int distance = 0; distance <= WHITTLE_FARTHEST_WORKAROUND; distance++)
        WHITTLE_EACH (flag, &finding->workarounds)
            if (whittle_workaround_distance(whittle_text_of(*flag)) == distance)
                whittle_strings_add_once(arena, &ranked, *flag);
    finding->workarounds = ranked;
    return WHITTLE_OK;
}
