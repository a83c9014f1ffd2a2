/* Flags that make the failure go away. Each in the table withdraws one licence that the language
 * gives the compiler, so its effect points at a cause. The search over single optimisations points
 * at none, and gives a workaround. */
#include "modes/release/probes/probes.h"

#include "base/fs.h"
#include "base/shell.h"

#include <string.h>

enum {
    GCC = 1,
    CLANG = 2,
    NVCC = 4,
    BROAD = 8,     /* only if no narrow flag of its topic cures */
    BUILDING = 16, /* only for a build that fails, and the others never */
    GUARDED = 32   /* a rewrite could bring in the fault that it hides */
};

static const char fused[] =
    "The compiler fuses a*b+c into one operation, which rounds once instead of twice.";
static const char excess[] =
    "The x87 keeps values at a higher precision for as long as they stay in registers.";

static const char tried_together[] = "tried in one build with the flags like it";

static const struct licence {
    const char *flags;
    int topic;
    unsigned traits;
    unsigned needs; /* features, without which a cure does not mean this */
    const char *meaning;
} licences[] = {
    { "-fno-strict-aliasing", WHITTLE_TOPIC_PROMISE_FLAG, GCC | CLANG | GUARDED },
    { "-fwrapv", WHITTLE_TOPIC_CHECKABLE, GCC | CLANG | GUARDED },
    { "-fno-aggressive-loop-optimizations", WHITTLE_TOPIC_CHECKABLE, GCC | GUARDED },
    { "-fno-delete-null-pointer-checks", WHITTLE_TOPIC_CHECKABLE, GCC | CLANG | GUARDED },
    { "-Drestrict= -D__restrict= -D__restrict__=", WHITTLE_TOPIC_PROMISE_FLAG, GCC | CLANG,
      WHITTLE_HAS_RESTRICT },
    { "-fno-lifetime-dse", WHITTLE_TOPIC_PROMISE_FLAG, GCC, WHITTLE_HAS_CXX },

    { "-ffp-contract=off", WHITTLE_TOPIC_FLOATING_POINT, GCC | CLANG, .meaning = fused },
    { "--fmad=false", WHITTLE_TOPIC_FLOATING_POINT, NVCC, .meaning = fused },
    { "-fno-finite-math-only", WHITTLE_TOPIC_FLOATING_POINT, GCC | CLANG, WHITTLE_RELAXED_MATH,
      "The build lets the compiler assume that no value is NaN or infinite, so it removes tests "
      "such as isnan(). The program does meet such values." },
    { "-fno-associative-math", WHITTLE_TOPIC_FLOATING_POINT, GCC | CLANG, WHITTLE_RELAXED_MATH,
      "The build lets the compiler regroup sums and products, which changes their rounding." },
    { "-fno-reciprocal-math", WHITTLE_TOPIC_FLOATING_POINT, GCC | CLANG, WHITTLE_RELAXED_MATH,
      "The build lets the compiler turn x/y into x*(1/y), which rounds twice." },
    { "-fsigned-zeros", WHITTLE_TOPIC_FLOATING_POINT, GCC | CLANG | BROAD, WHITTLE_RELAXED_MATH,
      "The build lets the compiler ignore the sign of zero." },
    { "-fmath-errno", WHITTLE_TOPIC_FLOATING_POINT, GCC | CLANG | BROAD, WHITTLE_RELAXED_MATH,
      "The build lets the compiler assume that mathematical functions do not set errno." },
    { "-ftrapping-math", WHITTLE_TOPIC_FLOATING_POINT, GCC | CLANG | BROAD, WHITTLE_RELAXED_MATH,
      "The build lets the compiler ignore floating-point exceptions." },
    { "-fno-cx-limited-range", WHITTLE_TOPIC_FLOATING_POINT, GCC | BROAD,
      WHITTLE_RELAXED_MATH | WHITTLE_HAS_COMPLEX,
      "The build uses complex arithmetic that overflows early." },
    { "-fno-unsafe-math-optimizations", WHITTLE_TOPIC_FLOATING_POINT, GCC | CLANG | BROAD,
      WHITTLE_RELAXED_MATH,
      "The build lets the compiler rewrite arithmetic in ways that change its result." },
    { "-fno-fast-math -fno-unsafe-math-optimizations -ffp-contract=off",
      WHITTLE_TOPIC_FLOATING_POINT, GCC | CLANG | BROAD, WHITTLE_RELAXED_MATH,
      "The build gives up IEEE arithmetic, in more than one way or by flushing subnormal numbers "
      "to zero." },
    { "--ftz=false --prec-div=true --prec-sqrt=true --fmad=false", WHITTLE_TOPIC_FLOATING_POINT,
      NVCC | BROAD, .meaning = "The build uses approximate arithmetic." },
    { "-fexcess-precision=standard", WHITTLE_TOPIC_FLOATING_POINT, GCC | BROAD, WHITTLE_X87,
      excess },
    { "-ffloat-store", WHITTLE_TOPIC_FLOATING_POINT, GCC | BROAD, WHITTLE_X87, excess },
    { "-frounding-math", WHITTLE_TOPIC_FLOATING_POINT, GCC | CLANG | BROAD,
      WHITTLE_HAS_ROUNDING_MODE,
      "The program changes the rounding mode, and the compiler assumes that it does not." },
    { "-fno-builtin", WHITTLE_TOPIC_FLOATING_POINT, GCC | CLANG | BROAD,
      WHITTLE_LAST_DIGITS | WHITTLE_HAS_FLOATS,
      "The compiler computes mathematical functions itself, and rounds differently from the "
      "library." },

    { "-Wno-error", WHITTLE_TOPIC_WERROR, GCC | CLANG | BUILDING,
      .meaning = "The build turns warnings into errors, and only this one draws the warning." },
    { "-fgnu89-inline", WHITTLE_TOPIC_INLINE, GCC | CLANG | BUILDING, WHITTLE_HAS_INLINE,
      "An inline function has no external definition, so it links only where it is inlined. Make "
      "it static inline." },
};

