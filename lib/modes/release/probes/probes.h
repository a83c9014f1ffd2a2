/* What the probes and the rules of this mode share. The tables of both are in release.c and
 * rules.c. */
#ifndef WHITTLE_MODES_RELEASE_PROBES_H
#define WHITTLE_MODES_RELEASE_PROBES_H

#include "diagnose/flags/workaround.h"
#include "diagnose/sites/sites.h"
#include "modes/release/probes/features.h"
#include "modes/release/recipe.h"

/* For whittle_probe.topic. */
enum {
    WHITTLE_TOPIC_MIXING,        /* of the two sides' objects */
    WHITTLE_TOPIC_SETTING,       /* the working side with the other's macros and dialect */
    WHITTLE_TOPIC_SETTING_CURE,  /* and the reverse */
    WHITTLE_TOPIC_MIXED_SETTING, /* the failing side with one setting in all its files */
    WHITTLE_TOPIC_WARNINGS,      /* its defects are the warnings; the mild ones prove nothing */
    WHITTLE_TOPIC_FILL,          /* fresh memory filled with a pattern */
    WHITTLE_TOPIC_WRAPPING,      /* the working side with -fwrapv */
    WHITTLE_TOPIC_STATIC_ORDER,  /* an initialiser uses an object of another file */

    /* Choices that C leaves to the compiler. */
    WHITTLE_TOPIC_ORDER_SITE,
    WHITTLE_TOPIC_LINK_ORDER,
    WHITTLE_TOPIC_PLACEMENT,
    WHITTLE_TOPIC_POINTER_PAIRS,
    WHITTLE_TOPIC_PADDING,

    /* Checkers. */
    WHITTLE_TOPIC_SANITIZERS,
    WHITTLE_TOPIC_TRAPS,
    WHITTLE_TOPIC_INITIALISATION,
    WHITTLE_TOPIC_PROMISES, /* restrict, pure, const and the like, which sanitizers do not check */
    WHITTLE_TOPIC_RACES,
    WHITTLE_TOPIC_OPENMP_RACES, /* TSan does not see OpenMP's barriers, so these may be none */

    /* Flags on the failing side, by what a cure suggests. */
    WHITTLE_TOPIC_FLAGS_TOGETHER, /* finds the failure, if none of them can cure */
    WHITTLE_TOPIC_FLOATING_POINT,
    WHITTLE_TOPIC_CHECKABLE,    /* undefined behaviour that a sanitizer would have seen */
    WHITTLE_TOPIC_PROMISE_FLAG, /* a broken promise */
    WHITTLE_TOPIC_INLINE,
    WHITTLE_TOPIC_WERROR,
    WHITTLE_TOPIC_OPTIMISATION, /* nothing */

    /* Compilers. */
    WHITTLE_TOPIC_REFERENCE,        /* see opinions.h */
    WHITTLE_TOPIC_FAILING_COMPILER, /* on the working side, which has another */
    WHITTLE_TOPIC_FUNCTION,         /* an attribute on the one that is miscompiled */

    /* Edits of the source. */
    WHITTLE_TOPIC_FAULT_SITE,     /* where the source shows a fault */
    WHITTLE_TOPIC_ASM_SITE,       /* any asm, with the strictest constraints */
    WHITTLE_TOPIC_PROMISE_SITE,   /* a promise that no run has seen broken */
    WHITTLE_TOPIC_RESERVED_SITE,  /* a function that has the name of one in the C library */
    WHITTLE_TOPIC_TEMPORARY_SITE, /* a change that keeps the meaning */
    WHITTLE_TOPIC_FIX,            /* for the fault that is blamed */
    WHITTLE_TOPIC_PLACE,

    /* Only to be guards. */
    WHITTLE_TOPIC_IDLE_FLAGS,
    WHITTLE_TOPIC_NEW_WARNINGS
};

static inline bool whittle_is_checker(const whittle_probe *probe)
{
    return probe->topic >= WHITTLE_TOPIC_SANITIZERS && probe->topic <= WHITTLE_TOPIC_OPENMP_RACES;
}

static inline bool whittle_is_sure_checker(const whittle_probe *probe)
{
    return whittle_is_checker(probe) && probe->topic != WHITTLE_TOPIC_OPENMP_RACES;
}

/* The probe of those flags, if they cure. `flags` may be NULL. */
const whittle_probe *whittle_cure_by(const whittle_evidence *evidence, const char *flags);

static inline bool whittle_is_choice(const whittle_probe *probe)
{
    return probe->topic >= WHITTLE_TOPIC_ORDER_SITE && probe->topic <= WHITTLE_TOPIC_PADDING;
}

/* Whether the working side, with the sanitizers of its own compiler, gets another result and no
 * report. They move objects, and never give out an address twice. */
bool whittle_depends_on_addresses(const whittle_evidence *evidence);

/* A plan's `facts`. */
typedef struct whittle_facts {
    whittle_recipe recipes[2];      /* by side */
    whittle_compiler_call calls[2]; /* theirs, with what the compilers say of themselves */
    bool emulated;
    bool loaded; /* it is a library, which a program from elsewhere loads */
    bool settings_differ;
    const char *clang_resources; /* of the clang whose shared sanitizers may be needed, or "" */
    const whittle_snapshot *snapshot;

    /* Of a project whose guilty files were found: what they read, the function if that was found
     * too, and both in words. */
    whittle_strings within;
    const char *suspect, *suspect_location, *narrowing;
    const char *likely_cure; /* a flag to try before the others, or NULL */
    bool needs_no_optimiser; /* the failure stays with -O0 added, which builds far quicker */
} whittle_facts;

