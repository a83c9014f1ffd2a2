/* A kernel that runs wrongly is blamed on the compiler only if every check ran clean and Oclgrind
 * takes the working side. */
#include "modes/kernel/verdict/rules.h"

#include "modes/kernel/device/oclgrind.h"
#include "modes/kernel/verdict/latitude.h"

static bool cures(const whittle_evidence *evidence, int topic)
{
    return whittle_probe_with(evidence, topic, WHITTLE_PROBE_CURES) != NULL;
}

static bool needs_relaxed_math(const whittle_evidence *evidence)
{
    return (evidence->features & WHITTLE_CL_FLOATS) &&
           (cures(evidence, WHITTLE_CL_MATH) || cures(evidence, WHITTLE_CL_STRICT_MATH));
}

static bool decide(whittle_verdict *verdict, whittle_cause cause, const char *sentence)
{
    verdict->cause = cause;
    whittle_verdict_say(verdict, "%s", sentence);
    return true;
}

static bool build_dies(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    whittle_failure_kind kind = evidence->failure.kind;
    return (kind == WHITTLE_FAILURE_BUILD_CRASH || kind == WHITTLE_FAILURE_BUILD_HANG) &&
           decide(verdict, WHITTLE_CAUSE_COMPILER_BUG,
                  "A driver must not crash or hang in a build, whatever the source says.");
}

static bool build_fails(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (evidence->failure.kind != WHITTLE_FAILURE_BUILD_ERROR)
        return false;
    if (cures(evidence, WHITTLE_CL_CONFIGURATION))
        return decide(verdict, WHITTLE_CAUSE_CONFIGURATION,
                      "The build works with the other side's macros, standard and warnings.");
    if (!(evidence->features & (WHITTLE_CL_ONE_SIDED | WHITTLE_CL_TWO_DEVICES)))
        return decide(verdict, WHITTLE_CAUSE_COMPILER_BUG,
                      "The same driver builds the same source with other options.");
    return decide(verdict, WHITTLE_CAUSE_UNKNOWN,
                  "Another compiler accepts the source, but it may use an extension or a feature "
                  "that this device lacks.");
}

static bool has_defect(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    const whittle_probe *probe =
        whittle_probe_with(evidence, WHITTLE_CL_SIMULATION, WHITTLE_PROBE_FOUND);
    const whittle_defect *first = probe ? whittle_oclgrind_proof(&probe->seen) : NULL;
    if (!first)
        return false;
    if (evidence->features & WHITTLE_CL_UNPROVEN)
        return decide(verdict, WHITTLE_CAUSE_UNKNOWN,
                      whittle_format(verdict->arena,
                                     "Oclgrind finds %s, but only once the launch is cut down for "
                                     "it, which the kernel may not allow.",
                                     whittle_oclgrind_phrase(verdict->arena, first)));
    verdict->cause = WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR;
    verdict->defect = first->kind;
    verdict->location = first->location;
    WHITTLE_EACH (defect, &probe->seen.defects)
        if (!defect->kind->mild)
            whittle_verdict_say(verdict, "Oclgrind finds %s.",
                                whittle_oclgrind_phrase(verdict->arena, defect));
    if (evidence->failure.kind == WHITTLE_FAILURE_FAULT)
        whittle_verdict_say(
            verdict, "Both sides gave the same buffers this time, which nothing guarantees.");
    if (evidence->features & WHITTLE_CL_DERIVED)
        whittle_verdict_say(
            verdict, "The launch was guessed from the kernel's signature. That fault comes first "
                     "with every number and size of work-groups and all the data that were tried.");
    return true;
}

/* Also the first sentence of the two verdicts that stand without Oclgrind. */
static bool is_unchecked(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    const whittle_probe *probe =
        whittle_probe_with(evidence, WHITTLE_CL_SIMULATION, WHITTLE_PROBE_NOT_RUN);
    if (probe)
        whittle_verdict_say(verdict,
                            "Data races, barrier divergence, invalid accesses, uninitialised "
                            "values and signed overflow were not checked (%s).",
                            probe->obstacle);
    return probe != NULL;
}

static bool programs_differ(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (!cures(evidence, WHITTLE_CL_CONFIGURATION))
        return false;
    is_unchecked(evidence, verdict);
    return decide(verdict, WHITTLE_CAUSE_CONFIGURATION,
                  "The two sides build different programs: with the same macros and standard they "
                  "agree.");
}