static unsigned compiler_trait(const whittle_plan *plan)
{
    const whittle_compiler *compiler = &whittle_facts_of(plan)->calls[WHITTLE_FAILING].compiler;

    if (plan->evidence->features & WHITTLE_NO_COMPILER)
        return 0;
    if (whittle_compiler_is_nvcc(compiler->program))
        return NVCC;
    if (compiler->family == WHITTLE_FAMILY_GCC)
        return GCC;
    return compiler->family == WHITTLE_FAMILY_CLANG ? CLANG : 0;
}

const whittle_probe *whittle_cure_by(const whittle_evidence *evidence, const char *flags)
{
    const whittle_probe *probe = whittle_probe_named(evidence, flags);
    return probe && probe->result == WHITTLE_PROBE_CURES ? probe : NULL;
}

static bool applies(const whittle_plan *plan, const struct licence *licence, unsigned breadth)
{
    bool building = plan->evidence->failure.kind == WHITTLE_FAILURE_BUILD_ERROR;

    return (building || whittle_plan_runs(plan)) &&
           !whittle_plan_blames(plan, WHITTLE_CAUSE_CONFIGURATION) &&
           (licence->traits & compiler_trait(plan)) && (licence->traits & BROAD) == breadth &&
           building == ((licence->traits & BUILDING) != 0) &&
           (licence->needs & ~plan->evidence->features) == 0;
}

/* Most failures are cured by none of these, which one build shows. */
static bool goes_together(const whittle_plan *plan, const struct licence *licence)
{
    return applies(plan, licence, 0) && (licence->topic != WHITTLE_TOPIC_FLOATING_POINT ||
                                         !(plan->evidence->features & WHITTLE_HAS_FLOATS));
}

void whittle_plan_flags_together(whittle_plan *plan)
{
    whittle_probe probe = { .name = "flags that lift the language's rules",
                            .topic = WHITTLE_TOPIC_FLAGS_TOGETHER,
                            .question = WHITTLE_ASK_TRIGGER,
                            .unlisted = true };

    for (const struct licence *each = licences; each < licences + WHITTLE_COUNT(licences); each++)
        if (goes_together(plan, each))
            whittle_setup_add(plan->arena, &probe.setup, each->flags);
    if (probe.setup.override.add.count > 1 && whittle_plan_runs(plan) &&
        !whittle_facts_of(plan)->likely_cure)
        whittle_plan_add(plan, &probe);
}

/* The probe of the flags together, if they changed nothing. Another wrong output does not count:
 * one flag may have cured, and another have changed a second result. */
