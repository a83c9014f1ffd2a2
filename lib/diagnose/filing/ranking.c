/* Puts first the workaround that is closest to the pass at fault. */
#include "diagnose/filing/parts.h"

#include "toolchain/optimisation.h"

static whittle_strings flags_against(const whittle_filing *filing, const whittle_finding *finding)
{
    whittle_arena *arena = filing->subject->arena;

    return finding->tracker == WHITTLE_TRACKER_LLVM
               ? whittle_clang_switches(arena, finding->pass)
               : whittle_gcc_switches_against(arena, whittle_filing_gcc_pass(filing, finding));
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
    whittle_strings flags = finding->pass ? flags_against(filing, finding) : (whittle_strings){ 0 };
    whittle_strings ranked = { 0 };

    for (size_t i = 0; i < flags.count && !ranked.count; i++) {
        WHITTLE_TRY(try_flag(filing, flags.items[i], finding, error));
        if (whittle_strings_contain(&finding->workarounds, flags.items[i]))
            WHITTLE_PUSH(arena, &ranked, flags.items[i]);
    }
    for (int distance = 0; distance <= WHITTLE_FARTHEST_SWITCH; distance++)
        WHITTLE_EACH (flag, &finding->workarounds)
            if (whittle_switch_distance(whittle_text_of(*flag)) == distance)
                whittle_strings_add_once(arena, &ranked, *flag);
    finding->workarounds = ranked;
    return WHITTLE_OK;
}