static bool rounding_differs(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (!needs_relaxed_math(evidence) && !(evidence->features & WHITTLE_CL_ONLY_ROUNDING))
        return false;
    is_unchecked(evidence, verdict);
    verdict->cause = WHITTLE_CAUSE_FLOATING_POINT;
    if (evidence->features & WHITTLE_CL_ONLY_ROUNDING)
        whittle_verdict_say(verdict,
                            "Only floating-point values differ, by less than one part in 10,000, "
                            "which rounding explains.");
    if (needs_relaxed_math(evidence))
        whittle_verdict_say(verdict,
                            "The failure goes away when the compiler may neither contract nor "
                            "rearrange floating-point arithmetic.");
    return true;
}

/* Why a clean kernel that Oclgrind can run still cannot be blamed on the compiler; or NULL. */
static const char *find_doubt(const whittle_evidence *evidence)
{
    unsigned features = evidence->features;
    bool compares = whittle_failure_in_results(evidence->failure.kind);
    if (whittle_probe_with(evidence, WHITTLE_CL_CHECK, WHITTLE_PROBE_NOT_RUN))
        return "Not all of Oclgrind's checks could be run, so the kernel may have a fault.";
    if (compares && !whittle_probe_with(evidence, WHITTLE_CL_SECOND_RUN, WHITTLE_PROBE_AGREES))
        return "Two runs of the same build give different buffers.";
    if (compares && !whittle_probe_with(evidence, WHITTLE_CL_REFERENCE, WHITTLE_PROBE_AGREES))
        return "Oclgrind agrees with neither side, so nothing shows which is right.";
    if (whittle_probe_with(evidence, WHITTLE_CL_OPTIMISER, WHITTLE_PROBE_DISAGREES))
        return "Oclgrind's own optimiser changes the result too. Either both compilers have one "
               "bug, or the kernel breaks a promise that nothing checks, such as `restrict`.";
    const whittle_probe *run =
        whittle_probe_with(evidence, WHITTLE_CL_SIMULATION, WHITTLE_PROBE_CLEAN);
    if (run && whittle_oclgrind_saw(&run->seen, WHITTLE_CL_PARTIAL_COPY))
        features |= WHITTLE_CL_COPIES_PADDING;

    /* Other code explains a crash or a hang too. Where no side works, Oclgrind is the second
     * device. */
    unsigned devices = WHITTLE_CL_TWO_DEVICES | WHITTLE_CL_ONE_SIDED;
    if ((features & WHITTLE_CL_DEVICE_MACROS) && (features & devices))
        return whittle_latitude_sentence(WHITTLE_CL_DEVICE_MACROS | WHITTLE_CL_TWO_DEVICES);
    return compares ? whittle_latitude_sentence(features) : NULL;
}

static bool is_clean(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (cures(evidence, WHITTLE_CL_ALIASING))
        return decide(verdict, WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR,
                      "The kernel reads memory through a pointer of another type: Oclgrind's "
                      "optimiser changes the result too, unless strict aliasing is off.");
    const char *doubt = find_doubt(evidence);
    whittle_verdict_say(verdict, "Oclgrind finds no fault in the kernel.");
    if (doubt)
        return decide(verdict, WHITTLE_CAUSE_UNKNOWN, doubt);
    if (!whittle_failure_in_results(evidence->failure.kind))
        return decide(verdict, WHITTLE_CAUSE_COMPILER_BUG, "It runs the launch to its end.");
    if (evidence->features & WHITTLE_CL_ONLY_OCLGRIND)
        return decide(verdict, WHITTLE_CAUSE_COMPILER_BUG,
                      "It gives other results than the device, by more than rounding.");
    return decide(verdict, WHITTLE_CAUSE_COMPILER_BUG,
                  whittle_format(verdict->arena, "It gives the same buffers as the %s side.",
                                 evidence->side_names[WHITTLE_WORKING]));
}

const whittle_rule whittle_kernel_rules[] = {
    { .round = 0, .apply = build_dies },       { .round = 1, .apply = has_defect },
    { .round = 2, .apply = build_fails },      { .round = 2, .apply = programs_differ },
    { .round = 3, .apply = rounding_differs }, { .round = 3, .apply = is_unchecked },
    { .round = 5, .apply = is_clean },         { 0 },
};