static const whittle_probe *idle_together(const whittle_plan *plan)
{
    const whittle_probe *probe =
        whittle_probe_with(plan->evidence, WHITTLE_TOPIC_FLAGS_TOGETHER, WHITTLE_PROBE_FOUND);
    whittle_failure_kind kind = plan->evidence->failure.kind;
    whittle_subject judge = *plan->subject;

    if (!probe)
        return NULL;
    judge.sides[WHITTLE_WORKING] = probe->seen;
    return whittle_failure_in_results(kind) &&
                   whittle_release_differs(&judge, whittle_run_of(&judge, WHITTLE_FAILING), kind,
                                           &whittle_release_of(&judge)->leeway, NULL)
               ? NULL
               : probe;
}

static void add_licences(whittle_plan *plan, unsigned breadth)
{
    const whittle_evidence *evidence = plan->evidence;
    const whittle_call *call = &whittle_facts_of(plan)->calls[WHITTLE_FAILING].call;
    const whittle_probe *none_cures = idle_together(plan);

    for (const struct licence *each = licences; each < licences + WHITTLE_COUNT(licences); each++) {
        if (!applies(plan, each, breadth) ||
            (breadth ? whittle_probe_with(evidence, each->topic, WHITTLE_PROBE_CURES)
                     : whittle_probe_named(evidence, each->flags)))
            continue;

        /* -Ofast links the code that flushes subnormals, and only another level takes it back. */
        bool by_level = strstr(each->flags, "-fno-fast-math") && whittle_call_find(call, "-Ofast");
        whittle_probe *probe =
            whittle_plan_flags(plan, each->topic, by_level ? "-O3 -ffp-contract=off" : each->flags);
        probe->meaning = each->meaning;
        if (none_cures && goes_together(plan, each)) {
            probe->result = WHITTLE_PROBE_NO_EFFECT;
            probe->seen = none_cures->seen;
            probe->detail = tried_together;
        }
    }
}

void whittle_plan_narrow_flags(whittle_plan *plan)
{
    if (whittle_plan_runs(plan) && compiler_trait(plan) == 0)
        whittle_plan_flags(plan, WHITTLE_TOPIC_CHECKABLE, "-fwrapv and its like")->obstacle =
            "this compiler may ignore them in silence";

    /* In a project, the others wait to see whether that one settles it. */
    const char *likely = whittle_facts_of(plan)->likely_cure;
    if (likely && !whittle_plan_blames(plan, WHITTLE_CAUSE_CONFIGURATION))
        whittle_plan_flags(plan, WHITTLE_TOPIC_CHECKABLE, likely)->setup.reach =
            WHITTLE_REACH_GUILTY;
    else
        add_licences(plan, 0);
}

void whittle_plan_broad_flags(whittle_plan *plan)
{
    if (!plan->verdict && whittle_facts_of(plan)->likely_cure)
        add_licences(plan, 0);
    if (!plan->verdict)
        add_licences(plan, BROAD);
}

/* Plans a flag of its own, in place of one that was only tried with others. */
static void try_alone(whittle_plan *plan, const char *flag)
{
    int topic = WHITTLE_TOPIC_CHECKABLE;

    WHITTLE_EACH (planned, &plan->probes)
        if (strcmp((*planned)->name, flag) == 0)
            return;
    WHITTLE_EACH (each, &plan->evidence->probes) {
        whittle_probe *probe = *each;
        if (strcmp(probe->name, flag) != 0)
            continue;
        if (probe->detail != tried_together || probe->topic != WHITTLE_TOPIC_PROMISE_FLAG)
            return;
        topic = probe->topic;
        probe->unlisted = true;
    }
    whittle_plan_flags(plan, topic, flag);
}

/* Some flags are worth a build only once a checker has found the fault that they tame. */
void whittle_plan_defect_flags(whittle_plan *plan)
{
    whittle_strings flags = { 0 };

    if (!(compiler_trait(plan) & (GCC | CLANG)) ||
        whittle_plan_blames(plan, WHITTLE_CAUSE_CONFIGURATION))
        return;
    WHITTLE_EACH (probe, &plan->evidence->probes)
        WHITTLE_EACH (defect, &(*probe)->seen.defects)
            if (defect->kind->flag)
                whittle_strings_add_once(plan->arena, &flags, defect->kind->flag);
    WHITTLE_EACH (flag, &flags)
        try_alone(plan, *flag);
}

