/* What the rules share. rules.c has their order. */
#ifndef WHITTLE_MODES_RELEASE_GROUNDS_H
#define WHITTLE_MODES_RELEASE_GROUNDS_H

#include "modes/release/probes/opinions.h"
#include "modes/release/probes/probes.h"

typedef bool whittle_rule_step(const whittle_evidence *evidence, whittle_verdict *verdict);

/* builds.c */
whittle_rule_step whittle_rule_no_compiler, whittle_rule_compiler_crash, whittle_rule_build_error,
    whittle_rule_setting, whittle_rule_mixed_setting, whittle_rule_floating_point,
    whittle_rule_sign_of_nan;
/* program.c */
whittle_rule_step whittle_rule_endless_loop, whittle_rule_cured_defect, whittle_rule_grave_defect,
    whittle_rule_garbage, whittle_rule_fortified, whittle_rule_mild_defect, whittle_rule_fault_site,
    whittle_rule_order, whittle_rule_warned_fault;
/* compiler.c */
whittle_rule_step whittle_rule_clean_program;

/* How every rule that applies ends. Adds what later probes have found: a place, a fix, a
 * workaround, other faults. Returns true. */
bool whittle_verdict_decide(const whittle_evidence *evidence, whittle_verdict *verdict,
                            whittle_cause cause);

/* " at FILE:LINE", or "". */
const char *whittle_verdict_at(const whittle_verdict *verdict, const char *location);

/* Whether the probe's defects are faults of the program beyond doubt. */
bool whittle_is_proof(const whittle_probe *probe);

/* Whether another compiler, of the failing one's family or not, gets the program wrong. */
bool whittle_others_stumble(const whittle_opinions *opinions);

/* The first defect that a checker has reported and that may be the cause; or NULL. */
const whittle_defect *whittle_open_defect(const whittle_evidence *evidence);

/* The first warning of certain undefined behaviour, or the first that a run bears out; or NULL. */
const whittle_defect *whittle_grave_warning(const whittle_evidence *evidence, bool witnessed);

#endif
