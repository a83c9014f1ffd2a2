#include "toolchain/optimisation.h"

#include "base/pattern.h"
#include "base/wordlist.h"

#include <string.h>

/* These are listed among the optimisations, but change what the program means or how it is
 * called. */
static const char not_passes[] =
    "math|trapping|signed-zeros|rounding|exceptions|short-|pack-struct|unwind|^-fcx-|^-fsingle-|"
    "^-fwrapv|^-ftrapv|^-frtti|threadsafe|^-ffp-|^-fstack-|^-fbit-tests";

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

/* Here `passes` is a pattern. Those that say most about a fault come first. */
static const struct optimisation llvm_passes[] = {
    { "(?i)loop-?vectorize", "-fno-vectorize" },
    { "(?i)slp", "-fno-slp-vectorize" },
    { "(?i)unroll", "-fno-unroll-loops" },
    { NULL, "-fno-jump-tables" },
    { "(?i)tailcall", "-fno-optimize-sibling-calls" },
    { "(?i)loop-?idiom", "-fno-builtin" },
    { "(?i)^inline", "-fno-inline" },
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

int whittle_switch_distance(whittle_text flag)
{
    static const char *const enablers[] = { "inlin",        "-ipa-",
                                            "guess-branch", "tree-loop-optimize",
                                            "tree-ch",      "strict-" };
    if (whittle_text_contains(flag, "-O"))
        return WHITTLE_FARTHEST_SWITCH;
    for (size_t i = 0; i < WHITTLE_COUNT(enablers); i++)
        if (whittle_text_contains(flag, enablers[i]))
            return 2;
    return !whittle_text_contains(flag, "vectorize");
}

whittle_strings whittle_gcc_switches(whittle_arena *arena, whittle_text help)
{
    const whittle_pattern *enabled = whittle_pattern_of(arena, "^ +(-f([\\w-]+))\\s+\\[enabled\\]");
    const whittle_pattern *excluded = whittle_pattern_of(arena, not_passes);
    whittle_strings switches = { 0 };

    for (int rank = 0; rank < WHITTLE_FARTHEST_SWITCH; rank++) {
        whittle_text rest = help;
        for (whittle_match match; whittle_pattern_next(arena, enabled, &rest, &match);)
            if (whittle_switch_distance(match.groups[1]) == rank &&
                !whittle_pattern_find(arena, excluded, match.groups[1], NULL))
                WHITTLE_PUSH(arena, &switches,
                             whittle_format(arena, "-fno-%.*s", WHITTLE_SHOW(match.groups[2])));
    }
    return switches;
}

bool whittle_gcc_pass_is_optional(whittle_text pass)
{
    return gcc_optimisation(pass) != NULL;
}

whittle_strings whittle_gcc_switches_against(whittle_arena *arena, const char *pass)
{
    const struct optimisation *known = gcc_optimisation(whittle_text_of(pass));
    whittle_strings switches = { 0 };

    if (known && known->flag)
        WHITTLE_PUSH(arena, &switches, known->flag);
    if (known)
        WHITTLE_PUSH(arena, &switches, whittle_format(arena, "-fdisable-%s", pass));
    return switches;
}

whittle_strings whittle_clang_switches(whittle_arena *arena, const char *pass)
{
    whittle_strings switches = { 0 };

    for (size_t i = 0; i < WHITTLE_COUNT(llvm_passes); i++) {
        const char *names = llvm_passes[i].passes;
        if (!pass || (names && whittle_pattern_find(arena, whittle_pattern_of(arena, names),
                                                    whittle_text_of(pass), NULL)))
            WHITTLE_PUSH(arena, &switches, llvm_passes[i].flag);
    }
    return switches;
}
