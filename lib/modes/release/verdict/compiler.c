/* The last rule: the compiler is to blame, unless there is a reason to doubt that. Each function
 * here gives one kind of reason, or NULL. */
#include "modes/release/verdict/grounds.h"

enum {
    MANY_VERSIONS = 4
};

typedef struct weighing {
    const whittle_evidence *evidence;
    const whittle_verdict *verdict;
    whittle_opinions opinions;
} weighing;

static bool has(const weighing *self, int topic, whittle_probe_result result)
{
    return whittle_probe_with(self->evidence, topic, result);
}

static const char *known_fault(const weighing *self)
{
    const whittle_defect *defect = whittle_open_defect(self->evidence);
    const whittle_defect *warning = whittle_grave_warning(self->evidence, false);
    whittle_arena *arena = self->verdict->arena;

    if (defect)
        return whittle_format(arena,
                              "The program has %s%s, which may or may not be the cause. Remove it, "
                              "and diagnose again.",
                              defect->kind->name,
                              whittle_verdict_at(self->verdict, defect->location));
    if (warning)
        return whittle_format(arena, "No checker can rule out the warning%s: \"%s\".",
                              whittle_verdict_at(self->verdict, warning->location),
                              warning->message);
    return NULL;
}

static const char *missing_check(const weighing *self)
{
    const whittle_evidence *evidence = self->evidence;

    if (!whittle_probe_ran(evidence, WHITTLE_TOPIC_SANITIZERS))
        return "The sanitizers could not run, so a fault of the program is not ruled out.";
    if (!whittle_probe_ran(evidence, WHITTLE_TOPIC_INITIALISATION) &&
        !whittle_probe_ran(evidence, WHITTLE_TOPIC_FILL))
        return "No check for uninitialised reads could run. Install clang or Valgrind.";
    if (has(self, WHITTLE_TOPIC_OPENMP_RACES, WHITTLE_PROBE_FOUND))
        return "TSan reports a data race, but cannot see OpenMP's barriers, so there may be none.";
    if ((evidence->features & WHITTLE_HAS_THREADS) &&
        !whittle_probe_ran(evidence, WHITTLE_TOPIC_RACES) &&
        !whittle_probe_ran(evidence, WHITTLE_TOPIC_OPENMP_RACES))
        return "The program has threads, and TSan could not run.";
    if (whittle_is_intermittent(&evidence->tally))
        return "The failure comes and goes, so the checkers may have missed a fault by chance.";
    if (!whittle_probe_ran(evidence, WHITTLE_TOPIC_PROMISES))
        return "The check of const, restrict, aliasing and attributes could not run. It needs the "
               "clang of the LLVM that whittle was built with, and a program which that compiles.";
    return NULL;
}

/* A cure that points at a fault, where the search for that fault has found none. */
static const char *unexplained_cure(const weighing *self)
{
    const whittle_probe *assembly =
        whittle_probe_with(self->evidence, WHITTLE_TOPIC_ASM_SITE, WHITTLE_PROBE_CURES);
    const whittle_probe *site =
        whittle_probe_with(self->evidence, WHITTLE_TOPIC_PROMISE_SITE, WHITTLE_PROBE_CURES);
    const whittle_probe *reserved =
        whittle_probe_with(self->evidence, WHITTLE_TOPIC_RESERVED_SITE, WHITTLE_PROBE_CURES);

    if (assembly)
        return whittle_format(self->verdict->arena,
                              "The failure goes away if the asm statement at %s gets the strictest "
                              "constraints. Check them against its instructions.",
                              assembly->location);
    if (reserved)
        return reserved->meaning;
    if (site && !self->opinions.fixed_later)
        return whittle_format(self->verdict->arena,
                              "The failure goes away with %s, though no run shows a fault there.",
                              site->name);
    return NULL;
}

