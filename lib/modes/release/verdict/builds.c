/* Rules for builds that fail, or that differ in what they ask of the compiler. */
#include "modes/release/verdict/grounds.h"

#include "base/shell.h"

bool whittle_rule_no_compiler(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (!(evidence->features & WHITTLE_NO_COMPILER))
        return false;
    whittle_verdict_say(verdict,
                        "The commands call no compiler that whittle can see, so nothing was "
                        "probed, and nothing keeps the cause during reduction.");
    return true;
}

bool whittle_rule_compiler_crash(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (evidence->failure.kind != WHITTLE_FAILURE_BUILD_CRASH &&
        evidence->failure.kind != WHITTLE_FAILURE_BUILD_HANG)
        return false;
    whittle_verdict_say(verdict, "A compiler has to finish without a crash, whatever its input.");
    return whittle_verdict_decide(evidence, verdict, WHITTLE_CAUSE_COMPILER_BUG);
}

bool whittle_rule_setting(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    const whittle_probe *trigger =
        whittle_probe_with(evidence, WHITTLE_TOPIC_SETTING, WHITTLE_PROBE_FOUND);

    /* Those checks change nothing in a correct program. */
    if (!trigger || (evidence->features & WHITTLE_FORTIFY_ABORT))
        return false;
    verdict->basis = whittle_probe_ran(evidence, WHITTLE_TOPIC_SETTING_CURE);
    verdict->location = trigger->location;
    whittle_verdict_say(verdict,
                        "The two builds do not compile the same program: with %s and no other "
                        "change, the %s build fails in the same way.",
                        whittle_shell_join(verdict->arena, &trigger->setup.override.add),
                        evidence->side_names[WHITTLE_WORKING]);
    if (trigger->meaning)
        whittle_verdict_say(verdict, "%s", trigger->meaning);
    return whittle_verdict_decide(evidence, verdict, WHITTLE_CAUSE_CONFIGURATION);
}

static bool cite_cure(const whittle_evidence *evidence, int topic, whittle_verdict *verdict)
{
    const whittle_probe *cure = verdict->basis =
        whittle_probe_with(evidence, topic, WHITTLE_PROBE_CURES);

    if (!cure)
        return false;
    whittle_verdict_say(verdict, "%s cures the failure. %s", cure->name, cure->meaning);
    verdict->location = cure->location;
    return true;
}

bool whittle_rule_mixed_setting(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    return cite_cure(evidence, WHITTLE_TOPIC_MIXED_SETTING, verdict) &&
           whittle_verdict_decide(evidence, verdict, WHITTLE_CAUSE_CONFIGURATION);
}

bool whittle_rule_build_error(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (evidence->failure.kind != WHITTLE_FAILURE_BUILD_ERROR)
        return false;
    if (cite_cure(evidence, WHITTLE_TOPIC_WERROR, verdict))
        return whittle_verdict_decide(evidence, verdict, WHITTLE_CAUSE_CONFIGURATION);
    if (cite_cure(evidence, WHITTLE_TOPIC_INLINE, verdict))
        return whittle_verdict_decide(evidence, verdict, WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR);
    whittle_verdict_say(verdict, "No difference in macros or warnings explains the error.");
    return true;
}

bool whittle_rule_floating_point(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    return cite_cure(evidence, WHITTLE_TOPIC_FLOATING_POINT, verdict) &&
           whittle_verdict_decide(evidence, verdict, WHITTLE_CAUSE_FLOATING_POINT);
}

bool whittle_rule_sign_of_nan(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (!(evidence->features & WHITTLE_SIGN_OF_NAN))
        return false;
    whittle_verdict_say(verdict, "The outputs differ only in the sign of a NaN, which IEEE 754 "
                                 "leaves open for arithmetic.");
    return whittle_verdict_decide(evidence, verdict, WHITTLE_CAUSE_FLOATING_POINT);
}