whittle_status whittle_release_inspect(whittle_subject *subject, whittle_evidence *evidence,
                                       const void **facts, whittle_error *error);

static inline const whittle_facts *whittle_facts_of(const whittle_plan *plan)
{
    return plan->facts;
}

static inline whittle_family whittle_family_on(const whittle_plan *plan, whittle_side side)
{
    return whittle_facts_of(plan)->calls[side].compiler.family;
}

static inline whittle_side whittle_debug_side(const whittle_plan *plan)
{
    return whittle_release_debug_side(whittle_release_of(plan->subject));
}

/* Whether there is a program to probe, which may end, and a compiler call to change. */
static inline bool whittle_plan_runs(const whittle_plan *plan)
{
    return !whittle_failure_in_build(plan->evidence->failure.kind) &&
           !(plan->evidence->features & WHITTLE_NO_COMPILER) &&
           !(plan->verdict && plan->verdict->defect == &whittle_defect_endless_loop);
}

/* That, and no rule has applied yet. */
static inline bool whittle_plan_is_open(const whittle_plan *plan)
{
    return !plan->verdict && whittle_plan_runs(plan);
}

/* Whether more checks can be of use. After the verdict they only serve as guards. */
static inline bool whittle_plan_checks(const whittle_plan *plan)
{
    return whittle_plan_runs(plan) &&
           !(plan->verdict && plan->subject->diagnosis->settings.diagnose_only);
}

static inline bool whittle_plan_blames(const whittle_plan *plan, whittle_cause cause)
{
    return plan->verdict && plan->verdict->cause == cause;
}

/* "debug build with WHAT" */
const char *whittle_side_with(const whittle_plan *plan, whittle_side side, const char *what);

/* Plans to try `flags` on the failing side, as a workaround. */
whittle_probe *whittle_plan_flags(whittle_plan *plan, int topic, const char *flags);

/* Plans a search for the site at which a rewrite cures the failing side, or makes the working side
 * fail. */
whittle_probe *whittle_plan_rewrite(whittle_plan *plan, const char *name, int topic,
                                    whittle_side side, whittle_rewrite rewrite);

/* The call's flags that waive a promise, which whittle-checker then does not check. */
whittle_strings whittle_waivers_of(whittle_arena *arena, const whittle_call *call);

/* Whose checkers suit that side: gcc's, unless its compiler is a clang. */
whittle_family whittle_checker_family(const whittle_plan *plan, whittle_side side);

enum {
    WHITTLE_SANITIZER_SLOWDOWN = 6
};

/* The setup as built by a compiler for this machine, with the target's kind of char. */
whittle_setup *whittle_setup_on_host(const whittle_plan *plan, whittle_setup setup,
                                     const char *compiler);

/* Whether the sides have other macros or another dialect. */
bool whittle_settings_differ(whittle_arena *arena, const whittle_facts *facts, unsigned features);

typedef void whittle_plan_step(whittle_plan *plan);

/* configuration.c */
whittle_plan_step whittle_plan_settings, whittle_plan_settings_cure, whittle_plan_mixed_settings,
    whittle_plan_setting_place;
/* warnings.c */
whittle_plan_step whittle_plan_warnings, whittle_plan_project_warnings, whittle_plan_link_warnings,
    whittle_plan_pointer_warnings, whittle_plan_new_warnings;
/* checkers.c */
whittle_plan_step whittle_plan_fill, whittle_plan_sanitizers, whittle_plan_races,
    whittle_plan_traps, whittle_plan_more_checkers, whittle_plan_remaining_checkers,
    whittle_plan_valgrind, whittle_plan_last_checkers;
/* promises.c */
whittle_plan_step whittle_plan_promises, whittle_plan_endless_loops;
/* flags.c */
whittle_plan_step whittle_plan_flags_together, whittle_plan_narrow_flags, whittle_plan_broad_flags,
    whittle_plan_defect_flags, whittle_plan_wrapping, whittle_plan_workaround, whittle_plan_levels,
    whittle_plan_idle_flags;
/* references.c */
whittle_plan_step whittle_plan_references, whittle_plan_guarding_references;
/* function.c */
whittle_plan_step whittle_plan_function;
typedef struct whittle_suspicion {
    const char *name;       /* the function whose optimisation brings the failure in, or NULL */
    const char *location;   /* of its name */
    const char *cure;       /* the flag for a fault that was seen in it, or NULL */
    whittle_fileset spared; /* see whittle_replay */
} whittle_suspicion;
whittle_status whittle_function_suspect(whittle_subject *subject, const whittle_facts *facts,
                                        whittle_suspicion *out, whittle_error *error);
/* unspecified.c */
whittle_plan_step whittle_plan_placement, whittle_plan_stack, whittle_plan_padding,
    whittle_plan_pointer_pairs, whittle_plan_link_order;
/* edits.c */
whittle_plan_step whittle_plan_fault_sites, whittle_plan_doubtful_sites, whittle_plan_order_sites,
    whittle_plan_fixes, whittle_plan_garbage_fix;
/* places.c */
whittle_plan_step whittle_plan_operation_place, whittle_plan_statement_place,
    whittle_plan_narrowing, whittle_plan_function_place, whittle_plan_symptom_place;
/* backtrace.c */
whittle_plan_step whittle_plan_backtrace;

extern const whittle_rule whittle_release_rules[];

#endif