static const char *open_choice(const weighing *self)
{
    WHITTLE_EACH (each, &self->evidence->probes) {
        const whittle_probe *probe = *each;
        if (whittle_is_choice(probe) &&
            (probe->result == WHITTLE_PROBE_FOUND || probe->result == WHITTLE_PROBE_CURES))
            return probe->meaning;
    }
    if (whittle_depends_on_addresses(self->evidence))
        return "The result changes under the sanitizers, which report nothing. It may depend on "
               "addresses, such as that of a block that was freed.";
    return NULL;
}

static size_t count_unrelated(const whittle_opinion_list *list)
{
    size_t count = 0;
    WHITTLE_EACH (opinion, list)
        count += !opinion->kin;
    return count;
}

static const char *divided_compilers(const weighing *self)
{
    const whittle_opinions *opinions = &self->opinions;
    const whittle_opinion *alike = whittle_opinions_unrelated(&opinions->fails_alike);
    size_t right = count_unrelated(&opinions->right);
    size_t wrong = count_unrelated(&opinions->differs) + count_unrelated(&opinions->other);

    if (alike && !(self->opinions.fixed_later && right > 0))
        return whittle_format(self->verdict->arena,
                              "%s fails in the same way, and unrelated compilers seldom share a "
                              "bug. But no check finds a fault in the program.",
                              alike->name);
    if (opinions->fails_alike.count >= MANY_VERSIONS && opinions->right.count == right)
        return "Every version of the compiler fails in this way, so it may be by design. But no "
               "check finds a fault in the program.";
    if (right + wrong == 0)
        return "No compiler of another family could confirm which result is right.";

    /* Wrong even unoptimised, it has to contradict itself or another version. */
    bool habitual = opinions->failing_unoptimised != WHITTLE_WORKS &&
                    opinions->right.count == right &&
                    !has(self, WHITTLE_TOPIC_TEMPORARY_SITE, WHITTLE_PROBE_CURES);
    if (habitual || wrong >= right)
        return "Compilers disagree on this program, so it may depend on something that C leaves to "
               "each.";
    return NULL;
}

static void clear_program(const weighing *self, whittle_verdict *verdict)
{
    const whittle_evidence *evidence = self->evidence;
    const whittle_opinion_list *right = &self->opinions.right;
    const whittle_probe *temporary =
        whittle_probe_with(evidence, WHITTLE_TOPIC_TEMPORARY_SITE, WHITTLE_PROBE_CURES);

    whittle_verdict_say(
        verdict, "The checkers find no cause in the program, and %s agree%s with the %s build.",
        whittle_opinions_names(verdict->arena, right), right->count > 1 ? "" : "s",
        evidence->side_names[WHITTLE_WORKING]);
    if (temporary)
        whittle_verdict_say(verdict,
                            "The compiler is wrong even without optimisation. It is right once a "
                            "value at %s goes through a variable, which changes no meaning.",
                            temporary->location);
    WHITTLE_EACH (probe, &evidence->probes)
        if (((*probe)->topic == WHITTLE_TOPIC_CHECKABLE ||
             (*probe)->topic == WHITTLE_TOPIC_PROMISE_FLAG) &&
            (*probe)->result == WHITTLE_PROBE_CURES)
            whittle_verdict_say(verdict,
                                "%s hides the failure, but the program keeps the rule that it "
                                "lifts. So it only steers the compiler another way.",
                                (*probe)->name);
}

bool whittle_rule_clean_program(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    static const char *(*const doubts[])(const weighing *) = { known_fault, missing_check,
                                                               unexplained_cure, open_choice,
                                                               divided_compilers };
    weighing self = { .evidence = evidence,
                      .verdict = verdict,
                      .opinions = whittle_opinions_of(verdict->arena, evidence) };

    for (size_t i = 0; i < WHITTLE_COUNT(doubts); i++) {
        const char *reason = doubts[i](&self);
        if (reason) {
            whittle_verdict_say(verdict, "%s", reason);
            return whittle_verdict_decide(evidence, verdict, WHITTLE_CAUSE_UNKNOWN);
        }
    }
    clear_program(&self, verdict);
    return whittle_verdict_decide(evidence, verdict, WHITTLE_CAUSE_COMPILER_BUG);
}
