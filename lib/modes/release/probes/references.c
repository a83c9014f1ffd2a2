/* Every other compiler builds the program with the failing side's options. One that gives the
 * working result needs no second build. The others get the working side's options too, which tells
 * a fault of their optimisers from another idea of what the program means. See opinions.h. */
#include "base/fs.h"
#include "modes/release/probes/borrow.h"
#include "modes/release/probes/opinions.h"
#include "modes/release/probes/probes.h"

#include <string.h>

typedef struct reference {
    whittle_opinion opinion; /* first, since this is the probe's context */
    const whittle_facts *facts;
    whittle_probe unoptimised;
    bool asks_both; /* even if it is right with the failing side's options */
    bool asks_once; /* even if it is not */
} reference;

/* Whether the compilers are asked only so that those that are right can be guards. */
static bool is_settled(const whittle_plan *plan)
{
    return plan->verdict && plan->verdict->cause != WHITTLE_CAUSE_FLOATING_POINT;
}

/* Fills in what the compiler's name does not tell. */
static whittle_status identify(whittle_subject *subject, reference *self, whittle_error *error)
{
    const whittle_compiler *failing = &self->facts->calls[WHITTLE_FAILING].compiler;
    whittle_opinion *opinion = &self->opinion;
    whittle_call call = { .program = opinion->name };
    whittle_compiler described;

    if (opinion->family != WHITTLE_FAMILY_OTHER && opinion->family != failing->family)
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_compiler_describe(subject->arena, subject->diagnosis->runner, &call,
                                          &described, error));
    opinion->family = described.family;
    opinion->kin = whittle_compilers_related(&described, failing);
    opinion->newer = opinion->kin && strverscmp(described.version, failing->version) > 0;
    return WHITTLE_OK;
}

static whittle_status ask(whittle_subject *subject, whittle_probe *probe, bool *found,
                          whittle_error *error)
{
    /* The results of a search live in its arena, and so do the pointers to them. */
    reference *self = whittle_arena_copy(subject->arena, probe->context, 1, sizeof *self);
    whittle_probe *unoptimised = &self->unoptimised;

    *found = true;
    probe->context = self;
    WHITTLE_TRY(
        whittle_borrow_run(subject, &self->facts->calls[WHITTLE_FAILING].call, probe, error));
    if (probe->obstacle || self->asks_once)
        return WHITTLE_OK;
    WHITTLE_TRY(identify(subject, self, error));
    if (probe->result == WHITTLE_PROBE_AGREES && !self->asks_both)
        return WHITTLE_OK;
    WHITTLE_TRY(
        whittle_borrow_run(subject, &self->facts->calls[WHITTLE_WORKING].call, unoptimised, error));
    self->opinion.unoptimised = unoptimised;

    const char *side = subject->diagnosis->evidence.side_names[WHITTLE_WORKING];
    const char *second =
        unoptimised->result == WHITTLE_PROBE_AGREES
            ? whittle_format(subject->arena, "its %s build agrees", side)
            : whittle_format(subject->arena, "in its %s build %s", side, unoptimised->detail);
    probe->detail =
        probe->detail ? whittle_format(subject->arena, "%s; %s", probe->detail, second) : second;
    return WHITTLE_OK;
}

/* `crosses` says that the compiler makes code for the program's own target. */
static whittle_probe probe_for(const whittle_plan *plan, whittle_side side,
                               const whittle_opinion *by, bool crosses)
{
    whittle_arena *arena = plan->arena;
    const whittle_facts *facts = whittle_facts_of(plan);
    const char *target = facts->calls[side].compiler.target;
    whittle_probe probe = {
        .name = whittle_side_with(plan, side, whittle_format(arena, "by %s", by->name)),
        .topic = WHITTLE_TOPIC_REFERENCE,
        .question = WHITTLE_ASK_AGREEMENT,
        .setup = whittle_setup_of(
            arena, side, by->family == WHITTLE_FAMILY_OTHER ? "-w" : "-w -ffp-contract=off"),
    };

    probe.fallback = whittle_setup_on_host(plan, probe.setup, by->name);
    probe.setup.override.compiler = by->name;
    if (!facts->emulated)
        return probe;
    /* A cross compiler's libraries usually serve clang too, which keeps the target's own types. */
    if (target && by->family == WHITTLE_FAMILY_CLANG) {
        whittle_setup_add(arena, &probe.setup, whittle_format(arena, "--target=%s", target));
    } else if (!crosses) {
        probe.setup = *probe.fallback;
        probe.fallback = NULL;
    }
    return probe;
}

/* A guard must not rest on luck, as with garbage in memory or a failure that comes and goes. */
static bool may_be_lucky(const whittle_plan *plan)
{
    return !plan->subject->diagnosis->settings.diagnose_only &&
           (whittle_is_intermittent(&plan->evidence->tally) ||
            whittle_plan_blames(plan, WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR));
}

/* Adds those that are new to `asked`. The first of them is asked about both sides. Where the
 * compiler is not to blame, the others would add nothing to it. */