/* gcc exploits some overflows even at -O0. Then -fwrapv cannot restore the working result, but
 * changes it. */
void whittle_plan_wrapping(whittle_plan *plan)
{
    bool overflows = false;

    WHITTLE_EACH (probe, &plan->evidence->probes)
        WHITTLE_EACH (defect, &(*probe)->seen.defects)
            overflows |=
                defect->kind->flag && strcmp(defect->kind->flag, whittle_defect_overflow.flag) == 0;
    if (overflows && !plan->verdict)
        whittle_plan_add(
            plan,
            &(whittle_probe){ .name = whittle_side_with(plan, WHITTLE_WORKING, "with -fwrapv"),
                              .topic = WHITTLE_TOPIC_WRAPPING,
                              .question = WHITTLE_ASK_CHANGE,
                              .setup = whittle_setup_of(plan->arena, WHITTLE_WORKING, "-fwrapv") });
}

/* Where the program is at fault, it hardly matters which optimisation trips over it. */
void whittle_plan_workaround(whittle_plan *plan)
{
    if (!(compiler_trait(plan) & (GCC | CLANG)) || whittle_debug_side(plan) == WHITTLE_FAILING ||
        !(whittle_plan_blames(plan, WHITTLE_CAUSE_COMPILER_BUG) ||
          whittle_plan_blames(plan, WHITTLE_CAUSE_UNKNOWN)))
        return;
    whittle_probe *probe =
        whittle_plan_flags(plan, WHITTLE_TOPIC_OPTIMISATION, "single optimisations");
    probe->search = whittle_workaround_search;
    probe->context = &whittle_facts_of(plan)->calls[WHITTLE_FAILING];
}

void whittle_plan_levels(whittle_plan *plan)
{
    const whittle_facts *facts = whittle_facts_of(plan);
    whittle_strings levels = { 0 };

    WHITTLE_EACH (probe, &plan->evidence->probes)
        if ((*probe)->workaround && (*probe)->result == WHITTLE_PROBE_CURES)
            return;
    if (compiler_trait(plan) == 0)
        return;
    for (whittle_side side = WHITTLE_FAILING; side <= WHITTLE_WORKING; side++) {
        whittle_strings_add_once(plan->arena, &levels,
                                 whittle_call_level(&facts->calls[side].call));
        whittle_strings_add_once(plan->arena, &levels, "-O1");
    }
    for (size_t i = 1; i < levels.count; i++)
        whittle_plan_flags(plan, WHITTLE_TOPIC_OPTIMISATION, levels.items[i]);
}

/* As many of the flags as leave the original failing. */
static whittle_status keep_idle(whittle_subject *subject, whittle_probe *probe, bool *found,
                                whittle_error *error)
{
    for (whittle_strings *flags = &probe->setup.override.add; flags->count > 0; flags->count--) {
        WHITTLE_TRY(whittle_subject_try(subject, &probe->setup, &probe->seen, error));
        if (probe->seen.comparison == WHITTLE_SAME_FAILURE) {
            probe->name = whittle_shell_join(subject->arena, flags);
            probe->result = WHITTLE_PROBE_NO_EFFECT;
            return WHITTLE_OK;
        }
    }
    *found = false;
    return WHITTLE_OK;
}

/* A rewrite can bring in a fault that no checker sees. The flag that hides it would then cure. One
 * build tries all such flags that do not cure the original. */
void whittle_plan_idle_flags(whittle_plan *plan)
{
    whittle_probe probe = { .name = "flags that do not cure",
                            .topic = WHITTLE_TOPIC_IDLE_FLAGS,
                            .unlisted = true,
                            .search = keep_idle };

    for (const struct licence *each = licences; each < licences + WHITTLE_COUNT(licences); each++) {
        const whittle_probe *tried = whittle_probe_named(plan->evidence, each->flags);
        bool passed_over =
            whittle_facts_of(plan)->likely_cure && (each->traits & compiler_trait(plan));
        if ((each->traits & GUARDED) &&
            (tried ? tried->result == WHITTLE_PROBE_NO_EFFECT : passed_over))
            whittle_setup_add(plan->arena, &probe.setup, each->flags);
    }
    if (!whittle_is_intermittent(&plan->evidence->tally) &&
        !plan->subject->diagnosis->settings.diagnose_only)
        whittle_plan_add(plan, &probe);
}