static void add_references(whittle_plan *plan, whittle_strings *asked, whittle_strings names,
                           whittle_family family, bool crosses)
{
    size_t before = asked->count;
    bool one_will_do = plan->verdict && plan->verdict->cause != WHITTLE_CAUSE_COMPILER_BUG;

    WHITTLE_EACH (name, &names) {
        bool known = one_will_do && asked->count > before;
        WHITTLE_EACH (other, asked)
            known |= whittle_compilers_same(plan->arena, *name, *other);
        if (known)
            continue;
        reference *self = WHITTLE_NEW(plan->arena, reference);
        *self = (reference){ .opinion = { .name = *name, .family = family },
                             .facts = whittle_facts_of(plan),
                             .asks_both = asked->count == before,
                             .asks_once = is_settled(plan) };
        self->unoptimised = probe_for(plan, WHITTLE_WORKING, &self->opinion, crosses);
        self->unoptimised.setup.reach = WHITTLE_REACH_GUILTY;
        whittle_probe probe = probe_for(plan, WHITTLE_FAILING, &self->opinion, crosses);
        /* One of each family has to see the real source, where it may fail in another function. */
        probe.setup.reach = self->asks_both ? WHITTLE_REACH_GUILTY : WHITTLE_REACH_USUAL;
        probe.must_be_sure = may_be_lucky(plan);
        probe.search = ask;
        probe.context = self;
        whittle_plan_add(plan, &probe);
        WHITTLE_PUSH(plan->arena, asked, *name);
    }
}

/* Where the sides use different compilers, they may differ on what C leaves to each. */
static void add_failing_compiler(whittle_plan *plan)
{
    const whittle_compiler_call *calls = whittle_facts_of(plan)->calls;
    const char *failing = calls[WHITTLE_FAILING].call.program;

    if (whittle_compilers_same(plan->arena, failing, calls[WHITTLE_WORKING].call.program))
        return;
    whittle_plan_add(
        plan,
        &(whittle_probe){ .name = whittle_side_with(plan, WHITTLE_WORKING,
                                                    whittle_format(plan->arena, "by %s", failing)),
                          .topic = WHITTLE_TOPIC_FAILING_COMPILER,
                          .question = WHITTLE_ASK_AGREEMENT,
                          .setup = { .side = WHITTLE_WORKING, .override.compiler = failing },
                          .search = whittle_borrow_search,
                          .context = &calls[WHITTLE_WORKING].call });
}

static void ask_compilers(whittle_plan *plan)
{
    if (plan->evidence->features & WHITTLE_NO_COMPILER)
        return;
    whittle_arena *arena = plan->arena;
    const whittle_facts *facts = whittle_facts_of(plan);
    const whittle_compiler *failing = &facts->calls[WHITTLE_FAILING].compiler;
    whittle_strings asked = { 0 };

    WHITTLE_PUSH(arena, &asked, failing->program);
    for (whittle_family family = WHITTLE_FAMILY_GCC; family <= WHITTLE_FAMILY_CLANG; family++)
        if (family != failing->family)
            add_references(plan, &asked,
                           whittle_compilers_installed(arena, family, failing->program), family,
                           false);
    WHITTLE_EACH (name, &plan->subject->diagnosis->settings.compilers)
        add_references(plan, &asked, (whittle_strings){ .items = name, .count = 1 },
                       WHITTLE_FAMILY_OTHER, true);
    if (failing->family != WHITTLE_FAMILY_OTHER)
        add_references(plan, &asked, whittle_compiler_siblings(arena, failing), failing->family,
                       true);
    if (asked.count == 1)
        whittle_plan_add(plan, &(whittle_probe){ .name = "another compiler",
                                                 .topic = WHITTLE_TOPIC_REFERENCE,
                                                 .obstacle = "none is installed" });
    if (!is_settled(plan))
        add_failing_compiler(plan);
}

void whittle_plan_references(whittle_plan *plan)
{
    if (!plan->verdict)
        ask_compilers(plan);
}

void whittle_plan_guarding_references(whittle_plan *plan)
{
    WHITTLE_EACH (probe, &plan->evidence->probes)
        if ((*probe)->topic == WHITTLE_TOPIC_REFERENCE)
            return;
    if (!plan->subject->diagnosis->settings.diagnose_only)
        ask_compilers(plan);
}

/* Whether it prints, on both sides, just what the failing side does. */
static bool sides_with_failing(const whittle_release *release, const whittle_opinion *opinion)
{
    whittle_failure_kind kind = release->diagnosis.evidence.failure.kind;
    const whittle_observation *one = &opinion->unoptimised->seen,
                              *other = &opinion->optimised->seen;
    whittle_subject judge = release->diagnosis.original;

    if (one->comparison != WHITTLE_SAME_FAILURE || other->comparison != WHITTLE_SAME_FAILURE)
        return false;

    /* What differs between its two runs is noise, if there is any. */
    whittle_program_run expected = *(const whittle_program_run *)one->details;
    expected.again = release->noisy ? other->details : NULL;
    judge.sides[WHITTLE_WORKING].details = &expected;
    return !whittle_release_differs(&judge, other->details, kind, &release->leeway, NULL) &&
           !whittle_release_differs(&judge, whittle_run_of(&judge, WHITTLE_FAILING), kind,
                                    &release->leeway, NULL);
}

bool whittle_references_prefer_failing(const whittle_release *release)
{
    const whittle_evidence *evidence = &release->diagnosis.evidence;
    whittle_opinions opinions = whittle_opinions_of(release->diagnosis.arena, evidence);

    if (!whittle_failure_in_results(evidence->failure.kind) ||
        whittle_opinions_unrelated(&opinions.right))
        return false;
    WHITTLE_EACH (opinion, &opinions.differs)
        if (!opinion->kin && sides_with_failing(release, opinion))
            return true;
    return false;
}
